"""A call or a table from an older or a newer header works, and nothing past its end is touched."""

import shutil
import sys
from pathlib import Path

import pytest

from dtcheck.backends import abi

HERE = Path(__file__).parent
BACKENDS = ["reference", "cpu", "onednn", "cuda-emulated", "mps-emulated", "numpy"]
# The caller's header, what it does to the call, and the status that it must get.
CALLS = [
    ("first", "plain", abi.OK),
    ("newer", "plain", abi.OK),
    ("newer", "last", abi.UNSUPPORTED),
    ("first", "cut", abi.ERROR_VALUE),
]


@pytest.fixture
def cc(call, build, stored, tmp_path):
    """Compiles against the "first" header, the "present" one, or a "newer" one with more fields."""
    for name in "first", "present", "newer":
        (tmp_path / name / "dtcheck").mkdir(parents=True)
    shutil.copy(stored / "plugin.h.txt", tmp_path / "first/dtcheck/plugin.h")
    present = (build / "include/dtcheck/plugin.h").read_text()
    (tmp_path / "present/dtcheck/plugin.h").write_text(present)
    newer = present.replace("} dt_call;", "int64_t later[3]; } dt_call;")
    (tmp_path / "newer/dtcheck/plugin.h").write_text(newer)

    def compile_against(header, source, *flags):
        call("cc", "-Wall", "-Werror", "-I", tmp_path / header, HERE / source, *flags)

    return compile_against


def check_output(text, functions, status, result, untouched):
    statuses = dict(line.split("=") for line in text.splitlines())
    assert statuses.pop("y") == (result if status == abi.OK else untouched)
    assert statuses == dict.fromkeys(functions, str(status))


def test_the_call_has_grown_since_the_first_header(cc, call, tmp_path):
    (tmp_path / "size.c").write_text(
        '#include <dtcheck/plugin.h>\nint main(void) { printf("%zu", sizeof(dt_call)); }\n'
    )
    sizes = []
    for header in "first", "present", "newer":
        cc(header, tmp_path / "size.c")
        sizes.append(int(call("./a.out").stdout))
    assert abi.CALL_FIRST_SIZE == sizes[0] < sizes[1] < sizes[2]


@pytest.mark.parametrize(("header", "kind", "status"), CALLS)
def test_a_caller_of_the_library(cc, call, library, header, kind, status):
    cc(header, "library_caller.c", library, f"-Wl,-rpath,{library.parent}")
    functions = "result_dtype", "prepare", "compare", "overlap", "apply"
    output = call("./a.out", env={"CALL": kind}).stdout
    check_output(output, functions, status, "1,0,-2,5,3", "0,0,7,2,0")


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_caller_of_a_backend(cc, call, build, tmp_path, backend):
    plugin = build / f"lib/dtcheck/backends/{backend}.so"
    if backend == "numpy":
        host, plugin = [sys.executable, "-m", "dtcheck.backends.host"], backend
    elif plugin.exists():
        host = [build / "bin/dtcheck", "host"]
    else:
        pytest.skip(f"{backend} is not built")
    functions = ["supports", "run", *["result_dtype"] * (backend != "onednn")]
    for header in "first", "newer":
        cc(header, "backend_caller.c", "-shared", "-fPIC", "-o", f"{header}.so")
    for header, kind, status in CALLS:
        env = {"CALL": kind, "PYTHONPATH": build / "lib/dtcheck/python"}
        output = call(*host, tmp_path / f"{header}.so", plugin, "--", env=env).stdout
        check_output(output, functions, status, "3", "0")


@pytest.mark.parametrize(
    ("size", "evidence"),
    [("offsetof(dt_backend, result_dtype)", "native"), ("sizeof(dt_backend) + 512", "emulated")],
    ids=["shorter", "longer"],
)
def test_a_table_of_another_size(cc, results, tmp_path, size, evidence):
    header = "first" if evidence == "native" else "present"
    cc(header, "sized_table.c", f"-DTABLE_SIZE=({size})", "-shared", "-fPIC", "-o", "sized.so")
    run = results("--backend", tmp_path / "sized.so", "negative/i32/values")
    assert [case["status"] for case in run["cases"]] == ["passed"]
    assert run["backend"]["evidence"] == evidence


@pytest.mark.parametrize("header", ["first", "present"])
def test_a_plugin_gets_calls_of_the_size_that_it_knows(cc, dtcheck, tmp_path, header):
    cc(header, "exact_size_plugin.c", "-shared", "-fPIC", "-o", "exact.so")
    backend = "--backend", tmp_path / "exact.so"
    dtcheck("run", *backend, "negative/i32/values")
    assert dtcheck("eval", *backend, "negative", "i32:5").stdout.split()[-1] == "-5"


def test_an_older_plugin_is_not_given_a_field_that_it_would_ignore(cc, call, build, tmp_path):
    cc("first", "exact_size_plugin.c", "-shared", "-fPIC", "-o", "exact.so")
    cc("present", "backend_caller.c", "-shared", "-fPIC", "-o", "caller.so")
    host = build / "bin/dtcheck", "host", tmp_path / "caller.so", tmp_path / "exact.so", "--"
    output = call(*host, env={"CALL": "last"}).stdout
    check_output(output, ["supports", "run"], abi.UNSUPPORTED, None, "0")


RELEASED = "cast/i4/f8e5m2fnuz quantize/f16/u4 dequantize/f8e5m2 choose_qparams/f32/quint8"
NEWER = (
    "cast/i2/f32 cast/f32/f8e4m3 add/f8e3m4/f8e3m4 unpack/u2 quantize/f32/i16 quantize/f32/f4e2m1 "
    "dequantize/u16 quantize/f16/qint8/f16 dequantize/qint8/f32/f16 choose_qparams/f32/f8e4m3fn"
)


@pytest.mark.parametrize("header", ["first", "present"])
def test_an_older_plugin_is_not_asked_about_newer_dtypes(cc, results, tmp_path, header):
    cc(header, "trusting_plugin.c", "-shared", "-fPIC", "-o", "trusting.so")
    released, newer = ([f"{stem}/values" for stem in text.split()] for text in (RELEASED, NEWER))
    run = results("--backend", tmp_path / "trusting.so", *released, *newer, status=2)
    reasons = {case["id"]: case["reason"] for case in run["cases"]}
    assert {reasons[name] for name in released} == {"it was asked"}
    advice = "rebuild it" if header == "first" else "it was asked"
    assert all(advice in reasons[name] for name in newer)


def test_the_fifth_input(cc, call):
    cc("present", "fifth_input.c")
    call("./a.out")


def test_the_released_seven_columns_still_expand(cc, call, tmp_path):
    (tmp_path / "rows.c").write_text(
        "#include <dtcheck/plugin.h>\n"
        "#define ROW(id, name, form, inputs, outputs, takes, gives) "
        'printf("%d %s %d %d %d %d\\n", DT_OP_##id, #name, DT_FORM_##form, inputs, outputs, '
        "DT_GIVES_##gives);\n"
        "int main(void) { DT_OPS(ROW) }\n"
    )
    rows = []
    for header in "first", "present":
        cc(header, tmp_path / "rows.c")
        rows.append(call("./a.out").stdout)
    assert "53 unpack" in rows[0] and rows[1].startswith(rows[0])
