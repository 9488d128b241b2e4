/* Quantization, MX, NVFP4 and packing, in f32. */
#ifndef DTCHECK_GPU_QUANTIZATION_H
#define DTCHECK_GPU_QUANTIZATION_H

#include "floating.h"
#include "memory.h"

namespace gpu {

/* MX's 8-bit integer counts in steps of 2^-6, and its largest value has the exponent 0. */
enum { MX_INTEGER_FRACTION = 6 };

GPU_FUNCTION uint32_t float_of_integer(uint32_t value) {
    return convert(value, gpu_format_of(DT_I32), gpu_format_of(DT_F32), false);
}

/* To the nearest integer, ties to even, and no further from 0 than `limit`. NaN gives 0. */
GPU_FUNCTION uint32_t nearest_integer(uint32_t x, uint32_t limit) {
    uint32_t magnitude = smaller(whole_part(float_integral(DT_OP_ROUND, x)), limit);
    return negated_if(sign_of(x) != 0, magnitude);
}

/* As an i32. The first limit is past every code, and keeps the sum from overflowing. */
GPU_FUNCTION uint32_t integer_code(uint32_t x, uint32_t zero_point, gpu_format codes) {
    int32_t code = int32_t(nearest_integer(x, 1U << 16) + zero_point);
    int32_t least = -int32_t(reach<uint32_t>(codes, true));
    return uint32_t(smaller(larger(code, least), int32_t(reach<uint32_t>(codes, false))));
}

GPU_FUNCTION uint32_t quantized(uint32_t x, uint32_t scale, uint32_t zero_point, gpu_format codes) {
    uint32_t ratio = float_divide(x, scale);
    return is_float(codes) ? narrow(ratio, codes, true)
                           : wrap(integer_code(ratio, zero_point, codes), codes);
}

GPU_FUNCTION uint32_t code_value(uint32_t code, uint32_t zero_point, gpu_format codes) {
    return is_float(codes) ? widen(code, codes)
                           : float_of_integer(extend(code, codes) - zero_point);
}

GPU_FUNCTION uint32_t mx_value(uint32_t code, gpu_format codes) {
    uint32_t value = code_value(code, 0, codes);
    return is_float(codes) ? value
                           : float_multiply(value, power_of_two<uint32_t>(-MX_INTEGER_FRACTION));
}

/* One result of choose_qparams. Data that gives no usable scale counts as all zeros. Float codes
 * have only a scale. */
GPU_FUNCTION uint32_t chosen(int op, uint32_t least, uint32_t greatest, gpu_format codes) {
    uint32_t below = magnitude_of(float_minimum(least, 0U));
    uint32_t above = magnitude_of(float_maximum(greatest, 0U));
    if (is_float(codes)) {
        uint32_t ratio =
            float_divide(larger(below, above), widen(largest_code<uint32_t>(codes), codes));
        return is_finite(ratio) && !is_zero(ratio) ? ratio : one<uint32_t>();
    }
    uint32_t down = reach<uint32_t>(codes, true), up = reach<uint32_t>(codes, false);
    bool symmetric = op == GPU_OP_SYMMETRIC_SCALE;
    uint32_t scale = float_divide(symmetric ? larger(below, above) : float_add(above, below),
                                  float_of_integer(symmetric ? up : up + down));
    bool usable = is_finite(scale) && !is_zero(scale);
    if (op != GPU_OP_AFFINE_ZERO_POINT) {
        return usable ? scale : one<uint32_t>();
    }
    uint32_t offset = usable ? float_divide(below, scale) : 0;
    return integer_code(float_subtract(offset, float_of_integer(down)), 0, codes);
}

/* The `floor` scale of a block whose largest magnitude is `amax`, as an f8e8m0 code. */
GPU_FUNCTION int mx_scale(uint32_t amax, gpu_format codes) {
    int emax = is_float(codes)
                   ? int(largest_code<uint32_t>(codes) >> codes.mantissa_bits) - codes.bias
                   : 0;
    return larger(exponent_field(amax) - emax, 0);
}

/* The product is exact, unless it is so small that every element format makes it zero. */
GPU_FUNCTION uint32_t mx_element(uint32_t x, uint32_t inverse_scale, gpu_format codes) {
    uint32_t ratio = float_multiply(x, inverse_scale);
    if (is_float(codes)) {
        return narrow(ratio, codes, true);
    }
    uint32_t steps = float_multiply(ratio, power_of_two<uint32_t>(MX_INTEGER_FRACTION));
    return wrap(nearest_integer(steps, reach<uint32_t>(codes, false)), codes);
}

GPU_FUNCTION uint32_t ratio_or_zero(uint32_t a, uint32_t b) {
    return is_zero(b) ? 0 : float_divide(a, b);
}

/* The code of a block's scale, and what its elements are multiplied by in MX, or divided by in
 * NVFP4. */
struct BlockScale {
    uint32_t code, factor;
};

GPU_FUNCTION BlockScale mx_block_scale(uint32_t amax, gpu_format codes) {
    gpu_format scales = gpu_format_of(DT_F8E8M0);
    int scale = mx_scale(amax, codes);
    return BlockScale{is_finite(amax) ? uint32_t(scale) : low_bits<uint32_t>(scales.bits),
                      widen(uint32_t(larger(2 * scales.bias - scale, 0)), scales)};
}

GPU_FUNCTION BlockScale nvfp4_block_scale(uint32_t amax, uint32_t tensor_scale) {
    gpu_format scales = gpu_format_of(DT_F8E4M3FN);
    uint32_t ratio = float_divide(float_divide(amax, bits_of(6.0F)), tensor_scale);
    uint32_t code = is_finite(amax) ? narrow(ratio, scales, true) : 0;
    return BlockScale{code, float_multiply(widen(code, scales), tensor_scale)};
}

/* One thread a block of MX or NVFP4. Operands: the elements, x, the scales, and any tensor scale.
 * The second pass finds x in cache. */
template <int Op, class Word>
GPU_FUNCTION void quantize_mx(gpu_recipe recipe, GPU_CONSTANT gpu_launch &launch, Operands operands,
                              uint64_t index) {
    gpu_format codes = recipe.formats[0], from = recipe.formats[1];
    Operands block = locate(operands, launch, index);
    Word amax = 0;
    GPU_ROLLED
    for (int i = 0; i < int(launch.run.length); i += recipe.lanes) {
        Packet x =
            load_lanes<Word>(block.at[1] + i * launch.run.steps[1], from, recipe.lanes, false);
        GPU_UNROLL(Op ? GPU_BLOCK_LANES : 1)
        for (int lane = 0; lane < recipe.lanes; lane++) {
            amax = larger(amax, magnitude_of(widen(part_of<Word>(x, from.size, lane), from)));
        }
    }
    bool is_mx = recipe.op == DT_OP_MX_QUANTIZE;
    BlockScale scale = is_mx ? mx_block_scale(amax, codes)
                             : nvfp4_block_scale(amax, load_part<Word>(block.at[3], 4));
    *block.at[2] = uint8_t(scale.code);
    GPU_ROLLED
    for (int i = 0; i < int(launch.run.length); i += recipe.lanes) {
        Packet x =
            load_lanes<Word>(block.at[1] + i * launch.run.steps[1], from, recipe.lanes, false);
        Packet y = {};
        GPU_UNROLL(Op ? GPU_BLOCK_LANES : 1)
        for (int lane = 0; lane < recipe.lanes; lane++) {
            Word value = widen(part_of<Word>(x, from.size, lane), from);
            Word code = is_mx ? mx_element(value, scale.factor, codes)
                              : narrow(ratio_or_zero(value, scale.factor), codes, true);
            y = with_part(y, 1, lane, is_finite(amax) ? code : 0);
        }
        store_lanes<Word>(block.at[0] + i * launch.run.steps[0], codes, recipe.lanes, y);
    }
}

/* `pack` and `unpack` both cut one stream of bits into fields of another width. One thread makes
 * each output field, from the run of input fields. */
template <int Op, class Word>
GPU_FUNCTION void repack(gpu_recipe recipe, GPU_CONSTANT gpu_launch &launch, Operands operands,
                         uint64_t index) {
    int to = recipe.formats[0].bits, from = recipe.formats[1].bits;
    int64_t start = int64_t(index) * to, field = start / from;
    int skipped = int(start - field * from);
    Word stream = 0;
    GPU_ROLLED
    for (int filled = 0; filled < skipped + to && field < launch.run.length; filled += from) {
        stream |= (operands.at[1][field++ * launch.run.steps[1]] & low_bits<Word>(from)) << filled;
    }
    *locate(operands, launch, index).at[0] = uint8_t((stream >> skipped) & low_bits<Word>(to));
}

} // namespace gpu

#endif
