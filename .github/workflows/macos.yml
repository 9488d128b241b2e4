name: macos

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: macos-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: macos-15 # Apple silicon, and the first release with Metal's safe math
    timeout-minutes: 60
    env:
      CCACHE_DIR: /tmp/ccache
      CCACHE_MAXSIZE: 300M
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: ${{ env.CCACHE_DIR }}
          key: ccache-${{ runner.os }}-${{ github.sha }}
          restore-keys: ccache-${{ runner.os }}-
      - name: Build and test
        run: ci/test
      - name: Compile the kernels with Apple's compiler
        if: ${{ !cancelled() }}
        run: |
          xcrun -sdk macosx metal -std=metal3.2 -fmetal-math-mode=safe \
            -c build/backends/mps/library.metal -o build/library.air
      # A hosted runner's GPU is virtual, and may be missing or lack what Apple silicon has. Its
      # results are kept, and do not decide the job.
      - name: Check the MPS backend
        if: ${{ !cancelled() }}
        continue-on-error: true
        run: build/bin/dtcheck run --summary --backend mps --profile mps --json build/mps.json
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: mps
          path: build/mps.json
