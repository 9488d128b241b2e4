"""scaled_matmul."""

import numpy as np

from .casts import Casts
from .dtypes import F64, Array, Dtype


class ScaledProducts(Casts):
    def read_both_scales(self, a_scale: Array, b_scale: Array) -> tuple[Array, Array]:
        return np.atleast_2d(self.read(a_scale)), np.atleast_2d(self.read(b_scale))

    def per_element(self, scale: Array, shape: tuple[int, ...]) -> Array:
        """One scale for each element of the operand."""
        rows, columns = (
            np.arange(length) * count // max(length, 1)
            for length, count in zip(shape, scale.shape, strict=True)
        )
        return scale[np.ix_(rows, columns)]

    def scaled_sums(self, a: Array, b: Array, a_scale: Array, b_scale: Array) -> Array:
        """All four are f64, and a scale has the shape of its operand."""
        return np.einsum("ik,kj->ij", a * a_scale, b * b_scale)

    def scaled_matmul(
        self, a: Array, b: Array, a_scale: Array, b_scale: Array, dtype: Dtype
    ) -> Array:
        a, b = self.read(a).astype(F64), self.read(b).astype(F64)
        of_a, of_b = self.read_both_scales(a_scale, b_scale)
        sums = self.scaled_sums(
            a, b, self.per_element(of_a, a.shape), self.per_element(of_b, b.shape)
        )
        return self.write(sums, dtype)
