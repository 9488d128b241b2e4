/* Quotients and remainders of integers. Each comes from a quotient of magnitudes, which is found in
 * floats, or by a multiplication where the divisor is a scalar. A zero divisor gives 0. */
#include "by_scalar.h"
#include "integer_simd.h"

/* A division by a tensor is a long chain of steps. Short loops over a chunk let vectors overlap. */
enum { CHUNK = 32 };

/* A quotient that is not whole is at least 1/b from an integer, and f32 errs by less than that. */
INLINE vu32 narrow_quotients(vu32 a, vu32 b, int size) {
    const u32 mask = (u32)all_ones(size);
    const int per_word = 4 / size;
    vu32 quotients = {0};
    UNROLLED(k, per_word) {
        const int place = 8 * size * k;
        vf32 quotient = __builtin_convertvector((vi32)(a >> place & mask), vf32) /
                        __builtin_convertvector((vi32)(b >> place & mask), vf32);
        quotients |= (vu32) __builtin_convertvector(quotient, vi32) << place;
    }
    return quotients;
}

/* 2^52 plus an integer below it, which fills the mantissa. */
INLINE vf64 raised(vu64 integer) {
    return (vf64)(integer | f64_bits(0x1p52));
}

/* For operands below 2^50. (a + 1/2) / b is never near an integer, so taking off 1/2 and rounding
 * gives its floor. */
INLINE vu64 modest_quotient(vu64 a, vu64 b) {
    vf64 quotient = (raised(a) - (0x1p52 - 0.5)) / (raised(b) - 0x1p52);
    return (vu64)(quotient - 0.5 + 0x1.8p52) ^ f64_bits(0x1.8p52);
}

#if defined(__AVX512DQ__) || defined(__aarch64__)
INLINE vf64 as_f64(vu64 a) {
    return __builtin_convertvector(a, vf64);
}

INLINE vu64 up_to(vf64 x) {
    return __builtin_convertvector(x, vu64);
}
#else
INLINE vf64 as_f64(vu64 a) {
    return ((vf64)(a >> 32 | f64_bits(0x1p84)) - (0x1p84 + 0x1p52)) + raised(a & UINT32_MAX);
}

/* An integer from x - 1 to x, and not negative. */
INLINE vu64 up_to(vf64 x) {
    return (vu64)max_f64(x + (0x1p52 - 0.5), raised((vu64){0})) ^ f64_bits(0x1p52);
}
#endif

/* Long division in two digits. The inverse is a little too small, so no digit is too large. The
 * first leaves less than 2^16 times the divisor, and the second is at most 1 short. */
static void long_quotients(vu64 *restrict out, const vu64 *a, const vu64 *b, int count) {
    vf64 inverses[CHUNK];
    vu64 rests[CHUNK];
    for (int i = 0; i < count; i++) {
        inverses[i] = (1 - 0x1p-50) / as_f64(b[i]);
    }
    for (int i = 0; i < count; i++) {
        out[i] = up_to(as_f64(a[i]) * inverses[i] * 0x1p-12) << 12;
    }
    for (int i = 0; i < count; i++) {
        rests[i] = a[i] - out[i] * b[i];
    }
    for (int i = 0; i < count; i++) {
        inverses[i] *= as_f64(rests[i]);
    }
    for (int i = 0; i < count; i++) {
        vu64 low = up_to(inverses[i]), rest = rests[i] - product_of_low_words(low, b[i]);
        out[i] += low + 1 + (vu64)(rest - (product_of_low_words(low, b[i] >> 32) << 32) < b[i]);
    }
}

/* No divisor is zero. `bits` has every bit that an operand has. */
INLINE void quotients(vu64 *out, const vu64 *a, const vu64 *b, int count, vu64 bits, int size) {
    if (size == 8 && has_bits((vu8)(bits >> 50))) {
        long_quotients(out, a, b, count);
        return;
    }
    for (int i = 0; i < count; i++) {
        out[i] = size == 8   ? modest_quotient(a[i], b[i])
                 : size == 4 ? modest_quotient(a[i] & UINT32_MAX, b[i] & UINT32_MAX) |
                                   modest_quotient(a[i] >> 32, b[i] >> 32) << 32
                             : (vu64)narrow_quotients((vu32)a[i], (vu32)b[i], size);
    }
}

