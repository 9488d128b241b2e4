/* Shifts and powers of integers. */
#include "by_scalar.h"
#include "integer_simd.h"

typedef enum direction { LEFT, RIGHT, RIGHT_WITH_SIGN } direction;

INLINE vu8 all_shifted(vu8 a, int count, direction way, int size) {
    return way == LEFT ? all_left(a, count, size) : all_right(a, count, size);
}

/* Lanes that are too narrow for the instruction go in pairs, as lanes of twice the width. If those
 * are too narrow also, they take a step for each bit of their counts. A count of the width or more
 * gives 0, and a negative one, read as unsigned, is such a count. */
INLINE vu8 shifted(vu8 a, vu8 counts, direction way, int size) {
    if (size >= LEAST_SHIFTED_SIZE) {
        return shifted_lanes(a, counts, way == LEFT, size);
    }
    if (2 * size == LEAST_SHIFTED_SIZE) {
        const vu8 low = each(all_ones(size), 2 * size);
        const vu8 high_counts = all_right(counts, 8 * size, 2 * size);
        return way == LEFT ? (shifted_lanes(a, counts & low, true, 2 * size) & low) |
                                 shifted_lanes(a & ~low, high_counts, true, 2 * size)
                           : shifted_lanes(a & low, counts & low, false, 2 * size) |
                                 (shifted_lanes(a, high_counts, false, 2 * size) & ~low);
    }
    UNROLLED(k, 3) {
        a = picked_by_sign((vu8)((vu16)counts << (7 - k)), all_shifted(a, 1 << k, way, 1), a);
    }
    return a & is_equal(counts & 0xf8, NO_BITS, 1);
}

/* Each of a pair of 16-bit lanes is shifted as the top of 32 bits, which fills it with its sign. */
INLINE vu8 signed_pairs_shifted(vu8 a, vu8 counts) {
    const vu32 n = (vu32)min_u16((vu16)counts, (vu16)each(15, 2));
    const vu32 low = (vu32)((vi32)((vu32)a << 16) >> (vi32)(n & 15)) >> 16;
    return picked_by_sign(each(0xffff, 4), (vu8)low, (vu8)((vi32)a >> (vi32)(n >> 16)));
}

/* A negative number is inverted before and after, and so is filled with ones. */
INLINE void shift(const cpu_work *work, direction way, int size) {
    const u8 *a = work->in[0], *b = work->in[1];
    u8 *out = work->out;
    for (int64_t i = 0, end = cpu_padded(work->count) * size; i < end; i += VECTOR_BYTES) {
        vu8 x = load_vector(a + i), sign = way == RIGHT_WITH_SIGN ? is_negative(x, size) : NO_BITS;
        const vu8 counts = load_vector(b + i);
        store_vector(out + i, way == RIGHT_WITH_SIGN && size == 2 && LEAST_SHIFTED_SIZE == 4
                                  ? signed_pairs_shifted(x, counts)
                                  : shifted(x ^ sign, counts, way, size) ^ sign);
    }
}

/* Flipping the sign bit where it lands, and taking it off, extends it. */
INLINE void shift_by_scalar(const cpu_work *work, direction way, int size) {
    const u64 b = unsigned_at(work->in[2], size), last = 8 * size - 1;
    const int count = (int)MIN(b, last);
    const vu8 sign = each(way == RIGHT_WITH_SIGN ? (u64)1 << (last - count) : 0, size);
    const int64_t bytes = cpu_padded(work->count) * size;
    const u8 *a = work->in[0];
    u8 *out = work->out;
    if (b > last && way != RIGHT_WITH_SIGN) {
        memset(out, 0, bytes);
        return;
    }
    _Pragma("GCC unroll 2") for (int64_t i = 0; i < bytes; i += VECTOR_BYTES) {
        vu8 moved = all_shifted(load_vector(a + i), count, way, size);
        store_vector(out + i, minus(moved ^ sign, sign, size));
    }
}

/* The vectors that share one branch for each bit of their exponents. */
INLINE int vectors_together(int size) {
    return MIN(4, CPU_GRANULE * size / VECTOR_BYTES);
}

/* The base where the exponent is odd, and 1 elsewhere. */
INLINE vu8 factor(vu8 base, vu8 exponent, int size) {
    const vu8 one = each(1, size);
    return picked(is_equal(exponent & one, one, size), base, one);
}

/* By repeated squaring. To a negative exponent, 1 and -1 give what they do to its lowest bit, and
 * every other base gives 0. */
