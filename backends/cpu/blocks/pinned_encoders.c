/* The encoders that are rules, under the reference's choices. docs/blocks.md has the rules. */
#include "encoding.h"

enum { BLOCKS = CPU_BATCH / 32 };

/* Bit 4 of each of 32 codes. The product brings a bit of each of eight bytes into the top one. */
INLINE void pack_fifth_bits(u8 *to, const u8 *codes) {
    for (int i = 0; i < 4; i++) {
        u64 eight;
        memcpy(&eight, codes + 8 * i, sizeof eight);
        to[i] = (u8)((eight >> 4 & 0x0101010101010101) * 0x0102040810204080 >> 56);
    }
}

/* `minima` is NULL for a centred format. */
INLINE void pack_nibble_blocks(u8 *out, const u8 *codes, int bits, const u16 *scales,
                               const u16 *minima) {
    const int header = minima ? 4 : 2, bytes = header + 4 * bits;
    for (int block = 0; block < BLOCKS; block++, out += bytes, codes += 32) {
        memcpy(out, scales + block, 2);
        if (minima) {
            memcpy(out + 2, minima + block, 2);
        }
        if (bits == 5) {
            pack_fifth_bits(out + header, codes);
        }
        pack_fields(out + bytes - 16, codes, 16, 0, 4);
    }
}

static f32 first_of_magnitude(const f32 *x, f32 magnitude) {
    while (fabsf(*x) != magnitude) {
        x++;
    }
    return *x;
}

/* Of each block, the first element of the largest magnitude. */
INLINE vf32 signed_extremes(const f32 *x) {
    const vf32 high = extremes_of(HIGHEST, x, 32), low = extremes_of(LOWEST, x, 32);
    const vi32 tied = (high == -low) & (high != 0);
    vf32 found = pick(-low > high, low, high);
    if (any((vi8)tied)) {
        for (int lane = 0; lane < LANES; lane++) {
            found[lane] = tied[lane] ? first_of_magnitude(x + 32 * lane, high[lane]) : found[lane];
        }
    }
    return found;
}

static void find_centred_codes(u8 *codes, u16 *scales, const f32 *x, f32 centre) {
    ALIGNED f32 factors[BLOCKS];
    EACH_VECTOR(block, BLOCKS) {
        const vf32 scale = signed_extremes(x + 32 * block) / -centre;
        store_halves(scales + block, scale);
        store_floats(factors + block, quotient_or_zero(splat_f32(1), scale));
    }
    WRITE_CODES(codes, x, at,
                truncated(clamped(load_floats(x + at) * factors[at / 32] + (centre + 0.5f), 0,
                                  2 * centre - 1)))
}

INLINE vf32 with_usual_nan(vf32 x, vi32 mask) {
    return pick(mask, (vf32)splat(0x7fc00000), x);
}

static void find_codes_from_minimum(u8 *codes, u16 *scales, u16 *minima, const f32 *x, f32 top) {
    ALIGNED f32 factors[BLOCKS], lows[BLOCKS];
    EACH_VECTOR(block, BLOCKS) {
        const vf32 high = extremes_of(LAST, x + 32 * block, 32);
        vf32 low = extremes_of(FIRST, x + 32 * block, 32);
        low = with_usual_nan(low, is_nan(low) | is_nan(high));
        const vf32 scale = (high - low) / top;
        store_halves(scales + block, with_usual_nan(scale, is_nan(scale)));
        store_halves(minima + block, low);
        store_floats(factors + block, quotient_or_zero(splat_f32(1), scale));
        store_floats(lows + block, low);
    }
    WRITE_CODES(
        codes, x, at,
        truncated(clamped((load_floats(x + at) - lows[at / 32]) * factors[at / 32] + 0.5f, 0, top)))
}

INLINE void encode_nibbles(u8 *out, const f32 *x, int bits, bool has_minimum) {
    ALIGNED u8 codes[CPU_BATCH];
    u16 scales[BLOCKS], minima[BLOCKS];
    if (has_minimum) {
        find_codes_from_minimum(codes, scales, minima, x, (f32)((1 << bits) - 1));
    } else {
        find_centred_codes(codes, scales, x, (f32)(1 << (bits - 1)));
    }
    pack_nibble_blocks(out, codes, bits, scales, has_minimum ? minima : NULL);
}

static void encode_q4_0(u8 *out, const f32 *x) {
    encode_nibbles(out, x, 4, false);
}

static void encode_q4_1(u8 *out, const f32 *x) {
    encode_nibbles(out, x, 4, true);
}

static void encode_q5_0(u8 *out, const f32 *x) {
    encode_nibbles(out, x, 5, false);
}

static void encode_q5_1(u8 *out, const f32 *x) {
    encode_nibbles(out, x, 5, true);
}

