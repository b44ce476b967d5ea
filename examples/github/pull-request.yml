# Copy this to .github/workflows. On each pull request it runs the corpus, and shows what the change does to movement by
# playing generated matches on it and on its base. Both tables go into the job's summary.
name: movement

on: pull_request

permissions:
  contents: read

env:
  PACKAGE: ./cmd/retick # your program that calls harness.Main
  CORPUS: corpus
  CASES: 2000

jobs:
  movement:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 2} # the merge commit, and the base that is its first parent
      - uses: actions/setup-go@v5
        with: {go-version-file: go.mod}
      - name: Build
        run: go build -o "$RUNNER_TEMP/retick" "$PACKAGE"
      - name: The corpus
        run: |
          "$RUNNER_TEMP/retick" test "$CORPUS" --report report/corpus --summary "$GITHUB_STEP_SUMMARY"
      - name: Against the base
        if: ${{ !cancelled() }}
        # A change that is meant to alter movement has differences too. With this label they are shown, and don't fail it.
        continue-on-error: ${{ contains(github.event.pull_request.labels.*.name, 'changes-movement') }}
        run: |
          "$RUNNER_TEMP/retick" fuzz --against HEAD^1 --cases "$CASES" --seed "$GITHUB_RUN_NUMBER" \
            --out report/findings --report report/against --summary "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with: {name: movement, path: report}
