"""ptx_to_c, on instructions written by hand. The expected values are by NVIDIA's PTX manual."""

import ctypes
import re
import struct
import subprocess
from pathlib import Path

import pytest

CUDA = Path(__file__).parents[1]
ONES, NAN = 2**64 - 1, 0x7FFFFFFF
HEAD = "\n.version 8.0\n.target sm_90\n.address_size 64\n"


def f32(x):
    return struct.unpack("I", struct.pack("f", x))[0]


def f64(x):
    return struct.unpack("Q", struct.pack("d", x))[0]


# Each reads %a and %b (or their halves, %x and %y), and leaves %d (or %r). %lane is 5 in the thread
# that is read.
CASES = [
    ("shl.b32 %r, %x, %y;", 1, 32, 0),
    ("shr.s32 %r, %x, %y;", 2**31, 40, 2**32 - 1),
    ("shr.u64 %d, %a, %y;", ONES, 64, 0),
    ("shf.l.wrap.b32 %r, %x, %y, 36;", 0xF0000000, 1, 0x1F),
    ("shf.r.clamp.b32 %r, %x, %y, 36;", 1, 7, 7),
    ("clz.b32 %r, %x;", 0, 0, 32),
    ("clz.b64 %r, %a;", 2**40, 0, 23),
    ("popc.b64 %r, %a;", ONES, 0, 64),
    ("brev.b32 %r, %x;", 6, 0, 0x60000000),
    ("bfe.s32 %r, %x, 4, 4;", 0x90, 0, 2**32 - 7),
    ("bfe.s32 %r, %x, 28, 8;", 2**31, 0, 2**32 - 8),
    ("bfe.u32 %r, %x, 28, 8;", 2**31, 0, 8),
    ("bfi.b32 %r, %x, %y, 8, 4;", 0x15, 0xFFFF, 0xF5FF),
    ("prmt.b32 %r, %x, %y, 0x8740;", 0x11223384, 0x55667788, 0xFF558884),
    ("mul.hi.s32 %r, %x, %y;", 2**32 - 2, 3, 2**32 - 1),
    ("mul.hi.u64 %d, %a, %b;", ONES, ONES, ONES - 1),
    ("mad.wide.s32 %d, %x, %y, -1;", 2**32 - 2, 3, ONES - 6),
    ("div.s32 %r, %x, %y;", 2**31, 2**32 - 1, 2**31),
    ("rem.s32 %r, %x, %y;", 2**32 - 7, 2, 2**32 - 1),
    ("abs.s32 %r, %x;", 2**32 - 7, 0, 7),
    ("add.cc.u32 %r, %x, %y; addc.u32 %r, %r, 10;", 2**32 - 1, 3, 13),
    ("sub.cc.u32 %r, %x, %y; subc.u32 %r, 10, 0;", 2, 3, 9),
    ("setp.ltu.f32 %p|%q, %x, %y; selp.b32 %r, 1, 2, %q;", NAN, 0, 2),
    ("setp.ne.f32 %p, %x, %y; @!%p mov.b32 %r, 3;", NAN, 0, 3),
    (
        "{ .reg .b32 t; mov.b64 {t, %r}, %a; mov.b64 %d, {%r, t}; mov.b32 %r, 0; }",
        2**32 + 2,
        0,
        2**33 + 1,
    ),
    ("add.rn.f32 %r, %x, %y;", 0xFFC00001, 0, NAN),
    ("add.ftz.f32 %r, %x, %y;", 1, 1, 0),
    ("add.rz.f32 %r, %x, %y;", f32(1), f32(-(2**-100)), f32(1) - 1),
    ("add.rm.f32 %r, %x, %y;", f32(1), f32(-1), 2**31),
    ("fma.rp.f32 %r, %x, %x, %y;", f32(2**-100), f32(1), f32(1) + 1),
    ("mul.rz.f32 %r, %x, %x;", f32(2**100), 0, 0x7F7FFFFF),
    ("min.f32 %r, %x, %y;", 0, 2**31, 2**31),
    ("max.f32 %r, %x, %y;", NAN, f32(-2), f32(-2)),
    ("copysign.f32 %r, %x, %y;", f32(-1), f32(2), f32(-2)),
    ("sqrt.approx.f32 %r, %x;", f32(5), 0, f32(5**0.5) - 1),
    ("div.approx.f32 %r, %x, %y;", f32(2**127), f32(2**127), 0),
    ("cvt.s32.s8 %r, %x;", 0x180, 0, 2**32 - 128),
    ("cvt.rzi.s32.f32 %r, %x;", NAN, 0, 0),
    ("cvt.rzi.s32.f64 %r, %a;", ONES, 0, 2**31),
    ("cvt.rni.u32.f32 %r, %x;", f32(-3), 0, 0),
    ("cvt.rmi.s64.f64 %d, %a;", f64(1e300), 0, 2**63 - 1),
    ("cvt.rz.f16.f32 %r, %x;", f32(1e6), 0, 0x7BFF),
    ("cvt.rn.f16.f64 %r, %a;", f64(1 + 2**-11 + 2**-40), 0, 0x3C01),
    ("cvt.rn.bf16x2.f32 %r, %x, %y;", f32(1), NAN, 0x3F807FFF),
    ("cvt.rn.satfinite.e4m3x2.f32 %r, %x, %y;", f32(-1e9), f32(2**-9), 0xFE01),
    ("cvt.rn.f16x2.e5m2x2 %r, %x;", 0xFC01, 0, 0xFC000100),
    ("shfl.sync.down.b32 %r, %lane, 3, 31, -1;", 0, 0, 8),
    ("shfl.sync.down.b32 %r|%p, %lane, 3, 0x181f, -1; @%p mov.b32 %r, 0;", 0, 0, 5),
    ("shfl.sync.up.b32 %r, %lane, 2, 0, -1;", 0, 0, 3),
    ("shfl.sync.up.b32 %r, %lane, 6, 0, -1;", 0, 0, 5),
    ("shfl.sync.bfly.b32 %r, %lane, 12, 31, -1;", 0, 0, 9),
    ("shfl.sync.idx.b32 %r, %lane, 30, 0x1c1f, -1;", 0, 0, 6),
]
# The statuses are those of cudaError_t.
FAULTS = [
    ("ld.global.u32 %r, [%at+2];", 716),
    ("ld.global.v2.u32 {%x, %y}, [%at+4];", 716),
    ("st.global.u8 [%at+256], %x;", 700),
    ("setp.lt.u32 %p, %lane, 9; @%p shfl.sync.down.b32 %r, %lane, 1, 31, -1;", 715),
    ("trap;", 719),
]


