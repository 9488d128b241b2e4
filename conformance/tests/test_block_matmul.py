"""How `block_matmul` is judged: its choice, its declared operands, and its explanations."""

import json
import shlex

import pytest

STEMS = ("q4_0/f32", "q4_1/f16", "q4_k/bf16", "nf4/f32")
VALUES = [f"block_matmul/{stem}/values" for stem in STEMS]


def profile_of(tmp_path, **rules):
    path = tmp_path / "profile.yaml"
    path.write_text(json.dumps({"rules": [{"select": "block_matmul", **rules}]}))
    return "--profile", path


def reference(**rules):
    options = [word for pair in rules.items() for word in ("--option", "=".join(pair))]
    return "--backend", "reference", *options


@pytest.mark.sanitize
@pytest.mark.parametrize("choice", ["exact", "q8_0", "q8_1", "q8_k"])
def test_each_choice_passes_and_is_named(results, choice):
    cases = results(*reference(block_activations=choice), *VALUES[:3])["cases"]
    assert [case["choices"] for case in cases] == [{"block_activations": choice}] * 3


@pytest.mark.parametrize(
    ("declared", "made"), [("exact", "q8_0"), ("q8_0", "q8_1"), ("q8_k", "q8_0"), ("q8_1", "q8_k")]
)
def test_a_profile_tells_the_choices_apart(results, tmp_path, declared, made):
    flags = *reference(block_activations=made), *profile_of(tmp_path, block_activations=declared)
    (case,) = results(*flags, VALUES[1], status=1)["cases"]
    assert case["cause"] == f"block_activations={made}"


def test_a_more_exact_product_passes_under_any_declared_choice(results, tmp_path):
    flags = *reference(), *profile_of(tmp_path, block_activations="q8_k")
    assert results(*flags, VALUES[0])["cases"][0]["status"] == "passed"


@pytest.mark.parametrize(
    ("value", "case"), [("f16", VALUES[0]), ("bf16", VALUES[3]), ("narrowed", VALUES[2])]
)
def test_narrowed_operands_fail_until_they_are_declared(results, tmp_path, value, case):
    backend = reference(matmul_operands=value)
    (failed,) = results(*backend, case, status=1)["cases"]
    assert failed["cause"] == f"matmul_operands={value}"
    (declared,) = results(*backend, *profile_of(tmp_path, matmul_operands=value), case)["cases"]
    assert declared["departures"] == {"matmul_operands": value}


def test_f16_operands_do_not_excuse_bf16_ones(results, tmp_path):
    flags = *reference(matmul_operands="bf16"), *profile_of(tmp_path, matmul_operands="f16")
    assert results(*flags, VALUES[0], status=1)["cases"][0]["cause"] == "matmul_operands=bf16"


def test_flushed_scales_are_named(results):
    (case,) = results(*reference(subnormals="flush_inputs"), VALUES[0], status=1)["cases"]
    assert case["cause"] == "subnormals=flush_inputs"


def test_a_fault_is_explained_with_its_terms(results, root):
    backend = "--backend", root / "conformance/faults/backend.py"
    flags = *backend, "--option", "fault=product_drops_odd_block"
    (case,) = results(*flags, VALUES[0], status=1)["cases"]
    assert "takes blocks in pairs, and leaves out an odd last one" in case["explanation"]
    assert " times column " in case["examples"][0]["context"]
    assert " not zero: [" in case["examples"][0]["context"]


def test_a_kernel_that_needs_columns_to_be_dense_is_checked(results, root, tmp_path):
    backend = tmp_path / "by_columns.py"
    backend.write_text(
        f"import sys\nsys.path.insert(0, {str(root / 'conformance/faults')!r})\n"
        "from clean import CleanBackend\n"
        "def block_matmul(data, x, format):\n"
        "    if not x.flags.f_contiguous:\n"
        "        raise NotImplementedError('x must be column-major')\n"
        "    return CleanBackend().block_matmul(data, x, format)\n"
    )
    (case,) = results("--backend", backend, VALUES[1])["cases"]
    assert (case["status"], case.get("skipped_calls")) == ("passed", None)


def test_eval_repeats_a_wrong_result(dtcheck, results):
    flags = reference(matmul_operands="bf16")
    (case,) = results(*flags, VALUES[1], status=1)["cases"]
    assert (
        dtcheck(*shlex.split(case["eval"])[1:]).stdout.split()[0].removeprefix("f32:")
        in case["examples"][0]["actual"]
    )


@pytest.mark.sanitize
@pytest.mark.parametrize(
    ("operands", "words"),
    [
        ("q4_0 f32:1", "takes a block format, the bytes of one row"),
        ("q4_0 0040 f32:1", "not whole blocks; a block of q4_0 has 18"),
        (f"q4_0 {'00' * 18} f32:1,2", "32 weights, and there are 2 activations"),
        (f"q4_0 {'00' * 18} i8:1", "i8"),
    ],
)
def test_eval_refuses_operands_that_do_not_fit(dtcheck, operands, words):
    assert words in dtcheck("eval", "block_matmul", *operands.split(), status=2).stderr
