"""`dtcheck judge`, on exports whose actual files are made here from the expected ones."""

import io
import json
import os
import shutil
import subprocess
import xml.etree.ElementTree as ElementTree
import zlib

import numpy as np
import pytest

CAST = "cast/f16/f8e4m3fn/values"
WIDE = "cast/f8e5m2/bf16/values"  # whose first call has 16-bit results
MX = "mx_quantize/f16/f4e2m1/values"
PROMOTE = "promote/i8/u8/values"
PRODUCT = "matmul/i8/i8/values"
WHOLE = [
    *(CAST, WIDE, MX, "cast/i8/i4/values", "less/i2/i2/values", "multiply/c64/scalar/values"),
    *("exp/f8e4m3fn/values", "sum/f16/values", "choose_qparams/f16/qint8/values"),
    *("block_dequantize/q4_0/values", "block_quantize/f16/q4_k/values", "pack/u4/values"),
]
PARTIAL = [PROMOTE, "promote/i4/f16/values", PRODUCT, "max/i4/layout"]


@pytest.fixture(scope="module")
def exports(dtcheck, root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    env = {"PYTHONPATH": f"{root}/.venv/quick{os.pathsep}{os.environ.get('PYTHONPATH', '')}"}
    for encoding in ("npy", "hex"):
        flags = ("--to", folder / encoding, "--format", encoding)
        dtcheck("oracle", "export", *flags, *WHOLE, *PARTIAL, env=env)
    return folder


class Export:
    """A copy of some cases, in which every actual file is right."""

    def __init__(self, dtcheck, exports, folder, ids, encoding, actual):
        self.dtcheck, self.folder, self.ids, self.exports = dtcheck, folder, ids, exports
        for case in ids:
            shutil.copytree(exports / encoding / case, folder / case)
            for path in (exports / actual / case).glob(f"*.out?.{actual}"):
                shutil.copy(path, folder / case / f"{path.stem}.actual.{actual}")
        shutil.copy(exports / encoding / "index.json", folder)
        self.first = folder / ids[0] / f"0.out0.actual.{actual}"

    def words(self):
        return (self.exports / "hex" / self.ids[0] / "0.out0.hex").read_text().split("\n")[1:-1]

    def array(self):
        return np.load(self.exports / "npy" / self.ids[0] / "0.out0.npy")

    def judge(self, *flags, status):
        done = self.dtcheck("judge", self.folder, *self.ids, "--json", "-", *flags, status=status)
        return json.loads(done.stdout)

    def case(self, contents=None, *flags, status):
        """The first case, with these contents in its first file."""
        if isinstance(contents, list):
            contents = "\n".join(contents) + "\n"
        if isinstance(contents, np.ndarray):
            contents = saved(contents)
        if contents is not None:
            self.first.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        cases = self.judge(*flags, status=status)["cases"]
        return next(case for case in cases if case["id"] == self.ids[0])


def saved(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


@pytest.fixture
def export(dtcheck, exports, tmp_path):
    def copy(*ids, encoding="hex", actual="hex"):
        folder = tmp_path / f"design {len(list(tmp_path.iterdir()))}"
        return Export(dtcheck, exports, folder, ids, encoding, actual)

    return copy


@pytest.mark.parametrize("encoding", ["npy", "hex"])
@pytest.mark.parametrize("actual", ["npy", "hex"])
def test_right_outputs_pass_and_zeros_fail(export, encoding, actual):
    copy = export(*WHOLE, *PARTIAL, encoding=encoding, actual=actual)
    cases = copy.judge(status=0)["cases"]
    assert {case["id"]: "unchecked" in case for case in cases} == {
        **dict.fromkeys(WHOLE, False),
        **dict.fromkeys(PARTIAL, True),
        PROMOTE: actual == "hex",
    }
    assert {case["status"] for case in cases} == {"passed"}
    if encoding == actual == "npy":
        for path in copy.folder.rglob("*.actual.npy"):
            np.save(path, np.zeros_like(np.load(path)))
        cases = copy.judge(status=1)["cases"]
        assert [case["id"] for case in cases if not case.get("wrong")] == []


def test_the_verdict_says_what_an_export_cannot_hold(export):
    assert export(CAST).judge("--strict", status=0)["verdict"] == "conforms"
    product = export(PRODUCT)
    assert product.judge("--strict", status=2)["verdict"].startswith("conforms where checked")
    assert "large products" in product.case(status=0)["unchecked"][0]
    assert export("max/i4/layout").case(None, "--strict", status=1)["cause"] == "layouts_unchecked"


@pytest.mark.sanitize
def test_hex_as_simulators_write_it(export):
    copy = export(WIDE)
    words = copy.words()
    rows = [(at, " ".join(words[at : at + 16])) for at in range(0, len(words), 16)]
    addressed = [f"@{at:x} {row}" for at, row in rows]
    for text in (
        [f"// 0x{at:08x}\n" + row.replace(" ", "\n") for at, row in rows],
        ["// format=hex addressradix=h dataradix=h version=1.0 wordsperline=16", *addressed[::-1]],
        "\ufeff" + "\r\n\r\n".join(words).upper(),
        "// a comment\r" + "\r".join(words),
        [f"\t{word[:2]}_{word[2:]}/* {word}\n * // */ # note" for word in words],
        [f"{int(word, 16):x}//{word}" for word in words],
        [hex(int(word, 16)) for word in words],
        [f"@0x{at:X} 0X{word}" for at, word in enumerate(words)],
        [f"0000{word}" for word in words],
        [*words, "xxxx", "XXXX", "zzzz", "@ffff xxxx"],
        [*addressed, addressed[0]],
    ):
        assert copy.case(text, status=0)["status"] == "passed"


@pytest.mark.sanitize
def test_unknown_digits_never_pass(export):
    copy = export(WIDE)
    words = copy.words()
    at = words.index("0000")
    # Icarus writes 0x00 where the second digit is unknown, and X where only some of its bits are.
    for word in ("xxxx", "x", "ZZZZ", "000x", "0x00", "0X00", "0xxxxx"):
        case = copy.case(["// head", *words[:at], word, *words[at + 1 :]], status=1)
        assert (case["cause"], case["wrong"]) == ("not_written", 1)
        assert f"{copy.first}:{at + 2}." in case["explanation"]
    case = copy.case([*words[:3], "@5", *words[5:]], status=1)
    assert (case["cause"], case["wrong"]) == ("not_written", 2)
    assert "element 3, which the addresses" in case["explanation"]
    assert copy.case(["xxxx"] * len(words), status=1)["wrong"] == len(words)
    # This is what fills an output before a backend runs.
    assert "not_written" not in copy.case(["a5a5"] * len(words), status=1)["cause"]

    # In open results, in one part of a complex number, and in a second output.
    copy = export("cast/f16/f8e4m3fn/values", "multiply/c64/scalar/values", MX, PROMOTE)
    for case in copy.ids:
        for path in (copy.folder / case).glob("*.actual.hex"):
            path.write_text(path.read_text()[:-2] + "x\n")
    assert {case["cause"] for case in copy.judge(status=1)["cases"]} == {"not_written"}


@pytest.mark.sanitize
def test_bad_files_fail_with_their_place(export):
    copy = export(WIDE, CAST)
    words, count = copy.words(), len(copy.words())
    for text, said in (
        ("", f":1: the file ends after 0 of the {count} words"),
        (words[:-1], f":{count - 1}: the file ends after {count - 1} of"),
        ("\n".join(words)[:-1], f':{count}: "{words[-1][:-1]}" is shorter than the other words'),
        ([*words, "0000"], f':{count + 1}: "0000" is at address @{count:x}, past'),
        (["@1", *words], "past the"),
        (["0", "13f80", *words[2:]], ':2: "13f80" is wider than the 16 bits of bf16'),
        (["1" + "0" * 16, *words[1:]], "is wider than"),
        (["1.5", *words[1:]], ':1: "1.5" is no hex word'),
        (["_", *words[1:]], "is no hex word"),
        ([*words, "@"], "is no address"),
        ([*words, "@0 1234"], "has another value above"),
        ([*words, "/* "], f":{count + 1}: this comment has no end"),
        ("\n".join(words).encode("utf-16"), "save the file as plain text"),
    ):
        case = copy.case(text, status=1)
        assert case["cause"] == "bad_file"
        assert str(copy.first) in case["explanation"] and said in case["explanation"]
    assert copy.judge(status=1)["summary"]["passed"] == 1

    copy.first.unlink()
    os.mkfifo(copy.first)
    assert "not a regular file" in copy.case(status=1)["explanation"]
    copy.first.unlink()
    copy.first.symlink_to("nowhere")
    assert "cannot read" in copy.case(status=1)["explanation"]


@pytest.mark.sanitize
def test_npy_as_numpy_saves_it(export):
    copy = export(WIDE, actual="npy")
    bits = copy.array()
    forms = (bits.view("i2"), bits.view("V2"), bits.astype(">u2"))
    for contents in (*forms, saved(bits, (2, 0)), saved(bits, (3, 0))):
        assert copy.case(contents, status=0)["status"] == "passed"
    values = (bits.astype("u4") << 16).view("f4")
    for contents, said in (
        (values, "holds float32 values, and the output is bf16; save the bits"),
        (bits.view("f2"), "holds float16 values"),
        (bits.astype("i8"), "holds int64, and the output is bf16; save its bits with .astype"),
        (bits[:-1], f"has the shape [{bits.size - 1}], and the output has [{bits.size}]"),
        (bits[:, None], "has the shape"),
        (bits.astype(str), "holds objects, text or records"),
        (bits.view([("a", "u2")]), "holds objects, text or records"),
        (saved(bits)[:-1], "bytes of elements"),
        (saved(bits) * 2, "bytes of elements"),
        (saved(bits)[:40], "ends inside its header"),
        (saved(bits).replace(b"shape", b"shaqe"), "damaged header"),
        (b"", "is empty"),
        (bits.tobytes(), "is not an npy file"),
    ):
        case = copy.case(contents, status=1)
        assert case["cause"] == "bad_file"
        assert f"{copy.first} " in case["explanation"] and said in case["explanation"]

    copy = export("max/i4/layout", PRODUCT, "multiply/c64/scalar/values", actual="npy")
    right = {path: np.load(path) for path in copy.folder.rglob("*.actual.npy")}
    assert {0, 2, 7} <= {x.ndim for x in right.values()} and not all(map(np.size, right.values()))
    for change in (
        lambda x: np.array(x, order="F"),
        lambda x: x.astype(x.dtype.newbyteorder(">")),
        lambda x: (x.view("i1") << 4 >> 4 if x.itemsize == 1 else x).ravel(),
    ):
        for path, array in right.items():
            np.save(path, change(array))
        copy.judge(status=0)


def test_a_missing_file_is_never_a_pass_nor_a_known_failure(export, refusal, tmp_path):
    copy = export(MX, CAST)
    (copy.folder / MX / "1.out1.actual.hex").unlink()
    known = tmp_path / "known.yaml"
    case = copy.case(None, "--write-known", known, status=1)
    assert case["cause"] == "missing_file" and "1.out1.actual.hex or .npy" in case["explanation"]
    assert MX not in known.read_text()
    known.write_text(f"known: [{{select: {MX}, cause: missing_file, reason: later}}]")
    copy.judge("--known", known, status=1)

    for path in (copy.folder / MX).glob("*.actual.*"):
        path.unlink()
    assert copy.case(status=1)["cause"] == "missing_file"
    assert copy.judge(status=1)["summary"]["passed"] == 1
    assert "no selected case has an actual file" in refusal("judge", copy.folder, MX)
    assert "matches nothing" in refusal("judge", copy.folder, CAST, "cast/f64")
    assert "has no index.json" in refusal("judge", tmp_path)
    assert "No such file" in refusal("judge", tmp_path / "absent")
    assert "needs the folder" in refusal("judge")


@pytest.mark.sanitize
def test_mistakes_of_a_bench_get_a_hint(export):
    copy = export(WIDE)
    words = copy.words()
    for text, said in (
        (["xxxx", *words[:-1]], "1 place too late"),
        ([*words[3:], "0", "0", "0"], "3 places too early"),
        ([*words[:-9], *"0" * 9], "a bench stops early"),
    ):
        assert said in copy.case(text, status=1)["classes"][0]["explanation"]
    assert "bench" not in copy.case(words[::-1], status=1)["explanation"]


def test_a_call_can_be_declined(export):
    copy = export(MX)
    (copy.folder / MX / "0.declined").write_text("no short blocks\r\n")
    assert "remove the one that is stale" in copy.case(status=1)["explanation"]
    for path in (copy.folder / MX).glob("0.*.actual.*"):
        path.unlink()
    run = copy.judge(status=0)
    assert run["verdict"] == "conforms where checked; 1 call declined"
    assert run["cases"][0]["unchecked"][0].endswith(": no short blocks")
    assert copy.case(None, "--strict", status=1)["cause"] == "declined"


def test_two_files_of_one_output_must_agree(export):
    copy = export(WIDE)
    np.save(copy.first.with_suffix(".npy"), copy.array())
    copy.judge(status=0)
    words = copy.words()
    for word in ("1234", "xxxx"):
        case = copy.case([words[0], word, *words[2:]], status=1)
        assert case["cause"] == "bad_file" and "differ at element 1" in case["explanation"]


def test_a_result_dtype_is_the_files_or_else_the_profiles(export, written):
    copy = export(PROMOTE, actual="npy")
    assert "add i8 u8 = i16" in copy.case(status=0)["dtypes"]
    for dtype in ("i4", "u2"):
        assert copy.case(copy.array().astype(dtype), status=1)["cause"] == "result_dtype"
    assert "dtypes" not in export(PROMOTE).case(status=0)

    # The low byte of each sum is the product in the operands' dtype.
    copy = export(PRODUCT, actual="npy")
    for path in copy.folder.rglob("*.actual.npy"):
        np.save(path, np.load(path).astype("i1"))
    assert copy.case(status=0)["choices"] == {"int_matmul": "operand"}
    for path in copy.folder.rglob("*.actual.npy"):
        path.with_suffix(".hex").write_text(np.load(path).tobytes().hex("\n"))
        path.unlink()
    copy.judge(status=1)
    copy.judge("--profile", written("p.yaml", "rules: [{int_matmul: operand}]"), status=0)


@pytest.mark.sanitize
def test_a_fault_has_the_files_and_flags_of_run(export, dtcheck, build, written, tmp_path):
    copy = export(CAST, encoding="npy", actual="npy")
    bench = ("host", build / "tests/export_bench.so", build / "lib/dtcheck/backends/reference.so")
    dtcheck(*bench, "rounding=toward_zero", "--", copy.folder, CAST)
    junit, known = tmp_path / "junit.xml", tmp_path / "known.yaml"
    case = copy.case(None, "--junit", junit, "--write-known", known, status=1)
    assert case["cause"] == "rounding=toward_zero" and "eval" not in case
    assert len(ElementTree.parse(junit).findall(".//failure")) == 1
    assert copy.case(None, "--known", known, status=0)["status"] == "known"
    profile = written("profile.yaml", f"rules:\n{case['profile_line']}")
    assert copy.case(None, "--profile", profile, status=0)["status"] == "declared"

    assert case["reproduce"] == f"{build}/bin/dtcheck judge '{copy.folder}' {CAST}"
    again = subprocess.run(case["reproduce"], shell=True, capture_output=True, text=True)
    assert again.returncode == 1
    assert again.stdout.startswith(f"TAP version 13\n1..1\nnot ok 1 - {CAST}\n")
    inside = dtcheck("judge", "--summary", ".", cwd=copy.folder / CAST, status=1)
    assert "FAILED in 1 case: rounding=toward_zero" in inside.stdout

    # Unwritten results are a second fault, which neither the list nor the profile covers.
    words = np.load(copy.first).view("u1").tobytes().hex(" ").split()
    copy.first.unlink()
    copy.first.with_suffix(".hex").write_text(" ".join(["xx"] * 9 + words[9:]))
    assert copy.case(None, "--known", known, status=1)["cause"] == f"{case['cause']},not_written"
    assert copy.case(None, "--profile", profile, status=1)["cause"] == "not_written"


@pytest.mark.sanitize
def test_a_changed_export_is_refused(export, refusal):
    copy = export(WIDE)
    expected, index = copy.folder / WIDE / "0.out0.hex", copy.folder / "index.json"
    right, listed = expected.read_text(), json.loads(index.read_text())
    assert listed["crc32"][WIDE]["0.out0.hex"] == f"{zlib.crc32(copy.array().tobytes()):08x}"
    expected.write_text(right.upper(), newline="\r\n")
    copy.judge(status=0)
    for path in (expected, copy.first):
        path.write_text(right.replace("3f80", "3f81"))
    assert f"{expected} is damaged: its elements" in refusal("judge", copy.folder, WIDE)
    index.write_text(json.dumps({key: listed[key] for key in listed if key != "crc32"}))
    assert "the reference disagrees" in refusal("judge", copy.folder, WIDE)
    expected.unlink()
    assert f"cannot read {expected}" in refusal("judge", copy.folder, WIDE)

    copy = export(MX)
    listed["cases"][MX].pop()
    (copy.folder / "index.json").write_text(json.dumps(listed))
    assert "lacks a call" in refusal("judge", copy.folder, MX)


@pytest.mark.parametrize("sample", ["export", "export-crc32"])
def test_a_released_export(dtcheck, root, tmp_path, sample):
    folder = shutil.copytree(root / "ci/tests/frozen" / sample, tmp_path / "export")
    for path in list(folder.rglob("*.out0.???")):
        shutil.copy(path, path.with_suffix(f".actual{path.suffix}"))
    run = json.loads(dtcheck("judge", folder, "--json", "-").stdout)
    assert run["verdict"] == "conforms" and ("no checksums" in str(run)) == (sample == "export")
    (folder / "cast/bool/f16/values/1.out0.actual.npy").unlink(missing_ok=True)
    # Its second call has only open results.
    (folder / "cast/bool/f16/values/1.out0.actual.hex").write_text("1234 " * 67)
    dtcheck("judge", folder)
    (folder / "cast/bool/f16/values/1.out0.actual.hex").write_text("1234 " * 66 + "xxxx")
    assert "not_written" in dtcheck("judge", folder, status=1).stdout


def test_a_described_format_needs_no_flag(dtcheck, refusal, written, tmp_path):
    chip = "formats: [{name: chip7, exponent_bits: 4, mantissa_bits: 2, bias: 11, specials: fnuz}]"
    folder, flags = tmp_path / "export", ("--formats", written("chip.yaml", chip))
    dtcheck("oracle", "export", *flags, "--to", folder, "cast/f16/chip7", "cast/chip7/f32/values")
    for path in list(folder.rglob("*.out0.npy")):
        words = np.load(path).view(f"u{np.load(path).itemsize}")
        np.savetxt(path.with_suffix(".actual.hex"), words, "%x")
    run = json.loads(dtcheck("judge", folder, "--json", "-").stdout)
    assert (run["verdict"], run["formats"][0]["bias"]) == ("conforms", 11)
    assert run["warnings"][0].startswith("cast/f16/chip7/layout went unchecked")

    x = np.load(folder / "cast/f16/chip7/values/0.in0.npy")
    bits = np.load(folder / "cast/f16/chip7/values/0.out0.npy")
    flushed = np.where((bits & 0x3C == 0) & (abs(x) < 1), 0, bits)
    np.savetxt(folder / "cast/f16/chip7/values/0.out0.actual.hex", flushed, "%02x")
    assert (
        "subnormals=flush_outputs" in dtcheck("judge", folder, "cast/fp16/CHIP7", status=1).stdout
    )
    other = written("other.yaml", chip.replace("11", "12"))
    assert "chip7" in refusal("judge", "--formats", other, folder)
