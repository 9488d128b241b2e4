"""`dtcheck promote` gives the answers of promotion.csv: a dtype, `-` (refused) or `?` (none)."""

import csv
from pathlib import Path


def test_promotion_comparison(dtcheck):
    rows = list(csv.DictReader(Path(__file__).with_name("promotion.csv").read_text().splitlines()))
    assert rows
    for expected in rows:
        arguments = expected.pop("arguments").split()
        actual = {}
        for profile in expected:
            done = dtcheck("promote", "--profile", profile, *arguments, status=None)
            actual[profile] = [done.stdout.strip(), "-", "?"][done.returncode]
        assert actual == expected, arguments
