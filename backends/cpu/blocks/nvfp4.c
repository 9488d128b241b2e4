/* The plain encoder of NVFP4, as docs/encoders.md defines it. */
#include "encoding.h"

typedef struct small_float {
    vf32 value;
    vi32 code;
} small_float;

/* Rounds magnitudes that are in range, as encode_narrow in portable/float_casts.c does. */
INLINE small_float round_to_small(vf32 magnitude, int mantissa_bits, f32 least_normal) {
    const int dropped = 23 - mantissa_bits;
    const vi32 least = (vi32)splat_f32(least_normal);
    const vi32 binade = max_i32((vi32)magnitude & F32_INF, least);
    const vi32 rounder = binade + (dropped << 23);
    const vf32 sum = magnitude + (vf32)rounder;
    return (small_float){sum - (vf32)rounder, (vi32)sum - rounder + ((binade - least) >> dropped)};
}

INLINE vi32 element_codes(vf32 x, vf32 step) {
    const vf32 quotient = quotient_or_zero(x, step);
    const vf32 magnitude = lesser(magnitude_of(quotient), splat_f32(6));
    return round_to_small(magnitude, 1, 1).code | (vi32)((vu32)quotient >> 28 & 8);
}

static void encode_nvfp4(u8 *codes, u8 *scales, const f32 *x, f32 tensor_scale) {
    enum { BLOCKS = CPU_BATCH / DT_NVFP4_BLOCK };
    ALIGNED f32 steps[BLOCKS];
    for (int first = 0; first < BLOCKS; first += VECTOR_BYTES) {
        vi32 words[4];
        for (int part = 0; part < 4; part++) {
            const int block = first + part * LANES;
            vi32 largest = (vi32)extremes_of(FARTHEST, x + DT_NVFP4_BLOCK * block, DT_NVFP4_BLOCK);
            largest &= largest < F32_INF; /* a block with NaN or inf becomes zeros */
            const vf32 wanted = (vf32)largest / 6 / tensor_scale;
            const small_float scale = round_to_small(lesser(wanted, splat_f32(448)), 3, 0x1p-6f);
            words[part] = scale.code;
            store_floats(steps + block, scale.value * tensor_scale);
        }
        store_as_bytes(scales + first, words);
    }
    WRITE_CODES(codes, x, at,
                element_codes(load_floats(x + at), splat_f32(steps[at / DT_NVFP4_BLOCK])))
}

void CPU_PER_ISA(cpu_fill_nvfp4)(cpu_kernels *table) {
    table->blocks.encode_nvfp4 = encode_nvfp4;
}
