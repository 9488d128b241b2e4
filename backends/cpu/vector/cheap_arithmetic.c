/* The operations that cost so little that their loops had better take a whole cache line at a time,
 * and keep a scalar in a register. */
#include "by_scalar.h"
#include "integer_simd.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */

INLINE vu8 repeated(const u8 *element, int size) {
    vu64 pairs;
    UNROLLED(lane, VECTOR_BYTES / 8) {
        pairs[lane] = size == 16 ? unsigned_at(element + lane % 2 * 8, 8) : 0;
    }
    return size == 16 ? (vu8)pairs : each(unsigned_at(element, size), size);
}

/* A kernel whose `expression` is of the vectors `a` and `b`. An element is `parts` lanes. */
#define BY_LINES(name, type, parts, value_of_fixed, second, expression)                            \
    static void name(const cpu_work *work) {                                                       \
        __attribute__((unused)) const vu8 fixed = value_of_fixed;                                  \
        __attribute__((unused)) const u8 *as = work->in[0], *bs = work->in[1];                     \
        const int64_t bytes = cpu_padded(work->count) * (parts) * (int)sizeof(type);               \
        u8 *out = work->out;                                                                       \
        for (int64_t i = 0; i < bytes; i += CPU_LINE) {                                            \
            UNROLLED(k, CPU_LINE / VECTOR_BYTES) {                                                 \
                const int64_t at = i + k * VECTOR_BYTES;                                           \
                const v##type a = (v##type)held(load_vector(as + at)), b = (v##type)(second);      \
                store_vector(out + at, (vu8)(expression));                                         \
            }                                                                                      \
        }                                                                                          \
    }

#define BY_SCALAR(name, type, parts, expression)                                                   \
    BY_LINES(name, type, parts, repeated(work->in[2], (parts) * sizeof(type)), fixed, expression)