INLINE void power(const cpu_work *work, bool is_signed, int size) {
    const int together = vectors_together(size);
    const u8 *a = work->in[0], *b = work->in[1];
    u8 *out = work->out;
    const vu8 one = each(1, size), three = each(3, size);
    for (int64_t i = 0, end = cpu_padded(work->count) * size; i < end;
         i += together * VECTOR_BYTES) {
        vu8 bases[4], exponents[4], results[4], left = NO_BITS;
        UNROLLED(k, together) {
            bases[k] = load_vector(a + i + k * VECTOR_BYTES);
            left |= exponents[k] = load_vector(b + i + k * VECTOR_BYTES);
        }
        if (is_signed && has_bits(is_negative(left, size))) {
            left = NO_BITS;
            UNROLLED(k, together) {
                vu8 inverts = is_negative(exponents[k], size);
                bases[k] &= ~inverts | is_below(plus(bases[k], one, size), three, size);
                left |= exponents[k] = picked(inverts, (exponents[k] | ~one) & three, exponents[k]);
            }
        }
        UNROLLED(k, together) {
            results[k] = factor(bases[k], exponents[k], size);
        }
        while (has_bits(left = all_right(left, 1, size))) {
            UNROLLED(k, together) {
                bases[k] = times(bases[k], bases[k], size);
                exponents[k] = all_right(exponents[k], 1, size);
                results[k] = times(results[k], factor(bases[k], exponents[k], size), size);
            }
        }
        UNROLLED(k, together) {
            store_vector(out + i + k * VECTOR_BYTES, results[k]);
        }
    }
}

/* From the highest bit of the exponent down. */
INLINE void power_by_scalar(const cpu_work *work, int size) {
    const int together = vectors_together(size);
    const u64 b = unsigned_at(work->in[2], size);
    const bool inverts = work->from->least < 0 && b > all_ones(size) / 2;
    const u64 exponent = inverts ? 2 + b % 2 : b;
    const u64 top = (u64)1 << (63 - __builtin_clzll(exponent | 1));
    const u8 *a = work->in[0];
    u8 *out = work->out;
    for (int64_t i = 0, end = cpu_padded(work->count) * size; i < end;
         i += together * VECTOR_BYTES) {
        vu8 bases[4], results[4];
        UNROLLED(k, together) {
            results[k] = bases[k] = load_vector(a + i + k * VECTOR_BYTES);
        }
        for (u64 bit = top >> 1; bit; bit >>= 1) {
            UNROLLED(k, together) {
                results[k] = times(results[k], results[k], size);
            }
            UNROLLED(k, together) {
                results[k] = exponent & bit ? times(results[k], bases[k], size) : results[k];
            }
        }
        UNROLLED(k, together) {
            if (__builtin_expect(inverts || exponent == 0, 0)) {
                vu8 is_small = is_below(plus(bases[k], each(1, size), size), each(3, size), size);
                results[k] = inverts ? results[k] & is_small : each(1, size);
            }
            store_vector(out + i + k * VECTOR_BYTES, results[k]);
        }
    }
}

#define DEFINE_KERNEL(name, call)                                                                  \
    static void name(const cpu_work *work) {                                                       \
        call;                                                                                      \
    }
#define DEFINE_SHIFT(name, type, way)                                                              \
    DEFINE_KERNEL(name##_##type, shift(work, way, sizeof(type)))                                   \
    DEFINE_KERNEL(name##_##type##_by_scalar, shift_by_scalar(work, way, sizeof(type)))
#define DEFINE_KERNELS(id, type, unsigned_type)                                                    \
    DEFINE_SHIFT(left, unsigned_type, LEFT)                                                        \
    DEFINE_SHIFT(right, unsigned_type, RIGHT)                                                      \
    DEFINE_SHIFT(right, type, RIGHT_WITH_SIGN)                                                     \
    DEFINE_KERNEL(pow_##type, power(work, true, sizeof(type)))                                     \
    DEFINE_KERNEL(pow_##unsigned_type, power(work, false, sizeof(type)))                           \
    DEFINE_KERNEL(pow_##unsigned_type##_by_scalar, power_by_scalar(work, sizeof(type)))
SIGNED_TYPES(DEFINE_KERNELS)

void CPU_PER_ISA(cpu_fill_integer_powers)(cpu_kernels *table) {
#define FILL(id, type, unsigned_type)                                                              \
    table->op[DT_OP_BITWISE_LEFT_SHIFT][id] = left_##unsigned_type;                                \
    table->op[DT_OP_BITWISE_RIGHT_SHIFT][id] = right_##type;                                       \
    table->op[DT_OP_POW][id] = pow_##type;                                                         \
    cpu_by_scalar[DT_OP_BITWISE_LEFT_SHIFT][id] = left_##unsigned_type##_by_scalar;                \
    cpu_by_scalar[DT_OP_BITWISE_RIGHT_SHIFT][id] = right_##type##_by_scalar;                       \
    cpu_by_scalar[DT_OP_POW][id] = pow_##unsigned_type##_by_scalar;
    INTEGER_TYPES(FILL)
}
