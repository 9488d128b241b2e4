"""Runs a hosted program, such as the worker, on a Python backend; see backends/host/hosted.h.

python -m dtcheck.backends.host MODULE BACKEND [KEY=VALUE...] -- ARGUMENT...
"""

import ctypes
import os
import signal
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType

from dtcheck.backends import adapters, loader

USAGE = "usage: python -m dtcheck.backends.host MODULE BACKEND [KEY=VALUE...] -- ARGUMENT..."

# The libraries of the stock adapters read these as they load. PJRT_NPROC is JAX's.
THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "PJRT_NPROC",
)

Load = Callable[[str, list[str]], ModuleType]


def send_warning(worker: ctypes.CDLL, text: str) -> None:
    line = " ".join(text.replace("\0", "").split())
    worker.dt_hosted_warn(line.encode(errors="replace"))


def host(program: Path, backend: str, options: list[str], arguments: list[str], load: Load) -> int:
    is_bench = program.stem == "bench" and len(arguments) == 1  # the count of threads
    is_stock = backend.lower() in adapters.REQUIREMENTS
    if is_bench and is_stock:
        os.environ.update(dict.fromkeys(THREAD_VARIABLES, arguments[0]))
    try:
        import numpy as np

        from dtcheck.backends import names
        from dtcheck.backends.bridge import Bridge, print_warning
    except ModuleNotFoundError as error:
        raise loader.missing("a Python backend", error, ["numpy", "ml_dtypes"]) from error
    # Overflow, NaN and lost imaginary parts are what the suite is made of.
    np.seterr(all="ignore")
    warnings.simplefilter("ignore", RuntimeWarning)

    try:
        library = ctypes.CDLL(str(program.absolute()))
        entry = library.dt_hosted_main
    except (OSError, AttributeError) as error:
        raise loader.LoadError(f"{program} is not a hosted program: {error}") from error
    module = load(backend, sorted(so.stem for so in program.parent.glob("backends/*.so")))
    loader.configure(module, backend, options)
    has_channel = program.stem == "worker" and arguments[:1] in (["run"], ["list"])
    warn = partial(send_warning, library) if has_channel else print_warning
    with loader.reporting(backend):
        bridge = Bridge(module, Path(backend).name.removesuffix(".py"), warn)
    if isinstance(module, names.Given) and hasattr(module, "own_function"):
        _callback = module.own_function.install(library, bridge, module)
    if is_bench:
        from dtcheck.backends.bench_calls import BenchCalls

        calls = BenchCalls(bridge, module, int(arguments[0]), is_stock)
        library.dt_hosted_use_calls(ctypes.byref(calls.table))

    argv = (ctypes.c_char_p * (len(arguments) + 1))(*map(os.fsencode, arguments))
    return int(entry(ctypes.byref(bridge.table), len(arguments), argv))


def main(words: list[str], load: Load = loader.load) -> int:
    end = words.index("--") if "--" in words else len(words)
    if end < 2:
        print(USAGE, file=sys.stderr)
        return 2
    # The program is written in C: it expects SIGINT to end it, and owns stdout.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.stdout = sys.stderr
    try:
        return host(Path(words[0]), words[1], words[2:end], words[end + 1 :], load)
    except loader.LoadError as error:
        print(f"dtcheck: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
