"""block_matmul."""

import numpy as np

from .blocks import SIZES, BlockDecoders, Terms
from .dtypes import F32, Array


class BlockProducts(BlockDecoders):
    def weight_terms(self, data: Array, format: str) -> Terms:
        """Each has the shape of the decoded weights."""
        elements, size = SIZES[format]
        terms = self.block_terms(data, format)
        addend = np.zeros(1, F32) if terms.addend is None else terms.addend
        scale, codes, addend = (
            np.broadcast_to(each, terms.codes.shape).reshape(
                len(data), data.shape[1] // size * elements
            )
            for each in (terms.scale, terms.codes, addend)
        )
        return Terms(scale, codes, terms.offset, addend)

    def activations(self, x: Array, format: str) -> Array:
        return x.astype(F32)

    def weighted_sums(self, terms: Terms, x: Array) -> Array:
        return np.einsum("ik,kj->ij", self.from_terms(terms), x)

    def block_matmul(self, data: Array, x: Array, format: str) -> Array:
        if not (data.size and x.size):
            return np.zeros((len(data), x.shape[1]), F32)
        return self.weighted_sums(self.weight_terms(data, format), self.activations(x, format))
