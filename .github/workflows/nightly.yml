name: nightly

on:
  schedule:
    - cron: "0 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  SHARDS: 4 # as many as the matrix has
  FOR: 40m

jobs:
  shard:
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with: {go-version-file: go.mod}
      - uses: actions/cache/restore@v4
        with: {path: pool, key: "pool-${{ github.run_id }}", restore-keys: pool-}
      - name: Fuzz
        env:
          SHARD: ${{ matrix.shard }}
        run: |
          mkdir -p results
          go run ./cmd/retick fuzz --seed "$GITHUB_RUN_ID" --for "$FOR" --shard "$SHARD/$SHARDS" --pool pool \
            --result "results/$SHARD.json" --exit-zero
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          overwrite: true
          path: |
            results
            pool

  merge:
    needs: shard
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with: {go-version-file: go.mod}
      - uses: actions/download-artifact@v4
        with: {pattern: shard-*, merge-multiple: true}
      - uses: actions/cache/save@v4
        with: {path: pool, key: "pool-${{ github.run_id }}"}
      - name: Merge
        run: go run ./cmd/retick merge results/*.json --out findings --report report --summary "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: findings
          path: |
            findings
            report
