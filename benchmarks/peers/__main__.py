"""Runs this folder as a program: `python benchmarks/peers`."""

import os
import sys
from pathlib import Path

if __name__ == "__main__":
    # The interpreter is whichever has the peers, so dtcheck need not be installed in it.
    root = Path(__file__).resolve().parents[2]
    sys.path[:1] = [str(root / folder) for folder in ("benchmarks", "backends/python", "oracle")]

    # numpy's products have one thread, and it has no call that sets that.
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"

    from peers.command import main

    sys.exit(main())