#define BY_TENSOR(name, type, expression)                                                          \
    BY_LINES(name##_by_tensor, type, 1, NO_BITS, held(load_vector(bs + at)), expression)
#define BY_EITHER(name, type, expression)                                                          \
    BY_SCALAR(name, type, 1, expression)                                                           \
    BY_TENSOR(name, type, expression)

#define DEFINE_SUMS(name, type, parts)                                                             \
    BY_SCALAR(add_##name, type, parts, a + b)                                                      \
    BY_SCALAR(subtract_##name, type, parts, a - b)                                                 \
    BY_SCALAR(subtract_from_##name, type, parts, b - a)

#define DEFINE_WRAPPING(id, type, unsigned_type)                                                   \
    DEFINE_SUMS(type, type, 1)                                                                     \
    BY_TENSOR(add_##type, type, a + b)                                                             \
    BY_TENSOR(subtract_##type, type, a - b)                                                        \
    BY_EITHER(multiply_##type, type, times((vu8)a, (vu8)b, sizeof(type)))                          \
    BY_EITHER(and_##type, type, a &b)                                                              \
    BY_EITHER(or_##type, type, a | b)                                                              \
    BY_EITHER(xor_##type, type, a ^ b)
UNSIGNED_TYPES(DEFINE_WRAPPING)

/* GCC finds the instruction for a minimum or a maximum in a loop over the lanes, and Clang in a
 * choice by a mask. */
#if defined(__clang__)
#define IF_LESS(type, then, otherwise)                                                             \
    return (v##type)picked((vu8)(a < b), (vu8)then, (vu8)otherwise)
#else
#define IF_LESS(type, then, otherwise)                                                             \
    v##type result;                                                                                \
    ROLLED for (size_t lane = 0; lane < VECTOR_BYTES / sizeof(type); lane++) {                     \
        result[lane] = a[lane] < b[lane] ? then[lane] : otherwise[lane];                           \
    }                                                                                              \
    return result
#endif

/* A limit of one element is read again and again from one vector. */
#define DEFINE_CLIP(type)                                                                          \
    static __attribute__((noinline)) void clip_any_##type(const cpu_work *work, int fixed) {       \
        vu8 copies[2];                                                                             \
        const u8 *limits[2], *in = work->in[0];                                                    \
        int64_t masks[2];                                                                          \
        UNROLLED(side, 2) {                                                                        \
            copies[side] = repeated(work->in[1 + side], sizeof(type));                             \
            limits[side] = fixed >> side & 1 ? (const u8 *)&copies[side] : work->in[1 + side];     \
            masks[side] = fixed >> side & 1 ? 0 : -1;                                              \
        }                                                                                          \
        u8 *out = work->out;                                                                       \
        for (int64_t i = 0, bytes = cpu_padded(work->count) * (int)sizeof(type); i < bytes;        \
             i += CPU_LINE) {                                                                      \
            UNROLLED(k, CPU_LINE / VECTOR_BYTES) {                                                 \
                const int64_t at = i + k * VECTOR_BYTES;                                           \
                store_vector(                                                                      \
                    out + at,                                                                      \
                    (vu8)clipped_##type((v##type)held(load_vector(in + at)),                       \
                                        (v##type)held(load_vector(limits[0] + (at & masks[0]))),   \
                                        (v##type)held(load_vector(limits[1] + (at & masks[1]))))); \
            }                                                                                      \
        }                                                                                          \
    }                                                                                              \
    CLIP_BY(type, 0) CLIP_BY(type, 1) CLIP_BY(type, 2) CLIP_BY(type, 3)
#define CLIP_BY(type, fixed)                                                                       \
    static void clip_##type##_##fixed(const cpu_work *work) {                                      \
        clip_any_##type(work, fixed);                                                              \
    }

#define DEFINE_EXTREMES(id, type, unsigned_type)                                                   \
    INLINE v##type least_##type(v##type a, v##type b) {                                            \
        IF_LESS(type, a, b);                                                                       \
    }                                                                                              \
    INLINE v##type greatest_##type(v##type a, v##type b) {                                         \
        IF_LESS(type, b, a);                                                                       \
    }                                                                                              \
    INLINE v##type clipped_##type(v##type x, v##type low, v##type high) {                          \
        return least_##type(greatest_##type(x, low), high);                                        \
    }                                                                                              \
    BY_EITHER(minimum_##type, type, least_##type(a, b))                                            \
    BY_EITHER(maximum_##type, type, greatest_##type(a, b))                                         \
    DEFINE_CLIP(type)
INTEGER_TYPES(DEFINE_EXTREMES)

/* The two orders of a comparison pick different operands only if those are zeros, or one is NaN.
 * The bits that both have make the greater zero, and those that either has the lesser, or a NaN. */
#define DEFINE_FLOAT_CLIP(id, type, bits_type)                                                     \
    INLINE v##type clipped_##type(v##type x, v##type low, v##type high) {                          \
        const v##type first = max_##type(x, low), second = max_##type(low, x);                     \
        const v##type raised = (v##type)((vu8)first & (vu8)second);                                \
        return (v##type)((vu8)min_##type(raised, high) | (vu8)min_##type(high, raised) |           \
                         (vu8)(first != second));                                                  \
    }                                                                                              \
    DEFINE_CLIP(type)
FLOAT_TYPES(DEFINE_FLOAT_CLIP)

#define DEFINE_RADICAND(name, inf)                                                                 \
    UNARY(radicand_##name, u16, u16, ((a == 0x8000) | (a == (0x8000 | (inf)))) ? a & 0x7fff : a)
DEFINE_RADICAND(f16, F16_INF)
DEFINE_RADICAND(bf16, BF16_INF)

#define DEFINE_FLOAT(id, type, bits_type)                                                          \
    DEFINE_SUMS(type, type, 1)                                                                     \
    BY_SCALAR(multiply_##type, type, 1, a *b)                                                      \
    BY_SCALAR(divide_##type, type, 1, a / b)                                                       \
    BY_SCALAR(divide_into_##type, type, 1, b / a)
FLOAT_TYPES(DEFINE_FLOAT)
DEFINE_SUMS(c64, f32, 2)
DEFINE_SUMS(c128, f64, 2)

/* NOLINTEND(bugprone-macro-parentheses) */

static void fill(dt_op op, dt_dtype dtype, cpu_kernel by_scalar, cpu_kernel scalar_first) {
    cpu_by_scalar[op][dtype] = by_scalar;
    cpu_scalar_first[op][dtype] = scalar_first;
}

void CPU_PER_ISA(cpu_fill_cheap_arithmetic)(cpu_kernels *table) {
#define FILL_SUMS(id, name)                                                                        \
    fill(DT_OP_ADD, id, add_##name, add_##name);                                                   \
    fill(DT_OP_SUBTRACT, id, subtract_##name, subtract_from_##name);
    FILL_SUMS(DT_C64, c64)
    FILL_SUMS(DT_C128, c128)
#define FILL_ARITHMETIC(id, type)                                                                  \
    FILL_SUMS(id, type)                                                                            \
    fill(DT_OP_MULTIPLY, id, multiply_##type, multiply_##type);
#define FILL_CLIP(id, type)                                                                        \
    table->op[DT_OP_CLIP][id] = cpu_clip_by[id][0] = clip_##type##_0;                              \
    cpu_clip_by[id][1] = clip_##type##_1;                                                          \
    cpu_clip_by[id][2] = clip_##type##_2;                                                          \
    cpu_clip_by[id][3] = clip_##type##_3;
#define FILL_INTEGER(id, type, unsigned_type)                                                      \
    FILL_CLIP(id, type)                                                                            \
    table->op[DT_OP_MINIMUM][id] = minimum_##type##_by_tensor;                                     \
    table->op[DT_OP_MAXIMUM][id] = maximum_##type##_by_tensor;                                     \
    FILL_ARITHMETIC(id, unsigned_type)                                                             \
    table->op[DT_OP_ADD][id] = add_##unsigned_type##_by_tensor;                                    \
    table->op[DT_OP_SUBTRACT][id] = subtract_##unsigned_type##_by_tensor;                          \
    table->op[DT_OP_MULTIPLY][id] = multiply_##unsigned_type##_by_tensor;                          \
    table->op[DT_OP_BITWISE_AND][id] = and_##unsigned_type##_by_tensor;                            \
    table->op[DT_OP_BITWISE_OR][id] = or_##unsigned_type##_by_tensor;                              \
    table->op[DT_OP_BITWISE_XOR][id] = xor_##unsigned_type##_by_tensor;                            \
    fill(DT_OP_MINIMUM, id, minimum_##type, minimum_##type);                                       \
    fill(DT_OP_MAXIMUM, id, maximum_##type, maximum_##type);                                       \
    fill(DT_OP_BITWISE_AND, id, and_##unsigned_type, and_##unsigned_type);                         \
    fill(DT_OP_BITWISE_OR, id, or_##unsigned_type, or_##unsigned_type);                            \
    fill(DT_OP_BITWISE_XOR, id, xor_##unsigned_type, xor_##unsigned_type);
    INTEGER_TYPES(FILL_INTEGER)
#define FILL_FLOAT(id, type, bits_type)                                                            \
    FILL_ARITHMETIC(id, type)                                                                      \
    FILL_CLIP(id, type)                                                                            \
    fill(DT_OP_DIVIDE, id, divide_##type, divide_into_##type);
    FLOAT_TYPES(FILL_FLOAT)
    cpu_radicand[DT_F16] = radicand_f16;
    cpu_radicand[DT_BF16] = radicand_bf16;
}
