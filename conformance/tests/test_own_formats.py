"""Formats of the user's own, through the commands."""

import json
import shutil
import subprocess

import pytest

CHIP8 = "{name: chip8, exponent_bits: 4, mantissa_bits: 3, bias: 11, specials: fnuz}"
FORMATS = f"""format: dtcheck-formats
version: 1
formats:
  - {CHIP8}
  - {{name: e5m6, exponent_bits: 5, mantissa_bits: 6, bias: 12}}
  - {{name: tf32, exponent_bits: 8, mantissa_bits: 10}}
"""
CASTS = ["cast/f32/chip8", "cast/chip8/f32", "cast/f32/e5m6", "cast/e5m6/f32"]
SUMS = ["sum/e5m6/values", "exp/e5m6/values"]
OTHERS = ["multiply/chip8/chip8/values", "cast/tf32/f32/sweep", "cast/f32/tf32/sweep", *SUMS]
# Each differs from the built-in floats in a way of its own.
ODD_FORMATS = {
    "p3": "exponent_bits: 5, mantissa_bits: 2, bias: 16, specials: p3109",
    "p1": "exponent_bits: 7, mantissa_bits: 0, bias: 64, specials: p3109",
    "up4": "exponent_bits: 4, mantissa_bits: 4, bias: 8, specials: p3109, signed: false",
    "e5m0": "exponent_bits: 5, mantissa_bits: 0, specials: nan_only, signed: false",
    "e1m1": "exponent_bits: 1, mantissa_bits: 1, specials: finite",
    "e2m2": "exponent_bits: 2, mantissa_bits: 2, bias: -3, specials: nan_only",
    "e1m6": "exponent_bits: 1, mantissa_bits: 6",
    "e5m6": "exponent_bits: 5, mantissa_bits: 6, bias: 40, specials: finite",
    "ue6m10": "exponent_bits: 6, mantissa_bits: 10, signed: false",
    "e7m16": "exponent_bits: 7, mantissa_bits: 16, specials: fnuz",
    "e9m22": "exponent_bits: 9, mantissa_bits: 22",
    "e4m27": "exponent_bits: 4, mantissa_bits: 27, specials: nan_only",
}


@pytest.fixture(scope="module")
def formats(tmp_path_factory):
    path = tmp_path_factory.mktemp("formats") / "chip.yaml"
    path.write_text(FORMATS)
    return path


@pytest.fixture(scope="module")
def own_pack(dtcheck, formats):
    """It holds the descriptions, so a run of it needs no --formats."""
    dtcheck("oracle", "--formats", formats, "--out", formats.parent / "pack", *CASTS, *OTHERS)
    return formats.parent / "pack"


@pytest.fixture(scope="module")
def faulty(build, own_pack):
    def flags(fault):
        backend = build / "tests/faulty_format.so"
        return "--jobs", 1, "--oracle", own_pack, "--backend", backend, "--option", f"fault={fault}"

    return flags


def by_id(run, key="status"):
    return {case["id"]: case.get(key) for case in run["cases"]}


@pytest.mark.parametrize("backend", ["cpu", "reference"])
def test_a_built_in_backend_has_them(results, own_pack, backend):
    run = results("--jobs", 1, "--oracle", own_pack, "--backend", backend)
    assert list(by_id(run).values()) == ["passed"] * 13
    assert [each["name"] for each in run["formats"]] == ["chip8", "e5m6", "tf32"]


@pytest.mark.parametrize(
    ("fault", "case_id", "cause"),
    [
        ("truncation", "cast/f32/chip8/values", "rounding=toward_zero"),
        ("ties", "cast/f32/e5m6/values", "rounding=ties_away"),
        ("flushing", "multiply/chip8/chip8/values", "subnormals=flush_outputs"),
        ("double_rounding", "cast/f32/chip8/values", "cast_via=bf16"),
        ("overflow", "cast/f32/e5m6/values", "overflow"),
        ("nan_code", "cast/f32/chip8/values", "nan_lost"),
        ("nan_code", "cast/chip8/f32/values", "nan_lost"),
        ("sign_extension", "cast/f32/e5m6/values", "high_bits"),
        ("not_written", "cast/f32/e5m6/values", "not_written"),
        ("not_written", "cast/f32/chip8/values", "not_written"),
        ("usual_bias", "cast/f32/chip8/values", "wrong_bias"),
        ("usual_bias", "cast/e5m6/f32/values", "wrong_bias"),
        ("standard_format", "cast/chip8/f32/values", "wrong_bias"),
        ("bias_plus_one", "multiply/chip8/chip8/values", "wrong_bias"),
    ],
)
def test_a_planted_fault_is_named(results, faulty, fault, case_id, cause):
    (case,) = results(*faulty(fault), case_id, status=1)["cases"]
    assert case["cause"] == cause
    if fault == "bias_plus_one":
        assert "those of chip8 with a bias of 12, not 11" in case["explanation"]
    if fault == "standard_format":
        assert "7, not 11, and with specials: ieee, which is f8e4m3." in case["explanation"]