def kernel(number, code):
    return f"""
.visible .entry k{number}(.param .u64 out, .param .u64 a, .param .u64 b) {{
    .reg .pred %p, %q; .reg .b32 %x, %y, %r, %lane; .reg .b64 %a, %b, %d, %at, %wide;
    ld.param.u64 %at, [out]; ld.param.u64 %a, [a]; ld.param.u64 %b, [b];
    cvt.u32.u64 %x, %a; cvt.u32.u64 %y, %b; mov.u32 %lane, %laneid; mov.b32 %r, 0; mov.b64 %d, 0;
    {code}
    cvt.u64.u32 %wide, %r; or.b64 %d, %d, %wide; // only one of them is in use
    mad.wide.u32 %at, %lane, 8, %at; st.global.u64 [%at], %d; ret;
}}"""


@pytest.fixture(scope="module")
def translate(build, tmp_path_factory):
    program = build / "backends/cuda/emulation/ptx_to_c"
    if not program.exists():
        pytest.skip("cuda-emulated is not built")
    folder = tmp_path_factory.mktemp("ptx")

    def run(text):
        (folder / "in.ptx").write_text(text)
        command = program, folder / "in.ptx", folder / "out.c"
        return subprocess.run(command, capture_output=True, text=True), folder / "out.c"

    return run


