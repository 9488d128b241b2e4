/* Arithmetic on floats of 16 bits or fewer: decoded, computed in f32 and encoded, in registers. */
#include "by_scalar.h"
#include "vector/codecs.h"
#include "vector/fused.h"

/* Defines a function of quads, whose `expression` is of their parts `x` and `y`. */
#define BY_PART(name, expression)                                                                  \
    INLINE quad name(quad a, quad b) {                                                             \
        EACH_PART(k) {                                                                             \
            __attribute__((unused)) const vf32 x = a.part[k], y = b.part[k];                       \
            a.part[k] = expression;                                                                \
        }                                                                                          \
        return a;                                                                                  \
    }

#define DEFINE_KERNEL(name, inputs, codec)                                                         \
    FUSED(name##_##codec, codec##_element, codec##_element,                                        \
          store_##codec(results,                                                                   \
                        name(load_##codec(a + i, &from),                                           \
                             (inputs) > 1 ? load_##codec(b + i, &from) : (quad){0}),               \
                        &to))

/* X(id, name, inputs, expression) */
#define OPERATIONS(X)                                                                              \
    X(DT_OP_ADD, sum, 2, x + y)                                                                    \
    X(DT_OP_SUBTRACT, difference, 2, x - y)                                                        \
    X(DT_OP_MULTIPLY, product, 2, (x) * (y))                                                       \
    X(DT_OP_DIVIDE, quotient, 2, x / y)                                                            \
    X(DT_OP_SQUARE, square, 1, (x) * (x))                                                          \
    X(DT_OP_RECIPROCAL, reciprocal, 1, 1 / x)                                                      \
    X(DT_OP_SQRT, root, 1, root_f32(x))

#define DEFINE_OPERATION(id, name, inputs, expression)                                             \
    BY_PART(name, expression)                                                                      \
    DEFINE_KERNEL(name, inputs, f16)                                                               \
    DEFINE_KERNEL(name, inputs, bf16_pairs) DEFINE_KERNEL(name, inputs, small)
OPERATIONS(DEFINE_OPERATION)

/* Below 2^12, a quotient of 16-bit floats is whole, or further from a whole number than f32 errs.
 * A larger one may have rounded up to the next, and the exact rest is then negative. */
INLINE quad whole_quotient(quad a, quad b) {
    quad q = quotient(a, b);
    vi32 greatest = {0};
    EACH_PART(k) {
        q.part[k] = whole_f32(q.part[k], DT_OP_TRUNC);
        greatest = max_i32(greatest, (vi32)q.part[k] & INT32_MAX);
    }
    if (__builtin_expect(any((vi8)(greatest >= (i32)f32_bits(0x1p12f))), 0)) {
        EACH_PART(k) {
            vi32 rest = (vi32)multiply_add(-q.part[k], b.part[k], a.part[k]);
            vi32 is_over = (vf32)(rest ^ ((vi32)a.part[k] & INT32_MIN)) < 0;
            vi32 unit = ((vi32)q.part[k] & INT32_MIN) | (i32)f32_bits(1);
            q.part[k] -= (vf32)(is_over & unit);
        }
    }
    return q;
}
DEFINE_KERNEL(whole_quotient, 2, f16)
DEFINE_KERNEL(whole_quotient, 2, bf16_pairs)

/* The scalar at `from` in every lane. */
INLINE quad each_f16(const u16 *from) {
    const vf32 x = first_halves((vu16){0} + *from);
    return (quad){{x, x, x, x}};
}

INLINE quad each_bf16_pairs(const u16 *from) {
    const vf32 x = (vf32)splat((u32)*from << 16);
    return (quad){{x, x, x, x}};
}

