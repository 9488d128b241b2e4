/* Kernels that combine many elements: the folds of reductions. */
#include "loops.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */

/* `partial` is the narrowest type that holds the sum of the longest block. */
#define DEFINE_INTEGER_SUM(type, partial)                                                          \
    static void sum_##type(const cpu_work *work) {                                                 \
        const type *in = work->in[0];                                                              \
        const int64_t count = cpu_padded(work->count);                                             \
        partial sum = 0;                                                                           \
        for (int64_t i = 0; i < count; i++) {                                                      \
            sum += in[i];                                                                          \
        }                                                                                          \
        *(u64 *)work->out += (u64)sum;                                                             \
    }

/* The compiler may not reorder a float sum, so the lanes are spelt out. */
#define DEFINE_FLOAT_SUM(id, type, bits_type)                                                      \
    static void sum_##type(const cpu_work *work) {                                                 \
        enum { LANES = 128 / sizeof(type) };                                                       \
        const type *in = work->in[0];                                                              \
        const int64_t count = cpu_padded(work->count);                                             \
        type lanes[LANES] = {0};                                                                   \
        for (int64_t i = 0; i < count; i += LANES) {                                               \
            for (int lane = 0; lane < LANES; lane++) {                                             \
                lanes[lane] += in[i + lane];                                                       \
            }                                                                                      \
        }                                                                                          \
        f64 sum = 0;                                                                               \
        for (int lane = 0; lane < LANES; lane++) {                                                 \
            sum += lanes[lane];                                                                    \
        }                                                                                          \
        *(f64 *)work->out += sum;                                                                  \
    }

/* The zeros that pad the last granule are no factors. */
#define DEFINE_PROD(type, wide)                                                                    \
    static void prod_##type(const cpu_work *work) {                                                \
        enum { LANES = 32 };                                                                       \
        const type *in = work->in[0];                                                              \
        const int64_t whole = work->count & -LANES;                                                \
        wide lanes[LANES];                                                                         \
        for (int lane = 0; lane < LANES; lane++) {                                                 \
            lanes[lane] = whole + lane < work->count ? (wide)in[whole + lane] : 1;                 \
        }                                                                                          \
        for (int64_t i = 0; i < whole; i += LANES) {                                               \
            for (int lane = 0; lane < LANES; lane++) {                                             \
                lanes[lane] *= (wide)in[i + lane];                                                 \
            }                                                                                      \
        }                                                                                          \
        UNROLLED(round, 5) {                                                                       \
            for (int lane = 0, half = LANES / 2 >> round; lane < half; lane++) {                   \
                lanes[lane] *= lanes[lane + half];                                                 \
            }                                                                                      \
        }                                                                                          \
        *(wide *)work->out *= lanes[0];                                                            \
    }

#define DEFINE_INTEGER_EXTREME(name, type, PICK)                                                   \
    static void name(const cpu_work *work) {                                                       \
        const type *in = work->in[0];                                                              \
        type best = *(type *)work->out;                                                            \
        for (int64_t i = 0; i < work->count; i++) {                                                \
            best = PICK(best, in[i]);                                                              \
        }                                                                                          \
        *(type *)work->out = best;                                                                 \
    }
#define DEFINE_INTEGER_EXTREMES(id, type, unsigned_type)                                           \
    DEFINE_INTEGER_EXTREME(max_##type, type, MAX) DEFINE_INTEGER_EXTREME(min_##type, type, MIN)

/* With the magnitude of a negative float inverted, the bits are in order as signed integers, -0
 * below +0. Doing so twice undoes it. A magnitude above that of inf is NaN. */
#define DEFINE_FLOAT_EXTREME(name, type, key_type, all_but_sign, PICK)                             \
    INLINE key_type name##_key(key_type bits) {                                                    \
        return bits ^ (bits < 0 ? (all_but_sign) : 0);                                             \
    }                                                                                              \
    static void name(const cpu_work *work) {                                                       \
        const key_type *in = work->in[0];                                                          \
        key_type *out = work->out, best = name##_key(*out), largest = *out & (all_but_sign);       \
        for (int64_t i = 0; i < work->count; i++) {                                                \
            key_type key = name##_key(in[i]), magnitude = in[i] & (all_but_sign);                  \
            best = PICK(best, key);                                                                \
            largest = MAX(largest, magnitude);                                                     \
        }                                                                                          \
        *out = largest > (key_type)type##_bits(INFINITY) ? largest : name##_key(best);             \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_INTEGER_SUM(i8, i32)
DEFINE_INTEGER_SUM(u8, u32)
DEFINE_INTEGER_SUM(i16, i32)
DEFINE_INTEGER_SUM(u16, u32)
DEFINE_INTEGER_SUM(i32, i64)
DEFINE_INTEGER_SUM(u32, u64)
DEFINE_INTEGER_SUM(i64, u64)
DEFINE_INTEGER_SUM(u64, u64)
FLOAT_TYPES(DEFINE_FLOAT_SUM)

DEFINE_PROD(i32, u64)
DEFINE_PROD(u64, u64)
DEFINE_PROD(f32, f64)
DEFINE_PROD(f64, f64)

INTEGER_TYPES(DEFINE_INTEGER_EXTREMES)
DEFINE_FLOAT_EXTREME(max_f32, f32, i32, INT32_MAX, MAX)
DEFINE_FLOAT_EXTREME(min_f32, f32, i32, INT32_MAX, MIN)
DEFINE_FLOAT_EXTREME(max_f64, f64, i64, INT64_MAX, MAX)
DEFINE_FLOAT_EXTREME(min_f64, f64, i64, INT64_MAX, MIN)

BINARY(add_to_f64, f64, f64, f32, a + b)
BINARY(multiply_into_f64, f64, f64, f32, a *b)

void CPU_PER_ISA(cpu_fill_sums)(cpu_kernels *table) {
#define FILL_FOLDS(id, type, unsigned_type)                                                        \
    table->op[DT_OP_SUM][id] = sum_##type;                                                         \
    table->op[DT_OP_MAX][id] = max_##type;                                                         \
    table->op[DT_OP_MIN][id] = min_##type;
    INTEGER_TYPES(FILL_FOLDS)
    FLOAT_TYPES(FILL_FOLDS)
    table->op[DT_OP_PROD][DT_I32] = prod_i32;
    table->op[DT_OP_PROD][DT_I64] = table->op[DT_OP_PROD][DT_U64] = prod_u64;
    table->op[DT_OP_PROD][DT_F32] = prod_f32;
    table->op[DT_OP_PROD][DT_F64] = prod_f64;
    table->accumulate[false] = add_to_f64;
    table->accumulate[true] = multiply_into_f64;
}
