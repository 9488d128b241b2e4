"""The cases of `block_matmul` are as sharp as docs/block-matmul.md says."""

import numpy as np
import pytest

from dtcheck.oracle.block_decoding import exact_values
from dtcheck.oracle.block_formats import BLOCK_FORMATS
from dtcheck.oracle.cases.catalog import entries


def results_under_every_choice(name):
    """For each call: its operands, results and bounds. A bound is inf if a choice shows."""
    for call, (answer,) in entries()[f"block_matmul/{name}/f32/values"].checks():
        expected = answer.tensor.floats()
        bound = np.where(answer.marked("bounded"), answer.bounds.get("bound", 0), 0)
        is_loose = answer.marked("block_activations", "open") | ~np.isfinite(expected)
        if not is_loose.all():
            slack = np.where(is_loose, np.inf, 2 * bound + np.abs(expected) * 2.0**-22)
            yield call.inputs[0].data, call.inputs[1].floats(), expected, slack


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(
            name, marks=[pytest.mark.nightly] * name.endswith(("2_k", "3_k", "5_k", "6_k"))
        )
        for name in BLOCK_FORMATS
    ],
)
@np.errstate(all="ignore")
def test_a_stuck_bit_or_a_dropped_block_fails_under_every_choice(name):
    format = BLOCK_FORMATS[name]
    masks = np.packbits(np.eye(8 * format.bytes, dtype=bool), axis=1)[:, None]
    # By whether the call has one column, and by the value that the bit is stuck at.
    is_caught = np.zeros((2, 2, len(masks)), bool)
    for data, x, expected, slack in results_under_every_choice(name):
        weights = exact_values(data, format).reshape(len(data), -1, format.elements)
        parts = np.einsum("ibk,bkj->bij", weights, x.reshape(-1, format.elements, x.shape[1]))
        if len(x) >= 1024:  # in a sparse sum, a block's one weight may be zero in every row
            shows = (np.abs(parts) > slack).any(axis=(1, 2))
            assert shows.mean() > 0.9
            assert shows[-1]
        for stuck, caught in enumerate(is_caught[int(x.shape[1] == 1)]):
            for row in range(len(data) if len(x) < 1024 else 0):
                blocks, left = data[row].reshape(-1, format.bytes), masks[~caught]
                if len(left):
                    misread = (blocks | left if stuck else blocks & ~left).reshape(len(left), -1)
                    results = exact_values(misread, format) @ x
                    caught[~caught] = (
                        ~(np.abs(results - expected[row]) <= slack[row]) & (slack[row] < np.inf)
                    ).any(axis=1)
    missed = np.argwhere(~is_caught).tolist()
    if name == "nf4":  # its scale has the 24 bits of a result, whose bound is 12 roundoffs
        missed = [(one, stuck, bit) for one, stuck, bit in missed if bit >= 8]
    assert missed == []
