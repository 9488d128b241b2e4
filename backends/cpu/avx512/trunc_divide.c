/* trunc_divide by a division that rounds toward zero. Such a quotient truncates as the exact one
 * does, wherever every integer is a value of its dtype. */
#include "simd.h"

#define TOWARD_ZERO (_MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC)

INLINE vf32 quotient_f32(vf32 a, vf32 b) {
    return _mm512_roundscale_ps(_mm512_div_round_ps(a, b, TOWARD_ZERO), TOWARD_ZERO);
}

INLINE vf64 quotient_f64(vf64 a, vf64 b) {
    return _mm512_roundscale_pd(_mm512_div_round_pd(a, b, TOWARD_ZERO), TOWARD_ZERO);
}

static cpu_kernel portable[DT_DTYPE_END];

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */

/* A granule that has a larger quotient, or NaN, goes to the portable kernel. */
#define DEFINE_WIDE(id, type, exact_to)                                                            \
    static void trunc_divide_##type(const cpu_work *work) {                                        \
        enum { WIDTH = VECTOR_BYTES / sizeof(type), PARTS = CPU_GRANULE / WIDTH };                 \
        const type *a = work->in[0], *b = work->in[1];                                             \
        type *out = work->out;                                                                     \
        const int64_t count = cpu_padded(work->count);                                             \
        const u32 limit = type##_bits(exact_to) >> 8 * (sizeof(type) - 4) << 1;                    \
        for (int64_t i = 0; i < count; i += CPU_GRANULE) {                                         \
            v##type quotients[PARTS];                                                              \
            vu32 largest = {0};                                                                    \
            UNROLLED(k, PARTS) {                                                                   \
                quotients[k] = quotient_##type((v##type)load_vector(a + i + k * WIDTH),            \
                                               (v##type)load_vector(b + i + k * WIDTH));           \
                largest = max_u32(largest, (vu32)quotients[k] << 1);                               \
            }                                                                                      \
            __mmask16 top_words = sizeof(type) == 8 ? 0xaaaa : 0xffff;                             \
            if (_mm512_mask_cmpge_epu32_mask(top_words, (__m512i)largest,                          \
                                             (__m512i)splat(limit))) {                             \
                portable[id](                                                                      \
                    &(cpu_work){out + i, {a + i, b + i}, work->from, work->to, CPU_GRANULE});      \
                continue;                                                                          \
            }                                                                                      \
            UNROLLED(k, PARTS) {                                                                   \
                store_vector(out + i + k * WIDTH, (vu8)quotients[k]);                              \
            }                                                                                      \
        }                                                                                          \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_WIDE(DT_F32, f32, 0x1p24f)
DEFINE_WIDE(DT_F64, f64, 0x1p53)

void cpu_fill_trunc_divide_avx512(cpu_kernels *table) {
    cpu_kernel *kernels = table->op[DT_OP_TRUNC_DIVIDE];
    memcpy(portable, kernels, sizeof portable);
    kernels[DT_F32] = trunc_divide_f32;
    kernels[DT_F64] = trunc_divide_f64;
}
