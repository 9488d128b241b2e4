"""`dtcheck.check`, and the result that it gives."""

import ctypes
import functools
import json
import pickle
import re
from types import SimpleNamespace

import ml_dtypes
import numpy as np
import pytest

import dtcheck
from dtcheck.api.sources import source_of

CAST = "cast/f32/bf16/values"
BF16 = ml_dtypes.bfloat16


def truncate(x, dtype):
    kept = (x.view(np.uint32) & 0xFFFF0000).view(np.float32)
    return np.where(np.isnan(x), x, kept).astype(dtype)


def same(a, b):
    return np.array_equal(a.astype(np.float64), b.astype(np.float64), equal_nan=True)


@pytest.fixture(scope="module")
def mixed():
    """One run, as each costs a worker: a failure, a crash, an error, a pass and a skip."""

    def subtract(a, b):
        raise ValueError("<script>$\x9b\N{GRINNING FACE}")

    def exp(x):
        exact = np.exp(x.astype(np.float64))
        return (exact * (1 + (x > 3) / 256)).astype(x.dtype)

    ids = ["add/f16/scalar", "subtract/u8/u8", "negative/i8", "exp/f16", "abs/i8"]
    return dtcheck.check(
        CAST,
        *(f"{each}/values" for each in ids),
        cast=truncate,
        add=np.add,
        subtract=subtract,
        negative=lambda x: ctypes.string_at(0),
        exp=exp,
        sqrt=np.sqrt,
        jobs=1,
    )


def test_a_failure_has_its_diagnosis_and_its_arrays(mixed):
    case = mixed[CAST]
    assert (case.status, case.cause, case.ok) == ("failed", "rounding=toward_zero", False)
    (x,) = case.inputs
    assert (x.dtype, case.expected.dtype, case.actual.dtype) == (np.float32, BF16, BF16)
    with np.errstate(all="ignore"):
        assert same(case.expected, x.astype(BF16))
        assert same(case.actual, truncate(*case.arguments))
        assert np.array_equal(case.wrong, (case.expected != case.actual) & ~np.isnan(x))
    assert case.wrong.sum() == case.wrong_count == case.classes[0].wrong > 0
    assert float(case.classes[0].examples[0].inputs[0].split()[1]) in x[case.wrong]


def test_the_worst_call_has_the_first_example(mixed):
    case = mixed["exp/f16/values"]
    assert case.max_ulp > 4
    assert case.inputs[0][case.wrong].min() > 3
    assert float(case.examples[0].inputs[0].split()[1]) in case.inputs[0][case.wrong]


def test_a_call_with_no_result_is_wrong_throughout(mixed):
    for name, cause in (("negative/i8", "crash:SIGSEGV"), ("subtract/u8/u8", "error")):
        case = mixed[f"{name}/values"]
        assert (case.cause, case.actual) == (cause, None)
        assert case.wrong.size and case.wrong.all()
        assert same(case.expected, getattr(np, name.split("/")[0])(*case.inputs))


def test_a_pass_has_arrays_and_a_skip_has_none(mixed):
    passed, skipped = mixed["add/f16/scalar/values"], mixed["abs/i8/values"]
    assert passed.ok and passed.wrong.size and not passed.wrong.any()
    assert {x.shape for x in passed.inputs} == {passed.wrong.shape}
    assert {type(x) for x in passed.arguments} & {int, float}
    assert not skipped and (skipped.inputs, skipped.expected) == ((), None)
    assert mixed.unchecked[skipped.id] == [skipped.reason]


def test_it_prints_the_summary_of_the_program(mixed):
    assert not mixed and not mixed.ok and len(mixed.failures) == 4
    assert [warning.split()[0] for warning in mixed.warnings] == ["sqrt"]
    with pytest.raises(AssertionError) as raised:
        mixed.assert_ok()
    text = str(raised.value)
    assert text == str(mixed) == repr(mixed)
    assert "  why        It truncates instead of rounding to nearest." in text
    assert f'  reproduce  dtcheck.check("{CAST}", cast=truncate)\n' in text
    assert '"negative/i8/values", negative=...)' in text and "exp=exp)" in text
    assert "\N{GRINNING FACE}" in text and "\x9b" not in text
    assert "dtcheck run" not in text and "dtcheck eval" not in json.dumps(mixed.record)
    assert re.findall("^FAILED.*", str(mixed[CAST]), re.M) == [
        "FAILED in 1 case: rounding=toward_zero"
    ]


