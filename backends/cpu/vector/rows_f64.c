/* The passes over rows of f64. */
#include "simd.h"

typedef f64 real;
typedef vf64 vreal;
typedef vu64 vbits;

enum { WORKING_DTYPE = DT_F64, MANTISSA_BITS = 52 };

/* The coefficients of r^11 down to r^2, fitted as those of f32 are. With them exp errs by 2e-17. */
#define EXP_TERMS                                                                                  \
    0x1.af390ba7e6f47p-26, 0x1.2891d4ffbb0f9p-22, 0x1.71de0d85293b8p-19, 0x1.a019b8ca26fcfp-16,    \
        0x1.a01a01a7cebcdp-13, 0x1.6c16c1789d1d7p-10, 0x1.11111111109a6p-7, 0x1.5555555553d37p-5,  \
        0x1.5555555555556p-3, 0x1.0000000000001p-1
#define LN2_HIGH 0x1.62e42fefa2p-1
#define LN2_LOW 0x1.9ef35793c7673p-41

#define larger max_f64
#define fused multiply_add_f64

INLINE void load(dt_dtype dtype, const char *from, vf64 x[4]) {
    (void)dtype;
    UNROLLED(k, 4) {
        x[k] = (vf64)load_vector(from + k * VECTOR_BYTES);
    }
}

INLINE void store(dt_dtype dtype, char *to, const vf64 x[4]) {
    (void)dtype;
    UNROLLED(k, 4) {
        store_vector(to + k * VECTOR_BYTES, (vu8)x[k]);
    }
}

#include "row_passes.h"

DEFINE_PASSES(DT_F64)

void CPU_PER_ISA(cpu_fill_rows_f64)(cpu_kernels *table) {
    FILL_PASSES(DT_F64)
}
