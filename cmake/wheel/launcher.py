"""The `dtcheck` command that pip installs. The program itself lies in bin/, beside this file.

Only a script that pip writes can know which interpreter a wheel was installed for.
"""

import os
import shutil
import sys
from typing import NoReturn


def main() -> NoReturn:
    os.environ["DTCHECK_OWN_PYTHON"] = os.environ.get("DTCHECK_OWN_PYTHON") or sys.executable
    os.environ["DTCHECK_PROGRAM"] = os.path.abspath(sys.argv[0])
    # The program prints commands to run again, which should start as the user typed this one.
    typed = "dtcheck" if shutil.which("dtcheck") == sys.argv[0] else sys.argv[0]
    os.execv(os.path.join(os.path.dirname(__file__), "bin", "dtcheck"), [typed, *sys.argv[1:]])