/* Granlund and Montgomery's method. With N bits and a divisor d of up to 2^L, a / d is the product
 * of a and 2^(N + L) / d, rounded up, without its low N + L bits. That factor has N + 1 bits, and
 * `multiplier` is the low N. */
typedef struct reciprocal {
    u64 multiplier;
    int first_shift, second_shift;
} reciprocal;

/* Bytes have a simpler way: a / d is the high half of (a + 1) * (65535 / d). */
static reciprocal reciprocal_of(u64 divisor, int size) {
    __extension__ typedef unsigned __int128 u128;
    if (size == 1 || divisor == 1) {
        return (reciprocal){size == 1 ? UINT16_MAX / divisor : 0, 0, 0};
    }
    const int bits = 64 - __builtin_clzll(divisor - 1);
    return (reciprocal){(u64)(((((u128)1 << bits) - divisor) << 8 * size) / divisor) + 1, 1,
                        bits - 1};
}

INLINE vu8 high_product(vu8 a, vu8 b, int size) {
    if (size == 2) {
        return (vu8)high_product_u16((vu16)a, (vu16)b);
    }
    const vu64 x = (vu64)a, y = (vu64)b;
    const vu64 carried = product_of_low_words(x, y) >> 32,
               middle = product_of_low_words(x >> 32, y);
    if (size == 4) {
        return (vu8)(carried | (middle & ~(u64)UINT32_MAX));
    }
    const vu64 first = middle + carried;
    const vu64 second = product_of_low_words(x, y >> 32) + (first & UINT32_MAX);
    return (vu8)(product_of_low_words(x >> 32, y >> 32) + (first >> 32) + (second >> 32));
}

INLINE vu8 quotient_by_scalar(vu8 a, reciprocal by, int size) {
    if (size == 1) {
        const vu16 pairs = (vu16)a, multiplier = (vu16)each(by.multiplier, 2);
        return (vu8)(high_product_u16((pairs & 0xff) + 1, multiplier) |
                     high_product_u16((pairs >> 8) + 1, multiplier) << 8);
    }
    vu8 high = high_product(a, each(by.multiplier, size), size);
    vu8 sum = plus(all_right(minus(a, high, size), by.first_shift, size), high, size);
    return all_right(sum, by.second_shift, size);
}

typedef enum rounding { UNSIGNED, FLOORED, TRUNCATED } rounding;

typedef struct division {
    int size;
    rounding rounding;
    bool gives_remainder;
} division;

INLINE vu8 sign_mask(vu8 x, division how) {
    return how.rounding == UNSIGNED ? NO_BITS : is_negative(x, how.size);
}

/* Where the quotient is negative; it may be so marked where it is zero, if it is truncated. */
INLINE vu8 below_zero(vu8 a, vu8 b, division how) {
    const vu8 flips = sign_mask(b, how);
    return how.rounding == FLOORED ? is_less(a ^ flips, flips, how.size)
                                   : sign_mask(a, how) ^ flips;
}

/* What to divide by |b|. Both operands are negated if b is negative, and the floor of a negative
 * n / d is then ~(~n / d). */
INLINE vu8 dividend(vu8 a, vu8 b, division how) {
    return how.rounding == FLOORED
               ? negated_where(sign_mask(b, how), a, how.size) ^ below_zero(a, b, how)
               : negated_where(sign_mask(a, how), a, how.size);
}

INLINE vu8 result_from(vu8 quotient, vu8 a, vu8 b, division how) {
    const vu8 negative = below_zero(a, b, how);
    quotient =
        how.rounding == FLOORED ? quotient ^ negative : negated_where(negative, quotient, how.size);
    return how.gives_remainder ? minus(a, times(quotient, b, how.size), how.size) : quotient;
}

INLINE void divide_by_scalar(const cpu_work *work, division how) {
    const int64_t bytes = cpu_padded(work->count) * how.size;
    const u64 b = unsigned_at(work->in[2], how.size), ones = all_ones(how.size);
    const u8 *a = work->in[0];
    u8 *out = work->out;
    if (b == 0) {
        memset(out, 0, bytes);
        return;
    }
    const reciprocal by =
        reciprocal_of(how.rounding != UNSIGNED && b > ones / 2 ? -b & ones : b, how.size);
    for (int64_t i = 0; i < bytes; i += VECTOR_BYTES) {
        const vu8 x = load_vector(a + i), y = each(b, how.size);
        store_vector(out + i,
                     result_from(quotient_by_scalar(dividend(x, y, how), by, how.size), x, y, how));
    }
}

