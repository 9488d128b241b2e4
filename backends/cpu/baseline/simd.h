/* Vectors in C alone, with the functions of vector/types.h that the passes over rows need. Those
 * for the block formats are in block_simd.h. */
#ifndef DTCHECK_CPU_SIMD_H
#define DTCHECK_CPU_SIMD_H

#pragma GCC diagnostic ignored "-Wunused-function"

#define VECTOR_BYTES 16
#define VECTOR_IS_PLAIN
#include "vector/types.h"

INLINE vf32 min_f32(vf32 a, vf32 b) {
    return (vf32)choose(a < b, (vu32)a, (vu32)b);
}

INLINE vf64 min_f64(vf64 a, vf64 b) {
    return (vf64)choose((vi32)(a < b), (vu32)a, (vu32)b);
}

INLINE vu16 min_u16(vu16 a, vu16 b) {
    return (vu16)choose((vi32)(a < b), (vu32)a, (vu32)b);
}

INLINE vu16 max_u16(vu16 a, vu16 b) {
    return (vu16)choose((vi32)(a > b), (vu32)a, (vu32)b);
}

INLINE vf32 narrow_doubles(vf64 first, vf64 second) {
    return (vf32){(f32)first[0], (f32)first[1], (f32)second[0], (f32)second[1]};
}

INLINE vf32 limit_magnitude(vf32 values, vf32 limit) {
    return min_f32((vf32)((vu32)values & 0x7fffffff), limit);
}

INLINE bool any(vi8 mask) {
    return (((vu64)mask)[0] | ((vu64)mask)[1]) != 0;
}

INLINE vf32 max_f32(vf32 a, vf32 b) {
    return (vf32)choose(a > b, (vu32)a, (vu32)b);
}

INLINE vf64 max_f64(vf64 a, vf64 b) {
    return (vf64)choose((vi32)(a > b), (vu32)a, (vu32)b);
}

#endif
