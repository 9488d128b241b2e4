"""Runs the `dtcheck` program, with the user's callables as its backend."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack

from dtcheck.api import shipping
from dtcheck.api.kernels import Kernels
from dtcheck.api.program import find_program

BACKEND = "kernels"


def run_program(
    arguments: Sequence[str], kernels: Kernels | None = None, env: Mapping[str, str] = {}
) -> subprocess.CompletedProcess[str]:
    """`arguments` start with the command, such as "run". `env` is added to the environment."""
    command = [str(find_program()), *arguments]
    variables = {**os.environ, "DTCHECK_OWN_PYTHON": sys.executable, **env}
    descriptors = []
    with ExitStack() as stack:
        if kernels is not None:
            descriptors.append(stack.enter_context(shipping.shipped(kernels)))
            command[2:2] = ["--backend", BACKEND]
            variables |= {
                "DTCHECK_PYTHON": sys.executable,
                "DTCHECK_HOST": "dtcheck.api.kernel_host",
                "DTCHECK_KERNELS": str(descriptors[0]),
            }
        return subprocess.run(
            command, env=variables, pass_fds=descriptors, capture_output=True, text=True
        )
