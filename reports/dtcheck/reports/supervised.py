"""What the `dtcheck` program runs. conformance/cli/python_commands.c reads its exit status."""

import sys

from .__main__ import run_as_process

STATUS_OFFSET = 100

if __name__ == "__main__":
    sys.exit(STATUS_OFFSET + run_as_process())
