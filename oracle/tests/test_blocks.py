"""The block formats against the `gguf` package, and what their cases can tell apart."""

from itertools import combinations

import gguf
import numpy as np
import pytest

from dtcheck.oracle.block_decoding import exact_values
from dtcheck.oracle.block_encoding import CHOICES
from dtcheck.oracle.block_formats import BLOCK_FORMATS
from dtcheck.oracle.block_layouts import LAYOUTS
from dtcheck.oracle.cases.catalog import entries
from dtcheck.oracle.compute import compute
from dtcheck.oracle.dtypes import F32, U8
from dtcheck.oracle.random_bits import Random
from dtcheck.oracle.rounding import nearest
from dtcheck.oracle.rules import VALUES, Rules
from dtcheck.oracle.tensor import Call, Tensor

IN_GGML = [name for name in BLOCK_FORMATS if name != "nf4"]


def blocks_of(case_id, size):
    """The inputs of the calls that have nothing open."""
    checks = entries()[case_id].checks()
    pinned = [call.inputs[0] for call, (answer,) in checks if "open" not in answer.masks]
    return Tensor(pinned[0].dtype, np.concatenate([x.data.reshape(-1, size) for x in pinned]))


def encoded(x, name, **choices):
    call = Call("block_quantize", (x,), format=BLOCK_FORMATS[name])
    return compute(call, Rules(**choices))[0].tensor.data


@pytest.mark.parametrize("name", IN_GGML)
@np.errstate(all="ignore")
def test_a_decoder_gives_the_bits_of_gguf(name):
    format = BLOCK_FORMATS[name]
    random = Random("gguf", name).integers(0, 255, (32768 // format.elements, format.bytes))
    of_case = blocks_of(f"block_dequantize/{name}/values", format.bytes).data
    data = np.concatenate([random.astype(np.uint8), of_case])
    ours = compute(Call("block_dequantize", (Tensor(U8, data),), format=format))[0].tensor
    theirs = gguf.quants.dequantize(data, gguf.GGMLQuantizationType[name.upper()])
    assert np.all(
        (ours.data == theirs.view(np.uint32)) | np.isnan(ours.floats()) & np.isnan(theirs)
    )


@pytest.mark.parametrize("name", [name for name in CHOICES if name in IN_GGML])
@np.errstate(all="ignore")
def test_an_encoder_gives_the_bytes_of_gguf(name):
    random = nearest(Random("gguf", name).scattered(-6, 3, (256, 32)), F32)
    x = np.concatenate([random.data, blocks_of(f"block_quantize/f32/{name}/values", 32).data])
    amax = np.abs(x.view(np.float32)).max(axis=1)
    # Below this, gguf's reciprocals overflow and its mxfp4 scale wraps around.
    x = x[(amax >= 2.0**-120) | (amax == 0)]
    theirs = gguf.quants.quantize(x.view(np.float32), gguf.GGMLQuantizationType[name.upper()])
    ours = encoded(Tensor(F32, x), name, mxfp4_scale="log2f")
    is_zero = ~x.view(np.float32).any(axis=1)  # its scale may have either sign
    assert np.array_equal(ours[~is_zero], theirs[~is_zero])
    assert not exact_values(ours[is_zero], BLOCK_FORMATS[name]).any()


def test_the_mxfp4_scale_stops_where_that_of_gguf_wraps():
    x = np.repeat(np.array([[1e-38], [2e-38]], np.float32), 32, axis=1)
    with np.errstate(all="ignore"):
        theirs = gguf.quants.quantize(x, gguf.GGMLQuantizationType.MXFP4)
    assert theirs[:, 0].tolist() == [254, 255]
    assert encoded(Tensor(F32, x.view(np.uint32)), "mxfp4")[:, 0].tolist() == [0, 0]


@pytest.mark.parametrize("format", BLOCK_FORMATS.values(), ids=repr)
@np.errstate(all="ignore")
def test_every_bit_of_a_block_matters_to_its_case(format):
    """A decoder fails that flips a bit, reads it as 0 or as 1, or reads another in its place."""
    data = blocks_of(f"block_dequantize/{format}/values", format.bytes).data
    values = exact_values(data, format).astype(np.float32)
    is_finite = np.isfinite(values).all(axis=1)
    data, values = data[is_finite], values[is_finite]
    bits = np.unpackbits(data, axis=1, bitorder="little").T
    assert len({column.tobytes() for column in bits}) == 8 * format.bytes
    for state in (0, 1):
        assert (bits == state).any(axis=1).all()
        left, blocks = np.arange(len(bits)), np.argsort(bits != state, axis=1, kind="stable")
        for turn in range(8):
            chosen = blocks[left, turn]
            flipped = data[chosen]
            flipped[np.arange(left.size), left // 8] ^= (1 << left % 8).astype(np.uint8)
            differs = (exact_values(flipped, format).astype(np.float32) != values[chosen]).any(1)
            left = left[~(differs & (bits[left, chosen] == state))]
        assert left.tolist() == []


@pytest.mark.parametrize("format", BLOCK_FORMATS.values(), ids=repr)
def test_the_fields_hold_each_bit_once(format):
    places = np.concatenate([each.ravel() for each in LAYOUTS[format].places.values()])
    assert sorted(places) == list(range(8 * format.bytes))


@pytest.mark.parametrize("name", CHOICES)
def test_the_cases_tell_the_values_of_each_choice_apart(name):
    x = blocks_of(f"block_quantize/f32/{name}/values", BLOCK_FORMATS[name].elements)
    for rule in CHOICES[name]:
        results = [encoded(x, name, **{rule: value}) for value in VALUES[rule]]
        decoded = [exact_values(data, BLOCK_FORMATS[name]) for data in results]
        assert all((a != b).any() for a, b in combinations(decoded, 2)), rule
