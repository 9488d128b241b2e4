/* The functions of blocks/lanes.h in NEON. */
#ifndef DTCHECK_CPU_BLOCK_SIMD_H
#define DTCHECK_CPU_BLOCK_SIMD_H

INLINE vf32 look_up(sixteen table, vu32 index) {
    const uint8x16x4_t bytes = {{(uint8x16_t)table.part[0], (uint8x16_t)table.part[1],
                                 (uint8x16_t)table.part[2], (uint8x16_t)table.part[3]}};
    return (vf32)vqtbl4q_u8(bytes, (uint8x16_t)((index & 15) * 0x04040404 + 0x03020100));
}

INLINE vf32 splat_half(u16 half) {
    return (vf32)vcvt_f32_f16(vreinterpret_f16_u16(vdup_n_u16(half)));
}

INLINE vf32 greater(vf32 a, vf32 b) {
    return (vf32)choose(a > b, (vu32)a, (vu32)b);
}

INLINE vf32 lesser(vf32 a, vf32 b) {
    return (vf32)choose(a < b, (vu32)a, (vu32)b);
}

#endif
