"""Stands in for `python -m MODULE ARGUMENT...`, which the fork server runs with this process's
files, folder and environment. It ends as that does, so its parent need not know the difference.

DTCHECK_LAUNCH has the module, its sys.path and the server's socket; launching.py sets it.
"""

import contextlib
import marshal
import os
import resource
import runpy
import signal
import socket
import sys


def open_descriptors() -> list[int]:
    found = []
    for number in map(int, os.listdir("/dev/fd")):
        with contextlib.suppress(OSError):  # the listing's own
            os.fstat(number)
            found.append(number)
    return found


def hand_over(module: str, path: list[str], server: int) -> int:
    """Gives the exit status, or minus the signal."""
    descriptors = [number for number in open_descriptors() if number != server]
    job = {
        "module": module,
        "arguments": sys.argv[1:],
        "path": path,
        "folder": os.getcwd(),
        "environment": dict(os.environ),
        "group": os.getpgrp(),
        "descriptors": descriptors,
    }
    ours, theirs = socket.socketpair()
    try:
        with theirs, socket.socket(fileno=server) as requests:
            socket.send_fds(requests, [b"run"], [theirs.fileno(), *descriptors])
        ours.sendall(marshal.dumps(job))
        return int(ours.recv(16))
    except (OSError, ValueError):
        print("dtcheck: the process that starts the workers has ended", file=sys.stderr)
        return -signal.SIGKILL


def main() -> None:
    module, path, server = marshal.loads(bytes.fromhex(os.environ.pop("DTCHECK_LAUNCH")))
    os.environ.pop("DTCHECK_HOST", None)
    if server is None:
        sys.path[:] = path
        runpy.run_module(module, run_name="__main__")
        return
    status = hand_over(module, path, server)
    if status < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if status != -signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    os._exit(status)


if __name__ == "__main__":
    main()