def test_the_plugin_passes_without_a_fault(results, faulty):
    assert set(by_id(results(*faulty("none"), "cast", "multiply")).values()) == {"passed"}


def test_a_sweep_has_every_input_of_a_wide_format(results, faulty):
    (whole,) = results(*faulty("none"), "cast/tf32/f32/sweep")["cases"]
    (wrong,) = results(*faulty("one_input"), "cast/tf32/f32/sweep", status=1)["cases"]
    assert whole["status"] == "passed" and whole["checked"] > 2**19
    assert wrong["wrong"] == 1 and "tf32:0x000291e9" in json.dumps(wrong["examples"])


def test_the_screen_of_a_sweep_shows_one_wrong_result(results, faulty):
    (case,) = results(*faulty("one_input"), "cast/f32/tf32/sweep", status=1)["cases"]
    assert case["wrong"] == 1 and "f32:0x3f8d571e" in json.dumps(case["examples"])


def test_its_commands_carry_the_file(build, results, formats, faulty):
    flags = "--formats", formats, *faulty("truncation")
    (case,) = results(*flags, "cast/f32/chip8/values", status=1)["cases"]
    again = subprocess.run(case["reproduce"], shell=True, capture_output=True, text=True)
    assert again.returncode == 1 and "rounding=toward_zero" in again.stdout
    shown = subprocess.check_output(case["eval"], shell=True, text=True)
    assert shown.startswith("chip8:") and shown.strip() in json.dumps(case["examples"])


def test_profiles_and_known_lists_name_them(results, faulty, written, tmp_path):
    profile = written("p.yaml", "- {select: cast/f32/Chip8, rounding: toward_zero}")
    flags = *faulty("truncation"), "--profile", profile, "cast/f32/[ce]*/values"
    results(*flags, "--write-known", tmp_path / "known.yaml", status=1)
    run = results(*flags, "--known", tmp_path / "known.yaml")
    assert by_id(run) == {"cast/f32/chip8/values": "declared", "cast/f32/e5m6/values": "known"}


def test_a_narrow_sum_may_stall_below_its_overflow(dtcheck, results, written):
    fields = ODD_FORMATS["up4"]
    flags = ["--formats", written("f.yaml", f"formats: [{{name: up4, {fields}}}]")]
    flags += ["--backend", "reference", "--option", "accumulate=narrow", "sum/up4/values"]
    assert results(*flags, status=1)["cases"][0]["cause"] == "accumulate=narrow"
    results(*flags, "--profile", written("p.yaml", "- {accumulate: narrow}"))
    assert "# sum/up4:\n  #   It was not probed" in dtcheck("probe", *flags).stdout


@pytest.mark.nightly
def test_a_wrong_bias_is_not_called_flushing(results, written):
    e2m2 = "formats: [{name: e2m2, exponent_bits: 2, mantissa_bits: 2, specials: finite}]"
    with_a_bias_of_0 = """import numpy as np
SIZES = np.array([0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8, 10, 12, 14])
def exp(x):
    y = np.exp(np.append(SIZES, -SIZES)[x])
    return abs(y[..., None] - SIZES).argmin(-1).astype(x.dtype)
"""
    flags = "--formats", written("f.yaml", e2m2), "--backend", written("b.py", with_a_bias_of_0)
    assert results(*flags, "exp/e2m2/values", status=1)["cases"][0]["cause"] == "wrong_bias"


