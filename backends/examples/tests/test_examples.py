"""Builds each example by the command in the guide, and follows the guide to a green run."""

import re
import shutil
import subprocess
import xml.etree.ElementTree as ElementTree

import pytest


@pytest.fixture
def guide(root):
    return (root / "docs/backends.md").read_text()


@pytest.fixture
def shell(build, tmp_path):
    def run(command):
        script = f'PATH="{build}/bin:$PATH"\n{command}'
        return subprocess.run(["sh", "-ec", script], cwd=tmp_path, capture_output=True, text=True)

    return run


@pytest.mark.parametrize("source", ["plugin.c", "plugin.rs", "backend.py"])
def test_an_example_builds_and_passes(source, guide, root, tmp_path, shell, results):
    backend = shutil.copy(root / "backends/examples" / source, tmp_path)
    if source == "plugin.rs" and not shutil.which("rustc"):
        pytest.skip("there is no rustc")
    if source != "backend.py":
        built = shell(re.search(rf"\| `{source}` \| `(.*)` \|", guide)[1])
        assert (built.returncode, built.stderr) == (0, "")
        backend = tmp_path / "mine.so"
    cases = results("--backend", backend, "cast/f32", "add", "exp/f32", "promote/f32")["cases"]
    passed = {case["id"] for case in cases if case["status"] == "passed"}
    pairs = ("cast/f32/bf16", "add/f32/f32")
    assert passed >= {f"{pair}/{check}" for pair in pairs for check in ("values", "layout")}


def test_the_c_example_is_short(root):
    assert (root / "backends/examples/plugin.c").read_text().count("\n") < 60


def test_every_command_of_the_guide_works_and_it_ends_green(guide, tmp_path, shell):
    for language, text in re.findall(r"^```(\w+)\n(.*?)^```$", guide, re.DOTALL | re.MULTILINE):
        if language == "python":
            (tmp_path / "mine.py").write_text(text)
        elif language == "console":
            for example in re.split(r"^\$ ", text.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
                command, _, shown = example.partition("\n")
                pattern = r"(?:.*\n)*".join(map(re.escape, shown.split("...\n")))
                done = shell(command)
                assert done.returncode == ("FAILED" in shown), done.stderr
                assert re.fullmatch(pattern, done.stdout), done.stdout
        elif language in ("sh", "yaml"):
            # Of the CI job, the last step.
            done = shell(text if language == "sh" else " ".join(text.split("run: >")[1].split()))
            assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    assert len(ElementTree.parse(tmp_path / "dtcheck.xml").findall(".//testcase")) == 4
