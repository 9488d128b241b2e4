"""Writes cases as plain files, for simulators and hardware test benches."""

import json
import zlib
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np

from .cases.case import Case, Check
from .cases.stochastic import drawn
from .descriptions import formats_field
from .dtypes import Kind
from .errors import OracleError
from .manifest import oracle_version
from .records import call_record
from .tensor import Tensor

EXPORT_FORMAT = {"format": "dtcheck-export", "version": 1}
_DIGITS = np.frombuffer(b"0123456789abcdef", np.uint8)


def _write_npy(path: Path, x: Tensor) -> None:
    """A dtype that numpy itself lacks stays as its bits."""
    is_native = not x.dtype.is_described and x.dtype.numpy.__module__ == "numpy"
    np.save(path, np.array(x.data.view(x.dtype.numpy) if is_native else x.data, order="C"))


def _write_hex(path: Path, x: Tensor) -> None:
    """One element a line, in row-major order; a complex one as two words."""
    parts = x.parts() if x.dtype.kind is Kind.COMPLEX else (x,)
    words = np.stack([part.data.ravel() for part in parts], axis=-1)
    shifts = np.arange(0, x.dtype.part.bits, 4, dtype=words.dtype)[::-1]
    text = np.full((*words.shape, shifts.size + 1), ord(" "), np.uint8)
    text[..., :-1] = _DIGITS[words[..., None] >> shifts & 15]
    text[:, -1, -1] = ord("\n")
    path.write_bytes(f"// {x.dtype} {list(x.shape)}\n".encode() + text.tobytes())


WRITERS: dict[str, Callable[[Path, Tensor], None]] = {"npy": _write_npy, "hex": _write_hex}


@np.errstate(all="ignore")  # hard inputs overflow on purpose
def exported_checks(case: Case) -> list[Check]:
    checks = [check for check in case.checks() if not check[0].sweep_only]
    return checks + [drawn(call) for call, _ in checks if call.draws]


def export(folder: Path, cases: Iterable[Case], encoding: str) -> None:
    checksums: dict[str, dict[str, str]] = {}

    def store(case_id: str, call: int, role: str, x: Tensor) -> str:
        name = f"{call}.{role}.{encoding}"
        (folder / case_id).mkdir(parents=True, exist_ok=True)
        WRITERS[encoding](folder / case_id / name, x)
        checksums.setdefault(case_id, {})[name] = f"{zlib.crc32(x.data.tobytes()):08x}"
        return f"{case_id}/{name}"

    index, left_out = {}, []
    for case in cases:
        checks = enumerate(exported_checks(case))
        if calls := [call_record(c, partial(store, case.id, n)) for n, c in checks]:
            index[case.id] = calls
        else:
            left_out.append(case.id)
    if not index:
        raise OracleError("the runner makes the inputs of these cases; select their `values` cases")
    header = {**EXPORT_FORMAT, "oracle": oracle_version(), "encoding": encoding}
    header |= formats_field()
    contents = {"cases": index, "left_out": left_out, "crc32": checksums}
    (folder / "index.json").write_text(json.dumps(header | contents, indent=1) + "\n")
