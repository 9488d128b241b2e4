"""How the peer comparison names what bounds a kernel out of cache."""

import pytest
from peers import memory
from peers.race import Result
from peers.session import Row


@pytest.mark.parametrize(
    ("ours", "traffic", "in_cache", "expected"),
    [
        (11, 10, 5, None),
        (20, 18, 5, ("traffic", 0.9)),
        (20, 12, 19, ("in cache", 0.95)),
        (20, 12, 16, ("unexplained", 0.8)),
    ],
)
def test_a_miss_is_explained_only_by_a_bound_that_it_nears(ours, traffic, in_cache, expected):
    seconds = {"mine": ours, "copy": 10, "traffic": traffic, "in cache": in_cache}
    row = Row("add/f16/f16", 1, 6, {name: Result(time) for name, time in seconds.items()})
    assert memory.bound(row, "mine") == expected
