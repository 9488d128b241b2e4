/* Decodes the block formats, whose layouts are in docs/blocks.md. Every product of a code and its
 * scales is exact in f32, so fusing it with an addition changes nothing. */
#include "lanes.h"

INLINE vf32 half_at(const u8 *from) {
    u16 half;
    memcpy(&half, from, sizeof half);
    return splat_half(half);
}

/* 16 in each lane whose bit is set, where the first lane has bit `first`. */
INLINE vu32 fifth_bits(u32 bits, int first) {
    static const u32 own_bits[16] = {0x1,   0x2,   0x4,   0x8,   0x10,   0x20,   0x40,   0x80,
                                     0x100, 0x200, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000};
    return (vu32)((splat(bits) & (vu32)load_vector(own_bits) << first) != 0) & 16;
}

/* The four formats of 4 or 5 bits, which have a minimum or else are centred. */
INLINE void decode_nibbles(f32 *out, const u8 *block, int bits, bool has_minimum) {
    const u8 *high = block + (has_minimum ? 4 : 2), *nibbles = high + (bits == 5 ? 4 : 0);
    const vf32 scale = half_at(block), minimum = half_at(block + 2);
    const u32 high_bits = word_at(high);
    EACH_VECTOR(i, 16) {
        const vu32 bytes = load_u8_lanes(nibbles + i);
        for (int half = 0; half < 2; half++) {
            int at = 16 * half + i;
            vu32 codes = half ? bytes >> 4 : bytes & 15;
            codes = bits == 5 ? codes | fifth_bits(high_bits, at) : codes;
            store_floats(out + at, has_minimum ? multiply_add(as_floats(codes), scale, minimum)
                                               : as_floats(codes - (1u << (bits - 1))) * scale);
        }
    }
}

INLINE void decode_q4_0(f32 *out, const u8 *block) {
    decode_nibbles(out, block, 4, false);
}

INLINE void decode_q4_1(f32 *out, const u8 *block) {
    decode_nibbles(out, block, 4, true);
}

INLINE void decode_q5_0(f32 *out, const u8 *block) {
    decode_nibbles(out, block, 5, false);
}

INLINE void decode_q5_1(f32 *out, const u8 *block) {
    decode_nibbles(out, block, 5, true);
}

INLINE void decode_q8_0(f32 *out, const u8 *block) {
    const vf32 scale = half_at(block);
    EACH_VECTOR(i, 32) {
        store_floats(out + i, as_floats((vu32)load_i8_lanes(block + 2 + i)) * scale);
    }
}

INLINE void decode_by_table(f32 *out, const u8 *nibbles, sixteen table) {
    EACH_VECTOR(i, 16) {
        const vu32 bytes = load_u8_lanes(nibbles + i);
        store_floats(out + i, look_up(table, bytes));
        store_floats(out + 16 + i, look_up(table, bytes >> 4));
    }
}

INLINE void decode_iq4_nl(f32 *out, const u8 *block) {
    decode_by_table(out, block + 2, scaled_levels(iq4_levels, half_at(block)));
}

INLINE void decode_mxfp4(f32 *out, const u8 *block) {
    u32 exponent = block[0]; /* the scale is 2^(exponent - 128), which is subnormal for 0 and 1 */
    u32 scale = exponent < 2 ? 0x200000u << exponent : (exponent - 1) << 23;
    decode_by_table(out, block + 1, scaled_levels(mxfp4_levels, (vf32)splat(scale)));
}

INLINE void decode_nf4(f32 *out, const u8 *block) {
    const sixteen table = scaled_levels(nf4_levels, (vf32)splat(word_at(block)));
    for (int i = 0; i < 64; i += VECTOR_BYTES) {
        u8 codes[VECTOR_BYTES];
        const vu16 pairs = load_u8_half_lanes(block + 4 + i / 2);
        store_vector(codes, (vu8)(pairs >> 4 | pairs << 8));
        EACH_VECTOR(k, VECTOR_BYTES) {
            store_floats(out + i + k, look_up(table, load_u8_lanes(codes + k)));
        }
    }
}

/* Has the array read from memory, where a broadcast is free. Compilers would otherwise keep it in
 * registers, and spend a shuffle on each element. */
INLINE void keep_in_memory(f32 (*array)[16]) {
    __asm__("" : "+m"(*array));
}

INLINE void decode_q2_k(f32 *out, const u8 *block) {
    f32 scales[16], offsets[16];
    EACH_VECTOR(g, 16) {
        const vu32 both = load_u8_lanes(block + g);
        store_floats(scales + g, as_floats(both & 15) * half_at(block + 80));
        store_floats(offsets + g, -(as_floats(both >> 4) * half_at(block + 82)));
    }
    keep_in_memory(&scales);
    keep_in_memory(&offsets);
    EACH_VECTOR(i, 64) {
        const vu32 bytes = load_u8_lanes(block + 16 + i);
        for (int pair = 0; pair < 4; pair++) {
            int at = i / 32 * 128 + 32 * pair + i % 32;
            store_floats(out + at,
                         multiply_add(as_floats(bytes >> 2 * pair & 3), splat_f32(scales[at / 16]),
                                      splat_f32(offsets[at / 16])));
        }
    }
}

