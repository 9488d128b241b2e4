"""What cannot run gives one clear line, and status 2."""

import shutil

import pytest

BF16 = "cast/f32/bf16/values"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("rnu",), 'unknown command "rnu"'),
        (("run", "--bakend", "cpu"), 'did you mean "--backend"?'),
        (("run", "--jobs", "0"), "--jobs takes a whole number from 1"),
        (("run", "--jobs"), "--jobs needs a value"),
        (("run", "--timeout", "soon"), "--timeout takes seconds"),
        (("run", "--shard", "3/2"), "--shard takes I/N"),
        (("run", "--shard", "1/9", BF16), "too few for 9 shards"),
        (("run", "--backend", "cpuu", BF16), "cpuu"),
        (("run", "--backend", "./none.so"), "no backend library at ./none.so"),
        (("run", "--option", "novalue"), "KEY=VALUE"),
        (("run", "--option", "no=such", BF16), "no=such"),
        (("run", "cast/f33"), 'did you mean "f32"?'),
        (("run", "cast", "sqrt/c64"), 'selector "sqrt/c64" matches nothing'),
        (("run", "--oracle", "/no/pack"), "/no/pack/manifest.json"),
        (("run", "--json", "/no/folder/run.json"), "cannot write /no/folder/run.json"),
        (("run", "--profile", "none.yaml"), "cannot read none.yaml"),
        (("eval", "cast", "f33:1", "--to", "f16"), 'unknown dtype "f33"'),
        (("eval", "cast", "f32:1"), "cast needs --to DTYPE"),
        (("eval", "cast", "1.5", "--to", "f16"), "not DTYPE:VALUE"),
        (("eval", "add", "f32:1"), "add takes 2 operands"),
        (("eval", "add", "f32:1", "f32:1", "--to", "f16"), "add takes no --to"),
        (("eval", "add", "u8:1", "scalar:300"), "300"),
        (("eval", "sqrt", "f32:2", "--rule", "roundng=up"), 'did you mean "rounding"?'),
        (("eval", "sqrt", "f32:2", "--rule", "rounding=up", "--backend", "cpu"), "--rule is for"),
        (("eval", "quantize", "f32:1", "--to", "qint8", "--scale", "0"), "scale"),
        (("merge",), "needs the result files"),
    ],
)
def test_bad_arguments(refusal, pack, arguments, said):
    assert said in refusal(*arguments)


@pytest.mark.parametrize(
    ("claimed", "said"), [("7", "has ABI version 7, not 1"), ("0", "not serve")]
)
def test_a_library_of_another_abi(refusal, misbehaving, claimed, said):
    assert said in refusal("run", *misbehaving(), env={"MISBEHAVING_ABI": claimed})


def test_a_library_that_is_no_backend(refusal, build, written, pack):
    assert "does not export dt_backend_entry" in refusal(
        "run", "--backend", build / "lib/dtcheck/worker.so"
    )
    assert "cannot load" in refusal("run", "--backend", written("text.so", "not a library"))


def test_a_backend_that_dies_as_it_loads(refusal, misbehaving):
    assert "died of SIGABRT as it loaded" in refusal("run", *misbehaving("dies_loading"))


def test_a_run_of_skips_alone(refusal, misbehaving):
    assert "nothing ran" in refusal("run", *misbehaving(), "add/f32")


@pytest.fixture(scope="module")
def small_pack(dtcheck, tmp_path_factory):
    folder = tmp_path_factory.mktemp("small") / "pack"
    dtcheck("oracle", "--out", folder, "cast/u8/f16")
    return folder


@pytest.mark.parametrize("name", ["manifest.json", "calls.jsonl", "arrays.bin"])
def test_a_truncated_pack(refusal, small_pack, tmp_path, name):
    copy = shutil.copytree(small_pack, tmp_path / "pack")
    (copy / name).write_bytes((copy / name).read_bytes()[:-9])
    line = refusal("run", "--oracle", copy)
    assert name in line
    assert "copy the pack again" in line


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("manifest.json", '"version":1', '"version":2', "version 2 is newer than 1"),
        ("calls.jsonl", '"shape":[256]', '"shape":[999]', "is damaged"),
    ],
)
def test_an_altered_pack(refusal, small_pack, tmp_path, name, old, new, said):
    copy = shutil.copytree(small_pack, tmp_path / "pack")
    (copy / name).write_text((copy / name).read_text().replace(old, new, 1))
    assert said in refusal("run", "--oracle", copy)


@pytest.mark.parametrize(
    "command", ["run", "list", "eval", "probe", "merge", "bench", "promote", "dtypes", "oracle"]
)
def test_help_has_examples(dtcheck, command):
    assert f"\n  {command} " in dtcheck("--help").stdout
    assert f"\n  dtcheck {command}" in dtcheck(command, "--help").stdout
