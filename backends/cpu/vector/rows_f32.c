/* The passes over rows of f32, f16 and bf16, which compute in f32. */
#include "simd.h"

#if !defined(VECTOR_LACKS_CODECS)
#include "codecs.h"
#endif

typedef f32 real;
typedef vf32 vreal;
typedef vu32 vbits;

enum { WORKING_DTYPE = DT_F32, MANTISSA_BITS = 23 };

/* The coefficients of r^6 down to r^2: a Chebyshev fit of (exp(r) - 1 - r) / r^2 for |r| <= ln 2 /
 * 2, with which exp errs by 8e-9. */
#define EXP_TERMS 0x1.6d117cp-10f, 0x1.120be2p-7f, 0x1.555518p-5f, 0x1.5554dcp-3f, 0.5f
#define LN2_HIGH 0x1.62e4p-1f
#define LN2_LOW 0x1.7f7d1cp-20f

#define larger max_f32
#define fused multiply_add

INLINE void load(dt_dtype dtype, const char *from, vf32 x[4]) {
#if !defined(VECTOR_LACKS_CODECS)
    if (dtype != DT_F32) {
        const u16 *codes = (const u16 *)from;
        quad values = dtype == DT_F16 ? load_f16(codes, NULL) : load_bf16(codes, NULL);
        EACH_PART(k) {
            x[k] = values.part[k];
        }
        return;
    }
#endif
    (void)dtype;
    UNROLLED(k, 4) {
        x[k] = (vf32)load_vector(from + k * VECTOR_BYTES);
    }
}

INLINE void store(dt_dtype dtype, char *to, const vf32 x[4]) {
#if !defined(VECTOR_LACKS_CODECS)
    if (dtype != DT_F32) {
        quad values = {{x[0], x[1], x[2], x[3]}};
        dtype == DT_F16 ? store_f16((u16 *)to, values, NULL) : store_bf16((u16 *)to, values, NULL);
        return;
    }
#endif
    (void)dtype;
    UNROLLED(k, 4) {
        store_vector(to + k * VECTOR_BYTES, (vu8)x[k]);
    }
}

#include "row_passes.h"

#if defined(VECTOR_LACKS_CODECS)
#define DTYPES(X) X(DT_F32)
#else
#define DTYPES(X) X(DT_F32) X(DT_F16) X(DT_BF16)
#endif

DTYPES(DEFINE_PASSES)

void CPU_PER_ISA(cpu_fill_rows_f32)(cpu_kernels *table) {
    DTYPES(FILL_PASSES)
}
