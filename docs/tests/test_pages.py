"""Runs the commands of the manual, page by page in an empty folder, and follows its links.

A `sh` block must succeed. A `console` block must print what it shows, where a line of `...` stands
for any lines. A `pycon` block is a doctest, and a `python` block is saved as mine.py.
A `shell` block installs something or needs the checkout, and is left to ci/tests.
"""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```([\w+]*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
# backends/examples/tests follows the guide, whose commands fail on purpose.
RUNNABLE = [
    page
    for page in PAGES
    if page.name != "backends.md" and re.search(r"^```(sh|console)$", page.read_text(), re.M)
]


def name_of(page):
    return str(page.relative_to(ROOT))


def shown_as(text):
    lines = (r"(?:.*\n)*" if x == "...\n" else re.escape(x) for x in text.splitlines(True))
    return re.compile("".join(lines))


@pytest.mark.parametrize("page", RUNNABLE, ids=name_of)
def test_commands(page, build, tmp_path):
    path = os.pathsep.join([f"{build}/bin", os.path.dirname(sys.executable), os.environ["PATH"]])

    def shell(script):
        return subprocess.run(
            ["sh", "-ec", script],
            cwd=tmp_path,
            env={**os.environ, "PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    for language, text in BLOCK.findall(page.read_text()):
        if language == "python":
            (tmp_path / "mine.py").write_text(text)
        elif language == "sh":
            done = shell(text)
            assert done.returncode == 0, text + done.stdout[-2000:]
        elif language == "console":
            for example in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                command, _, shown = example.partition("\n")
                printed = shell(command).stdout
                assert shown_as(shown).fullmatch(printed), f"$ {command}\n{printed}"


@pytest.mark.parametrize("page", [p for p in PAGES if "```pycon" in p.read_text()], ids=name_of)
def test_python_sessions(page):
    blocks = [text for language, text in BLOCK.findall(page.read_text()) if language == "pycon"]
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page.name, None, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert tried and not failed


def test_the_pytest_example_makes_its_tests():
    blocks, names = BLOCK.findall((ROOT / "docs/python.md").read_text()), {}
    (module,) = (text for language, text in blocks if language == "python")
    exec(module, names)
    assert "cast/i8/bf16/values" in names["test_cast"].pytestmark[0].args[1]


@pytest.mark.parametrize("flag", ["--profile", "--known"])
def test_the_example_files_load(dtcheck, tmp_path, flag):
    blocks = [text for _, text in BLOCK.findall((ROOT / "docs/profiles.md").read_text())]
    (example,) = (text for text in blocks if text.startswith(f"format: dtcheck-{flag[2:]}\n"))
    (tmp_path / "example.yaml").write_text(example)
    dtcheck("run", flag, tmp_path / "example.yaml", "floor_divide/i32/i32/values")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", BLOCK.sub("", page.read_text())):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_names_every_page():
    readme = PAGES[0].read_text()
    assert [name for name in map(name_of, PAGES[1:]) if f"({name}" not in readme] == []
