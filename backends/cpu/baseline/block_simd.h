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
