"""Runs the `dtcheck` program, with the user's callables as its backend."""

import os
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from multiprocessing.connection import Pipe, wait
from typing import Any

from dtcheck.api import cleanup, launching, shipping
from dtcheck.api.kernels import Kernels
from dtcheck.api.program import find_program

BACKEND = "kernels"
_PRINTED = b"# backend: "  # how the runner relays what a worker printed
_LONGEST_TIMEOUT = "1000000"

Handlers = dict[Any, Callable[[], None]]  # by the connection that each reads


def run_program(
    arguments: Sequence[str], kernels: Kernels | None = None, env: Mapping[str, str] = {}
) -> subprocess.CompletedProcess[str]:
    """`arguments` start with the command, such as "run". `env` is added to the environment.
    What the backend prints goes to sys.stderr as it comes, and not into the result."""
    command = [str(find_program()), *arguments]
    variables = {**os.environ, "DTCHECK_OWN_PYTHON": sys.executable, **env}
    descriptors: list[int] = []
    handlers: Handlers = {}
    with ExitStack() as stack:
        if kernels is not None:
            command[2:2] = ["--backend", BACKEND]
            launch = _launch_worker(kernels, stack, handlers)
            if kernels.in_process:
                end = command.index("--") if "--" in command else len(command)
                command[end:end] = ["--jobs", "1", "--timeout", _LONGEST_TIMEOUT]
            descriptors = launch.descriptors
            variables |= launch.variables
            variables |= {"DTCHECK_PYTHON": sys.executable, "DTCHECK_HOST": "dtcheck.api.handover"}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = stack.enter_context(
            cleanup.started(command, env=variables, pass_fds=descriptors, **pipes)
        )
        output, errors = _communicate(process, handlers)
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


def _launch_worker(kernels: Kernels, stack: ExitStack, handlers: Handlers) -> launching.Launch:
    launch = stack.enter_context(launching.launch("dtcheck.api.kernel_host"))
    if kernels.in_process:
        kernels = _serve_here(kernels, launch, stack, handlers)
    shipment = stack.enter_context(shipping.shipped(kernels))
    launch.preload(shipment.libraries)
    launch.variables["DTCHECK_KERNELS"] = str(launch.share(shipment.descriptor))
    return launch


def _serve_here(
    kernels: Kernels, launch: launching.Launch, stack: ExitStack, handlers: Handlers
) -> Kernels:
    """Gives the worker's stand-ins for the kernels."""
    # These import ml_dtypes, which takes long enough to be worth doing beside the fork server.
    from dtcheck.api import in_process, tensors

    ours, theirs = (stack.enter_context(end) for end in Pipe())
    here = tensors.on_numpy(kernels)
    stack.enter_context(in_process.as_in_a_worker())

    handlers[ours] = lambda: ours.send(in_process.answer(here, ours.recv()))
    return in_process.stand_ins(here, launch.share(theirs.fileno()))


def _communicate(process: subprocess.Popen[bytes], handlers: Handlers) -> tuple[str, str]:
    assert process.stdout and process.stderr
    output, errors = process.stdout.fileno(), process.stderr.fileno()
    kept = {output: bytearray(), errors: bytearray()}
    reading, partial = [output, errors], b""
    while reading:
        for ready in wait([*reading, *handlers]):
            if not isinstance(ready, int):
                handlers[ready]()
            elif not (chunk := os.read(ready, 1 << 16)):
                reading.remove(ready)
            elif ready == output:
                kept[output] += chunk
            else:
                *lines, partial = (partial + chunk).split(b"\n")
                for line in lines:
                    if line.startswith(_PRINTED):
                        print(line.removeprefix(_PRINTED).decode(errors="replace"), file=sys.stderr)
                    else:
                        kept[errors] += line + b"\n"
    process.wait()
    return kept[output].decode(errors="replace"), (kept[errors] + partial).decode(errors="replace")
