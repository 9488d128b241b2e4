"""Faults of block_matmul, and kernels that are right in other ways than the clean one."""

import numpy as np
from clean import CleanBackend
from clean.blocks import SIZES, Terms
from clean.dtypes import BF16, F16, F32, Array

from .common import half_away


def in_groups(x: Array, span: int) -> Array:
    """[groups, span, columns]"""
    return np.pad(x, ((0, -len(x) % span), (0, 0))).reshape(-1, span, x.shape[1])


def codes_of(x: Array, span: int = 32, top: int = 127) -> tuple[Array, Array]:
    """The codes before they are rounded, in groups, and their scales."""
    groups = in_groups(x.astype(F32), span)
    scale = np.abs(groups).max(1, keepdims=True) / top
    return groups * np.where(scale == 0, 0, 1 / scale), scale


def joined(groups: Array, length: int) -> Array:
    return groups.reshape(-1, groups.shape[2])[:length].astype(F32)


def group_sums(weights: Array, groups: Array) -> Array:
    """[rows, groups, columns]"""
    return np.einsum("igk,gkj->igj", weights.reshape(len(weights), *groups.shape[:2]), groups)


def of_groups(each_weight: Array | None, span: int) -> Array:
    assert each_weight is not None
    return each_weight[:, ::span, None]


# Right.


class RegroupsBlockSums(CleanBackend):
    def weighted_sums(self, terms: Terms, x: Array) -> Array:
        groups, scale = in_groups(x, 16), of_groups(terms.scale, 16)
        constant = of_groups(terms.addend, 16) - F32.type(terms.offset) * scale
        of_codes = (scale * group_sums(terms.codes, groups)).sum(1)
        return of_codes + (constant * groups.sum(1))[:, ::-1].sum(1)


class ActivationsInQ8(CleanBackend):
    def activations(self, x: Array, format: str) -> Array:
        codes, scale = codes_of(x)
        return joined(half_away(codes) * scale.astype(F16), len(x))


class ActivationsInQ8ForVectors(CleanBackend):
    def activations(self, x: Array, format: str) -> Array:
        codes, scale = codes_of(x)
        return joined(np.rint(codes) * scale, len(x)) if x.shape[1] <= 4 else x.astype(F32)


class ActivationsInQ8K(CleanBackend):
    def activations(self, x: Array, format: str) -> Array:
        codes, scale = codes_of(x, 256)
        return joined(np.rint(codes) * scale, len(x))


class ActivationsWithSums(CleanBackend):
    def weighted_sums(self, terms: Terms, x: Array) -> Array:
        ratios, scale = codes_of(x)
        codes = np.rint(ratios)
        scales = of_groups(terms.scale, 32) * scale[:, 0].astype(F16)
        sums = (codes.sum(1) * scale[:, 0]).astype(F16)
        products = scales * group_sums(terms.codes - terms.offset, codes)
        return (products + of_groups(terms.addend, 32) * sums).sum(1)


# Wrong.


class BlockOperandsInF16(CleanBackend):
    def weighted_sums(self, terms: Terms, x: Array) -> Array:
        assert terms.addend is not None
        levels = (terms.codes - terms.offset).astype(F16)
        weights = terms.scale.astype(F16) * levels + terms.addend.astype(F16)
        return np.einsum("ik,kj->ij", weights.astype(F32), x.astype(F16).astype(F32))


class BlockWeightsInBf16(CleanBackend):
    def weighted_sums(self, terms: Terms, x: Array) -> Array:
        return np.einsum("ik,kj->ij", self.from_terms(terms).astype(BF16).astype(F32), x)


class ProductDropsLastBlock(CleanBackend):
    def activations(self, x: Array, format: str) -> Array:
        return np.where(np.arange(len(x))[:, None] < len(x) - SIZES[format][0], x.astype(F32), 0)