/* Ties go away from zero. Adding a whole half would also carry the float just below a half. */
INLINE vi32 q8_0_codes(vf32 x) {
    const vf32 raised = clamped(magnitude_of(x), 0, 127) + 0x1.fffffep-2f;
    return truncated((vf32)((vu32)raised | ((vu32)x & 0x80000000)));
}

static void encode_q8_0(u8 *out, const f32 *x) {
    ALIGNED u8 codes[CPU_BATCH];
    ALIGNED f32 factors[BLOCKS];
    u16 scales[BLOCKS];
    EACH_VECTOR(block, BLOCKS) {
        const vf32 scale = extremes_of(LARGEST, x + 32 * block, 32) / 127;
        store_halves(scales + block, scale);
        store_floats(factors + block, quotient_or_zero(splat_f32(1), scale));
    }
    WRITE_CODES(codes, x, at, q8_0_codes(load_floats(x + at) * factors[at / 32]))
    for (int block = 0; block < BLOCKS; block++) {
        memcpy(out + 34 * block, scales + block, 2);
        memcpy(out + 34 * block + 2, codes + 32 * block, 32);
    }
}

/* The nearest f4e2m1, with ties toward zero and no -0. From 1 up, a code is the exponent and the
 * first bit of the mantissa. Adding just under a quarter of a binade rounds those. */
INLINE vi32 mxfp4_codes(vf32 x) {
    const vf32 magnitude = magnitude_of(x);
    const vi32 normal = (((vi32)clamped(magnitude, 1, 6) + 0x1fffff) >> 22) - 2 * 126;
    const vi32 codes = normal - 1 - (magnitude > 0.75f);
    return (codes | (vi32)((vu32)x >> 28 & 8)) & (magnitude > 0.25f);
}

static void encode_mxfp4(u8 *out, const f32 *x) {
    ALIGNED u8 codes[CPU_BATCH];
    ALIGNED f32 factors[BLOCKS];
    ALIGNED i32 exponents[BLOCKS];
    EACH_VECTOR(block, BLOCKS) {
        const vf32 largest = clamped(extremes_of(LARGEST, x + 32 * block, 32), 0x1p-125f, 0x1p127f);
        const vi32 exponent = ((vi32)largest >> 23) - 2;
        store_vector(exponents + block, (vu8)exponent);
        store_floats(factors + block, (vf32)((254 - exponent) << 23));
    }
    WRITE_CODES(codes, x, at, mxfp4_codes(load_floats(x + at) * factors[at / 32]))
    for (int block = 0; block < BLOCKS; block++) {
        out[17 * block] = (u8)exponents[block];
        pack_fields(out + 17 * block + 1, codes + 32 * block, 16, 0, 4);
    }
}

INLINE vu32 nf4_codes(sixteen midpoints, vf32 x) {
    return nearest_level(midpoints, (vf32)((vi32)x & ~is_nan(x)));
}

static void encode_nf4(u8 *out, const f32 *x) {
    enum { LONG_BLOCKS = CPU_BATCH / 64 };
    const sixteen midpoints = midpoints_of(nf4_levels);
    ALIGNED u8 codes[CPU_BATCH], packed[CPU_BATCH / 2];
    ALIGNED f32 scales[LONG_BLOCKS], factors[LONG_BLOCKS];
    EACH_VECTOR(block, LONG_BLOCKS) {
        const vf32 scale = extremes_of(LARGEST, x + 64 * block, 64);
        store_floats(scales + block, scale);
        store_floats(factors + block, quotient_or_zero(splat_f32(1), scale));
    }
    WRITE_CODES(codes, x, at, nf4_codes(midpoints, load_floats(x + at) * factors[at / 64]))
    for (int i = 0; i < CPU_BATCH / 2; i++) {
        packed[i] = (u8)(codes[2 * i] << 4 | codes[2 * i + 1]);
    }
    for (int block = 0; block < LONG_BLOCKS; block++) {
        memcpy(out + 36 * block, scales + block, 4);
        memcpy(out + 36 * block + 4, packed + 32 * block, 32);
    }
}

void CPU_PER_ISA(cpu_fill_pinned_encoders)(cpu_kernels *table) {
    table->blocks.encode[DT_BLOCK_Q4_0] = encode_q4_0;
    table->blocks.encode[DT_BLOCK_Q4_1] = encode_q4_1;
    table->blocks.encode[DT_BLOCK_Q5_0] = encode_q5_0;
    table->blocks.encode[DT_BLOCK_Q5_1] = encode_q5_1;
    table->blocks.encode[DT_BLOCK_Q8_0] = encode_q8_0;
    table->blocks.encode[DT_BLOCK_MXFP4] = encode_mxfp4;
    table->blocks.encode[DT_BLOCK_NF4] = encode_nf4;
}
