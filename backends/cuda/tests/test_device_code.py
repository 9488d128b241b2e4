"""The PTX and the machine code that cuda.so ships, read without a GPU."""

import json
import re
import struct
import subprocess
from pathlib import Path

import pytest

from dtcheck.backends import abi

CUBIN = re.compile(rb"\x7fELF\x02\x01\x01.{11}\xbe\x00", re.DOTALL)  # e_machine is EM_CUDA
FRAME_SIZE = 0x11  # the attribute, in .nv.info, of a function's bytes of local memory
SPECIAL = re.compile("specialI" + r"Li(\d+)E" * 7)  # id, op, lanes and four dtypes
LAUNCH = Path(__file__).parents[2] / "gpu/launch.h"
BODIES = re.findall(r"^    X\((\w+),", LAUNCH.read_text(), re.MULTILINE)
# libdevice reduces a huge angle in an array, which only the general kernels of functions have.
WITH_ARRAYS = re.compile("|".join(f"generalILi{BODIES.index(f'FUNCTION_{n}')}E" for n in (32, 64)))
OPERATIONS = {op.id: op.name for op in abi.OPS.values()}
WIDE = r"(?:\.nc)?\.(?:v4\.[bufs]32|v2\.[bufs]64)"


def cubins(binary):
    """Gives the architecture of each ELF image of device code, and its sections."""
    for match in CUBIN.finditer(binary):
        image = memoryview(binary)[match.start() :]
        table, flags, stride, count, names = struct.unpack_from("<QI6xHHH", image, 40)
        rows = [struct.unpack_from("<I20xQQ", image, table + i * stride) for i in range(count)]
        strings = bytes(image[rows[names][1] :][: rows[names][2]])
        sections = {strings[at : strings.index(0, at)]: image[i : i + n] for at, i, n in rows}
        yield flags >> 8 & 0xFF if image[8] >= 8 else flags & 0xFF, sections


def frame_sizes(sections):
    """The bytes of local memory of each function, by its name."""
    info, at, sizes = sections.get(b".nv.info", b""), 0, {}
    while at < len(info):
        form, attribute, size = struct.unpack_from("<BBH", info, at)
        if attribute == FRAME_SIZE:
            symbol, frame = struct.unpack_from("<II", info, at + 4)
            [start] = struct.unpack_from("<I", sections[b".symtab"], 24 * symbol)
            sizes[bytes(sections[b".strtab"][start:]).partition(b"\0")[0].decode()] = frame
        at += 4 + (size if form == 4 else 0)
    return sizes


@pytest.fixture(scope="module")
def plugin(build):
    path = build / "lib/dtcheck/backends/cuda.so"
    if not path.exists():
        pytest.skip("cuda is not built")
    return path.read_bytes()


@pytest.fixture(scope="module")
def cache(build):
    return dict(re.findall(r"^(\w+):\w+=(.*)", (build / "CMakeCache.txt").read_text(), re.M))


@pytest.fixture(scope="module")
def kernels(plugin):
    """The PTX of each kernel, by its mangled name."""
    texts = re.findall(rb"\.target sm_\d+[^\0]*", plugin)
    bodies = [body for text in texts for body in text.decode().split(".entry ")[1:]]
    return {body[: body.index("(")]: body for body in bodies}


@pytest.fixture(scope="module")
def specialised(kernels, dtcheck):
    """Each specialised kernel's operation or block format, its lanes, its dtypes, and its PTX."""
    rows = json.loads(dtcheck("dtypes", "--json").stdout)["dtypes"]
    by_id = {row["id"]: row for row in rows}
    found = []
    for name, ptx in kernels.items():
        if match := SPECIAL.search(name):
            body, op, lanes, *dtypes = map(int, match.groups())
            op = "blocks" if BODIES[body] in ("DECODE", "ENCODE") else OPERATIONS[op]
            found.append((op, lanes, [by_id.get(dtype) for dtype in dtypes], ptx))
    return found