/* A block whose divisors are all the same, as those of a broadcast column are, goes by scalar. */
INLINE void divide(const cpu_work *work, division how, cpu_kernel by_scalar) {
    const int64_t bytes = work->count * how.size;
    const u8 *a = work->in[0], *b = work->in[1];
    u8 *out = work->out;
    if (work->count > CPU_GRANULE && memcmp(b, b + how.size, bytes - how.size) == 0) {
        by_scalar(&(cpu_work){.out = out, .in = {a, b, b}, .count = work->count});
        return;
    }
    for (int64_t left = cpu_padded(work->count) * how.size / VECTOR_BYTES; left > 0;
         left -= CHUNK) {
        const int count = (int)cpu_min(left, CHUNK);
        vu64 dividends[CHUNK], divisors[CHUNK], found[CHUNK], bits = {0};
        for (int i = 0; i < count; i++) {
            const vu8 x = load_vector(a + i * VECTOR_BYTES), y = load_vector(b + i * VECTOR_BYTES);
            bits |= dividends[i] = (vu64)dividend(x, y, how);
            bits |= divisors[i] = (vu64)minus(negated_where(sign_mask(y, how), y, how.size),
                                              is_equal(y, NO_BITS, how.size), how.size);
        }
        quotients(found, dividends, divisors, count, bits, how.size);
        for (int i = 0; i < count; i++, a += VECTOR_BYTES, b += VECTOR_BYTES, out += VECTOR_BYTES) {
            const vu8 y = load_vector(b);
            store_vector(out, result_from((vu8)found[i], load_vector(a), y, how) &
                                  ~is_equal(y, NO_BITS, how.size));
        }
    }
}

#define DEFINE_DIVISION(name, type, rounding, gives_remainder)                                     \
    static __attribute__((noinline)) void name##_##type##_by_scalar(const cpu_work *work) {        \
        divide_by_scalar(work, (division){sizeof(type), rounding, gives_remainder});               \
    }                                                                                              \
    static void name##_##type(const cpu_work *work) {                                              \
        divide(work, (division){sizeof(type), rounding, gives_remainder},                          \
               name##_##type##_by_scalar);                                                         \
    }
#define DEFINE_DIVISIONS(id, type, unsigned_type)                                                  \
    DEFINE_DIVISION(quotient, unsigned_type, UNSIGNED, false)                                      \
    DEFINE_DIVISION(remainder, unsigned_type, UNSIGNED, true)                                      \
    DEFINE_DIVISION(quotient, type, FLOORED, false)                                                \
    DEFINE_DIVISION(remainder, type, FLOORED, true)                                                \
    DEFINE_DIVISION(truncated, type, TRUNCATED, false)                                             \
    DEFINE_DIVISION(fmod, type, TRUNCATED, true)
SIGNED_TYPES(DEFINE_DIVISIONS)

void CPU_PER_ISA(cpu_fill_integer_division)(cpu_kernels *table) {
#define FILL(op_name, id, kernel)                                                                  \
    table->op[DT_OP_##op_name][id] = kernel;                                                       \
    cpu_by_scalar[DT_OP_##op_name][id] = kernel##_by_scalar;
#define FILL_UNSIGNED(id, type, unsigned_type)                                                     \
    FILL(FLOOR_DIVIDE, id, quotient_##type)                                                        \
    FILL(REMAINDER, id, remainder_##type)                                                          \
    FILL(TRUNC_DIVIDE, id, quotient_##type)                                                        \
    FILL(FMOD, id, remainder_##type)
#define FILL_SIGNED(id, type, unsigned_type)                                                       \
    FILL(FLOOR_DIVIDE, id, quotient_##type)                                                        \
    FILL(REMAINDER, id, remainder_##type)                                                          \
    FILL(TRUNC_DIVIDE, id, truncated_##type)                                                       \
    FILL(FMOD, id, fmod_##type)
    UNSIGNED_TYPES(FILL_UNSIGNED)
    SIGNED_TYPES(FILL_SIGNED)
}
