/* Comparisons, tests and logical operations. They give masks as wide as their operands, and pack
 * those into bytes. */
#include "by_scalar.h"
#include "integer_simd.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */

/* Sets `bytes` to the packed masks that `mask` gives for VECTOR_BYTES elements from `first`. It is
 * of the vector `a`, and of `b`, which `second` gives. */
#define PACK_MASKS(bytes, first, type, second, mask)                                               \
    do {                                                                                           \
        vu8 masks[sizeof(type)];                                                                   \
        UNROLLED(k, (int)sizeof(type)) {                                                           \
            const int64_t at = (first) * (int)sizeof(type) + k * VECTOR_BYTES;                     \
            __attribute__((unused)) const v##type a = (v##type)load_vector(as + at),               \
                                                  b = (v##type)(second);                           \
            masks[k] = (vu8)(mask);                                                                \
        }                                                                                          \
        bytes = packed_masks(masks, sizeof(type));                                                 \
    } while (0)

/* The choices of `second`. */
#define TENSOR load_vector(bs + at)
#define CONSTANT constant

/* Defines a function that gives 1 where `mask` is set, or if `inverts` where it is not. */
#define PREDICATE(name, type, value, second, mask)                                                 \
    static __attribute__((noinline)) void name(const cpu_work *work, bool inverts) {               \
        __attribute__((unused)) const u8 *as = work->in[0], *bs = work->in[1];                     \
        __attribute__((unused)) const vu8 constant = each(value, sizeof(type));                    \
        const vu8 flip = each(inverts, 1);                                                         \
        u8 *out = work->out;                                                                       \
        enum { STEPS = sizeof(type) == 1 && VECTOR_BYTES < 64 ? 2 : 1 };                           \
        for (int64_t i = 0, count = cpu_padded(work->count); i < count;                            \
             i += STEPS * VECTOR_BYTES) {                                                          \
            UNROLLED(step, STEPS) {                                                                \
                vu8 bytes;                                                                         \
                PACK_MASKS(bytes, i + step * VECTOR_BYTES, type, second, mask);                    \
                store_vector(out + i + step * VECTOR_BYTES, (bytes & 1) ^ flip);                   \
            }                                                                                      \
        }                                                                                          \
    }

/* The same for complex numbers, where `mask` is set in either part. */
#define OF_EITHER_PART(name, type, second, mask)                                                   \
    static __attribute__((noinline)) void name(const cpu_work *work, bool inverts) {               \
        __attribute__((unused)) const u8 *as = work->in[0], *bs = work->in[1];                     \
        const vu8 flip = each(!inverts, 1);                                                        \
        u8 *out = work->out;                                                                       \
        for (int64_t i = 0, count = cpu_padded(work->count); i < count; i += VECTOR_BYTES) {       \
            vu8 neither[2];                                                                        \
            UNROLLED(half, 2) {                                                                    \
                PACK_MASKS(neither[half], 2 * i + half * VECTOR_BYTES, type, second, mask);        \
                neither[half] = is_equal(neither[half], NO_BITS, 2);                               \
            }                                                                                      \
            store_vector(out + i, (packed_masks(neither, 2) & 1) ^ flip);                          \
        }                                                                                          \
    }

#define KERNEL_OF(name, predicate, inverts)                                                        \
    static void name(const cpu_work *work) {                                                       \
        predicate(work, inverts);                                                                  \
    }

#define SCALAR(type) unsigned_at(work->in[2], sizeof(type))

/* Each comparison has three kernels: of two tensors, by a scalar, and with the scalar first. */
#define DEFINE_EQUALITY(id, type, ...)                                                             \
    PREDICATE(same_##type, type, 0, TENSOR, a == b)                                                \
    PREDICATE(at_##type, type, SCALAR(type), CONSTANT, a == b)                                     \
    KERNEL_OF(equal_##type, same_##type, false)                                                    \
    KERNEL_OF(not_equal_##type, same_##type, true)                                                 \
    KERNEL_OF(equal_##type##_by_scalar, at_##type, false)                                          \
    KERNEL_OF(not_equal_##type##_by_scalar, at_##type, true)

#define DEFINE_ORDER(name, type, operator)                                                         \
    PREDICATE(name##_of_two_##type, type, 0, TENSOR, a operator b)                                 \
    PREDICATE(name##_below_##type, type, SCALAR(type), CONSTANT, a operator b)                     \
    PREDICATE(name##_above_##type, type, SCALAR(type), CONSTANT, b operator a)                     \
    KERNEL_OF(name##_##type, name##_of_two_##type, false)                                          \
    KERNEL_OF(name##_##type##_by_scalar, name##_below_##type, false)                               \
    KERNEL_OF(name##_##type##_scalar_first, name##_above_##type, false)

/* With no NaN, a <= b is the opposite of b < a. */
#define DEFINE_INTEGER_ORDER(id, type, unsigned_type)                                              \
    DEFINE_ORDER(less, type, <)                                                                    \
    static void less_equal_##type(const cpu_work *work) {                                          \
        less_of_two_##type(                                                                        \
            &(cpu_work){.out = work->out, .in = {work->in[1], work->in[0]}, .count = work->count}, \
            true);                                                                                 \
    }                                                                                              \
    KERNEL_OF(less_equal_##type##_by_scalar, less_above_##type, true)                              \
    KERNEL_OF(less_equal_##type##_scalar_first, less_below_##type, true)

#define IS_ZERO(x, type) (((x) & (v##type)constant) == 0)
#define DEFINE_LOGIC(id, type, unsigned_type)                                                      \
    PREDICATE(zero_##type, type, work->from->value_bits, CONSTANT, IS_ZERO(a, type))               \
    PREDICATE(either_zero_##type, type, work->from->value_bits, TENSOR,                            \
              IS_ZERO(a, type) | IS_ZERO(b, type))                                                 \
    PREDICATE(both_zero_##type, type, work->from->value_bits, TENSOR, IS_ZERO(a | b, type))        \
    PREDICATE(one_zero_##type, type, work->from->value_bits, TENSOR,                               \
              IS_ZERO(a, type) ^ IS_ZERO(b, type))                                                 \
    KERNEL_OF(to_bool_##type, zero_##type, true)                                                   \
    KERNEL_OF(not_##type, zero_##type, false)                                                      \
    KERNEL_OF(and_##type, either_zero_##type, true)                                                \
    KERNEL_OF(or_##type, both_zero_##type, true)                                                   \
    KERNEL_OF(xor_##type, one_zero_##type, false)

#define SIZE_OF(x, type, bits_type) ((v##type)((v##bits_type)(x) & ((bits_type)-1 >> 1)))
#define DEFINE_FLOAT_TESTS(id, type, bits_type)                                                    \
    DEFINE_EQUALITY(id, type, )                                                                    \
    DEFINE_ORDER(less, type, <)                                                                    \
    DEFINE_ORDER(less_equal, type, <=)                                                             \
    PREDICATE(nan_##type, type, 0, CONSTANT, a != a)                                               \
    PREDICATE(inf_##type, type, 0, CONSTANT, SIZE_OF(a, type, bits_type) == INFINITY)              \
    PREDICATE(finite_##type, type, 0, CONSTANT, SIZE_OF(a, type, bits_type) < INFINITY)            \
    PREDICATE(signed_##type, type, 0, CONSTANT, is_negative((vu8)a, sizeof(type)))                 \
    KERNEL_OF(isnan_##type, nan_##type, false)                                                     \
    KERNEL_OF(isinf_##type, inf_##type, false)                                                     \
    KERNEL_OF(isfinite_##type, finite_##type, false)                                               \
    KERNEL_OF(signbit_##type, signed_##type, false)                                                \
    OF_EITHER_PART(differs_##type, type, TENSOR, a != b)                                           \
    OF_EITHER_PART(has_value_##type, type, NO_BITS, a != 0)                                        \
    OF_EITHER_PART(has_nan_##type, type, NO_BITS, a != a)                                          \
    OF_EITHER_PART(has_inf_##type, type, NO_BITS, SIZE_OF(a, type, bits_type) == INFINITY)         \
    OF_EITHER_PART(has_special_##type, type, NO_BITS, a - a != 0)                                  \
    KERNEL_OF(complex_equal_##type, differs_##type, true)                                          \
    KERNEL_OF(complex_not_equal_##type, differs_##type, false)                                     \
    KERNEL_OF(complex_to_bool_##type, has_value_##type, false)                                     \
    KERNEL_OF(complex_not_##type, has_value_##type, true)                                          \
    KERNEL_OF(complex_isnan_##type, has_nan_##type, false)                                         \
    KERNEL_OF(complex_isinf_##type, has_inf_##type, false)                                         \
    KERNEL_OF(complex_isfinite_##type, has_special_##type, true)

/* NOLINTEND(bugprone-macro-parentheses) */

UNSIGNED_TYPES(DEFINE_EQUALITY)
UNSIGNED_TYPES(DEFINE_LOGIC)
INTEGER_TYPES(DEFINE_INTEGER_ORDER)
FLOAT_TYPES(DEFINE_FLOAT_TESTS) /* NOLINT(misc-redundant-expression): NaN is not itself */

PREDICATE(rises, u8, 0, TENSOR, (a == 0) & (b != 0))
PREDICATE(falls, u8, 0, TENSOR, (a != 0) & (b == 0))
KERNEL_OF(less_bool, rises, false)
KERNEL_OF(less_equal_bool, falls, true)
KERNEL_OF(equal_bool, one_zero_u8, true)

/* f8e8m0 has no zero, and a kernel of its own for the cast. */
static void fill_logic(cpu_kernels *table, dt_dtype dtype) {
#define ROW(id, type, unsigned_type)                                                               \
    [sizeof(type)] = {to_bool_##type, not_##type, and_##type, or_##type, xor_##type},
    static const cpu_kernel by_size[][5] = {UNSIGNED_TYPES(ROW)};
    if (dt_is(dtype, DT_REALS) && dtype != DT_F8E8M0) {
        const cpu_kernel *kernels = by_size[dt_size(dtype)];
        table->cast[dtype][DT_BOOL] = kernels[0];
        table->op[DT_OP_LOGICAL_NOT][dtype] = kernels[1];
        table->op[DT_OP_LOGICAL_AND][dtype] = kernels[2];
        table->op[DT_OP_LOGICAL_OR][dtype] = kernels[3];
        table->op[DT_OP_LOGICAL_XOR][dtype] = kernels[4];
    }
}

static void fill_bool(cpu_kernel op[][DT_DTYPE_END]) {
    op[DT_OP_BITWISE_INVERT][DT_BOOL] = not_u8;
    op[DT_OP_BITWISE_AND][DT_BOOL] = and_u8;
    op[DT_OP_MINIMUM][DT_BOOL] = and_u8;
    op[DT_OP_BITWISE_OR][DT_BOOL] = or_u8;
    op[DT_OP_MAXIMUM][DT_BOOL] = or_u8;
    op[DT_OP_BITWISE_XOR][DT_BOOL] = op[DT_OP_NOT_EQUAL][DT_BOOL] = xor_u8;
    op[DT_OP_ABS][DT_BOOL] = to_bool_u8;
    op[DT_OP_EQUAL][DT_BOOL] = equal_bool;
    op[DT_OP_LESS][DT_BOOL] = less_bool;
    op[DT_OP_LESS_EQUAL][DT_BOOL] = less_equal_bool;
}

void CPU_PER_ISA(cpu_fill_predicates)(cpu_kernels *table) {
    cpu_kernel(*op)[DT_DTYPE_END] = table->op;
#define FILL(op_name, id, kernel, first)                                                           \
    op[DT_OP_##op_name][id] = kernel;                                                              \
    cpu_by_scalar[DT_OP_##op_name][id] = kernel##_by_scalar;                                       \
    cpu_scalar_first[DT_OP_##op_name][id] = kernel##first;
#define FILL_COMPARISONS(id, type, equal_type)                                                     \
    FILL(EQUAL, id, equal_##equal_type, _by_scalar)                                                \
    FILL(NOT_EQUAL, id, not_equal_##equal_type, _by_scalar)                                        \
    FILL(LESS, id, less_##type, _scalar_first)                                                     \
    FILL(LESS_EQUAL, id, less_equal_##type, _scalar_first)
    INTEGER_TYPES(FILL_COMPARISONS)
#define FILL_FLOAT(id, complex_id, type)                                                           \
    FILL_COMPARISONS(id, type, type)                                                               \
    op[DT_OP_ISNAN][id] = isnan_##type;                                                            \
    op[DT_OP_ISINF][id] = isinf_##type;                                                            \
    op[DT_OP_ISFINITE][id] = isfinite_##type;                                                      \
    op[DT_OP_SIGNBIT][id] = signbit_##type;                                                        \
    op[DT_OP_EQUAL][complex_id] = complex_equal_##type;                                            \
    op[DT_OP_NOT_EQUAL][complex_id] = complex_not_equal_##type;                                    \
    op[DT_OP_LOGICAL_NOT][complex_id] = complex_not_##type;                                        \
    op[DT_OP_ISNAN][complex_id] = complex_isnan_##type;                                            \
    op[DT_OP_ISINF][complex_id] = complex_isinf_##type;                                            \
    op[DT_OP_ISFINITE][complex_id] = complex_isfinite_##type;                                      \
    table->cast[complex_id][DT_BOOL] = complex_to_bool_##type;
    FILL_FLOAT(DT_F32, DT_C64, f32)
    FILL_FLOAT(DT_F64, DT_C128, f64)
    for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
        fill_logic(table, dtype);
    }
    fill_bool(op);
}