def test_a_stored_description_must_agree(dtcheck, refusal, own_pack, written, tmp_path):
    other = written("other.yaml", FORMATS.replace("bias: 11", "bias: 10"))
    assert "chip8 is already described" in refusal("run", "--formats", other, "--oracle", own_pack)

    shards = [tmp_path / "1.json", tmp_path / "2.json"]
    for shard, path in enumerate(shards, 1):
        dtcheck("run", "--oracle", own_pack, "--shard", f"{shard}/2", "--json", path, CASTS[0])
    dtcheck("merge", "--json", tmp_path / "all.json", *shards)
    assert json.loads((tmp_path / "all.json").read_text())["formats"][0]["bias"] == 11
    shards[1].write_text(shards[1].read_text().replace('"bias":11', '"bias":10'))
    assert "chip8 is already described" in refusal("merge", *shards)


def test_a_plugin_that_does_not_know_them_skips(root, build, results, own_pack, tmp_path):
    (tmp_path / "dtcheck").mkdir()
    shutil.copy(root / "ci/tests/frozen/plugin.h.txt", tmp_path / "dtcheck/plugin.h")
    source, released = root / "ci/tests/trusting_plugin.c", tmp_path / "released.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-I", tmp_path, source, "-o", released], check=True)
    run = results("--jobs", 1, "--oracle", own_pack, "--backend", released, status=2)
    assert all("newer than the backend" in reason for reason in by_id(run, "reason").values())


def test_the_example_plugin(root, build, results, own_pack, tmp_path):
    source, plugin = root / "backends/examples/own_format.c", tmp_path / "own_format.so"
    flags = ["-shared", "-fPIC", "-I", build / "include"]
    subprocess.run(["cc", *flags, source, "-o", plugin, "-lm"], check=True)
    statuses = by_id(results("--jobs", 1, "--oracle", own_pack, "--backend", plugin))
    passed = {case_id for case_id, status in statuses.items() if status != "skipped"}
    assert passed == {"cast/chip8/f32/values", "cast/chip8/f32/layout"}


def test_no_rule_value_hides_a_gross_fault(build, own_pack):
    ids = "\n".join([*(f"{stem}/values" for stem in CASTS), *SUMS])
    command = [build / "tests/gross_faults", own_pack, "1"]
    lines = subprocess.check_output(command, input=ids, text=True).splitlines()
    assert "1 accumulate=narrow" in lines and not [x for x in lines if x.startswith("!")]


def test_the_small_commands(dtcheck, refusal, formats):
    def printed(command):
        return dtcheck(*command.split(), "--formats", formats).stdout

    assert printed("eval cast f32:3.14 --to CHIP8") == "chip8:0x65 3.25\n"
    assert printed("eval quantize f32:1e9 --to chip8 --scale 2") == "chip8:0x7f 30.0\n"
    assert printed("eval add tf32:1 scalar:0.001") == "tf32:0x0001fc01 1.0009765625\n"
    assert printed("promote --profile torch e5m6 1.5") == "e5m6\n"
    assert "tf32 goes only with itself" in printed("promote")
    rows = json.loads(printed("dtypes --json"))["dtypes"][-3:]
    assert [(x["id"], x["bits"], x["size"]) for x in rows] == [
        (65536, 8, 1),
        (65537, 12, 2),
        (65538, 19, 4),
    ]
    assert "cast to f32 first" in refusal("eval", "add", "tf32:1", "f16:1", "--formats", "tf32")
    assert "only the built-in dtypes" in refusal("bench", "--formats", formats)


def test_an_unknown_dtype_points_here(refusal, written):
    profile = written("p.yaml", "- {select: cast/f32/chip8, rounding: up}")
    assert "--formats FILE" in refusal("run", "cast/f32/chip8")
    assert "--formats FILE" in refusal("run", "--profile", profile)
    assert "--formats FILE" in refusal("eval", "cast", "f32:1", "--to", "chip8")
    assert "--formats" not in refusal("run", "cast/f32/f16/valeus")
    assert "--formats tf32" in refusal("eval", "sqrt", "tf32:2")


