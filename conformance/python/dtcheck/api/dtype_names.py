"""Turns what a user calls a dtype into one."""

import json
import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from dtcheck.api.errors import Error
from dtcheck.api.plans import inline_file
from dtcheck.api.running import run_program
from dtcheck.backends import abi
from dtcheck.backends.described import FIRST_ID
from dtcheck.oracle.dtypes import DTYPES, Dtype, described


def _ask(*arguments: str) -> str:
    done = run_program(arguments)
    if done.returncode:
        raise Error(done.stderr.strip().removeprefix("dtcheck: "))
    return done.stdout


def _name_of(given: Any) -> str:
    if isinstance(given, str):
        return given.strip()
    if type(given).__module__.startswith(("torch", "mlx")):
        return str(given).rpartition(".")[2]
    try:
        dtype = np.dtype(given) if given is not None else None
    except (TypeError, ValueError):
        dtype = None
    if dtype is None:
        raise Error(f'{given!r} is no dtype; give one such as "bf16", np.float16 or torch.float32')
    return str((dtype.metadata or {}).get("name", dtype.name))


class DtypeNames:
    """The built-in dtypes, and those of the keyword `formats`."""

    def __init__(self, formats: Any = None) -> None:
        self.descriptions = self._read(formats) if formats is not None else []
        self._own = {fields["name"]: described(fields) for fields in self.descriptions}

    @staticmethod
    def _read(formats: Any) -> list[dict[str, Any]]:
        with tempfile.TemporaryDirectory(prefix="dtcheck-") as folder:
            if not isinstance(formats, str | os.PathLike):
                text, formats = inline_file("formats", formats), Path(folder, "inline-formats")
                formats.write_text(text, encoding="utf-8")
            try:
                table = _ask("dtypes", "--json", "--formats", os.fsdecode(formats))
            except Error as error:
                raise Error(str(error).replace(f"{folder}/", "")) from None
        return list(json.loads(table).get("formats", []))

    def find(self, given: Any) -> Dtype:
        name = _name_of(given)
        usual = (key for key, row in abi.DTYPES.items() if name.lower() in (key, row.numpy_name))
        if name.lower() in self._own:
            return self._own[name.lower()]
        # The program knows the other spellings, and what to say of a wrong one.
        return DTYPES[next(usual, None) or _ask("promote", "--", name, name).split()[0]]

    def id_of(self, dtype: Dtype) -> int:
        if dtype.is_described:
            return FIRST_ID + list(self._own).index(dtype.name)
        return abi.DTYPES[dtype.name].id
