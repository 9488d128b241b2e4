#include "exact.h"

static uint64_t shift_right_sticky(uint64_t bits, int count) {
    count = (int)dt_pick(count < 63, count, 63);
    uint64_t kept = bits >> count;
    return kept | (kept << count != bits);
}

/* One operand at least is zero, inf or NaN. */
static dt_exact add_special(dt_exact a, dt_exact b, bool downward) {
    if (a.kind != b.kind) {
        return a.kind > b.kind ? a : b;
    }
    if (a.negative == b.negative) {
        return a;
    }
    return a.kind == DT_EXACT_ZERO ? dt_exact_zero(downward) : dt_exact_nan();
}

static dt_uint128 shift_wide_right_sticky(dt_uint128 bits, int count) {
    count = count < 127 ? count : 127;
    return bits >> count | (bits >> count << count != bits);
}

/* For significands of over 53 bits, whose last bits count when the first cancel. |a| >= |b|. */
static dt_exact add_long(dt_exact a, dt_exact b, bool downward) {
    dt_uint128 x = (dt_uint128)a.significand << 63;
    dt_uint128 y =
        shift_wide_right_sticky((dt_uint128)b.significand << 63, a.exponent - b.exponent);
    dt_uint128 sum = a.negative == b.negative ? x + y : x - y;
    return dt_exact_of_wide(sum == 0 ? downward : a.negative, sum, a.exponent - 126);
}

dt_exact dt_exact_add(dt_exact a, dt_exact b, bool downward) {
    if (a.kind != DT_EXACT_FINITE || b.kind != DT_EXACT_FINITE) {
        return add_special(a, b, downward);
    }
    if ((a.significand | b.significand) << 53) {
        return dt_exact_smaller(a, b) ? add_long(b, a, downward) : add_long(a, b, downward);
    }
    /* One bit of headroom takes the carry. Bits are lost only when the exponents are far apart, and
     * then at most one leading bit cancels, so the sticky bit stays near the bottom. */
    int exponent = a.exponent + (int)dt_pick(b.exponent > a.exponent, b.exponent - a.exponent, 0);
    uint64_t x = shift_right_sticky(a.significand, exponent - a.exponent + 1);
    uint64_t y = shift_right_sticky(b.significand, exponent - b.exponent + 1);
    uint64_t sum = dt_pick(a.negative == b.negative, x + y, dt_pick(x > y, x - y, y - x));
    bool negative = dt_pick(x > y, a.negative, b.negative);
    return dt_exact_of(sum == 0 ? downward : negative, sum, exponent - 62);
}

dt_exact dt_exact_multiply(dt_exact a, dt_exact b) {
    bool negative = a.negative != b.negative;
    if (a.kind == DT_EXACT_FINITE && b.kind == DT_EXACT_FINITE) {
        dt_uint128 product = (dt_uint128)a.significand * b.significand;
        return dt_exact_of_wide(negative, product, a.exponent + b.exponent - 126);
    }
    if (dt_exact_is_number(a) && dt_exact_is_number(b)) {
        return dt_exact_zero(negative);
    }
    bool nan = a.kind == DT_EXACT_NAN || b.kind == DT_EXACT_NAN;
    bool zero = a.kind == DT_EXACT_ZERO || b.kind == DT_EXACT_ZERO;
    return nan || zero ? dt_exact_nan() : dt_exact_inf(negative);
}

dt_exact dt_exact_multiply_add(dt_exact a, dt_exact b, dt_exact c, bool downward) {
    if (a.kind != DT_EXACT_FINITE || b.kind != DT_EXACT_FINITE || c.kind != DT_EXACT_FINITE) {
        return dt_exact_add(dt_exact_multiply(a, b), c, downward);
    }
    /* Both terms get a bit of headroom, and keep 21 zeros or more at the bottom. So bits are lost
     * only when one term is far below the other, and then little can cancel. */
    dt_uint128 x = (dt_uint128)a.significand * b.significand >> 1;
    dt_uint128 y = (dt_uint128)c.significand << 63;
    int x_scale = a.exponent + b.exponent - 125, y_scale = c.exponent - 126;
    int scale = x_scale > y_scale ? x_scale : y_scale;
    x = shift_wide_right_sticky(x, scale - x_scale);
    y = shift_wide_right_sticky(y, scale - y_scale);
    bool negative = a.negative != b.negative;
    dt_uint128 sum = negative == c.negative ? x + y : x > y ? x - y : y - x;
    return dt_exact_of_wide(sum == 0 ? downward : x > y ? negative : c.negative, sum, scale);
}

