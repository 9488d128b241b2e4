/* block_quantize: the rules of docs/blocks.md, and where libraries search, the plain encoders of
 * docs/encoders.md. The threads of a block are neighbours in a warp, and shuffle what they share.
 */
#ifndef DTCHECK_GPU_BLOCK_ENCODERS_H
#define DTCHECK_GPU_BLOCK_ENCODERS_H

#include "blocks.h"
#include "teams.h"

namespace gpu {

/* A thread's part of a block. */
struct Part {
    Packet x; /* eight f32 values */
    Layout layout;
    Bytes block;
    int lane, first;
    bool writes; /* a thread past the last block is there only to fill its warp */

    GPU_FUNCTION void write(bool its_turn, int at, int count, uint64_t all) const {
        if (writes && its_turn) {
            block.write(at, count, all);
        }
    }

    /* The greatest, or the least, of the values of `elements` neighbours. */
    GPU_FUNCTION uint32_t limit(int op, int elements) const {
        Combiner<uint32_t> combine = of_floats<uint32_t>(op);
        uint32_t found = x.words[0];
        GPU_UNROLL(GPU_BLOCK_LANES)
        for (int i = 1; i < GPU_BLOCK_LANES; i++) {
            found = combine(found, x.words[i]);
        }
        return joined(found, combine, lane, elements / GPU_BLOCK_LANES);
    }

    /* Of one value from each thread of `elements`, the first of the largest magnitude. */
    GPU_FUNCTION uint32_t extreme_of(uint32_t own, int elements) const {
        GPU_ROLLED
        for (int distance = 1; distance < elements / GPU_BLOCK_LANES; distance *= 2) {
            uint32_t other = warp_shuffle(own, lane ^ distance);
            bool is_earlier = (lane & distance) != 0;
            own = magnitude_of(other) + uint32_t(is_earlier) > magnitude_of(own) ? other : own;
        }
        return own;
    }

    GPU_FUNCTION uint32_t extreme(int elements) const {
        uint32_t own = 0;
        GPU_UNROLL(GPU_BLOCK_LANES)
        for (int i = 0; i < GPU_BLOCK_LANES; i++) {
            own = magnitude_of(x.words[i]) > magnitude_of(own) ? x.words[i] : own;
        }
        return extreme_of(own, elements);
    }

    /* Stores a scale or a minimum in f16, and gives what it became. */
    GPU_FUNCTION uint32_t stored(int at, uint32_t value, bool saturate) const {
        uint32_t code = narrow(value, gpu_format_of(DT_F16), saturate);
        write(first == 0, at, 2, code);
        return widen(code, gpu_format_of(DT_F16));
    }

