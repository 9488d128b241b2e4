/* The layouts of docs/blocks.md, and their decoder. A thread has eight neighbouring elements of a
 * block, and keeps their codes in the bytes of one word. */
#ifndef DTCHECK_GPU_BLOCKS_H
#define DTCHECK_GPU_BLOCKS_H

#include "quantization.h"

namespace gpu {

/* An array of `bits` bits for each element, from byte `at`, in runs of `run` bytes. */
struct Field {
    int at, bits, run;
};

enum { ABSENT = -1 };

struct Layout {
    int elements;
    int scale_at, minimum_at;
    Field low, high;
    int offset;       /* what is taken from a code */
    int sub_block;    /* its elements, or 0 */
    int sub_scale_at; /* where the scales of sub-blocks start */
};

GPU_FUNCTION Layout layout_of(int format) {
    /* clang-format off */
    switch (format) {
    case DT_BLOCK_Q4_0:   return Layout{ 32,   0, ABSENT, { 2, 4, 16}, {  0, 0,  0},  8,  0,   0};
    case DT_BLOCK_Q4_1:   return Layout{ 32,   0,      2, { 4, 4, 16}, {  0, 0,  0},  0,  0,   0};
    case DT_BLOCK_Q5_0:   return Layout{ 32,   0, ABSENT, { 6, 4, 16}, {  2, 1,  1}, 16,  0,   0};
    case DT_BLOCK_Q5_1:   return Layout{ 32,   0,      2, { 8, 4, 16}, {  4, 1,  1},  0,  0,   0};
    case DT_BLOCK_Q8_0:   return Layout{ 32,   0, ABSENT, { 2, 8, 32}, {  0, 0,  0},  0,  0,   0};
    case DT_BLOCK_Q2_K:   return Layout{256,  80,     82, {16, 2, 32}, {  0, 0,  0},  0, 16,   0};
    case DT_BLOCK_Q3_K:   return Layout{256, 108, ABSENT, {32, 2, 32}, {  0, 1, 32},  4, 16,  96};
    case DT_BLOCK_Q4_K:   return Layout{256,   0,      2, {16, 4, 32}, {  0, 0,  0},  0, 32,   4};
    case DT_BLOCK_Q5_K:   return Layout{256,   0,      2, {48, 4, 32}, { 16, 1, 32},  0, 32,   4};
    case DT_BLOCK_Q6_K:   return Layout{256, 208, ABSENT, { 0, 4, 64}, {128, 2, 32}, 32, 16, 192};
    case DT_BLOCK_IQ4_NL: return Layout{ 32,   0, ABSENT, { 2, 4, 16}, {  0, 0,  0},  0,  0,   0};
    case DT_BLOCK_MXFP4:  return Layout{ 32,   0, ABSENT, { 1, 4, 16}, {  0, 0,  0},  0,  0,   0};
    default: /* nf4 */    return Layout{ 64,   0, ABSENT, { 4, 4,  1}, {  0, 0,  0},  0,  0,   0};
    }
    /* clang-format on */
}

/* The bytes of one block, which have no alignment, and may have a stride. */
struct Bytes {
    GPU_DEVICE uint8_t *start;
    int64_t step;

    GPU_FUNCTION uint64_t read(int at, int count) const {
        uint64_t all = 0;
        GPU_UNROLL(8)
        for (int i = 0; i < 8; i++) {
            all |= i < count ? uint64_t(start[(at + i) * step]) << 8 * i : 0;
        }
        return all;
    }

    GPU_FUNCTION uint32_t byte(int at) const {
        return start[at * step];
    }

