/* The functions of vector/narrow_lanes.h in NEON. */
#ifndef DTCHECK_CPU_NARROW_SIMD_H
#define DTCHECK_CPU_NARROW_SIMD_H

#define DEFINE_LANE_FUNCTION(name, type, x86, neon, neon_type)                                     \
    INLINE type name(type a, type b) {                                                             \
        return (type)neon((neon_type)a, (neon_type)b);                                             \
    }
NARROW_LANE_FUNCTIONS(DEFINE_LANE_FUNCTION)

INLINE vu8 by_nibble(vu8 table, vu8 index) {
    return (vu8)vqtbl1q_u8((uint8x16_t)table, (uint8x16_t)(index & 0x8f));
}

INLINE vf64 as_doubles(vf32 values, int half) {
    return (vf64)(half ? vcvt_high_f64_f32((float32x4_t)values)
                       : vcvt_f64_f32(vget_low_f32((float32x4_t)values)));
}

INLINE vu16 joined_halves(vu32 low, vu32 high) {
    return (vu16)((low & 0xffff) | (high & 0xffff0000));
}

INLINE void split_halves(vu32 first, vu32 second, vu16 *low, vu16 *high) {
    *low = (vu16)vuzp1q_u16((uint16x8_t)first, (uint16x8_t)second);
    *high = high_halves(first, second);
}

INLINE vu16 pack_u16(vi32 first, vi32 second) {
    return (vu16)vqmovun_high_s32(vqmovun_s32((int32x4_t)first), (int32x4_t)second);
}

INLINE vu8 even_elements(vu8 first, vu8 second, int size) {
    return size == 4 ? (vu8)vuzp1q_u32((uint32x4_t)first, (uint32x4_t)second)
                     : (vu8)vuzp1q_u64((uint64x2_t)first, (uint64x2_t)second);
}

INLINE vu8 spaced_elements(vu8 elements, int half, int size) {
    vu32 words = (vu32)elements;
    return size == 4 ? (vu8)(vu32){words[2 * half], 0, words[2 * half + 1], 0}
                     : (vu8)(vu64){((vu64)elements)[half], 0};
}

INLINE vi32 floats_to_i32(vf32 values) {
    return (vi32)vcvtq_s32_f32((float32x4_t)values);
}

INLINE vi32 doubles_to_i32(vf64 first, vf64 second) {
    return (vi32)vqmovn_high_s64(vqmovn_s64(vcvtq_s64_f64((float64x2_t)first)),
                                 vcvtq_s64_f64((float64x2_t)second));
}

INLINE vu32 floats_to_u32(vf32 values) {
    return (vu32)vcvtq_u32_f32((float32x4_t)values);
}

INLINE vu32 doubles_to_u32(vf64 first, vf64 second) {
    return (vu32)even_elements((vu8)doubles_to_wide(first, false),
                               (vu8)doubles_to_wide(second, false), 4);
}

INLINE vu64 doubles_to_wide(vf64 values, bool is_signed) {
    return is_signed ? (vu64)vcvtq_s64_f64((float64x2_t)values)
                     : (vu64)vcvtq_u64_f64((float64x2_t)values);
}

INLINE vu64 modest_doubles_to_wide(vf64 values) {
    return doubles_to_wide(values, true);
}

INLINE vf32 root_f32(vf32 values) {
    return (vf32)vsqrtq_f32((float32x4_t)values);
}

INLINE vf32 whole_f32(vf32 values, dt_op op) {
    float32x4_t x = (float32x4_t)values;
    return (vf32)(op == DT_OP_FLOOR   ? vrndmq_f32(x)
                  : op == DT_OP_CEIL  ? vrndpq_f32(x)
                  : op == DT_OP_TRUNC ? vrndq_f32(x)
                                      : vrndnq_f32(x));
}

INLINE vi8 signed_as_i8(vi8 values, vi8 signs) {
    return (values ^ (signs < 0)) - (signs < 0);
}

INLINE vi16 signed_as_i16(vi16 values, vi16 signs) {
    return (values ^ (signs < 0)) - (signs < 0);
}

#endif