    GPU_FUNCTION int top_code() const {
        return (1 << (layout.low.bits + layout.high.bits)) - 1;
    }
};

/* How a value becomes a code: x + `shift`, times or by `scale`, and then rounded. */
struct Scaling {
    uint32_t shift, scale;
    bool divides;
};

GPU_FUNCTION uint32_t by_integer(uint32_t x, int divisor) {
    return float_divide(x, float_of_integer(uint32_t(divisor)));
}

GPU_FUNCTION Scaling by_reciprocal(uint32_t shift, uint32_t scale) {
    return Scaling{shift, ratio_or_zero(one<uint32_t>(), scale), false};
}

GPU_FUNCTION uint32_t nearest_within(uint32_t x, int least, int greatest) {
    return uint32_t(smaller(larger(int(nearest_integer(x, 256)), least), greatest));
}

GPU_FUNCTION void write_sub_scales(int format, Part part, SubScales own) {
    int sub = part.first / part.layout.sub_block, at = part.layout.sub_scale_at;
    bool leads = part.first % part.layout.sub_block == 0;
    if (format == DT_BLOCK_Q2_K || format == DT_BLOCK_Q6_K) {
        part.write(leads, at + sub, 1, own.scale | own.minimum << 4);
    } else if (format == DT_BLOCK_Q3_K) {
        uint32_t low = (own.scale + 32) % 16 << 4 * (sub / 8);
        uint32_t high = (own.scale + 32) / 16 << 2 * (sub / 4);
        low |= warp_shuffle(low, part.lane ^ 16);
        high |= warp_shuffle(high, part.lane ^ 16);
        high |= warp_shuffle(high, part.lane ^ 8);
        part.write(leads && sub < 8, at + sub, 1, low);
        part.write(leads && sub < 4, at + 8 + sub, 1, high);
    } else {
        uint32_t s = warp_shuffle(own.scale, part.lane ^ 16);
        uint32_t m = warp_shuffle(own.minimum, part.lane ^ 16);
        part.write(leads && sub < 4, at + sub, 1, own.scale | s >> 4 << 6);
        part.write(leads && sub < 4, at + 4 + sub, 1, own.minimum | m >> 4 << 6);
        part.write(leads && sub < 4, at + 8 + sub, 1, (s & 15) | m << 4);
    }
}

/* q2_k, q4_k and q5_k. */
GPU_FUNCTION Scaling scale_with_minimums(int format, Part part) {
    Layout layout = part.layout;
    int top = format == DT_BLOCK_Q2_K ? 15 : 63;
    uint32_t depth = magnitude_of(float_minimum(part.limit(DT_OP_MIN, layout.sub_block), 0U));
    uint32_t height = float_maximum(part.limit(DT_OP_MAX, layout.sub_block), 0U);
    uint32_t step = by_integer(float_add(height, depth), part.top_code());
    uint32_t d = by_integer(part.extreme_of(step, layout.elements), top);
    uint32_t m = by_integer(part.extreme_of(depth, layout.elements), top);
    d = part.stored(layout.scale_at, d, true);
    m = part.stored(layout.minimum_at, m, true);
    SubScales own = {nearest_within(ratio_or_zero(step, d), 0, top),
                     nearest_within(ratio_or_zero(depth, m), 0, top)};
    write_sub_scales(format, part, own);
    return Scaling{float_multiply(m, float_of_integer(own.minimum)),
                   float_multiply(d, float_of_integer(own.scale)), true};
}

/* q3_k and q6_k. */
GPU_FUNCTION Scaling scale_with_signs(int format, Part part) {
    Layout layout = part.layout;
    int range = format == DT_BLOCK_Q3_K ? 32 : 128;
    uint32_t step = by_integer(part.extreme(layout.sub_block), -layout.offset);
    uint32_t d = by_integer(part.extreme_of(step, layout.elements), -range);
    d = part.stored(layout.scale_at, d, true);
    SubScales own = {nearest_within(ratio_or_zero(step, d), -range, range - 1), 0};
    write_sub_scales(format, part, own);
    return Scaling{0, float_multiply(d, float_of_integer(own.scale)), true};
}

/* Chooses the block's scales, and stores them. */
GPU_FUNCTION Scaling scale_block(int format, Part part) {
    Layout layout = part.layout;
    bool has_minimum = layout.minimum_at != ABSENT;
    if (layout.sub_block > 0) {
        return has_minimum ? scale_with_minimums(format, part) : scale_with_signs(format, part);
    }
    if (has_minimum) {
        uint32_t least = part.limit(DT_OP_MIN, layout.elements);
        uint32_t range = float_subtract(part.limit(DT_OP_MAX, layout.elements), least);
        uint32_t d = by_integer(range, part.top_code());
        part.stored(layout.scale_at, d, false);
        part.stored(layout.minimum_at, least, false);
        return by_reciprocal(negated(least), d);
    }
    uint32_t extreme = part.extreme(layout.elements), amax = magnitude_of(extreme);
    switch (format) {
    case DT_BLOCK_IQ4_NL:
        return Scaling{0, part.stored(layout.scale_at, by_integer(extreme, -127), true), true};
    case DT_BLOCK_NF4:
        part.write(part.first == 0, layout.scale_at, 4, amax);
        return by_reciprocal(0, amax);
    case DT_BLOCK_MXFP4: { /* half the reciprocal of the scale, since the whole may overflow */
        int e = smaller(larger(exponent_field(amax) - 2, 0), 252);
        part.write(part.first == 0, layout.scale_at, 1, uint64_t(e));
        return Scaling{0, power_of_two<uint32_t>(127 - e), false};
    }
    default: {
        uint32_t d =
            format == DT_BLOCK_Q8_0 ? by_integer(amax, 127) : by_integer(extreme, -layout.offset);
        part.stored(layout.scale_at, d, false);
        return by_reciprocal(0, d);
    }
    }
}

/* Of the first `Count` levels, which rise, the nearest; at a tie, the lower. */
template <int Format, int Count> GPU_FUNCTION uint32_t nearest_level(uint32_t x) {
    uint32_t code = 0, twice = float_add(x, x);
    GPU_UNROLL(Count)
    for (uint32_t below = 0; below < Count - 1; below++) {
        code += float_less(float_add(level_of(Format, below, 0), level_of(Format, below + 1, 0)),
                           twice);
    }
    return code;
}

GPU_FUNCTION uint32_t code_of(int format, Part part, uint32_t ratio) {
    int offset = part.layout.offset;
    switch (format) {
    case DT_BLOCK_IQ4_NL:
        return nearest_level<DT_BLOCK_IQ4_NL, 16>(ratio);
    case DT_BLOCK_NF4:
        return nearest_level<DT_BLOCK_NF4, 16>(ratio);
    case DT_BLOCK_MXFP4: {
        uint32_t code = nearest_level<DT_BLOCK_MXFP4, 8>(magnitude_of(float_add(ratio, ratio)));
        return code != 0 && sign_of(ratio) != 0 ? code + 8 : code;
    }
    case DT_BLOCK_Q8_0: { /* ties go away from zero */
        uint32_t halves = smaller(whole_part(float_add(ratio, ratio)), 254U);
        return negated_if(sign_of(ratio) != 0, (halves + 1) / 2) & 0xff;
    }
    default:
        if (part.layout.sub_block > 0) {
            return nearest_within(ratio, -offset, part.top_code() - offset) + uint32_t(offset);
        }
        uint32_t addend = float_add(float_of_integer(uint32_t(offset)), bits_of(0.5F));
        return smaller(whole_part(float_add(ratio, addend)), uint32_t(part.top_code()));
    }
}

/* The threads whose fields share bytes join them, and the first of those writes. */
GPU_FUNCTION void write_field(Part part, Field field, uint64_t codes) {
    if (field.bits == 0) {
        return;
    }
    Place place = place_of(field, part.first);
    codes &= in_each_byte(field);
    if (field.run == 1) {
        uint64_t packed = 0;
        GPU_UNROLL(GPU_BLOCK_LANES)
        for (int i = 0; i < GPU_BLOCK_LANES; i++) {
            packed |= ((codes >> 8 * i) & 0xff) << packed_shift(field, i);
        }
        part.write(true, place.at, field.bits, packed);
        return;
    }
    codes <<= place.shift;
    GPU_ROLLED
    for (int runs = 1; runs * field.bits < 8; runs *= 2) {
        codes |= shuffled(codes, part.lane ^ (runs * field.run / GPU_BLOCK_LANES));
    }
    part.write(place.shift == 0, place.at, 8, codes);
}

/* Operands: the bytes, and x. The run's length is the count of blocks. */
template <int Op, class Word>
GPU_FUNCTION void encode_block(gpu_recipe recipe, GPU_CONSTANT gpu_launch &launch,
                               Operands operands, uint64_t index) {
    gpu_format from = recipe.formats[1];
    Layout layout = layout_of(recipe.op);
    uint64_t block = block_at(layout, index), last = uint64_t(launch.run.length - 1);
    Operands here = locate(operands, launch, smaller(block, last));
    Part part = {Packet{},
                 layout,
                 Bytes{here.at[0], launch.run.steps[0]},
                 int(index % GPU_WARP),
                 first_element(layout, index),
                 block <= last};
    int64_t step = launch.run.steps[1];
    const GPU_DEVICE uint8_t *x = here.at[1] + part.first * step;
    Packet all = recipe.lanes > 1 ? load_packet(x, GPU_BLOCK_LANES * from.size) : Packet{};
    GPU_UNROLL(GPU_BLOCK_LANES)
    for (int i = 0; i < GPU_BLOCK_LANES; i++) {
        part.x.words[i] = widen(recipe.lanes > 1 ? part_of<Word>(all, from.size, i)
                                                 : load_part<Word>(x + i * step, from.size),
                                from);
    }
    Scaling scaling = scale_block(recipe.op, part);
    uint64_t codes = 0;
    GPU_UNROLL(Op ? GPU_BLOCK_LANES : 1)
    for (int i = 0; i < GPU_BLOCK_LANES; i++) {
        Word shifted = float_add(word_of(part.x, i), scaling.shift);
        Word ratio = scaling.divides ? ratio_or_zero(shifted, scaling.scale)
                                     : float_multiply(shifted, scaling.scale);
        codes |= uint64_t(code_of(recipe.op, part, ratio)) << 8 * i;
    }
    write_field(part, layout.low, codes);
    write_field(part, layout.high, codes >> layout.low.bits % 8);
}

} // namespace gpu

#endif
