"""Writes a file whole or not at all."""

import os
import sys
from pathlib import Path

from .errors import CommandError


def write_whole(path: Path, text: str) -> None:
    data = text.encode("utf-8", errors="replace")
    try:
        if stream := {"/dev/stdout": sys.stdout, "/dev/stderr": sys.stderr}.get(str(path)):
            stream.flush()
            stream.buffer.write(data)  # it may lead to a log, which a rename would throw away
        elif path.exists() and not path.is_file():
            path.write_bytes(data)  # a pipe or a terminal cannot be replaced
        else:
            replace(path.resolve(), data)
    except OSError as error:
        raise CommandError(
            f"{path}: cannot be written ({error.strerror}); name another file"
        ) from None


def replace(path: Path, data: bytes) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
