/* What the passes over rows do in one step of four vectors: load, weigh and store. */
#ifndef DTCHECK_CPU_VECTOR_ROW_STEPS_H
#define DTCHECK_CPU_VECTOR_ROW_STEPS_H

#include "reals.h"

enum { STEP = 4 * REAL_LANES };

#if defined(VECTOR_IS_PLAIN)

/* It rounds twice here. */
INLINE vreal fused(vreal a, vreal b, vreal c) {
    return a * b + c;
}

INLINE vreal weight_of(vreal d) {
    UNROLLED(lane, REAL_LANES) {
        d[lane] = BY_WIDTH(expf, exp)(d[lane]);
    }
    return d * (real)CPU_WEIGHT_UNIT;
}

#else
#include "codecs.h"
#include "exp_log.h"

/* exp(d) * CPU_WEIGHT_UNIT, for d <= 0. Adding `shift` to the power leaves the exponent field of
 * its scale in the low bits. At the least d that field is 0, and so is the weight. Plain Horner has
 * the fewest steps, and the four vectors hide its latency. */
INLINE vreal weight_of(vreal d) {
    const int field = EXPONENT_BIAS + CPU_WEIGHT_EXPONENT;
    const real shift = FIRST_WITHOUT_FRACTION + (real)field;
    exponential e = reduced_exp(at_least(d, -field * LN_2));
    vreal scale = (vreal)((vbits)(e.power + shift) << FRACTION_BITS);
    const int last = sizeof exp_tail / sizeof(real) - 1;
    vreal sum = all(exp_tail[last]);
    UNROLLED(k, last + 2) {
        sum = fused(sum, e.rest, all(k < last ? exp_tail[last - 1 - k] : 1));
    }
    return sum * scale;
}

#endif

/* The dtypes that `load` and `store` take. */
#if REAL_BITS == 32 && !defined(VECTOR_IS_PLAIN)
#define HAS_HALVES
#define DTYPES(X) X(DT_F32) X(DT_F16) X(DT_BF16)
#else
#define DTYPES(X) X(REAL_DTYPE)
#endif

INLINE void load(__attribute__((unused)) dt_dtype dtype, const char *from, vreal x[4]) {
#if defined(HAS_HALVES)
    if (dtype != DT_F32) {
        const u16 *codes = (const u16 *)from;
        quad values = dtype == DT_F16 ? load_f16(codes, NULL) : load_bf16(codes, NULL);
        EACH_PART(k) {
            x[k] = values.part[k];
        }
        return;
    }
#endif
    UNROLLED(k, 4) {
        x[k] = (vreal)load_vector(from + k * VECTOR_BYTES);
    }
}

INLINE void store(__attribute__((unused)) dt_dtype dtype, char *to, const vreal x[4]) {
#if defined(HAS_HALVES)
    if (dtype != DT_F32) {
        quad values = {{x[0], x[1], x[2], x[3]}};
        dtype == DT_F16 ? store_f16((u16 *)to, values, NULL) : store_bf16((u16 *)to, values, NULL);
        return;
    }
#endif
    UNROLLED(k, 4) {
        store_vector(to + k * VECTOR_BYTES, (vu8)x[k]);
    }
}

#endif
