"""The pages of docs/generated/ are up to date, and each says what makes it."""

import re
import runpy
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[1]
PAGES = runpy.run_path(str(DOCS / "generate.py"))["PAGES"]


@pytest.mark.parametrize("name", PAGES)
def test_a_page_matches_its_data(name):
    assert (DOCS / "generated" / name).read_text() == PAGES[name](), "run python docs/generate.py"


def test_each_page_names_its_generator():
    for page in (DOCS / "generated").glob("*.md"):
        assert re.match(r"# .*\n\n`.+` generates ", page.read_text()), page.name


def test_the_readme_has_the_current_fault_score(root):
    score = re.search(r"\d+ of \d+", PAGES["faults.md"]())[0]
    assert f"[{score}]" in (root / "README.md").read_text()
