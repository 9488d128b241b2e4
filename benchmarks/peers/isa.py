"""Holds `cpu` and its peers to one instruction set."""

import os
import sys

from numpy._core._multiarray_umath import __cpu_dispatch__

NAMES = ("avx2", "avx512")
_WIDER_THAN_AVX2 = [name for name in __cpu_dispatch__ if name.startswith(("AVX512", "X86_V4"))]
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


def hold(name: str) -> None:
    """The libraries read these settings as they load, so the program starts again with them."""
    wanted = _SETTINGS[name]
    if any(os.environ.get(key) != value for key, value in wanted.items()):
        os.execve(sys.executable, sys.orig_argv, os.environ | wanted)
