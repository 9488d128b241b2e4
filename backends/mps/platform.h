/* The shared kernels' primitives, on Metal. Its f32 arithmetic may flush subnormals, so it never
 * sees one: where an operand or the result might be, integers do the work. */
#ifndef DTCHECK_MPS_PLATFORM_H
#define DTCHECK_MPS_PLATFORM_H

namespace gpu {

enum { LEAST_NORMAL = 1 << 23, LEAST_EXPONENT = -149 };

GPU_FUNCTION float value_of(uint32_t x) {
    return as_type<float>(x);
}

GPU_FUNCTION uint32_t bits_of(float x) {
    return as_type<uint32_t>(x);
}

template <class Word> GPU_FUNCTION int leading_zeros(Word x) {
    return int(metal::clz(x));
}

GPU_FUNCTION uint64_t multiply_high(uint64_t a, uint64_t b) {
    return metal::mulhi(a, b);
}

GPU_FUNCTION bool is_subnormal(uint32_t x) {
    return exponent_field(x) == 0 && !is_zero(x);
}

/* For where a subnormal's sign, and that it is tiny but not zero, are all that count. */
GPU_FUNCTION uint32_t unflushable(uint32_t x) {
    return is_subnormal(x) ? sign_of(x) | uint32_t(LEAST_NORMAL) : x;
}

/* The magnitude of a finite f32, as significand * 2^exponent. */
struct Exact {
    uint64_t significand;
    int exponent;
};

GPU_FUNCTION Exact exact_of(uint32_t x) {
    int steps = larger(exponent_field(x) - 1, 0);
    return Exact{magnitude_of(x) - uint32_t(steps) * LEAST_NORMAL, LEAST_EXPONENT + steps};
}

/* The bits of an f64, whose range holds any exponent that comes here. It is rounded to odd. */
GPU_FUNCTION uint64_t wide_float(uint64_t significand, int exponent) {
    return float_of(significand, true) + (uint64_t(exponent) << fraction_bits<uint64_t>());
}

GPU_FUNCTION uint32_t rounded(uint32_t sign, uint64_t significand, int exponent) {
    uint64_t wide = wide_float(significand, exponent);
    return sign | (significand == 0 ? 0 : uint32_t(narrow(wide, gpu_format_of(DT_F32), false)));
}

/* In units of the least subnormal. */
GPU_FUNCTION uint64_t fixed_point(uint32_t x) {
    Exact exact = exact_of(x);
    return negated_if(sign_of(x) != 0, exact.significand << (exact.exponent - LEAST_EXPONENT));
}

/* From 2^-100 up, a subnormal is under a quarter of an ulp, and no difference is subnormal. */
template <class Word> GPU_FUNCTION Word float_add(Word a, Word b) {
    Word most = larger(magnitude_of(a), magnitude_of(b));
    if (most == 0 || most >= power_of_two<Word>(-100)) {
        return bits_of(value_of(a) + value_of(b));
    }
    uint64_t sum = fixed_point(a) + fixed_point(b);
    bool negative = sign_of(sum) != 0;
    return rounded(negative ? sign_bit<Word>() : 0, negated_if(negative, sum), LEAST_EXPONENT);
}

/* Whether both are finite, and neither is zero. */
GPU_FUNCTION bool are_ordinary(uint32_t a, uint32_t b) {
    return is_finite(a) && is_finite(b) && !is_zero(a) && !is_zero(b);
}

/* Whether a product or quotient that the hardware gave as `result` must be done again. */
GPU_FUNCTION bool met_subnormals(uint32_t a, uint32_t b, uint32_t result) {
    bool tiny = smaller(smaller(exponent_field(a), exponent_field(b)), exponent_field(result)) == 0;
    return tiny && are_ordinary(a, b);
}

template <class Word> GPU_FUNCTION Word float_multiply(Word a, Word b) {
    Word result = bits_of(value_of(unflushable(a)) * value_of(unflushable(b)));
    if (!met_subnormals(a, b, result)) {
        return result;
    }
    Exact x = exact_of(a), y = exact_of(b);
    return rounded(sign_of(a ^ b), x.significand * y.significand, x.exponent + y.exponent);
}

template <class Word> GPU_FUNCTION Word float_divide(Word a, Word b) {
    Word result = bits_of(value_of(unflushable(a)) / value_of(unflushable(b)));
    if (!met_subnormals(a, b, result)) {
        return result;
    }
    /* 64 bits by at most 24 leave 40, and the last of those records a remainder. */
    Exact x = exact_of(a), y = exact_of(b);
    int shift = leading_zeros(x.significand);
    uint64_t dividend = x.significand << shift, whole = dividend / y.significand;
    return rounded(sign_of(a ^ b), whole | uint64_t(whole * y.significand != dividend),
                   x.exponent - shift - y.exponent);
}

/* With its leading one at bit 62. */
GPU_FUNCTION Exact raised(Exact x) {
    int shift = x.significand == 0 ? 0 : leading_zeros(x.significand) - 1;
    return Exact{x.significand << shift,
                 x.significand == 0 ? 4 * LEAST_EXPONENT : x.exponent - shift};
}

/* In units of 2^exponent, which is no less than its own. The last bit records what is dropped. */
GPU_FUNCTION uint64_t in_units_of(int exponent, Exact x) {
    int shift = smaller(exponent - x.exponent, 63);
    return x.significand >> shift | uint64_t(x.significand >> shift << shift != x.significand);
}

/* a b + c as an f64 that is rounded to odd, for finite operands and a product that is not zero. */
GPU_FUNCTION uint64_t wide_fma(uint32_t a, uint32_t b, uint32_t c) {
    Exact x = exact_of(a), y = exact_of(b), addend = raised(exact_of(c));
    Exact product = raised(Exact{x.significand * y.significand, x.exponent + y.exponent});
    int exponent = larger(product.exponent, addend.exponent);
    uint64_t p = in_units_of(exponent, product), q = in_units_of(exponent, addend);
    uint64_t sum = sign_of(a ^ b ^ c) == 0 ? p + q : larger(p, q) - smaller(p, q);
    uint64_t sign = uint64_t(sign_of(p > q ? a ^ b : c)) << 32;
    return sum == 0 ? 0 : sign | wide_float(sum, exponent);
}

template <class Word> GPU_FUNCTION Word float_fma(Word a, Word b, Word c) {
    Word result = bits_of(metal::fma(value_of(a), value_of(b), value_of(c)));
    bool are_normal = smaller(exponent_field(a), exponent_field(b)) > 0 && !is_subnormal(c);
    if (are_normal && magnitude_of(result) >= power_of_two<Word>(-100)) {
        return result;
    }
    if (!are_ordinary(a, b)) {
        return float_add(float_multiply(a, b), c);
    }
    return is_finite(c) ? Word(narrow(wide_fma(a, b, c), gpu_format_of(DT_F32), false)) : c;
}

template <class Word> GPU_FUNCTION Word float_fma_to_odd(Word a, Word b, Word c) {
    Word nearest = float_fma(a, b, c);
    if ((nearest & 1) != 0 || !are_ordinary(a, b) || !is_finite(c)) {
        return nearest;
    }
    uint64_t exact = magnitude_of(wide_fma(a, b, c));
    uint64_t kept = magnitude_of(widen(uint64_t(nearest), gpu_format_of(DT_F32)));
    return nearest + Word(kept < exact) - Word(kept > exact);
}

/* The root of a subnormal is 2^-32 times that of a normal number. */
template <class Word> GPU_FUNCTION Word float_sqrt(Word a) {
    if (!is_subnormal(a)) {
        return bits_of(metal::precise::sqrt(value_of(a)));
    }
    Word normal = rounded(sign_of(a), magnitude_of(a), LEAST_EXPONENT + 64);
    return bits_of(metal::precise::sqrt(value_of(normal)) * value_of(power_of_two<Word>(-32)));
}

/* An integer that is in the order of the floats, with both zeros as one. */
GPU_FUNCTION int32_t rank_of(uint32_t x) {
    return int32_t(negated_if(sign_of(x) != 0, magnitude_of(x)));
}

template <class Word> GPU_FUNCTION bool float_less(Word a, Word b) {
    return !is_nan(a) && !is_nan(b) && rank_of(a) < rank_of(b);
}

template <class Word> GPU_FUNCTION bool float_equal(Word a, Word b) {
    return !is_nan(a) && rank_of(a) == rank_of(b);
}

template <class Word> GPU_FUNCTION Word float_integral(int op, Word a) {
    float x = value_of(unflushable(a));
    return sign_of(a) | bits_of(op == DT_OP_FLOOR   ? metal::floor(x)
                                : op == DT_OP_CEIL  ? metal::ceil(x)
                                : op == DT_OP_TRUNC ? metal::trunc(x)
                                                    : metal::rint(x));
}

/* Long division of the significands, 40 bits at a time. */
template <class Word> GPU_FUNCTION Word float_modulo(Word a, Word b) {
    if (a < b) {
        return a;
    }
    Exact x = exact_of(a), y = exact_of(b);
    uint64_t rest = x.significand % y.significand;
    GPU_ROLLED
    for (int left = x.exponent - y.exponent; left > 0; left -= 40) {
        rest = (rest << smaller(left, 40)) % y.significand;
    }
    return rounded(0, rest, y.exponent);
}

/* Metal's own conversions may flush subnormals too, so every cast is left to integers. */
template <class Word> GPU_FUNCTION Shortcut<Word> hardware_widen(Word, gpu_format) {
    return Shortcut<Word>{false, 0};
}

template <class Word> GPU_FUNCTION Shortcut<Word> hardware_narrow(Word, gpu_format, bool) {
    return Shortcut<Word>{false, 0};
}

template <class Word>
GPU_FUNCTION Shortcut<Word> hardware_from_integer(Word, gpu_format, gpu_format) {
    return Shortcut<Word>{false, 0};
}

GPU_FUNCTION uint32_t warp_shuffle(uint32_t value, int lane) {
    return metal::simd_shuffle(value, uint16_t(lane));
}

template <class Word, class Combine> GPU_FUNCTION Word warp_reduce(Word value, Combine combine) {
    for (int distance = GPU_WARP / 2; distance > 0; distance /= 2) {
        value = combine(value, metal::simd_shuffle_down(value, uint16_t(distance)));
    }
    return value;
}

} // namespace gpu

#endif