def test_a_file_may_be_typed_freely(dtcheck, formats, tmp_path):
    typed = "\ufeff# mine\n\nFormats:\n- Name: CHIP8\n  Exponent_Bits: '4'\n  mantissa_bits: 3\n"
    typed += "  bias: +11  # not 7\n  specials: FNUZ\n  signed: Yes\n"
    (tmp_path / "typed.yaml").write_bytes(typed.replace("\n", "\r\n").encode())
    # The second description of chip8 would be refused if it differed.
    both = dtcheck("dtypes", "--formats", tmp_path / "typed.yaml", "--formats", formats)
    assert both.stdout == dtcheck("dtypes", "--formats", formats).stdout


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ("name: a, exponent_bits: 5, mantissa_bits: 0", "need a mantissa bit"),
        ("name: a, exponent_bits: 8, mantissa_bits: 24", "33 bits with its sign"),
        ("name: a, exponent_bits: 0, mantissa_bits: 7", "1 or more exponent bits"),
        ("name: a, exponent_bits: 11, mantissa_bits: 4", "limit of 2^-480 to 2^480"),
        ("name: a, exponent_bits: 4, mantissa_bits: 3, bias: 1e99", "bias is a whole number"),
        ("name: a, exponent_bits: 4, mantissa_bits: 3, zero: false", "has no zero"),
        ("name: a, exponent_bits: 4, mantissa_bits: 3, signed: 2", "true or false"),
        ("name: a, exponent_bits: 4, mantissa_bits: 3, specials: fnz", 'did you mean "fnuz"'),
        ("name: a, exponent_bits: 4, mantisa_bits: 3", 'did you mean "mantissa_bits"'),
        ("name: a, exponent_bits: 4, mantissa_bits: 3, bias: 1, Bias: 2", "given twice"),
        ("name: a, exponent_bits: 4", "lacks mantissa_bits"),
        ("name: BF16, exponent_bits: 8, mantissa_bits: 7", "built-in dtype bf16"),
        ("name: half, exponent_bits: 5, mantissa_bits: 10", "built-in dtype f16"),
        ("name: q4_0, exponent_bits: 2, mantissa_bits: 1", "block format"),
        ("name: sweep, exponent_bits: 4, mantissa_bits: 3", "a meaning in case ids"),
        ("name: my/f8, exponent_bits: 4, mantissa_bits: 3", "cannot be part of a case id"),
        (CHIP8[1:-1], "already described at line 4"),
    ],
)
def test_a_wrong_description_is_refused_with_its_line(refusal, written, fields, message):
    line = refusal("run", "--formats", written("f.yaml", f"{FORMATS}  - {{{fields}}}\n"))
    assert "f.yaml:7: " in line and message in line


def test_a_wrong_file_is_refused(refusal, written):
    many = "".join(f"- {CHIP8.replace('chip8', f'chip{n}')}\n" for n in range(17))
    for text, message in {
        "# nothing yet\n": "f.yaml:1: no format is described",
        "formats: []\n": "f.yaml:1: no format is described",
        f"formats: {CHIP8}\n": "f.yaml:1: formats is a list",
        "format: dtcheck-profile\n": "where a dtcheck-formats file is needed",
        FORMATS.replace("version: 1", "version: 2"): "f.yaml:2: dtcheck-formats version 2",
        f"formats:\n{many}": "f.yaml:18: chip16 is past the limit of 16",
    }.items():
        assert message in refusal("dtypes", "--formats", written("f.yaml", text))


@pytest.mark.nightly
@pytest.mark.parametrize("name", ODD_FORMATS)
def test_every_case_of_an_odd_format(results, written, name):
    path = written("odd.yaml", f"formats: [{{name: {name}, {ODD_FORMATS[name]}}}]")
    selectors = "--formats", path, f"*/{name}"
    assert set(by_id(results(*selectors, "--backend", "reference")).values()) == {"passed"}
    assert results(*selectors)["summary"]["passed"] > 200


@pytest.mark.nightly
@pytest.mark.parametrize("name", ["e5m6", "up4", "e7m16"])
def test_the_sweeps_of_an_odd_format(results, written, name):
    path = written("odd.yaml", f"formats: [{{name: {name}, {ODD_FORMATS[name]}}}]")
    stem = {"e5m6": "*/e5m6/e5m6", "up4": "cast/i32/up4", "e7m16": "cast/e7m16/*"}[name]
    assert set(by_id(results("--formats", path, "--full", f"{stem}/sweep")).values()) == {"passed"}
