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


def test_the_opencl_example_passes_and_fails_with_a_fault(
    guide, root, build, tmp_path, shell, results
):
    if not (build / "examples/opencl.so").exists():
        pytest.skip("OpenCL was not found")
    right = (root / "backends/examples/opencl.c").read_text()
    # The same kernels, which PoCL then need not compile again, but the last group is left out.
    faulty = right.replace("(count + work_group - 1) / work_group", "count / work_group")
    env = {"POCL_CACHE_DIR": str(tmp_path / "cache")}
    flags = ("--backend", tmp_path / "mine.so", "--jobs", 1)

    def build_from(source):
        (tmp_path / "opencl.c").write_text(source)
        built = shell(re.search(r"\| `opencl.c` \| `(.*)` \|", guide)[1])
        assert (built.returncode, built.stderr) == (0, "")

    build_from(right)
    selected = ("cast/f32/f16", "cast/f16/f32", "add/f32/f32")
    run = results(*flags, *(f"{s}/{c}" for s in selected for c in ("values", "layout")), env=env)
    assert [case["status"] for case in run["cases"]] == ["passed"] * 6
    assert run["verdict"] == "conforms where checked; 3 cases with layouts unchecked"

    build_from(faulty)
    (case,) = results(*flags, "add/f32/f32/layout", status=1, env=env)["cases"]
    assert case["cause"] == "not_written"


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
