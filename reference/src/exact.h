/* A number apart from any format, and arithmetic on it that leaves the rounding for later. */
#ifndef DTCHECK_EXACT_H
#define DTCHECK_EXACT_H

#include <stdbool.h>
#include <stdint.h>

__extension__ typedef __int128 dt_int128;
__extension__ typedef unsigned __int128 dt_uint128;

#define DT_TOP_BIT (UINT64_C(1) << 63)

/* In order of magnitude. */
enum { DT_EXACT_ZERO, DT_EXACT_FINITE, DT_EXACT_INF, DT_EXACT_NAN };

/* A finite value is significand * 2^(exponent - 63), with the top bit of the significand set.
 *
 * A result that needs more bits sets one of its lowest, the sticky bit, in place of all that were
 * lost. It then lies strictly between the same two 55-bit numbers as the true result, so the two
 * round alike to 53 bits or fewer, in every direction. */
typedef struct dt_exact {
    uint64_t significand;
    int32_t exponent;
    uint8_t kind;
    bool negative;
} dt_exact;

/* An exponent past the range of every format, either way. */
enum { DT_FAR_EXPONENT = 5000 };

/* `condition ? a : b` with no branch, for conditions that are as random as the data. */
static inline uint64_t dt_pick(bool condition, uint64_t a, uint64_t b) {
    return b ^ ((a ^ b) & (0 - (uint64_t)condition));
}

static inline dt_exact dt_exact_zero(bool negative) {
    return (dt_exact){0, 0, DT_EXACT_ZERO, negative};
}

static inline dt_exact dt_exact_inf(bool negative) {
    return (dt_exact){0, 0, DT_EXACT_INF, negative};
}

static inline dt_exact dt_exact_nan(void) {
    return (dt_exact){0, 0, DT_EXACT_NAN, false};
}

/* magnitude * 2^scale */
static inline dt_exact dt_exact_of(bool negative, uint64_t magnitude, int scale) {
    if (magnitude == 0) {
        return dt_exact_zero(negative);
    }
    int spare = __builtin_clzll(magnitude);
    return (dt_exact){magnitude << spare, scale + 63 - spare, DT_EXACT_FINITE, negative};
}

static inline dt_exact dt_exact_of_wide(bool negative, dt_uint128 magnitude, int scale) {
    uint64_t high = (uint64_t)(magnitude >> 64);
    if (high == 0) {
        return dt_exact_of(negative, (uint64_t)magnitude, scale);
    }
    int spare = __builtin_clzll(high);
    magnitude <<= spare;
    uint64_t significand = (uint64_t)(magnitude >> 64) | ((uint64_t)magnitude != 0);
    return (dt_exact){significand, scale + 127 - spare, DT_EXACT_FINITE, negative};
}

/* `word` is in two's complement if `is_signed`. */
static inline dt_exact dt_exact_of_integer(uint64_t word, bool is_signed) {
    bool negative = is_signed & (word >> 63);
    return dt_exact_of(negative, dt_pick(negative, 0 - word, word), 0);
}

static inline dt_exact dt_exact_signed(dt_exact value, bool negative) {
    value.negative = negative;
    return value;
}

static inline dt_exact dt_exact_negate(dt_exact value) {
    return dt_exact_signed(value, !value.negative);
}

/* value * 2^scale */
static inline dt_exact dt_exact_scaled(dt_exact value, int scale) {
    value.exponent += value.kind == DT_EXACT_FINITE ? scale : 0;
    return value;
}

static inline bool dt_exact_is_number(dt_exact value) {
    return value.kind <= DT_EXACT_FINITE;
}

/* Whether |a| < |b|, with NaN above inf. */
static inline bool dt_exact_smaller(dt_exact a, dt_exact b) {
    if (a.kind != b.kind) {
        return a.kind < b.kind;
    }
    /* The significands decide only where the exponents are equal. */
    return a.exponent < b.exponent + (a.significand < b.significand);
}

/* Whether a < b, with -0 below +0. Neither is NaN. */
static inline bool dt_exact_below(dt_exact a, dt_exact b) {
    return dt_pick(a.negative, (!b.negative) | dt_exact_smaller(b, a),
                   (!b.negative) & dt_exact_smaller(a, b));
}

/* The greater or the lesser. NaN propagates. */
static inline dt_exact dt_exact_extreme(dt_exact a, dt_exact b, bool greater) {
    if (a.kind == DT_EXACT_NAN || b.kind == DT_EXACT_NAN) {
        return dt_exact_nan();
    }
    const dt_exact both[] = {a, b};
    return both[dt_exact_below(a, b) == greater];
}

/* The operations below follow IEEE 754 for zeros, inf and NaN. They are exact, in the sense above,
 * for any operands, but that a square root or a floored quotient of operands of over 53 significant
 * bits is only within 2^-61 of its size. */

/* A sum that cancels is -0 if `downward`, and else +0. */
dt_exact dt_exact_add(dt_exact a, dt_exact b, bool downward);
dt_exact dt_exact_multiply(dt_exact a, dt_exact b);
/* a * b + c, for operands of up to 53 significant bits. */
dt_exact dt_exact_multiply_add(dt_exact a, dt_exact b, dt_exact c, bool downward);
dt_exact dt_exact_divide(dt_exact a, dt_exact b);
dt_exact dt_exact_sqrt(dt_exact value);

/* With Python's signs. */
dt_exact dt_exact_floor_divide(dt_exact a, dt_exact b);
dt_exact dt_exact_remainder(dt_exact a, dt_exact b);

#endif
