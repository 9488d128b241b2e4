/* The functions of vector/types.h in NEON (with its dot-product extension for the dot products). */
#ifndef DTCHECK_CPU_SIMD_H
#define DTCHECK_CPU_SIMD_H

#define VECTOR_BYTES 16
#define VECTOR_REGISTER "w"
#include "vector/types.h"

#include <arm_neon.h>

enum { CAN_STREAM = false, DOT_IS_SIGNED = true, TILE_ROWS = 4, TILE_VECTORS = 4 };

INLINE vf32 load_halves(const u16 *from) {
    return (vf32)vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(from)));
}

INLINE vf64 load_as_doubles(const f32 *from) {
    return (vf64)vcvt_f64_f32(vld1_f32(from));
}

INLINE vu32 load_u16_lanes(const u16 *from) {
    return (vu32)vmovl_u16(vld1_u16(from));
}

INLINE vu32 load_u8_lanes(const u8 *from) {
    u32 four;
    memcpy(&four, from, sizeof four);
    return (vu32)vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(four))));
}

INLINE vi32 load_i8_lanes(const u8 *from) {
    return (vi32)(load_u8_lanes(from) << 24) >> 24;
}

INLINE vu16 load_u8_half_lanes(const u8 *from) {
    return (vu16)vmovl_u8(vld1_u8(from));
}

INLINE vf32 first_halves(vu16 halves) {
    return (vf32)vcvt_f32_f16(vget_low_f16((float16x8_t)halves));
}

INLINE vf32 second_halves(vu16 halves) {
    return (vf32)vcvt_high_f32_f16((float16x8_t)halves);
}

INLINE void store_halves(u16 *to, vf32 values) {
    vst1_u16(to, vreinterpret_u16_f16(vcvt_f16_f32((float32x4_t)values)));
}

INLINE vf32 narrow_doubles(vf64 first, vf64 second) {
    return (vf32)vcvt_high_f32_f64(vcvt_f32_f64((float64x2_t)first), (float64x2_t)second);
}

INLINE vi32 round_to_i32(vf32 values) {
    return (vi32)vcvtnq_s32_f32((float32x4_t)values);
}

INLINE vu16 high_halves(vu32 first, vu32 second) {
    return (vu16)vuzp2q_u16((uint16x8_t)first, (uint16x8_t)second);
}

INLINE vi16 pack_i16(vi32 first, vi32 second) {
    return (vi16)vqmovn_high_s32(vqmovn_s32((int32x4_t)first), (int32x4_t)second);
}

INLINE vi8 pack_i8(vi16 first, vi16 second) {
    return (vi8)vqmovn_high_s16(vqmovn_s16((int16x8_t)first), (int16x8_t)second);
}

INLINE vu8 pack_u8(vi16 first, vi16 second) {
    return (vu8)vqmovun_high_s16(vqmovun_s16((int16x8_t)first), (int16x8_t)second);
}

INLINE vu8 in_order(vu8 packed) {
    return packed;
}

INLINE vu8 two_in_order(vu8 packed) {
    return packed;
}

INLINE vi32 weigh_halves(vu32 values, vu32 weights) {
    int32x4_t first = vmull_s16(vget_low_s16((int16x8_t)values), vget_low_s16((int16x8_t)weights));
    return (vi32)vpaddq_s32(first, vmull_high_s16((int16x8_t)values, (int16x8_t)weights));
}

INLINE vu8 max_u8(vu8 a, vu8 b) {
    return (vu8)vmaxq_u8((uint8x16_t)a, (uint8x16_t)b);
}

INLINE vu16 min_u16(vu16 a, vu16 b) {
    return (vu16)vminq_u16((uint16x8_t)a, (uint16x8_t)b);
}

INLINE vu16 max_u16(vu16 a, vu16 b) {
    return (vu16)vmaxq_u16((uint16x8_t)a, (uint16x8_t)b);
}

INLINE vi32 min_i32(vi32 a, vi32 b) {
    return (vi32)vminq_s32((int32x4_t)a, (int32x4_t)b);
}

