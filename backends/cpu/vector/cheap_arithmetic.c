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
                const v##type a = (v##type)load_vector(as + at), b = (v##type)(second);            \
                store_vector(out + at, (vu8)(expression));                                         \
            }                                                                                      \
        }                                                                                          \
    }

#define BY_SCALAR(name, type, parts, expression)                                                   \
    BY_LINES(name, type, parts, repeated(work->in[2], (parts) * sizeof(type)), fixed, expression)
#define BY_TENSOR(name, type, expression)                                                          \
    BY_LINES(name##_by_tensor, type, 1, NO_BITS, load_vector(bs + at), expression)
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

#define IF_LESS(a, b, then, otherwise)                                                             \
    picked_by_sign((vu8)((a) < (b)), (vu8)(then), (vu8)(otherwise))
#define DEFINE_EXTREMES(id, type, unsigned_type)                                                   \
    BY_SCALAR(minimum_##type, type, 1, IF_LESS(a, b, a, b))                                        \
    BY_SCALAR(maximum_##type, type, 1, IF_LESS(a, b, b, a))
INTEGER_TYPES(DEFINE_EXTREMES)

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
#define FILL_INTEGER(id, type, unsigned_type)                                                      \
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
    fill(DT_OP_DIVIDE, id, divide_##type, divide_into_##type);
    FLOAT_TYPES(FILL_FLOAT)
    cpu_radicand[DT_F16] = radicand_f16;
    cpu_radicand[DT_BF16] = radicand_bf16;
}