class ProductDropsOddBlock(ActivationsInQ8):
    def activations(self, x: Array, format: str) -> Array:
        kept = np.arange(len(x))[:, None] < len(x) - len(x) % (2 * SIZES[format][0])
        return np.where(kept, super().activations(x, format), 0)


class ProductStopsEarly(CleanBackend):
    def activations(self, x: Array, format: str) -> Array:
        return np.where(np.arange(len(x))[:, None] < 8192, x.astype(F32), 0)


class ProductSwapsNibbles(ActivationsInQ8):
    def nibbles(self, data: Array, run: int) -> Array:
        return super().nibbles(data << 4 | data >> 4, run)


class ProductLosesMinimum(ActivationsInQ8K):
    def weight_terms(self, data: Array, format: str) -> Terms:
        return super().weight_terms(data, format)._replace(addend=None)


class ProductKeepsOffset(CleanBackend):
    def weight_terms(self, data: Array, format: str) -> Terms:
        return super().weight_terms(data, format)._replace(offset=0)


class ProductLagsScale(CleanBackend):
    def weight_terms(self, data: Array, format: str) -> Terms:
        terms, block = super().weight_terms(data, format), SIZES[format][0]
        return terms._replace(scale=np.hstack([terms.scale[:, :block], terms.scale[:, :-block]]))


class ProductMisreadsOneBit(ActivationsInQ8K):
    def six_bits(self, data: Array) -> tuple[Array, Array]:
        scales, minimums = super().six_bits(data)
        return scales, minimums & np.array([63] * 7 + [47], np.uint8)


class ActivationsInFourBits(CleanBackend):
    def activations(self, x: Array, format: str) -> Array:
        codes, scale = codes_of(x, top=7)
        return joined(np.rint(codes) * scale.astype(F16), len(x))


class ActivationsTruncated(CleanBackend):
    def activations(self, x: Array, format: str) -> Array:
        codes, scale = codes_of(x)
        return joined(np.trunc(codes) * scale, len(x))


class ActivationsDivideByZero(CleanBackend):
    def activations(self, x: Array, format: str) -> Array:
        scale = codes_of(x)[1]
        return joined(np.rint(in_groups(x.astype(F32), 32) / scale) * scale, len(x))


class ProductSaturatesPairs(CleanBackend):
    """For q8_0, whose codes it makes unsigned."""

    def weighted_sums(self, terms: Terms, x: Array) -> Array:
        ratios, scale = codes_of(x)
        pairs = in_groups(joined(np.rint(ratios), len(x)), 2)
        sums = np.clip(group_sums(terms.codes + 128, pairs), -32768, 32767) - 128 * pairs.sum(1)
        return (of_groups(terms.scale, 2) * scale[:, 0].repeat(16, 0) * sums).sum(1)


class ProductSumsInF16(CleanBackend):
    def weighted_sums(self, terms: Terms, x: Array) -> Array:
        parts = group_sums(self.from_terms(terms), in_groups(x, 16)).astype(F16)
        return np.cumsum(parts, 1, F16)[:, -1].astype(F32)


class ProductRepeatsFirstColumn(ActivationsInQ8):
    def activations(self, x: Array, format: str) -> Array:
        return super().activations(x[:, :1], format).repeat(x.shape[1], 1)


class ProductSkipsSpareRows(CleanBackend):
    def weighted_sums(self, terms: Terms, x: Array) -> Array:
        sums = super().weighted_sums(terms, x)
        sums[len(sums) - len(sums) % 4 :] = 0
        return sums


class ProductFailsBatchOfSeven(CleanBackend):
    def weighted_sums(self, terms: Terms, x: Array) -> Array:
        sums = super().weighted_sums(terms, x)
        if sums.shape[1] == 7:
            sums[:, 6] = sums[:, 5]
        return sums


class ProductIgnoresStrides(CleanBackend):
    def activations(self, x: Array, format: str) -> Array:
        return x.ravel("K").reshape(x.shape).astype(F32)
