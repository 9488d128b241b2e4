"""The sweeps' short cuts give what `compute` does, and the stored checksums are current."""

import numpy as np
import pytest

from dtcheck.oracle import checksums
from dtcheck.oracle.cases.casts import inputs
from dtcheck.oracle.rules import OPEN_MASKS
from dtcheck.oracle.sweeps import SWEEPS, stored_checksums

LAST = 2**32 - 1


def hard_words(sweep):
    random = np.random.default_rng(4).integers(0, 2**32, 2**15)
    edges = np.clip(np.ravel(sweep.keep)[:, None] + [-1, 0, 1], 0, LAST)
    traps = inputs(sweep.source, sweep.target).data if sweep.source.bits == 32 else []
    return np.concatenate([random, edges, traps], axis=None).astype(np.uint32)


@pytest.mark.parametrize("name", SWEEPS)
def test_the_short_cut_gives_the_oracles_answer(name):
    sweep = SWEEPS[name]
    piece = checksums.Piece(hard_words(sweep))
    for rules in sweep.choices.values():
        answer = sweep.answer(piece.kept(sweep.keep, sweep.replacement), rules)
        assert not answer.marked(*OPEN_MASKS).any()
        with np.errstate(all="ignore"):
            assert np.array_equal(piece.output(sweep, rules), checksums.with_one_nan(answer.tensor))


@pytest.mark.parametrize(
    ("name", "keep"),
    [
        ("cast/f32/bf16/sweep", [(0, LAST)]),
        ("divide/f16/f16/sweep", [(0, LAST)]),
        ("cast/f32/u8/sweep", [(0, 0x437FFFFF), (0x80000000, 0xBF7FFFFF)]),
        ("cast/f32/i32/sweep", [(0, 0x4EFFFFFF), (0x80000000, 0xCF000000)]),
        ("cast/f32/f4e2m1/sweep", [(0, 0x7F800000), (0x80000000, 0xFF800000)]),
        ("cast/i32/f8e8m0/sweep", [(1, 2**31 - 1)]),
    ],
)
def test_only_open_inputs_are_replaced(name, keep):
    assert list(SWEEPS[name].keep) == keep


def test_every_sweep_has_checksums_for_every_choice():
    names = {f"{name} {choice}" for name, sweep in SWEEPS.items() for choice in sweep.choices}
    assert "cast/f32/f8e4m3fn/sweep f8_overflow=saturate" in names
    assert set(stored_checksums()) == names


@pytest.mark.parametrize(
    ("chunk", "stride"),
    [(200, 5), *(pytest.param(n, 1, marks=pytest.mark.nightly) for n in (200, *range(0, 256, 51)))],
)
def test_the_stored_checksums_are_current(chunk, stride):
    names = list(SWEEPS)[::stride]
    keys = [f"{name} {choice}" for name in names for choice in SWEEPS[name].choices]
    stored = stored_checksums()
    assert checksums.chunk_checksums(names, chunk) == {key: int(stored[key][chunk]) for key in keys}
