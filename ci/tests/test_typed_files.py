"""However an editor saves a profile or a known-failure list, it means the same."""

import json
import re
import shutil
import sys

import pytest

CASE = "cast/u8/f8e5m2/values"
TRUNCATING = "--option", "rounding=toward_zero"
FILES = {
    "--profile": (
        "declared",
        "format: dtcheck-profile\nrules:\n  - select: [cast/u8]\n    rounding: toward_zero\n",
    ),
    "--known": (
        "known",
        "known:\n  - select: cast/u8\n    cause: rounding=toward_zero\n    reason: slow\n"
        "    classes:\n      - cause: rounding=toward_zero\n        wrong: 114\n"
        "        worst_ulps: 1\n        varies: false\n",
    ),
}
SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "comments": lambda text: ("# é\n---\n" + text.replace("\n", " # à: [\n\n")).encode(),
    "capitals": lambda text: text.upper().encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "a dtype's other name": lambda text: text.replace("/u8", "/uint8/").encode(),
}


@pytest.mark.parametrize("flag", FILES)
@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_it_is_saved(results, small_run, tmp_path, flag, how):
    status, text = FILES[flag]
    (tmp_path / "mine.yaml").write_bytes(SAVED[how](text))
    run = results(*small_run[1:], *TRUNCATING, flag, tmp_path / "mine.yaml", CASE)
    assert run["cases"][0]["status"] == status


@pytest.mark.parametrize(
    ("saved", "said"),
    [
        ("rounding: up\n# café\n".encode("latin-1"), ":2: .*save it as UTF-8"),
        ("version:\xa01\nrounding: up\n".encode(), ":2: .*no-break spaces"),
        (b"```yaml\nrounding: up\n```\n", ":1: .*remove it"),
        (b"- select: cast/*, add/*\n  rounding: up\n", ":1: .*give each selector by itself"),
        (b"- select: |\n    cast/u8\n    add\n  rounding: up\n", ':1: .*"cast/u8 add"'),
    ],
)
def test_a_file_that_could_be_misread_is_refused(dtcheck, small_run, tmp_path, saved, said):
    (tmp_path / "mine.yaml").write_bytes(saved)
    (line,) = dtcheck(*small_run, "--profile", tmp_path / "mine.yaml", status=2).stderr.splitlines()
    assert re.search(said, line)


def test_a_profile_on_standard_input_is_never_lost(dtcheck, results, small_run, tmp_path):
    flags = *small_run[1:], *TRUNCATING, "--profile", "/dev/stdin", CASE
    text = FILES["--profile"][1]
    assert "save it as a file" in dtcheck("run", *flags, input=text, status=2).stderr
    if sys.platform == "linux":
        (tmp_path / "mine.yaml").write_text(text)
        with (tmp_path / "mine.yaml").open() as file:
            assert results(*flags, stdin=file)["cases"][0]["status"] == "declared"


def test_paths_with_spaces_accents_and_quotes(call, dtcheck, build, stored, tmp_path):
    folder = tmp_path / "l'été à $HOME 日本"
    pack = shutil.copytree(stored / "pack", folder / "le pack")
    backend = shutil.copy(build / "lib/dtcheck/backends/reference.so", folder / "mon moteur.so")
    (folder / "profil é.yaml").write_text("f8_overflow: nonfinite")
    flags = (
        "--backend",
        backend,
        *TRUNCATING,
        "--oracle",
        pack,
        "--profile",
        folder / "profil é.yaml",
    )
    written = "--json", folder / "ré sultats.json", "--write-known", folder / "con nus.yaml"
    dtcheck("run", *flags, *written, CASE, status=1)
    dtcheck("run", *flags, "--known", written[3], CASE)

    (case,) = json.loads(written[1].read_text("utf-8"))["cases"]
    assert f"not ok 1 - {CASE}" in call("sh", "-c", case["reproduce"], status=1).stdout
    dtcheck("history", "add", folder / "hist oire.db", written[1])
    dtcheck("report", written[1], "--history", folder / "hist oire.db", "--html", folder / "é.html")
    assert CASE in (folder / "é.html").read_text("utf-8")