def test_every_architecture_has_every_kernel_and_none_spills(plugin, kernels, cache):
    listed = [int(each) for each in re.findall(r"\d+", cache["CMAKE_CUDA_ARCHITECTURES"])]
    wanted = listed[-1:] if cache["DTCHECK_ONE_GPU_ARCHITECTURE"] == "ON" else listed
    found = {}
    for architecture, sections in cubins(plugin):
        names = {name[6:].decode() for name in sections if name.startswith(b".text.")}
        frames = frame_sizes(sections)
        assert frames.keys() >= names
        framed = [name for name in names if frames[name] and not WITH_ARRAYS.search(name)]
        assert not framed, f"sm_{architecture} uses local memory"
        found.setdefault(architecture, set()).update(names)
    assert len(kernels) > 100
    assert found == {architecture: set(kernels) for architecture in wanted}


def test_local_memory_would_be_noticed(plugin, cache, tmp_path):
    source = "__global__ void f(int *x) { int a[99]; for (int &i : a) i = *x++; *x = a[*x]; }"
    (tmp_path / "f.cu").write_text(source)
    nvcc = cache["CMAKE_CUDA_COMPILER"]
    subprocess.run([nvcc, "-cubin", "-arch=sm_90", "f.cu"], cwd=tmp_path, check=True)
    [(architecture, sections)] = cubins((tmp_path / "f.cubin").read_bytes())
    assert architecture == 90
    assert max(frame_sizes(sections).values()) >= 99 * 4


def test_whole_vectors_move_16_bytes_at_a_time(specialised):
    vector_kernels = [each for each in specialised if each[1] > 1]
    assert len(vector_kernels) > 100
    for op, lanes, (out, *inputs), ptx in vector_kernels:
        label = op, [dtype and dtype["name"] for dtype in (out, *inputs)]
        if lanes * inputs[0]["size"] >= 16:
            assert re.search(rf"\bld\.global{WIDE}", ptx), label
        if out and op != "argmax" and lanes * out["size"] >= 16:
            assert re.search(rf"\bst\.global{WIDE}", ptx), label


@pytest.mark.parametrize(
    ("source", "target", "instruction"),
    [
        ("f32", "f16", "cvt.rn.f16.f32"),
        ("f16", "f32", "cvt.f32.f16"),
        ("f32", "bf16", "cvt.rn.bf16.f32"),
        ("f64", "f16", "cvt.rn.f16.f64"),
        ("f64", "f32", "cvt.rn.f32.f64"),
        ("f32", "f8e4m3fn", "cvt.rn.satfinite.e4m3x2.f32"),
        ("f32", "f8e5m2", "cvt.rn.satfinite.e5m2x2.f32"),
        ("f8e4m3fn", "f32", "cvt.rn.f16x2.e4m3x2"),
    ],
)
def test_casts_convert_in_hardware_with_one_rounding(specialised, source, target, instruction):
    [ptx] = [
        ptx
        for op, _, (out, x, *_), ptx in specialised
        if op == "cast" and (x["name"], out["name"]) == (source, target)
    ]
    assert instruction in ptx


def test_arithmetic_is_neither_fused_nor_flushed_nor_approximate(specialised):
    """ptxas may fuse an `add` or `mul` that names no rounding."""
    of_libdevice = {"exp", "log", "rsqrt", "tanh", "sigmoid", "silu", "gelu", "gelu_tanh"}
    of_libdevice |= {"softmax", "log_softmax"}
    fused_on_purpose = {"fma", "matmul", "layer_norm", "blocks"}
    code = "".join(ptx for op, *_, ptx in specialised if op not in of_libdevice | fused_on_purpose)
    assert {"add.rn.f32", "mul.rn.f32", "div.rn.f32", "sqrt.rn.f64"} <= set(code.split())
    loose = r"\b(?:fma\.\S+|\S+\.(?:ftz|approx|full)\S*|(?:add|sub|mul)\.f(?:32|64))\s"
    assert set(re.findall(loose, code)) == set()
    fused = "".join(ptx for op, *_, ptx in specialised if op in fused_on_purpose)
    assert {each.split(".")[0] for each in re.findall(loose, fused)} == {"fma"}