INLINE vi32 max_i32(vi32 a, vi32 b) {
    return (vi32)vmaxq_s32((int32x4_t)a, (int32x4_t)b);
}

INLINE vu32 min_u32(vu32 a, vu32 b) {
    return (vu32)vminq_u32((uint32x4_t)a, (uint32x4_t)b);
}

INLINE vu32 max_u32(vu32 a, vu32 b) {
    return (vu32)vmaxq_u32((uint32x4_t)a, (uint32x4_t)b);
}

INLINE vf32 min_f32(vf32 a, vf32 b) {
    return (vf32)vminq_f32((float32x4_t)a, (float32x4_t)b);
}

INLINE vf32 max_f32(vf32 a, vf32 b) {
    return (vf32)vmaxq_f32((float32x4_t)a, (float32x4_t)b);
}

INLINE vf64 min_f64(vf64 a, vf64 b) {
    return (vf64)vminq_f64((float64x2_t)a, (float64x2_t)b);
}

INLINE vf64 max_f64(vf64 a, vf64 b) {
    return (vf64)vmaxq_f64((float64x2_t)a, (float64x2_t)b);
}

INLINE vf32 limit_magnitude(vf32 values, vf32 limit) {
    return (vf32)vminq_f32(vabsq_f32((float32x4_t)values), (float32x4_t)limit);
}

INLINE vf32 multiply_add(vf32 a, vf32 b, vf32 c) {
    return (vf32)vfmaq_f32((float32x4_t)c, (float32x4_t)a, (float32x4_t)b);
}

INLINE f32 sum_f32_lanes(vf32 values) {
    return vaddvq_f32((float32x4_t)values);
}

INLINE u32 sum_u32_lanes(vu32 values) {
    return vaddvq_u32((uint32x4_t)values);
}

INLINE void zip_u16(const vu8 rows[2], vu32 lanes[2]) {
    lanes[0] = (vu32)vzip1q_u16((uint16x8_t)rows[0], (uint16x8_t)rows[1]);
    lanes[1] = (vu32)vzip2q_u16((uint16x8_t)rows[0], (uint16x8_t)rows[1]);
}

INLINE void zip_u8(const vu8 rows[4], vu32 lanes[4]) {
    uint8x16x2_t first = vzipq_u8((uint8x16_t)rows[0], (uint8x16_t)rows[1]);
    uint8x16x2_t second = vzipq_u8((uint8x16_t)rows[2], (uint8x16_t)rows[3]);
    UNROLLED(i, 2) {
        zip_u16((const vu8[]){(vu8)first.val[i], (vu8)second.val[i]}, lanes + 2 * i);
    }
}

INLINE void transpose_lanes(vu32 square[LANES]) {
    uint32x4x2_t even = vzipq_u32((uint32x4_t)square[0], (uint32x4_t)square[2]);
    uint32x4x2_t odd = vzipq_u32((uint32x4_t)square[1], (uint32x4_t)square[3]);
    UNROLLED(i, 2) {
        square[2 * i] = (vu32)vzip1q_u32(even.val[i], odd.val[i]);
        square[2 * i + 1] = (vu32)vzip2q_u32(even.val[i], odd.val[i]);
    }
}

INLINE bool any(vi8 mask) {
    return vmaxvq_u32((uint32x4_t)mask) != 0;
}

INLINE bool any_zero(vu32 values) {
    return vminvq_u32((uint32x4_t)values) == 0;
}

INLINE bool any_nan(vf32 a, vf32 b, vf32 c, vf32 d) {
    /* This maximum is NaN if any operand is. */
    return isnan(vmaxvq_f32((float32x4_t)max_f32(max_f32(a, b), max_f32(c, d))));
}

INLINE void stream_vector(void *to, vu8 vector) {
    store_vector(to, vector);
}

#if defined(__ARM_FEATURE_DOTPROD)
INLINE vi32 add_dot_products(vi32 sums, vu8 a, vi8 b) {
    return (vi32)vdotq_s32((int32x4_t)sums, (int8x16_t)a, (int8x16_t)b);
}
#endif

#endif
