name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run: {shell: bash}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with: {go-version-file: go.mod}
      # The goldens were written on Linux and amd64, so to pass them is to give the same bits.
      - name: The corpus against its goldens
        run: go run ./cmd/retick test corpus --summary "$GITHUB_STEP_SUMMARY"
      - run: go test ./...

  everything:
    runs-on: ubuntu-latest
    # .ci/run installs its browsers and compilers by their names in Debian.
    container: golang:1.26-bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0}
      - uses: actions/setup-node@v4
        with: {node-version: 20}
      - uses: mamba-org/setup-micromamba@v2
      - run: |
          git config --global --add safe.directory "$PWD"
          .ci/run
