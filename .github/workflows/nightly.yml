name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: Runs to accept as good first, by their numbers in `dtcheck history list`

permissions:
  contents: read

# Each night starts from the history that the one before saved.
concurrency: nightly

jobs:
  nightly:
    runs-on: ubuntu-24.04
    container: debian:12 # the release whose packages ci/setup names
    timeout-minutes: 330
    defaults:
      run:
        shell: bash
    env:
      DTCHECK_MACHINE: github # the host's own name changes with every job
    steps:
      - name: Install what the checkout needs
        run: apt-get update && apt-get install -y git ca-certificates
      - uses: actions/checkout@v4
      - name: Build, and install the libraries of the stock adapters
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          ci/setup --nightly
          cmake --preset nightly
          cmake --build --preset nightly
      - uses: actions/cache/restore@v4
        with:
          path: |
            build/nightly/history.db
            build/nightly/builds
          key: history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: history-
      - name: Accept earlier regressions
        if: inputs.accept
        env:
          RUNS: ${{ inputs.accept }}
        run: xargs build/bin/dtcheck history accept build/nightly/history.db <<< "$RUNS"
      - run: ci/nightly --no-build
      - name: Summarise
        if: ${{ !cancelled() }}
        run: |
          build/bin/dtcheck history list build/nightly/history.db | tail -n 40
          cat build/nightly/latest/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: |
            build/nightly/history.db
            build/nightly/builds
          key: history-${{ github.run_id }}-${{ github.run_attempt }}
      # A cache may be evicted, so the history is kept here too.
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: nightly
          path: |
            build/nightly/history.db
            build/nightly/latest/