    GPU_FUNCTION void write(int at, int count, uint64_t all) const {
        GPU_UNROLL(8)
        for (int i = 0; i < 8; i++) {
            if (i < count) {
                start[(at + i) * step] = uint8_t(all >> 8 * i);
            }
        }
    }
};

/* Where the fields of eight elements lie: in eight bytes from `at`, at bit `shift` of each. In
 * runs of 1 they are packed side by side instead. */
struct Place {
    int at, shift;
};

GPU_FUNCTION Place place_of(Field field, int first) {
    if (field.run == 1) {
        return Place{field.at + first / 8 * field.bits, 0};
    }
    int bit = first / field.run * field.bits;
    return Place{field.at + bit / 8 * field.run + first % field.run, bit % 8};
}

/* Of fields that are side by side, only nf4's have 4 bits. Its first is in the high nibble. */
GPU_FUNCTION int packed_shift(Field field, int i) {
    return field.bits * (field.bits == 4 ? i ^ 1 : i);
}

GPU_FUNCTION uint64_t in_each_byte(Field field) {
    return low_bits<uint64_t>(field.bits) * 0x0101010101010101;
}

GPU_FUNCTION uint64_t read_field(Bytes block, Field field, int first) {
    if (field.bits == 0) {
        return 0;
    }
    Place place = place_of(field, first);
    uint64_t all = block.read(place.at, field.run == 1 ? field.bits : 8), spread = 0;
    GPU_UNROLL(GPU_BLOCK_LANES)
    for (int i = 0; i < GPU_BLOCK_LANES; i++) {
        spread |= ((all >> packed_shift(field, i)) & 0xff) << 8 * i;
    }
    return (field.run == 1 ? spread : all >> place.shift) & in_each_byte(field);
}

GPU_FUNCTION uint32_t chosen_of_four(uint32_t code, float a, float b, float c, float d) {
    return either(code & 2, either(code & 1, bits_of(a), bits_of(b)),
                  either(code & 1, bits_of(c), bits_of(d)));
}

/* QLoRA's levels. Choices keep them in registers, where an array would be in memory. */
GPU_FUNCTION uint32_t nf4_level(uint32_t code) {
    uint32_t a = chosen_of_four(code, -1.0F, -0.696192801F, -0.525073051F, -0.394917488F);
    uint32_t b = chosen_of_four(code, -0.284441382F, -0.184773430F, -0.0910500363F, 0.0F);
    uint32_t c = chosen_of_four(code, 0.0795802996F, 0.160930201F, 0.246112302F, 0.337915242F);
    uint32_t d = chosen_of_four(code, 0.440709829F, 0.562617004F, 0.722956836F, 1.0F);
    return either(code & 8, either(code & 4, a, b), either(code & 4, c, d));
}

GPU_FUNCTION uint32_t signed_byte(uint32_t code) {
    return extend(code, gpu_format_of(DT_I8));
}

/* What a code stands for, before any scale. The other two tables are packed into numbers. */
GPU_FUNCTION uint32_t level_of(int format, uint32_t code, int offset) {
    switch (format) {
    case DT_BLOCK_NF4:
        return nf4_level(code);
    case DT_BLOCK_IQ4_NL: {
        uint64_t levels = code < 8 ? uint64_t(0xf6eaddcfbfad9881) : uint64_t(0x7159453526190d01);
        return float_of_integer(signed_byte(uint32_t(levels >> 8 * (code % 8))));
    }
    case DT_BLOCK_MXFP4:
        return float_of_integer(negated_if(code >= 8, (0xc8643210U >> 4 * (code % 8)) & 15));
    default:
        return float_of_integer(format == DT_BLOCK_Q8_0 ? signed_byte(code) : code - offset);
    }
}

GPU_FUNCTION uint32_t f16_at(Bytes block, int at) {
    return widen(uint32_t(block.read(at, 2)), gpu_format_of(DT_F16));
}

GPU_FUNCTION uint32_t scale_of(int format, Layout layout, Bytes block) {
    if (format == DT_BLOCK_MXFP4) { /* 2^(e - 128), of which the least two are subnormal */
        uint32_t e = block.byte(layout.scale_at);
        return e < 2 ? power_of_two<uint32_t>(-126) >> (2 - e)
                     : power_of_two<uint32_t>(int(e) - 128);
    }
    return format == DT_BLOCK_NF4 ? uint32_t(block.read(layout.scale_at, 4))
                                  : f16_at(block, layout.scale_at);
}

/* S and M of one sub-block, as integers. */
struct SubScales {
    uint32_t scale, minimum;
};

GPU_FUNCTION SubScales sub_scales_of(int format, Layout layout, Bytes block, int sub) {
    int at = layout.sub_scale_at;
    switch (format) {
    case DT_BLOCK_Q2_K:
        return SubScales{block.byte(at + sub) & 15, block.byte(at + sub) >> 4};
    case DT_BLOCK_Q3_K: {
        uint32_t low = (block.byte(at + sub % 8) >> 4 * (sub / 8)) & 15;
        uint32_t high = (block.byte(at + 8 + sub % 4) >> 2 * (sub / 4)) & 3;
        return SubScales{(high << 4 | low) - 32, 0};
    }
    case DT_BLOCK_Q6_K:
        return SubScales{signed_byte(block.byte(at + sub)), 0};
    default: {
        uint32_t s = block.byte(at + sub % 4), m = block.byte(at + 4 + sub % 4);
        uint32_t rest = block.byte(at + 8 + sub % 4);
        return sub < 4 ? SubScales{s & 63, m & 63}
                       : SubScales{s >> 6 << 4 | (rest & 15), m >> 6 << 4 | rest >> 4};
    }
    }
}

/* The block that a thread has a part of. */
GPU_FUNCTION uint64_t block_at(Layout layout, uint64_t index) {
    return index >> (31 - leading_zeros(uint32_t(layout.elements / GPU_BLOCK_LANES)));
}

GPU_FUNCTION int first_element(Layout layout, uint64_t index) {
    return int(uint32_t(index) * GPU_BLOCK_LANES & uint32_t(layout.elements - 1));
}

/* Operands: the f32 values, and the bytes. Only the sum with the minimum can round. */
template <int Op, class Word>
GPU_FUNCTION void decode_block(gpu_recipe recipe, GPU_CONSTANT gpu_launch &launch,
                               Operands operands, uint64_t index) {
    Layout layout = layout_of(recipe.op);
    Operands here = locate(operands, launch, block_at(layout, index));
    Bytes block = {here.at[1], launch.run.steps[1]};
    int first = first_element(layout, index);
    bool has_minimum = layout.minimum_at != ABSENT;
    Word scale = scale_of(recipe.op, layout, block);
    Word minimum = has_minimum ? f16_at(block, layout.minimum_at) : 0;
    if (layout.sub_block > 0) {
        SubScales sub = sub_scales_of(recipe.op, layout, block, first / layout.sub_block);
        scale = float_multiply(scale, float_of_integer(sub.scale));
        minimum = negated(float_multiply(minimum, float_of_integer(sub.minimum)));
    }
    uint64_t codes = read_field(block, layout.low, first) | read_field(block, layout.high, first)
                                                                << layout.low.bits;
    GPU_DEVICE uint8_t *out = here.at[0] + first * launch.run.steps[0];
    Packet y = {};
    GPU_UNROLL(GPU_BLOCK_LANES)
    for (int i = 0; i < GPU_BLOCK_LANES; i++) {
        Word level = level_of(recipe.op, Word(codes >> 8 * i) & 0xff, layout.offset);
        y.words[i] = has_minimum ? float_fma(scale, level, minimum) : float_multiply(scale, level);
        if (recipe.lanes == 1) {
            store_part(out + i * launch.run.steps[0], 4, y.words[i]);
        }
    }
    if (recipe.lanes > 1) {
        store_packet(out, 4 * GPU_BLOCK_LANES, y);
    }
}

} // namespace gpu

#endif