def test_html_keeps_text_as_text_and_its_styles_to_itself(mixed):
    html = mixed._repr_html_()
    assert "<script>" not in html and "&lt;script&gt;" in html
    assert "<span>why</span><div>It truncates" in html and 'class="beyond"' in html
    rules = re.search("<style>(.*)</style>", html, re.S)[1].strip().splitlines()
    assert all(rule.startswith(".dtcheck-result") for rule in rules)


def test_it_can_be_pickled_saved_and_reported(mixed, dtcheck, tmp_path):
    copy = pickle.loads(pickle.dumps(mixed))
    assert str(copy) == str(mixed) and same(copy[CAST].actual, mixed[CAST].actual)
    mixed.save(tmp_path / "results.json")
    assert dtcheck("merge", tmp_path / "results.json", status=1).stdout.strip() == str(mixed)
    mixed.report(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "rounding=toward_zero" in page and '"rerun":""' in page


def test_an_object_with_options_under_an_inline_profile():
    class Kernels:
        name = "mine"

        def configure(self, how):
            self.how = how

        def cast(self, x, dtype):
            return truncate(x, dtype) if self.how == "truncate" else x.astype(dtype)

        def mul(self, a, b):
            return a * b

    profile = [
        {"select": "cast", "rounding": "toward_zero"},
        {"select": "sum/c64", "cast_via": "f32"},
    ]
    result = dtcheck.check(CAST, backend=Kernels(), options={"how": "truncate"}, profile=profile)
    result.assert_ok()
    assert result.verdict == "conforms, with 1 declared departure"
    assert result.record["backend"]["name"] == "mine"
    assert same(result[CAST].expected, result[CAST].actual)
    assert result.warnings[0].startswith("inline-profile:1: ")
    assert 'did you mean "multiply"' in result.warnings[1]


def test_what_did_not_run_is_no_pass(build):
    plugin = build / "tests/faults.so"
    nothing = dtcheck.check("abs/i8/values", backend=plugin)
    assert (nothing.ok, nothing.verdict) == (False, "nothing ran")
    with pytest.raises(AssertionError, match="every selected case was skipped"):
        nothing.assert_ok()
    assert dtcheck.check("abs/i8/values", CAST, backend=plugin).ok
    strict = dtcheck.check("abs/i8/values", CAST, backend=plugin, strict=True)
    assert [(case.cause, case.inputs) for case in strict.failures] == [("skipped", ())]


@pytest.mark.parametrize(
    ("selectors", "keywords", "message"),
    [
        ([], {"csat": truncate}, 'did you mean "cast"'),
        ([], {"mul": truncate}, 'did you mean "multiply"'),
        ([], {"cast": truncate, "timeuot": 1}, 'did you mean "timeout"'),
        ([], {"mish": truncate}, "check_function"),
        ([], {"cast": None}, "give a callable"),
        ([CAST, truncate], {}, "cast=my_cast"),
        ([CAST], {"backend": "cpu", "cast": truncate}, "not both"),
        ([CAST], {"backend": "cpu", "arrays": "torch"}, "is for callables"),
        ([CAST], {"backend": SimpleNamespace(astype=truncate)}, 'did you mean "cast"'),
        ([CAST], {"profile": {"roundng": "up"}}, '^inline-profile:1: unknown rule "roundng"'),
        ([CAST], {"jobs": 0}, "from 1 to 256"),
        ([CAST, "--full"], {}, "--full"),
        ([CAST, "cast/f32/bf61"], {}, "matches nothing"),
    ],
)
def test_a_mistake_is_an_error(selectors, keywords, message):
    with pytest.raises(dtcheck.Error, match=message):
        dtcheck.check(*selectors, **keywords)


def test_with_no_selector_the_given_operations_are_checked():
    result = dtcheck.check(logical_not=np.logical_not, jobs=1)
    assert result.ok and {case.id.split("/")[0] for case in result} == {"logical_not"}


def test_a_kernel_is_spelt_as_its_caller_would():
    partly, holder = functools.partial(truncate), np.random.default_rng()
    kernels = [np.add, partly, holder.random, lambda x: x]
    assert source_of(kernels) == "[np.add, partly, holder.random, ...]"
