"""A backend that rounds stochastically with a generator of its own, well or as its options say."""

from typing import Any

import ml_dtypes
import numpy as np

options = {"seed": "0", "bits": "32", "form": "a", "fault": "", "takes": ""}
generators = [np.random.default_rng(0)]


def configure(**given: str) -> None:
    options.update(given)
    generators[0] = np.random.default_rng(int(options["seed"]))


def _draw(shape: tuple[int, ...], bits: int) -> Any:
    fault = options["fault"]
    generator = np.random.default_rng(7) if fault == "reseeds" else generators[0]
    count = int(np.prod(shape))
    sharing = {"one_for_a_call": max(count, 1), "one_for_a_vector": 16}.get(fault, 1)
    return generator.integers(1 << bits, size=count // sharing + 1).repeat(sharing)[:count]


def _round(x: Any, dtype: Any, away_if: Any) -> Any:
    own = ml_dtypes.finfo(dtype)
    x = np.asarray(x, np.float64)
    binade = np.maximum(np.ldexp(1.0, np.frexp(x)[1] - 1), float(own.smallest_normal))
    fraction, whole = np.modf(np.abs(x) / (binade * float(own.eps)))
    size = (whole + away_if(fraction)) * binade * float(own.eps)
    if options["fault"] == "flushes":
        size = np.where(size < float(own.smallest_normal), 0, size)
    beyond = np.inf if own.bits >= 8 else float(own.max)
    return np.copysign(np.where(size > float(own.max), beyond, size), x).astype(dtype)


def _count(fraction: Any, bits: int) -> Any:
    share = fraction * 2.0**bits
    return {"a": np.floor, "b": lambda v: np.floor(v + 0.5), "c": np.rint}[options["form"]](share)


def _write(x: Any, dtype: Any) -> Any:
    if "float" not in np.dtype(dtype).name:
        raise NotImplementedError
    bits, fault = int(options["bits"]), options["fault"]
    random = _draw(np.shape(x), bits).reshape(np.shape(x))

    def away_if(fraction: Any) -> Any:
        usual, nearest = _count(fraction, bits) + random >= 2**bits, fraction > 0.5
        if fault == "coin":
            return (fraction > 0) & (random % 2 == 1)
        if fault == "flaky":
            return np.where(random % 50 == 0, (fraction > 0) & ~nearest, nearest)
        if fault == "tail":
            places = np.arange(np.size(x)).reshape(np.shape(x))
            return np.where(places >= np.size(x) // 8 * 8, nearest, usual)
        if fault == "subnormal":
            return np.where(np.abs(x) < float(ml_dtypes.finfo(dtype).tiny), nearest, usual)
        return usual & (x > 0) if fault == "negative" else usual

    return _round(x, dtype, away_if)


def cast(x: Any, dtype: Any) -> Any:
    if options["fault"] == "strides" and x.ndim == 1 and x.strides[0] > x.itemsize:
        return x.astype(dtype)
    return _write(x.astype(np.float64), dtype)


def add(a: Any, b: Any) -> Any:
    return _write(a.astype(np.float64) + b.astype(np.float64), a.dtype)


def divide(a: Any, b: Any) -> Any:
    return _write(a.astype(np.float64) / b.astype(np.float64), a.dtype)


def exp(x: Any) -> Any:
    return _write(np.exp(x.astype(np.float64)), x.dtype)


def sum(x: Any, axis: Any) -> Any:
    return _write(x.astype(np.float64).sum(axis), x.dtype)


def matmul(a: Any, b: Any) -> Any:
    return _write(a.astype(np.float64) @ b.astype(np.float64), a.dtype)


def cast_stochastic(x: Any, dtype: Any, random_bits: Any, bit_count: int) -> Any:
    """The seed picks the map from the random bits to the result."""
    if options["takes"] not in ("", str(bit_count)):
        raise NotImplementedError(f"it takes {options['takes']} bits")
    odd, mask = np.random.default_rng(int(options["seed"])).integers(1 << 32, size=2, dtype="u8")
    mixed = (random_bits.astype("u8") * (odd | 1) ^ mask) % (1 << bit_count)
    if options["fault"] == "ignores_strides":
        mixed = np.ravel(mixed, "K").reshape(mixed.shape)
    used = min(bit_count, int(options["bits"]))
    return _round(x, dtype, lambda fraction: mixed >> bit_count - used < _count(fraction, used))
