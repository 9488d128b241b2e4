"""The caller's side of the fork server: when one starts and ends, and how a worker finds it."""

import atexit
import fcntl
import marshal
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dtcheck.api.program import find_program

# On macOS a process that is forked without exec cannot use Metal or Accelerate.
_FORKS = sys.platform == "linux"
_ALWAYS_LOADED = ["numpy", "ml_dtypes", "cloudpickle", "multiprocessing.connection"]
# Loaded once a kernel needs them. None starts a thread pool or opens a device as it is imported.
_SAFE_TO_FORK = (
    "torch",
    "torch._dynamo.eval_frame",
    "jax",
    "triton",
    "triton.runtime.interpreter",
    "scipy.special",
    "_pytest.assertion.rewrite",
)
_FIRST_FREE_DESCRIPTOR = 5  # the runner gives a worker 3 and 4


class _Server:
    def __init__(self, environment: dict[str, str]) -> None:
        self.environment = environment
        self.requests, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self.requests.setblocking(True)  # whatever socket.setdefaulttimeout says
        with theirs:
            theirs.setblocking(True)
            script = Path(__file__).with_name("fork_server.py")
            self.process = subprocess.Popen(
                [sys.executable, "-P", script, str(theirs.fileno())],
                env={"OMP_WAIT_POLICY": "passive", **environment},  # as the runner sets it
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                process_group=0,
            )


_servers: list[_Server] = []  # the last is in use; the others end with their last client
_lock = threading.Lock()


@atexit.register
def stop_servers() -> None:
    while _servers:
        server = _servers.pop()
        server.requests.close()
        server.process.kill()
        server.process.wait()


def _current_server() -> _Server:
    """Libraries read the environment as they are imported, so a change needs a new server."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTEST_CURRENT_TEST"}
    last = _servers[-1] if _servers else None
    if last is None or last.environment != environment or last.process.poll() is not None:
        if last:
            last.requests.close()
        _servers[:] = [server for server in _servers if server.process.poll() is None]
        _servers.append(_Server(environment))
    return _servers[-1]


class Launch:
    """What the process of handover.py is to be started with."""

    def __init__(self, module: str) -> None:
        package = find_program().parents[1] / "lib/dtcheck/python"
        self._path = [os.path.abspath(entry) for entry in (*sys.path, str(package))]
        self.descriptors: list[int] = []
        with _lock:
            self._server = self.share(_current_server().requests.fileno()) if _FORKS else None
        self.variables = {"DTCHECK_LAUNCH": marshal.dumps((module, self._path, self._server)).hex()}
        self._ask_for(_ALWAYS_LOADED)

    def share(self, descriptor: int) -> int:
        """Gives the number that the worker has the file under."""
        number: int = fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, _FIRST_FREE_DESCRIPTOR)
        self.descriptors.append(number)
        return number

    def close(self) -> None:
        """This process's copies of the shared files."""
        while self.descriptors:
            os.close(self.descriptors.pop())

    def preload(self, libraries: Collection[str]) -> None:
        """Of the modules that the worker will import, the server keeps those that it can."""
        self._ask_for([name for name in _SAFE_TO_FORK if name in libraries])

    def _ask_for(self, modules: list[str]) -> None:
        if modules and self._server is not None:
            with suppress(OSError):  # the worker reports a server that has ended
                os.write(self._server, marshal.dumps((self._path, modules)))


@contextmanager
def launch(module: str) -> Iterator[Launch]:
    """For a worker that runs `module`. Nothing here waits for the server."""
    made = Launch(module)
    try:
        yield made
    except KeyboardInterrupt:
        stop_servers()
        raise
    finally:
        made.close()
