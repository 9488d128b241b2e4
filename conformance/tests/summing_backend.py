"""A backend whose products and sums add up in the way that its options say.

The matrix unit is written from docs/accumulators.md, and shares no code with the reference.
"""

import os
import signal
import time

import ml_dtypes
import numpy as np

F32 = np.dtype("f4")


def exponents(x, dtype):
    return np.maximum(np.frexp(x)[1] - 1, ml_dtypes.finfo(dtype).minexp)


def cut(x, unit, direction=np.trunc):
    return np.where(np.isfinite(x), np.ldexp(direction(np.ldexp(x, -unit)), unit), x)


def matrix_unit(terms, stored, block, bits, direction):
    """`stored` are the terms' exponents. Both have the terms on their first axis."""
    stored = np.where(terms == 0, -999, stored)
    total = np.zeros(terms.shape[1:])
    for start in range(0, len(terms), block):
        own = np.where(total == 0, -999, exponents(total, F32))
        unit = np.maximum(stored[start : start + block].max(0), own) - bits
        total = cut(total, unit, direction) + cut(
            terms[start : start + block], unit, direction
        ).sum(0)
        total = cut(total, exponents(total, F32) - min(bits, 23), direction)
    return total


def pairwise(terms):
    half = 1 << (len(terms) - 1).bit_length() >> 1
    return pairwise(terms[:half]) + pairwise(terms[half:]) if half else terms[0]


def in_sequence(terms):
    return np.add.accumulate(terms)[-1] if len(terms) else np.zeros(terms.shape[1:], F32)


class Backend:
    def __init__(self, how="unit", block=32, bits=13, every=0, lanes=1, tf32_from=0, fails=""):
        self.how, self.fails, self.random = how, fails, np.random.default_rng(0)
        self.block, self.bits, self.every = int(block), int(bits), int(every)
        self.lanes, self.tf32_from = int(lanes), int(tf32_from)

    def add_up(self, terms, stored):
        if self.how in ("unit", "floor"):
            every, direction = (
                self.every or len(terms) + 1,
                np.trunc if self.how == "unit" else np.floor,
            )
            sums = [
                matrix_unit(
                    terms[k : k + every], stored[k : k + every], self.block, self.bits, direction
                )
                for k in range(0, len(terms) or 1, every)
            ]
            return in_sequence(np.array(sums, F32))
        terms = terms.astype(F32)
        if self.how == "shuffled":
            terms = self.random.permutation(terms)
        if self.how == "pairwise" and len(terms):
            return pairwise(terms)
        return pairwise([in_sequence(terms[lane :: self.lanes]) for lane in range(self.lanes)])

    def product(self, a, b):
        if self.fails and a.shape == (16, 256):
            os.kill(os.getpid(), signal.SIGSEGV) if self.fails == "crash" else time.sleep(600)
        x, y = a.T.astype("f8")[:, :, None], b.astype("f8")[:, None, :]
        if 0 < self.tf32_from <= len(a):
            x, y = (cut(v, exponents(v, F32) - 10, np.rint) for v in (x, y))
        return self.add_up(x * y, exponents(x, a.dtype) + exponents(y, b.dtype))

    def matmul(self, a, b):
        if a.ndim != 2 or b.ndim != 2 or (len(a) * b.shape[1] > 512 and not self.tf32_from):
            raise NotImplementedError("only small matrices")
        if len(b) > 4608:
            raise NotImplementedError("only short sums")
        return self.product(a, b).astype(a.dtype)

    def scaled_matmul(self, a, b, a_scale, b_scale, dtype):
        """It has scales by row and column alone, and sizes that are multiples of 16."""
        by_row = a_scale.shape == (len(a), 1) and b_scale.shape == (1, b.shape[1])
        if not by_row or len(b) % 16 or len(a) * b.shape[1] > 512:
            raise NotImplementedError("only small matrices, with scales by row")
        return (self.product(a, b) * (a_scale.astype(F32) * b_scale.astype(F32))).astype(dtype)

    def sum(self, x, axis):
        terms = (x.reshape(-1) if axis is None else np.moveaxis(x, axis, 0)).astype("f8")
        return np.asarray(self.add_up(terms, exponents(terms, x.dtype)), x.dtype)


_backend = Backend()


def configure(**options):
    _backend.__init__(**options)


matmul, scaled_matmul, sum = _backend.matmul, _backend.scaled_matmul, _backend.sum
