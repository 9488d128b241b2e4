"""A process that imports the large libraries once, and forks each worker with them loaded.

The caller cannot be forked itself, as CUDA, OpenMP and XLA do not survive that once they have
started. Here they never start. No module of the user's is imported, and none of dtcheck's, whose
tables depend on a check's environment. launching.py runs this file, and handover.py is its client.
"""

import atexit
import contextlib
import ctypes
import fcntl
import gc
import importlib
import marshal
import os
import runpy
import signal
import socket
import sys
import threading
import traceback
from pathlib import Path
from typing import Any, NoReturn

_PR_SET_CHILD_SUBREAPER = 36
_LONGEST_REQUEST, _MOST_DESCRIPTORS = 1 << 18, 253


def preload(path: list[str], modules: list[str]) -> None:
    sys.path[:] = path
    for name in modules:
        with contextlib.suppress(Exception):  # the worker meets it again, and reports it
            importlib.import_module(name)
    gc.freeze()  # a collection in a worker would copy every page


def renumber(descriptors: list[int], numbers: list[int]) -> None:
    moved = [fcntl.fcntl(each, fcntl.F_DUPFD, max(numbers) + 1) for each in descriptors]
    for each in descriptors:
        os.close(each)
    for each, number in zip(moved, numbers, strict=True):
        os.dup2(each, number)
        os.close(each)


def work(job: dict[str, Any], descriptors: list[int]) -> NoReturn:
    """Takes the client's place. In its process group, it is killed along with the client."""
    status: Any = 1
    try:
        renumber(descriptors, job["descriptors"])
        os.setpgid(0, job["group"])
        os.chdir(job["folder"])
        os.environ.clear()
        os.environ.update(job["environment"])
        sys.path[:], sys.argv[1:] = job["path"], job["arguments"]
        importlib.invalidate_caches()
        runpy.run_module(job["module"], run_name="__main__")
        status = 0
    except SystemExit as stop:
        status = stop.code
    except BaseException:
        traceback.print_exc()
    finally:
        atexit._run_exitfuncs()  # the rest of an interpreter's exit is slow, and frees only memory
        sys.stderr.flush()
        os._exit(status)


def children() -> list[int]:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return []
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):  # PID (NAME) STATE PARENT ...
            if int(stat.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(stat.parent.name))
    return found


def supervise(client: socket.socket, descriptors: list[int]) -> None:
    """Runs one worker, kills whatever it leaves running, and tells the client how it ended."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.setpgid(0, 0)
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with client.makefile("rb") as stream:
        job = marshal.load(stream)
    worker = os.fork()
    if worker == 0:
        client.close()
        work(job, descriptors)
    for each in descriptors:
        os.close(each)

    def end_with_the_client() -> None:
        with contextlib.suppress(OSError):
            client.recv(1)
            os.kill(worker, signal.SIGKILL)

    threading.Thread(target=end_with_the_client, daemon=True).start()
    status = os.waitpid(worker, 0)[1]
    while orphans := children():
        for orphan in orphans:
            os.kill(orphan, signal.SIGKILL)
            os.waitpid(orphan, 0)
    client.sendall(b"%d" % os.waitstatus_to_exitcode(status))


def reap(*_: object) -> None:
    """Unlike SIG_IGN, this counts the workers' CPU time as the caller's."""
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def serve(requests: socket.socket) -> NoReturn:
    """A request has modules to import, or a client's socket and then its open files."""
    while True:
        request, descriptors, _, _ = socket.recv_fds(requests, _LONGEST_REQUEST, _MOST_DESCRIPTORS)
        if not request:
            os._exit(0)
        if not descriptors:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # an import may wait for a program
            preload(*marshal.loads(request))
            continue
        signal.signal(signal.SIGCHLD, reap)
        if os.fork() == 0:
            try:
                requests.close()
                supervise(socket.socket(fileno=descriptors[0]), descriptors[1:])
            finally:
                os._exit(0)
        for each in descriptors:
            os.close(each)


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