dt_exact dt_exact_divide(dt_exact a, dt_exact b) {
    bool negative = a.negative != b.negative;
    if (a.kind == DT_EXACT_FINITE && b.kind == DT_EXACT_FINITE) {
        dt_uint128 dividend = (dt_uint128)a.significand << 63;
        uint64_t quotient = (uint64_t)(dividend / b.significand);
        bool inexact = (dt_uint128)quotient * b.significand != dividend;
        return dt_exact_of(negative, quotient | inexact, a.exponent - b.exponent - 63);
    }
    if (a.kind == b.kind || a.kind == DT_EXACT_NAN || b.kind == DT_EXACT_NAN) {
        return dt_exact_nan();
    }
    return a.kind > b.kind ? dt_exact_inf(negative) : dt_exact_zero(negative);
}

dt_exact dt_exact_sqrt(dt_exact value) {
    if (value.negative && value.kind != DT_EXACT_ZERO) {
        return dt_exact_nan();
    }
    if (value.kind != DT_EXACT_FINITE) {
        return value;
    }
    /* value = square * 2^scale, with an even scale and the square in [2^62, 2^64). */
    int odd = value.exponent & 1;
    uint64_t square = shift_right_sticky(value.significand, 1 - odd);
    int scale = value.exponent - 62 - odd;

    /* Newton's step takes a relative error e to about e^2 / 2. From 2^31.5, four steps give the
     * root to a unit in 2^31, and a fifth in 128 bits gives 60 bits, never too low. */
    uint64_t root = UINT64_C(0xb504f334);
    for (int step = 0; step < 4; step++) {
        root = (root + square / root) / 2;
    }
    dt_uint128 wide = (dt_uint128)square << 56;
    root <<= 28;
    root = (root + (uint64_t)(wide / root)) / 2;
    while ((dt_uint128)root * root > wide) {
        root--;
    }
    return dt_exact_of(false, root | ((dt_uint128)root * root != wide), scale / 2 - 28);
}

typedef struct division {
    dt_uint128 quotient; /* its low 128 bits */
    uint64_t remainder;  /* in units of the last bit of the divisor's significand */
} division;

/* |a| by |b| in whole numbers. Both are finite, and a's exponent is not below b's. */
static division divide_whole(dt_exact a, dt_exact b) {
    division result = {0, a.significand};
    int left = a.exponent - b.exponent;
    do {
        int step = left < 63 ? left : 63;
        dt_uint128 dividend = (dt_uint128)result.remainder << step;
        uint64_t digit = (uint64_t)(dividend / b.significand);
        result.quotient = (result.quotient << step) + digit;
        result.remainder = (uint64_t)dividend - digit * b.significand;
        left -= step;
    } while (left > 0);
    return result;
}

dt_exact dt_exact_floor_divide(dt_exact a, dt_exact b) {
    /* A quotient of 53-bit numbers is a 55-bit number, or no nearer to one than 2^-108 of its size.
     * Past 2^126, taking the floor therefore cannot change how it rounds. */
    if (a.kind != DT_EXACT_FINITE || b.kind != DT_EXACT_FINITE || a.exponent - b.exponent > 126) {
        return dt_exact_divide(a, b);
    }
    bool negative = a.negative != b.negative;
    if (a.exponent < b.exponent) {
        return dt_exact_of(negative, negative, 0);
    }
    division whole = divide_whole(a, b);
    return dt_exact_of_wide(negative, whole.quotient + (negative && whole.remainder != 0), 0);
}

dt_exact dt_exact_remainder(dt_exact a, dt_exact b) {
    if (!dt_exact_is_number(a) || b.kind == DT_EXACT_ZERO || b.kind == DT_EXACT_NAN) {
        return dt_exact_nan();
    }
    dt_exact rest = a;
    if (!dt_exact_smaller(a, b)) {
        rest = dt_exact_of(a.negative, divide_whole(a, b).remainder, b.exponent - 63);
    }
    if (rest.kind == DT_EXACT_ZERO) {
        return dt_exact_zero(b.negative);
    }
    return rest.negative == b.negative ? rest : dt_exact_add(rest, b, false);
}
