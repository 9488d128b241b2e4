/* The few functions of vector/types.h that the passes over rows need, in C alone. */
#ifndef DTCHECK_CPU_SIMD_H
#define DTCHECK_CPU_SIMD_H

#define VECTOR_BYTES 16
#define VECTOR_LACKS_CODECS
#include "vector/types.h"

INLINE vf32 max_f32(vf32 a, vf32 b) {
    return (vf32)choose(a > b, (vu32)a, (vu32)b);
}

INLINE vf64 max_f64(vf64 a, vf64 b) {
    return (vf64)choose((vi32)(a > b), (vu32)a, (vu32)b);
}

/* These two round twice here. */
INLINE vf32 multiply_add(vf32 a, vf32 b, vf32 c) {
    return a * b + c;
}

INLINE vf64 multiply_add_f64(vf64 a, vf64 b, vf64 c) {
    return a * b + c;
}

#endif
