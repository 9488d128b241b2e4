"""Holds `cpu` and its peers to one instruction set."""

import os
import sys

import numpy as np

NAMES = ("avx2", "avx512")
_OF_NUMPY = np.show_config("dicts")["SIMD Extensions"]
_IN_USE: list[str] = _OF_NUMPY["baseline"] + _OF_NUMPY.get("found", [])
_OPTIONAL = sorted(_OF_NUMPY.get("found", []) + _OF_NUMPY.get("not found", []))
_WIDER_THAN_AVX2 = [name for name in _OPTIONAL if name.startswith(("AVX512", "X86_V4"))]
_SETTINGS = {
    "avx2": {
        "DTCHECK_CPU_ISA": "avx2",
        "NPY_DISABLE_CPU_FEATURES": " ".join(_WIDER_THAN_AVX2),
        "OPENBLAS_CORETYPE": "Haswell",
        "ATEN_CPU_CAPABILITY": "avx2",
        "MKL_ENABLE_INSTRUCTIONS": "AVX2",
        "ONEDNN_MAX_CPU_ISA": "AVX2",
        "FBGEMM_ENABLE_INSTRUCTIONS": "AVX2",
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX512F,-AVX512VL,-AVX512BW,-AVX512DQ",
    },
    "avx512": {"DTCHECK_CPU_ISA": "avx512"},
}


def of_numpy() -> str:
    """The widest set that numpy uses."""
    return _IN_USE[-1]


def hold(name: str) -> None:
    """The libraries read these settings as they load, so the program starts again with them."""
    wanted = _SETTINGS[name]
    if any(os.environ.get(key) != value for key, value in wanted.items()):
        os.execve(sys.executable, sys.orig_argv, os.environ | wanted)