class Extents(ctypes.Structure):
    _fields_ = tuple((name, ctypes.c_uint) for name in "xyz")


@pytest.fixture(scope="module")
def launch(translate, build):
    """Runs one warp of a kernel, and gives the device's status and the result of lane 5."""
    codes = [each[0] for each in CASES + FAULTS]
    done, source = translate(HEAD + "".join(map(kernel, range(len(codes)), codes)))
    assert done.returncode == 0, done.stderr
    own, shared = CUDA / "emulation", CUDA.with_name("gpu") / "emulation"
    parts = [own / f"{name}.c" for name in ("launch", "memory", "numbers", "runtime")]
    nvcc = re.search(r"CMAKE_CUDA_COMPILER:\w+=(.*)", (build / "CMakeCache.txt").read_text())[1]
    flags = "-shared", "-cudart=none", "-w", "-Xcompiler=-fPIC,-w", "-I", own, "-I", shared
    made = source.with_suffix(".so")
    subprocess.run([nvcc, *flags, source, *parts, *shared.glob("*.c"), "-o", made], check=True)
    c, out = ctypes.CDLL(str(made)), ctypes.c_void_p()
    c.cudaMalloc(ctypes.byref(out), ctypes.c_size_t(256))
    names = [ctypes.create_string_buffer(f"k{number}".encode()) for number in range(len(codes))]
    for name in names:
        c["__cudaRegisterFunction"](None, name, name, name, 0, None, None, None, None, None)

    def run(code, a=0, b=0):
        values = out, ctypes.c_uint64(a), ctypes.c_uint64(b)
        arguments = (ctypes.c_void_p * 3)(*map(ctypes.addressof, values))
        grid, name = (Extents(1, 1, 1), Extents(32, 1, 1)), names[codes.index(code)]
        ctypes.c_int.in_dll(c, "emulated_fault").value = 0
        assert c.cudaLaunchKernel(name, *grid, arguments, None, None) == 0
        return c.cudaDeviceSynchronize(), ctypes.c_uint64.from_address(out.value + 5 * 8).value

    return run


def test_each_instruction_means_what_the_manual_says(launch):
    found = {(code, a): launch(code, a, b) for code, a, b, _ in CASES}
    assert found == {(code, a): (0, expected) for code, a, _, expected in CASES}


def test_what_a_device_would_not_survive_is_a_fault(launch):
    assert [launch(code)[0] for code, _ in FAULTS] == [status for _, status in FAULTS]
    assert launch(*CASES[-1][:3]) == (0, CASES[-1][3])


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("atom.global.add.u32 %r, [%at], 1;", "unknown instruction atom.global.add.u32"),
        ("bar.sync 0;", "unknown instruction bar.sync"),
        ("add.sat.s32 %r, %x, %y;", "unknown instruction add.sat.s32"),
        ("cvt.rn.relu.f16.f32 %r, %x;", "unknown instruction cvt.rn.relu.f16.f32"),
        ("fma.rz.f64 %d, %a, %a, %b;", "unknown instruction fma.rz.f64"),
        ("add.s32 %r, %x;", "add.s32 has operands of an unknown form"),
        ("add.s32 %r, %x, %y, %y;", "add.s32 has operands of an unknown form"),
        (".shared .b8 tile[64];", "unknown directive .shared"),
    ],
)
def test_what_it_does_not_know_is_an_error(translate, code, message):
    done, _ = translate(HEAD + kernel(0, code))
    assert done.returncode == 1
    assert f"line 9 of its PTX: {message}" in done.stderr


@pytest.mark.parametrize(
    ("text", "message"), [("machine code", "has no PTX"), (HEAD + kernel(0, "")[:-1], "too early")]
)
def test_so_is_a_file_with_no_whole_text(translate, text, message):
    done, _ = translate(text)
    assert done.returncode == 1 and message in done.stderr
