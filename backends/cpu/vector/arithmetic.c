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
    FUSED(name##_##codec, inputs, codec##_element, codec##_element,                                \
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
    FUSED_AFTER(name##_##codec, 1, u16, u16, const quad y = each_##codec(c),                       \
                const quad x = load_##codec(a + i, NULL);                                          \
                store_##codec(results, expression, NULL))

/* X(id, name, expression) */
#define BY_SCALAR(X)                                                                               \
    X(DT_OP_ADD, plus, sum(x, y))                                                                  \
    X(DT_OP_SUBTRACT, minus, difference(x, y))                                                     \
    X(DT_OP_MULTIPLY, times, product(x, y))                                                        \
    X(DT_OP_DIVIDE, over, quotient(x, y))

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

/* The sum rounded to odd. `lost` is exactly what rounding to nearest took from it, or else NaN. */
#define DEFINE_ODD_SUM(type, bits_type, sign_place)                                                \
    INLINE v##type odd_sum_##type(v##type a, v##type b) {                                          \
        v##type sum = a + b, added = sum - a, lost = (a - (sum - added)) + (b - added);            \
        v##bits_type bits = (v##bits_type)sum;                                                     \
        v##bits_type inexact = (v##bits_type)((lost < 0) | (lost > 0)) & 1;                        \
        return (v##type)((bits - ((bits ^ (v##bits_type)lost) >> (sign_place)&inexact)) |          \
                         inexact);                                                                 \
    }
DEFINE_ODD_SUM(f32, u32, 31)
DEFINE_ODD_SUM(f64, u64, 63)

/* A product of bf16 values may leave the range of f32. */
INLINE vf32 odd_by_doubles(vf32 a, vf32 b, vf32 c) {
    vf64 sums[2];
    UNROLLED(k, 2) {
        sums[k] = odd_doubles(odd_sum_f64(as_doubles(a, k) * as_doubles(b, k), as_doubles(c, k)));
    }
    return narrow_doubles(sums[0], sums[1]);
}

/* Rounding to nearest does harm only by landing on a tie of the dtype, so only a vector that may
 * hold one is rounded to odd. Ties of bf16 end in one pattern, and all others in 12 zeros. */
INLINE quad fused(quad a, quad b, quad c, bool is_bf16) {
    EACH_PART(k) {
        vf32 sum = multiply_add(a.part[k], b.part[k], c.part[k]);
        if (__builtin_expect(any_zero(is_bf16 ? ((vu32)sum << 16) ^ 1u << 31 : (vu32)sum << 20),
                             0)) {
            sum = is_bf16 ? odd_by_doubles(a.part[k], b.part[k], c.part[k])
                          : odd_sum_f32(a.part[k] * b.part[k], c.part[k]);
        }
        a.part[k] = sum;
    }
    return a;
}

#endif

#define DEFINE_FMA(codec, is_bf16)                                                                 \
    FUSED(fma_##codec, 3, codec##_element, codec##_element,                                        \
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
#define FILL_ROUNDING(id, name) put(table, id, name##_f16, name##_whole_bf16, NULL);
    ROUNDINGS(FILL_ROUNDING)
#define FILL_BY_SCALAR(id, name, expression)                                                       \
    cpu_by_scalar[id][DT_F16] = name##_f16;                                                        \
    cpu_by_scalar[id][DT_BF16] = name##_bf16_pairs;
    BY_SCALAR(FILL_BY_SCALAR)
}
