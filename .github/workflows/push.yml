name: push

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: push-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    container: debian:12 # the release whose packages ci/setup names
    timeout-minutes: 45
    env:
      CCACHE_DIR: /tmp/ccache
      CCACHE_MAXSIZE: 300M
    steps:
      - name: Install what the checkout needs
        run: apt-get update && apt-get install -y git ca-certificates
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: ${{ env.CCACHE_DIR }}
          key: ccache-${{ runner.os }}-${{ github.sha }}
          restore-keys: ccache-${{ runner.os }}-
      - name: Build and test
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          ci/test
      - name: Check the CPU backend
        if: ${{ !cancelled() }}
        run: build/bin/dtcheck run --summary --json build/results.json
      - name: Write the report
        if: ${{ !cancelled() }}
        run: |
          build/bin/dtcheck report build/results.json --html build/report.html \
            --markdown build/summary.md
          cat build/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: |
            build/report.html
            build/results.json

  workflows:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v4
      - uses: docker://rhysd/actionlint:1.7.12