INLINE void decode_q3_k(f32 *out, const u8 *block) {
    u32 six_bits[4];
    for (int k = 0; k < 4; k++) {
        six_bits[k] = (word_at(block + 96 + k % 2 * 4) >> k / 2 * 4 & 0x0f0f0f0f) |
                      (word_at(block + 104) >> 2 * k & 0x03030303) << 4;
    }
    f32 scales[16];
    EACH_VECTOR(g, 16) {
        store_floats(scales + g,
                     as_floats(load_u8_lanes((u8 *)six_bits + g) - 32) * half_at(block + 108));
    }
    keep_in_memory(&scales);
    EACH_VECTOR(i, 64) {
        const vu32 low = load_u8_lanes(block + 32 + i);
        const vu32 high = load_u8_lanes(block + i % 32) >> i / 32 * 4 << 2;
        for (int pair = 0; pair < 4; pair++) {
            int at = i / 32 * 128 + 32 * pair + i % 32;
            vu32 codes = (low >> 2 * pair & 3) | (high >> pair & 4);
            store_floats(out + at, as_floats(codes - 4) * scales[at / 16]);
        }
    }
}

/* q4_k and q5_k. */
INLINE void decode_long_nibbles(f32 *out, const u8 *block, int bits) {
    /* The eight scales, and then the eight minima. */
    u32 six_bits[4];
    for (int k = 0; k < 2; k++) {
        u32 first = word_at(block + 4 + 4 * k), rest = word_at(block + 12) >> 4 * k;
        six_bits[2 * k] = first & 0x3f3f3f3f;
        six_bits[2 * k + 1] = (rest & 0x0f0f0f0f) | (first >> 2 & 0x30303030);
    }
    f32 scales[16], offsets[16];
    EACH_VECTOR(g, 16) {
        const vf32 counts = as_floats(load_u8_lanes((u8 *)six_bits + g));
        store_floats(scales + g, counts * half_at(block));
        store_floats(offsets + g, -(counts * half_at(block + 2)));
    }
    keep_in_memory(&scales);
    keep_in_memory(&offsets);
    const u8 *nibbles = block + (bits == 5 ? 48 : 16);
    EACH_VECTOR(i, 32) {
        const vu32 high = load_u8_lanes(block + 16 + i) << 4;
        for (int g = 0; g < 8; g++) {
            const vu32 bytes = load_u8_lanes(nibbles + g / 2 * 32 + i);
            vu32 codes = g % 2 ? bytes >> 4 : bytes & 15;
            codes = bits == 5 ? codes | (high >> g & 16) : codes;
            store_floats(out + 32 * g + i, multiply_add(as_floats(codes), splat_f32(scales[g]),
                                                        splat_f32(offsets[8 + g])));
        }
    }
}

INLINE void decode_q4_k(f32 *out, const u8 *block) {
    decode_long_nibbles(out, block, 4);
}

INLINE void decode_q5_k(f32 *out, const u8 *block) {
    decode_long_nibbles(out, block, 5);
}

INLINE void decode_q6_k(f32 *out, const u8 *block) {
    f32 scales[16];
    EACH_VECTOR(g, 16) {
        store_floats(scales + g,
                     as_floats((vu32)load_i8_lanes(block + 192 + g)) * half_at(block + 208));
    }
    keep_in_memory(&scales);
    EACH_VECTOR(i, 64) {
        const u8 *nibbles = block + i / 32 * 64 + i % 32;
        const vu32 low[2] = {load_u8_lanes(nibbles), load_u8_lanes(nibbles + 32)};
        const vu32 high = load_u8_lanes(block + 128 + i) << 4;
        for (int pair = 0; pair < 4; pair++) {
            int at = i / 32 * 128 + 32 * pair + i % 32;
            vu32 codes = (low[pair % 2] >> pair / 2 * 4 & 15) | (high >> 2 * pair & 0x30);
            store_floats(out + at, as_floats(codes - 32) * scales[at / 16]);
        }
    }
}

#define DEFINE_DECODER(id, name, elements, bytes, ...)                                             \
    static void decode_all_##name(f32 *restrict out, const u8 *restrict in, int64_t blocks) {      \
        for (int64_t block = 0; block < blocks; block++) {                                         \
            decode_##name(out + block * (elements), in + block * (bytes));                         \
        }                                                                                          \
    }
DT_BLOCK_FORMATS(DEFINE_DECODER)

void CPU_PER_ISA(cpu_fill_decoders)(cpu_kernels *table) {
#define FILL_DECODER(id, name, ...) table->blocks.decode[DT_BLOCK_##id] = decode_all_##name;
    DT_BLOCK_FORMATS(FILL_DECODER)
}
