/* The functions of blocks/lanes.h in C alone, and those of vector/types.h that its users need. */
#ifndef DTCHECK_CPU_BLOCK_SIMD_H
#define DTCHECK_CPU_BLOCK_SIMD_H

INLINE vf32 look_up(sixteen table, vu32 index) {
    const f32 *entries = (const f32 *)table.part;
    index &= 15;
    return (vf32){entries[index[0]], entries[index[1]], entries[index[2]], entries[index[3]]};
}

static inline f32 widen_half(u16 half) {
    u32 magnitude = half & 0x7fff, moved = magnitude << 13;
    u32 bits = magnitude < 0x400     ? f32_bits((f32)magnitude * 0x1p-24f)
               : magnitude < F16_INF ? moved + ((127 - 15) << 23)
                                     : moved | F32_INF;
    return f32_from_bits(bits | (u32)(half >> 15) << 31);
}

INLINE vf32 splat_half(u16 half) {
    return (vf32)splat(f32_bits(widen_half(half)));
}

INLINE vf32 greater(vf32 a, vf32 b) {
    return (vf32)choose(a > b, (vu32)a, (vu32)b);
}

INLINE vf32 lesser(vf32 a, vf32 b) {
    return (vf32)choose(a < b, (vu32)a, (vu32)b);
}

INLINE vf32 load_halves(const u16 *from) {
    return (vf32){widen_half(from[0]), widen_half(from[1]), widen_half(from[2]),
                  widen_half(from[3])};
}

/* As encode_narrow in portable/float_casts.c, which derives it. */
static inline u16 narrow_to_half(f32 value) {
    u32 magnitude = f32_bits(value) & 0x7fffffff, least_normal = f32_bits(0x1p-14f);
    u32 limited = MIN(magnitude, f32_bits(0x1p16f));
    u32 binade = MAX(limited & F32_INF, least_normal), rounder = binade + (13 << 23);
    u32 ulps = f32_bits(f32_from_bits(limited) + f32_from_bits(rounder)) - rounder;
    u32 code = magnitude > F32_INF ? 0x7e00 : ulps + ((binade - least_normal) >> 13);
    return (u16)(code | (f32_bits(value) >> 16 & 0x8000));
}

INLINE void store_halves(u16 *to, vf32 values) {
    for (int i = 0; i < LANES; i++) {
        to[i] = narrow_to_half(values[i]);
    }
}

INLINE vi32 min_i32(vi32 a, vi32 b) {
    return (vi32)choose(a < b, (vu32)a, (vu32)b);
}

INLINE vi32 max_i32(vi32 a, vi32 b) {
    return (vi32)choose(a > b, (vu32)a, (vu32)b);
}

INLINE void transpose_lanes(vu32 square[LANES]) {
    const vu32 a = square[0], b = square[1], c = square[2], d = square[3];
    UNROLLED(i, LANES) {
        square[i] = (vu32){a[i], b[i], c[i], d[i]};
    }
}

INLINE vu32 load_u8_lanes(const u8 *from) {
    return (vu32){from[0], from[1], from[2], from[3]};
}

INLINE vi32 load_i8_lanes(const u8 *from) {
    return (vi32)(load_u8_lanes(from) << 24) >> 24;
}

INLINE vu16 load_u8_half_lanes(const u8 *from) {
    u8 __attribute__((vector_size(8))) bytes;
    memcpy(&bytes, from, sizeof bytes);
    return __builtin_convertvector(bytes, vu16);
}

/* Not fused. The block formats use it only where that changes nothing that is pinned. */
INLINE vf32 multiply_add(vf32 a, vf32 b, vf32 c) {
    return a * b + c;
}

#endif
