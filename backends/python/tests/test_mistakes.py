"""Runs Python backends that have bugs of their own, or that write their output view wrongly."""

import json

import pytest

ADD = "def add(a, b): return a + b\n"


@pytest.fixture
def backend(tmp_path):
    def write(source):
        (tmp_path / "mine.py").write_text("import numpy as np\n" + source)
        return "--backend", tmp_path / "mine.py"

    return write


@pytest.fixture
def run(results, backend):
    def run(source, *arguments, status):
        found = results(*backend(source), "--jobs", 1, *arguments, status=status)
        return {case["id"]: case for case in found["cases"]}, found.get("warnings", [])

    return run


def text_of(case):
    return json.dumps(case, ensure_ascii=False).replace('\\"', '"')


def test_an_exception_in_supports_fails_the_case(run, dtcheck, backend):
    source = f"def supports(op, dtypes): return op == 'add' or FLOATS\n{ADD}subtract = np.subtract"
    cases, _ = run(source, "add/f32/f32/values", "subtract/f32/f32", status=1)
    assert cases.pop("add/f32/f32/values")["status"] == "passed"
    assert [(case["status"], case["cause"]) for case in cases.values()] == [("failed", "error")] * 2
    for case in cases.values():
        assert "supports raised NameError: name 'FLOATS' is not defined" in text_of(case)
        assert 'mine.py", line 2' in text_of(case) and "^^" not in text_of(case)
    listed = dtcheck("list", *backend(source), "subtract/f32/f32", status=1)
    assert "NameError" in listed.stderr


@pytest.mark.parametrize(
    ("statement", "status"), [("undefined(a)", 1), ("raise ValueError('mixed')", 0)]
)
def test_only_a_deliberate_error_refuses_mixed_dtypes(run, statement, status):
    mixed = "np.asarray(a).dtype != np.asarray(b).dtype"
    source = f"def add(a, b):\n if {mixed}: {statement}\n return a + b"
    cases, _ = run(source, "promote/bf16/i8", "add/f32/f32/values", status=status)
    case = cases["promote/bf16/i8/values"]
    assert case["status"] == ("failed" if status else "skipped")
    assert ("NameError: name 'undefined'" in text_of(case)) == bool(status)


@pytest.mark.parametrize(("error", "status"), [("KeyError", 1), ("ZeroDivisionError", 0)])
def test_only_a_deliberate_error_refuses_open_inputs(run, error, status):
    source = f"def remainder(a, b):\n if not np.all(b): raise {error}(0)\n return a % b"
    (case,) = run(source, "remainder/i8/i8/values", status=status)[0].values()
    assert case.get("cause") == ("error" if status else None)


def test_a_misspelt_function_is_in_the_warnings_and_the_skip_reason(run):
    source = f"{ADD}def substract(a, b): return a - b\ndef widen(x): return x"
    cases, (warning,) = run(source, "add/f32/f32/values", "subtract/f32/f32/values", status=0)
    assert '"substract"' in warning and 'did you mean "subtract"?' in warning
    assert '"substract"' in cases["subtract/f32/f32/values"]["reason"]


def test_the_reason_for_declining_is_the_backends_own(run):
    source = f"{ADD}def sqrt(x): raise NotImplementedError('no root unit')"
    cases, _ = run(source, "add/f32/f32/values", "sqrt/f32/values", status=0)
    assert "no root unit" in cases["sqrt/f32/values"]["reason"]


def test_a_bug_in_set_threads_fails_the_calls(run):
    source = f"{ADD}def set_threads(count): pool.resize(count)"
    (case,) = run(source, "--threads", 2, "add/f32/f32/values", status=1)[0].values()
    assert "set_threads raised NameError" in text_of(case)


WRITES = {
    "right": ("np.subtract(a, b, out=out)", None),
    "ignores strides": (
        "if out.ndim == 1 and out.strides[0] > 0:\n"
        "  out = np.lib.stride_tricks.as_strided(out, out.shape, (out.itemsize,))\n"
        " out[...] = a - b",
        "stray_write",
    ),
    "wrong in place": (
        "if np.shares_memory(b, out) and b.ctypes.data != out.ctypes.data: b = b.copy()\n"
        " out[...] = a\n"
        " out -= b",
        "in_place",
    ),
}


@pytest.mark.parametrize("name", WRITES)
def test_writes_to_the_output_view_are_checked(run, name):
    body, cause = WRITES[name]
    source = f"def subtract(a, b, out=None):\n if out is None: return a - b\n {body}"
    cases, warnings = run(source, "subtract/i32/i32", status=1 if cause else 0)
    assert (cases["subtract/i32/i32/values"]["status"], warnings) == ("passed", [])
    assert (cause or "") in cases["subtract/i32/i32/layout"].get("cause", "")
