/* The functions on Metal. Its library has no expm1, log1p, erf or hypot, and gives no subnormal
 * result. Its bounds leave no room to make one from a larger result either: pow may be 16 ulp off
 * before it is squared. So the exponentials, the logarithms and pow are made here, from correctly
 * rounded steps. The library serves the circular and hyperbolic functions. */
#ifndef DTCHECK_MPS_FUNCTIONS_H
#define DTCHECK_MPS_FUNCTIONS_H

#include "platform.h"

namespace gpu {

/* A number of about 46 bits, as a sum. */
struct Pair {
    float high, low;
};

GPU_FUNCTION Pair times(Pair a, Pair b) {
    float high = a.high * b.high;
    return Pair{high,
                metal::fma(a.high, b.high, -high) + metal::fma(a.high, b.low, a.low * b.high)};
}

/* `a` is zero, or at least as large as `b`. */
GPU_FUNCTION Pair sum_of(float a, float b) {
    float high = a + b;
    return Pair{high, (a - high) + b};
}

GPU_FUNCTION Pair in_base_two(Pair natural) {
    return times(natural, Pair{1.44269502F, 1.92596303e-8F});
}

GPU_FUNCTION bool is_below(int exponent, uint32_t x) {
    return magnitude_of(x) < power_of_two<uint32_t>(exponent);
}

/* 2^n times Taylor's series of 2^f, for f within 1/2 of 0. Its next term is below 2^-27. */
GPU_FUNCTION uint32_t two_to_the(Pair t) {
    if (!is_below(8, bits_of(t.high))) {
        return is_nan(bits_of(t.high)) ? bits_of(t.high) : t.high > 0 ? infinity<uint32_t>() : 0;
    }
    float whole = metal::rint(t.high), f = (t.high - whole) + t.low;
    float p = metal::fma(1.52527338e-5F, f, 1.54035304e-4F);
    p = metal::fma(metal::fma(p, f, 1.33335581e-3F), f, 9.61812911e-3F);
    p = metal::fma(metal::fma(p, f, 5.55041087e-2F), f, 0.240226507F);
    uint32_t power = bits_of(metal::fma(metal::fma(p, f, 0.693147181F), f, 1.0F));
    int n = int(whole);
    if (n > -126 && n < 128) {
        return power + (uint32_t(n) << fraction_bits<uint32_t>());
    }
    return rounded(0, exact_of(power).significand, exact_of(power).exponent + n);
}

GPU_FUNCTION uint32_t exponential(float x) {
    return two_to_the(in_base_two(Pair{x, 0.0F}));
}

/* Below 1, the series x + x^2/2! + ... up to x^11. */
GPU_FUNCTION uint32_t exponential_less_one(uint32_t a) {
    float x = value_of(a), rest = 1.0F;
    if (!is_below(0, a)) {
        return bits_of(value_of(exponential(x)) - 1.0F);
    }
    GPU_UNROLL(9)
    for (int n = 11; n > 2; n--) {
        rest = metal::fma(x * (1.0F / float(n)), rest, 1.0F);
    }
    return is_below(-30, a) ? a : bits_of(metal::fma(0.5F * x * x, rest, x));
}

/* log2 of a finite, positive number, within about 2^-29 of itself. With x = 2^n m, m near 1, and
 * s = (m - 1) / (m + 1), ln m is 2 (s + s^3/3 + s^5/5 + ...). */
GPU_FUNCTION Pair binary_log(uint32_t x) {
    Exact exact = raised(exact_of(x));
    uint32_t fraction = uint32_t(exact.significand >> 39) & low_bits<uint32_t>(23);
    bool halves = fraction > 0x3504f3; /* that of sqrt(2) */
    float m = value_of(power_of_two<uint32_t>(halves ? -1 : 0) | fraction);
    float above = m - 1.0F, sum = m + 1.0F, s = above / sum, square = s * s;
    float rest_of_s = metal::fma(-s, m - (sum - 1.0F), metal::fma(-s, sum, above)) / sum;
    float series = metal::fma(metal::fma(2.0F / 11, square, 2.0F / 9), square, 2.0F / 7);
    series = metal::fma(metal::fma(series, square, 2.0F / 5), square, 2.0F / 3);
    float tail = metal::fma(s * square, series, 2 * metal::fma(rest_of_s, square, rest_of_s));
    Pair of_m = in_base_two(sum_of(2 * s, tail));
    Pair total = sum_of(float(exact.exponent + 62 + int(halves)), of_m.high);
    return Pair{total.high, total.low + of_m.low};
}

/* `factor` times log2 x, plus a small `correction`. */
GPU_FUNCTION uint32_t logarithm(uint32_t x, Pair factor, float correction) {
    if (is_zero(x)) {
        return negated(infinity<uint32_t>());
    }
    if (x >= infinity<uint32_t>()) {
        return x == infinity<uint32_t>() ? x : not_a_number<uint32_t>();
    }
    Pair product = times(binary_log(x), factor);
    return bits_of(product.high + (product.low + correction));
}

GPU_FUNCTION uint32_t natural_log(uint32_t x, float correction) {
    return logarithm(x, Pair{0.693147182F, -1.90465421e-9F}, correction);
}

/* What the sum with 1 loses comes back by the derivative. */
GPU_FUNCTION uint32_t log_of_one_plus(uint32_t a) {
    float x = value_of(a), sum = 1.0F + x;
    return is_below(-30, a) ? a : natural_log(bits_of(sum), (x - (sum - 1.0F)) / sum);
}

/* For x of 0 or more, and y that is neither zero nor subnormal. */
GPU_FUNCTION uint32_t positive_pow(uint32_t x, uint32_t y) {
    if (x == one<uint32_t>()) {
        return x;
    }
    if (x == 0 || is_infinite(x) || !is_below(64, y)) {
        return (x > one<uint32_t>()) == (sign_of(y) == 0) ? infinity<uint32_t>() : 0;
    }
    return two_to_the(times(binary_log(x), Pair{value_of(y), 0.0F}));
}

GPU_FUNCTION uint32_t power(uint32_t a, uint32_t b) {
    if (is_zero(b) || a == one<uint32_t>()) {
        return one<uint32_t>();
    }
    bool whole = float_integral(DT_OP_TRUNC, b) == b;
    if (is_nan(a) || is_nan(b) || (float_less(a, 0U) && is_finite(a) && !whole)) {
        return not_a_number<uint32_t>();
    }
    bool odd = whole && is_below(24, b) && (whole_part(b) & 1) != 0;
    return (odd ? sign_of(a) : 0) | positive_pow(magnitude_of(a), unflushable(b));
}

/* Below 1, Taylor's series up to x^21. From there, formula 7.1.26 of Abramowitz and Stegun, which
 * is within 1.5e-7. */
GPU_FUNCTION uint32_t error_function(uint32_t a) {
    float x = value_of(magnitude_of(a)), square = x * x;
    if (is_below(0, a)) {
        float series = 1.0F;
        GPU_UNROLL(10)
        for (int n = 10; n > 0; n--) {
            float ratio = float(2 * n - 1) / float(n * (2 * n + 1));
            series = metal::fma(-square * ratio, series, 1.0F);
        }
        return float_multiply(a, bits_of(1.12837917F * series));
    }
    float t = 1.0F / metal::fma(0.3275911F, x, 1.0F);
    float p = metal::fma(metal::fma(1.061405429F, t, -1.453152027F), t, 1.421413741F);
    p = metal::fma(metal::fma(p, t, -0.284496736F), t, 0.254829592F);
    return sign_of(a) | bits_of(metal::fma(-p * t, value_of(exponential(-square)), 1.0F));
}

/* The library gets the two operands at a size where neither can be flushed and still matter. */
GPU_FUNCTION uint32_t angle_of(uint32_t y, uint32_t x) {
    if (is_nan(x) || is_nan(y)) {
        return not_a_number<uint32_t>();
    }
    if (is_zero(y)) {
        return y | (sign_of(x) != 0 ? bits_of(3.14159265F) : 0);
    }
    uint32_t slope = float_divide(y, x);
    if (sign_of(x) == 0 && is_below(-13, slope)) {
        return slope;
    }
    Element<uint32_t> point = {x, y};
    point = scaled(point, power_of_two<uint32_t>(-common_exponent(point)));
    float angle = metal::precise::atan2(value_of(unflushable(point.imaginary)),
                                        value_of(unflushable(point.real)));
    return sign_of(y) | magnitude_of(bits_of(angle));
}

/* Below 2^-13 an odd function with a slope of 1 is x, within an eighth of an ulp. */
GPU_FUNCTION uint32_t unless_tiny(uint32_t x, float result) {
    return is_below(-13, x) ? x : bits_of(result);
}

template <int Op, class Word> GPU_FUNCTION Word elementary(Word a, Word b) {
    float x = value_of(a);
    /* clang-format off */
    switch (Op) {
    case DT_OP_EXP:   return exponential(x);
    case DT_OP_EXP2:  return two_to_the(Pair{x, 0.0F});
    case DT_OP_EXPM1: return exponential_less_one(a);
    case DT_OP_LOG:   return natural_log(a, 0.0F);
    case DT_OP_LOG2:  return logarithm(a, Pair{1.0F, 0.0F}, 0.0F);
    case DT_OP_LOG10: return logarithm(a, Pair{0.30103001F, -1.43209888e-8F}, 0.0F);
    case DT_OP_LOG1P: return log_of_one_plus(a);
    case DT_OP_POW:   return power(a, b);
    case DT_OP_ERF:   return error_function(a);
    case DT_OP_RSQRT: return float_divide(one<Word>(), float_sqrt(a));
    case DT_OP_HYPOT: return complex_abs(Element<Word>{a, b});
    case DT_OP_ATAN2: return angle_of(a, b);
    case DT_OP_SIN:   return unless_tiny(a, metal::precise::sin(x));
    case DT_OP_TAN:   return unless_tiny(a, metal::precise::tan(x));
    case DT_OP_ASIN:  return unless_tiny(a, metal::precise::asin(x));
    case DT_OP_ATAN:  return unless_tiny(a, metal::precise::atan(x));
    case DT_OP_SINH:  return unless_tiny(a, metal::precise::sinh(x));
    case DT_OP_TANH:  return unless_tiny(a, metal::precise::tanh(x));
    case DT_OP_ASINH: return unless_tiny(a, metal::precise::asinh(x));
    case DT_OP_ATANH: return unless_tiny(a, metal::precise::atanh(x));
    case DT_OP_COS:   return bits_of(metal::precise::cos(x));
    case DT_OP_ACOS:  return bits_of(metal::precise::acos(x));
    case DT_OP_COSH:  return bits_of(metal::precise::cosh(x));
    case DT_OP_ACOSH: return bits_of(metal::precise::acosh(x));
    default:          return not_a_number<Word>();
    }
    /* clang-format on */
}

} // namespace gpu

#endif
