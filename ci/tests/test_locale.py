"""Output is the same in every locale. This one has a decimal comma, a dotless i and no UTF-8."""

import json
import re
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="localedef is glibc's")

# Takes up the user's locale, as a plotting or window library does when it is imported.
BACKEND = """import locale, os
locale.setlocale(locale.LC_ALL, "")
assert locale.localeconv()["decimal_point"] == ("." if os.environ["LC_ALL"] == "C" else ",")
def cast(x, dtype): return x.astype(dtype)
def sqrt(x): return x ** 0.5 * 1.3
"""


@pytest.fixture(scope="module")
def in_both(dtcheck, tmp_path_factory):
    folder = tmp_path_factory.mktemp("locales")
    subprocess.run(["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", folder / "tr"], check=True)

    def run(*arguments, **options):
        locales = {"LC_ALL": "C"}, {"LC_ALL": "tr", "LOCPATH": str(folder)}
        return [dtcheck(*arguments, env=env, encoding="utf-8", **options).stdout for env in locales]

    return run


@pytest.fixture
def backend(tmp_path):
    (tmp_path / "mine.py").write_text(BACKEND)
    return "--backend", tmp_path / "mine.py"


@pytest.mark.parametrize(
    "command", ["dtypes", "dtypes --json", "promote I8 UINT8", "eval DIVIDE F32:1.5 F32:7"]
)
def test_the_program(in_both, command):
    plain, turkish = in_both(*command.split())
    assert plain == turkish != ""


def test_a_python_backend(in_both, backend, tmp_path):
    (tmp_path / "mine.yaml").write_text("- {SELECT: CAST/*/I8, INVALID_TO_INT: WRAP}")
    flags = "--profile", tmp_path / "mine.yaml", "--jobs", 1
    plain, turkish = in_both("run", *backend, *flags, "sqrt/f32/values", status=1)
    assert plain == turkish
    assert re.search(r"At worst it gives \d+\.\d", plain)


def test_benchmarks(in_both, backend):
    flags = "--elements", 64, "--min-time", 0.001, "--repetitions", 1, "--json", "-"
    for text in in_both("bench", *backend, *flags, "CAST/F32/I8"):
        assert json.loads(text)["benchmarks"][0]["real_time"] > 0


def test_reports(in_both, stored, tmp_path):
    run = json.loads((stored / "results.json").read_text())
    run["machine"]["name"] = "İzmir 日本"
    (tmp_path / "run.json").write_text(json.dumps(run))
    outputs = "--markdown", "/dev/stdout"
    plain, turkish = in_both("report", tmp_path / "run.json", stored / "bench.json", *outputs)
    assert plain == turkish
    assert "İzmir 日本" in plain
