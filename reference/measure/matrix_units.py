"""Holds the reference's GPU models against dot products that were measured on those GPUs.

    python reference/measure/matrix_units.py DATA.npz

docs/accumulators.md describes the data. The exit status is 0 if every result is reproduced bit for
bit, 1 if any is not, and 2 if the data or the library cannot be read.
"""

import argparse
import ctypes
import sys
from ctypes import byref
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from dtcheck.backends import abi

Array = NDArray[Any]
Rules = ctypes.c_uint8 * 64
FORMATS: dict[str, tuple[str, Any]] = {
    "fp32": ("f32", np.float32),
    "tf32": ("f32", np.float32),
    "fp16": ("f16", np.float16),
    "bf16": ("bf16", ml_dtypes.bfloat16),
    "e4m3": ("f8e4m3fn", ml_dtypes.float8_e4m3fn),
    "e5m2": ("f8e5m2", ml_dtypes.float8_e5m2),
}


def view_of(array: Array, dtype: str) -> abi.View:
    view = abi.View(data=array.ctypes.data, dtype=abi.DTYPES[dtype].id, rank=array.ndim)
    view.shape[: array.ndim] = array.shape
    view.strides[: array.ndim] = [stride // array.itemsize for stride in array.strides]
    return view


def settings_for(gpu: str, operands: str, result: str) -> dict[str, str]:
    """The instruction picks the model: these f8 products were measured with `mma.sync`."""
    mma = operands in ("e4m3", "e5m2") and (gpu == "b200" or (gpu, result) == ("h100", "fp16"))
    accumulate = "narrow" if result == "fp16" else "tf32" if operands == "tf32" else "wide"
    return {"accumulator": f"{gpu}_mma" if mma else gpu, "accumulate": accumulate}


def rules_of(library: ctypes.CDLL, settings: dict[str, str]) -> Any:
    rules = Rules()
    for name, value in settings.items():
        rule = library.dt_find_rule(name.encode())
        if (found := library.dt_find_rule_value(rule, value.encode())) < 0:
            raise ValueError(f'the reference has no {name} "{value}"')
        rules[rule] = found
    return rules


def count_reproduced(library: ctypes.CDLL, data: Any, key: str) -> tuple[int, int]:
    """Of the results in one array, such as "h100/e4m3/d_fp32", and how many it has."""
    gpu, operands, result = key.replace("/d_", "/").split("/")
    (dtype, storage), (out_dtype, out_storage) = FORMATS[operands], FORMATS[result]
    a, b = (data[f"{gpu}/{operands}/{name}"].astype(storage) for name in "ab")
    c = data[f"{gpu}/{operands}/c"].astype(out_storage).reshape(-1, 1, 1)
    settings = settings_for(gpu, operands, result)
    if settings["accumulator"] == "h100" and dtype.startswith("f8"):
        c[:] = 0  # these were measured with no addend
    out = np.zeros_like(c)
    call = abi.Call(size=ctypes.sizeof(abi.Call), op=abi.OPS["matmul"].id, axis=abi.NO_AXIS)
    call.inputs[0], call.inputs[1] = view_of(a[:, None, :], dtype), view_of(b[:, :, None], dtype)
    call.outputs[0] = view_of(out, out_dtype)
    error, rules = abi.Error(), rules_of(library, settings)
    if library.dt_multiply_add(byref(call), byref(view_of(c, out_dtype)), rules, byref(error)):
        raise ValueError(f"{key}: {error.message.decode()}")
    same = out.ravel().astype(np.float32).view(np.uint32) == data[key].view(np.uint32)
    return int(same.sum()), same.size


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="an .npz file, or a folder with measured.npz")
    suffix = "dylib" if sys.platform == "darwin" else "so"
    built = Path(__file__).parents[2] / f"build/lib/libdtcheck.{suffix}"
    parser.add_argument("--library", type=Path, default=built, help="default: that of build/")
    given = parser.parse_args()
    try:
        library = ctypes.CDLL(str(given.library))
        data = np.load(given.data / "measured.npz" if given.data.is_dir() else given.data)
        counts = {key: count_reproduced(library, data, key) for key in data.files if "/d_" in key}
        if not any(rows for _, rows in counts.values()):
            raise ValueError("it has no results, in arrays named GPU/FORMAT/d_fp32")
    except (OSError, ValueError, KeyError, AttributeError, EOFError, BadZipFile) as error:
        parser.error(f"cannot check {given.data}: {error}")
    for key, (same, rows) in counts.items():
        print(f"{key:20} {same} of {rows}")
    same, rows = map(sum, zip(*counts.values(), strict=True))
    print(f"{same} of {rows} results are reproduced bit for bit")
    return int(same != rows)


if __name__ == "__main__":
    sys.exit(main())
