"""What the host does without a device, after a fault, and when cuBLAS is missing or declines."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

F8 = "scaled_matmul/f8e4m3fn/f8e4m3fn/f32/values"
# Prints the file that has the function, or why none has.
FIND = """
import ctypes, sys
libraries, error = ctypes.CDLL(sys.argv[1]), ctypes.create_string_buffer(2048)
libraries.cuda_function.restype = ctypes.c_void_p
for name in sys.argv[3:]:
    if not libraries.cuda_function(sys.argv[2].encode(), name.encode(), error):
        print(error.value.decode())
print(open("/proc/self/maps").read())
"""


def built(path):
    if not path.exists():
        pytest.skip(f"{path.name} is not built")
    return path


def test_without_a_device_it_says_so(dtcheck, build):
    built(build / "lib/dtcheck/backends/cuda.so")
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    done = dtcheck("run", "--backend", "cuda", "cast/f32/f16", status=2, env=hidden)
    assert "no CUDA driver or device" in done.stderr
    assert "--backend cuda-emulated" in done.stderr


@pytest.fixture
def with_fault(results, build):
    plugin = built(build / "tests/cuda_with_faults.so")

    def run(fault, *cases, status):
        flags = "--backend", plugin, "--jobs", 1
        return results(*flags, *cases, status=status, env={"CUDA_FAULT": fault})["cases"]

    return run


@pytest.mark.parametrize(
    ("fault", "message"), [("misaligned", "misaligned address"), ("outside", "outside device")]
)
def test_a_fault_of_a_kernel_fails_its_own_case(with_fault, fault, message):
    failed, passed = with_fault(fault, "negative/f32/values", "abs/f32/values", status=1)
    assert message in failed["explanation"]
    assert passed["status"] == "passed"


def test_a_missing_cublas_fails_its_products_and_no_others(with_fault):
    cases = with_fault("missing", "matmul/i4/i4/values", "matmul/f32/f32/values", F8, status=1)
    assert [case["status"] for case in cases] == ["passed", "failed", "failed"]


def test_what_cublas_declines_is_an_error_unless_our_kernel_has_it(with_fault):
    of_i8, of_f32, of_f8 = with_fault(
        "declines", "matmul/i8/i8/values", "matmul/f32/f32/values", F8, status=1
    )
    assert "cublasGemmStridedBatchedEx failed: not supported" in of_f32["explanation"]
    assert of_i8["status"] == of_f8["status"] == "passed"


def test_the_stand_ins_accumulate_as_an_h100_does(dtcheck, results, build):
    built(build / "lib/dtcheck/backends/cuda-emulated.so")
    backend = "--backend", "cuda-emulated"
    found = dtcheck("probe", *backend, "matmul/bf16/bf16/values", F8).stdout
    assert "{block: 16, fraction_bits: 25}" in found
    assert "{block: 32, fraction_bits: 13}" in found
    assert results(*backend, "--profile", "cuda", F8)["cases"][0]["status"] == "declared"


@pytest.fixture
def find(build):
    module = built(build / "tests/cuda_libraries.so")

    def run(library, *names, module=module, **env):
        command = sys.executable, "-ISc", FIND, module, library, *names
        return subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout

    return run


@pytest.mark.parametrize(
    ("folder", "variable", "value"),
    [
        ("lib64", "CUDA_HOME", ""),
        ("lib64", "PATH", "/bin:/nowhere"),
        ("lib/python3.12/site-packages/nvidia/cu13/lib", "VIRTUAL_ENV", ""),
        ("lib/python3.12/site-packages/nvidia/cublas/lib", "DTCHECK_PYTHON", "/bin/python"),
        ("lib/python3/dist-packages/nvidia/cu13/lib", "PATH", "/bin"),
        (".local/lib/python3.11/site-packages/nvidia/cublas/lib", "HOME", ""),
        ("nvidia/cublas/lib", "PYTHONPATH", ""),
    ],
)
def test_a_library_is_found_in_a_toolkit_or_in_pips_packages(
    find, build, tmp_path, folder, variable, value
):
    root = tmp_path / "my [own] tools"
    (root / "bin").mkdir(parents=True)
    (root / folder).mkdir(parents=True)
    shutil.copy(build / "tests/cuda_libraries.so", root / folder / "libsought.so.12")
    assert "libsought.so.12\n" in find("libsought", "cuda_function", **{variable: f"{root}{value}"})


@pytest.mark.parametrize(("folder", "is_found"), [("site-packages", True), ("downloads", False)])
def test_a_library_is_found_beside_dtcheck_only_where_pip_put_both(
    find, build, tmp_path, folder, is_found
):
    root = tmp_path / folder
    module, sought = root / "dtcheck/lib/cuda.so", root / "nvidia/cu13/lib/libsought.so.12"
    for copy in module, sought:
        copy.parent.mkdir(parents=True)
        shutil.copy(build / "tests/cuda_libraries.so", copy)
    assert (f"{sought}\n" in find("libsought", "cuda_function", module=module)) == is_found


def test_a_library_that_is_nowhere_says_how_to_find_it(find):
    said = find("libsought", "cuda_function")
    assert "libsought.so." in said and "CUDA_HOME" in said and "LD_LIBRARY_PATH" in said


@pytest.mark.nightly
def test_nvidias_libraries_have_every_function_that_is_called(find):
    names = re.findall(r"X\((\w+)\)", (Path(__file__).parents[1] / "blas.h").read_text())
    for library, is_lt in ("libcublas", False), ("libcublasLt", True):
        wanted = [name for name in names if name.startswith("cublasLt") == is_lt]
        assert wanted and "need cuBLAS" not in find(library, *wanted)