/* A kernel whose `expression` is of the tensor's quad `x` and the scalar `y`. */
#define DEFINE_BY_SCALAR(name, codec, expression)                                                  \
    FUSED_AFTER(name##_##codec, u16, u16, const quad y = each_##codec(c),                          \
                const quad x = load_##codec(a + i, NULL);                                          \
                store_##codec(results, expression, NULL))

/* X(id, name, expression) */
#define BY_SCALAR(X)                                                                               \
    X(DT_OP_ADD, plus, sum(x, y))                                                                  \
    X(DT_OP_SUBTRACT, minus, difference(x, y))                                                     \
    X(DT_OP_MULTIPLY, times, product(x, y))                                                        \
    X(DT_OP_DIVIDE, over, quotient(x, y)) X(DT_OP_TRUNC_DIVIDE, whole_over, whole_quotient(x, y))

#define DEFINE_BOTH_BY_SCALAR(id, name, expression)                                                \
    DEFINE_BY_SCALAR(name, f16, expression) DEFINE_BY_SCALAR(name, bf16_pairs, expression)
BY_SCALAR(DEFINE_BOTH_BY_SCALAR)

/* bf16 holds the whole numbers beside each of its values, so these results need no rounding. */
typedef u16 whole_bf16_element;
#define load_whole_bf16 load_bf16_pairs

INLINE void store_whole_bf16(u16 *to, quad x, const cpu_format *format) {
    (void)format;
    UNROLLED(k, 2) {
        store_vector(to + 2 * k * LANES,
                     (vu8)((vu32)x.part[2 * k] >> 16 | (vu32)x.part[2 * k + 1]));
    }
}

/* X(id, name) */
#define ROUNDINGS(X)                                                                               \
    X(DT_OP_FLOOR, below) X(DT_OP_CEIL, above) X(DT_OP_TRUNC, whole_part) X(DT_OP_ROUND, nearest)

#define DEFINE_ROUNDING(id, name)                                                                  \
    BY_PART(name, whole_f32(x, id)) DEFINE_KERNEL(name, 1, f16) DEFINE_KERNEL(name, 1, whole_bf16)
ROUNDINGS(DEFINE_ROUNDING)

#if defined(HAS_MULTIPLY_ADD_ODD)

INLINE quad fused(quad a, quad b, quad c, bool is_bf16) {
    (void)is_bf16;
    EACH_PART(k) {
        a.part[k] = multiply_add_odd(a.part[k], b.part[k], c.part[k]);
    }
    return a;
}

#else

/* `sum` rounded to odd instead. `lost` has the sign of what rounding took from it, or is NaN. */
INLINE vf32 made_odd(vf32 sum, vf32 lost) {
    vu32 inexact = (vu32)((lost < 0) | (lost > 0)) & 1;
    return (vf32)(((vu32)sum - (((vu32)sum ^ (vu32)lost) >> 31 & inexact)) | inexact);
}

/* The product must be exact, as one of f16 values is. */
INLINE vf32 lost_by_sum(vf32 product, vf32 c, vf32 sum) {
    vf32 added = sum - product;
    return (product - (sum - added)) + (c - added);
}

/* A product of bf16 values may leave the range of f32. But it has so few bits that a sum which is
 * a tie can have lost only those of a far smaller `c`. This is right for such a sum. */
INLINE vf32 lost_by_tie(vf32 a, vf32 b, vf32 c, vf32 sum) {
    return multiply_add(a, b, -sum) + c;
}

/* Rounding to nearest does harm only by landing on a tie of the dtype, so only a vector that may
 * have done so is rounded to odd. Ties of bf16 are common, and end in one pattern; all others end
 * in 12 zeros. */
INLINE quad fused(quad a, quad b, quad c, bool is_bf16) {
    EACH_PART(k) {
        const vf32 x = a.part[k], y = b.part[k], z = c.part[k], sum = multiply_add(x, y, z);
        vi32 suspects = is_bf16 ? ((vu32)sum << 16 == 1u << 31) & (lost_by_tie(x, y, z, sum) != 0)
                                : (vu32)sum << 20 == 0;
        a.part[k] = sum;
        if (__builtin_expect(any((vi8)suspects), 0)) {
            a.part[k] =
                made_odd(sum, is_bf16 ? lost_by_tie(x, y, z, sum) : lost_by_sum(x * y, z, sum));
        }
    }
    return a;
}

#endif

#define DEFINE_FMA(codec, is_bf16)                                                                 \
    FUSED(fma_##codec, codec##_element, codec##_element,                                           \
          store_##codec(results,                                                                   \
                        fused(load_##codec(a + i, &from), load_##codec(b + i, &from),              \
                              load_##codec(c + i, &from), is_bf16),                                \
                        &to))
DEFINE_FMA(f16, false)
DEFINE_FMA(bf16_pairs, true)
DEFINE_FMA(small, false)

static void put(cpu_kernels *table, dt_op op, cpu_kernel f16, cpu_kernel bf16, cpu_kernel small) {
    table->op[op][DT_F16] = f16;
    table->op[op][DT_BF16] = bf16;
    for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
        if (fits_in_f16(dt_format_of(dtype))) {
            table->op[op][dtype] = small;
        }
    }
}

void CPU_PER_ISA(cpu_fill_narrow_arithmetic)(cpu_kernels *table) {
#define FILL_OPERATION(id, name, ...) put(table, id, name##_f16, name##_bf16_pairs, name##_small);
    OPERATIONS(FILL_OPERATION)
    FILL_OPERATION(DT_OP_FMA, fma, 3)
    put(table, DT_OP_TRUNC_DIVIDE, whole_quotient_f16, whole_quotient_bf16_pairs, NULL);
#define FILL_ROUNDING(id, name) put(table, id, name##_f16, name##_whole_bf16, NULL);
    ROUNDINGS(FILL_ROUNDING)
#define FILL_BY_SCALAR(id, name, expression)                                                       \
    cpu_by_scalar[id][DT_F16] = name##_f16;                                                        \
    cpu_by_scalar[id][DT_BF16] = name##_bf16_pairs;
    BY_SCALAR(FILL_BY_SCALAR)
}
