/* Elementwise operations on real and complex floats, as the IEEE float of the word.
 *
 * Narrower floats are rounded twice, yet correctly: for + - * / and sqrt the first rounding cannot
 * matter when it keeps 2p + 2 bits, and f32 has 24 for the 11 of f16. */
#ifndef DTCHECK_GPU_FLOATING_H
#define DTCHECK_GPU_FLOATING_H

#include "integer.h"

namespace gpu {

template <class Word> GPU_FUNCTION Word float_subtract(Word a, Word b) {
    return float_add(a, negated(b));
}

/* Equal floats differ in bits only as zeros, where AND gives +0 and OR gives -0. */
template <class Word> GPU_FUNCTION Word float_maximum(Word a, Word b) {
    return float_equal(a, b) ? a & b : is_nan(a) || float_less(b, a) ? a : b;
}

template <class Word> GPU_FUNCTION Word float_minimum(Word a, Word b) {
    return float_equal(a, b) ? a | b : is_nan(a) || float_less(a, b) ? a : b;
}

template <class Word> GPU_FUNCTION Word float_floor_divide(Word a, Word b) {
    Word rounded = float_divide(a, b);
    if (!is_finite(a) || !is_finite(b) || !is_finite(rounded)) {
        return rounded;
    }
    Word floor = float_integral(DT_OP_FLOOR, rounded);
    if (floor != rounded) {
        return floor;
    }
    /* The quotient rounded to an integer. Its magnitude was just above that if the remainder is
     * small, and just below if the remainder is nearly the divisor. */
    Word rest = float_modulo(magnitude_of(a), magnitude_of(b));
    bool above = rest < float_subtract(magnitude_of(b), rest);
    bool rounded_up = rest != 0 && above == (sign_of(rounded) != 0);
    return rounded_up ? float_subtract(rounded, one<Word>()) : rounded;
}

template <class Word> GPU_FUNCTION Word float_fmod(Word a, Word b) {
    if (!is_finite(a) || is_nan(b) || is_zero(b)) {
        return not_a_number<Word>();
    }
    return is_finite(b) ? sign_of(a) | float_modulo(magnitude_of(a), magnitude_of(b)) : a;
}

template <class Word> GPU_FUNCTION Word float_remainder(Word a, Word b) {
    Word rest = magnitude_of(float_fmod(a, b));
    if (rest != 0 && sign_of(a) != sign_of(b)) {
        rest = float_subtract(magnitude_of(b), rest);
    }
    return sign_of(b) | rest;
}

/* A comparison gives 0 or 1. With `narrows`, the result is to be rounded to a narrower format. */
template <int Op, class Word>
GPU_FUNCTION Word float_result(int op, Word a, Word b, Word c, bool narrows) {
    switch (Op ? Op : op) {
        GPU_FLOAT_OPS(GPU_CASE, GPU_RETURN)
    default:
        return not_a_number<Word>();
    }
}

/* The next three work on codes, since widening may lose the sign of a NaN. */
template <class Word> GPU_FUNCTION bool has_sign_bit(Word code, gpu_format format) {
    bool is_unsigned = format.specials == DT_FNUZ && (code & low_bits<Word>(format.bits - 1)) == 0;
    return !is_unsigned && ((code >> (format.bits - 1)) & 1) != 0;
}

template <class Word> GPU_FUNCTION Word with_sign_of(Word a, Word b, gpu_format format) {
    Word magnitude = a & low_bits<Word>(format.bits - 1);
    if (format.specials == DT_FNUZ && magnitude == 0) {
        return a;
    }
    return magnitude | Word(has_sign_bit(b, format)) << (format.bits - 1);
}

template <class Word> GPU_FUNCTION Word next_code(Word a, Word b, gpu_format format) {
    Word from = widen(a, format), toward = widen(b, format), all = low_bits<Word>(format.bits);
    if (is_nan(from) || is_nan(toward) || float_equal(from, toward)) {
        return (is_nan(from) ? a : b) & all;
    }
    if (is_zero(from)) {
        return with_sign_of(Word(1), b, format);
    }
    bool away = float_less(from, toward) == (sign_of(from) == 0);
    Word magnitude = a & (all >> 1);
    return with_sign_of(Word(away ? magnitude + 1 : magnitude - 1), a, format);
}

template <class Word> GPU_FUNCTION Element<Word> complex_add(Element<Word> a, Element<Word> b) {
    return Element<Word>{float_add(a.real, b.real), float_add(a.imaginary, b.imaginary)};
}

template <class Word>
GPU_FUNCTION Element<Word> complex_multiply(Element<Word> a, Element<Word> b) {
    return Element<Word>{
        float_subtract(float_multiply(a.real, b.real), float_multiply(a.imaginary, b.imaginary)),
        float_add(float_multiply(a.real, b.imaginary), float_multiply(a.imaginary, b.real))};
}

template <class Word> GPU_FUNCTION Element<Word> scaled(Element<Word> a, Word factor) {
    return Element<Word>{float_multiply(a.real, factor), float_multiply(a.imaginary, factor)};
}

/* The exponent of the larger part, kept to where both it and its negative are normal. Dividing by
 * that power of two is exact, and leaves squares that neither overflow nor vanish. */
template <class Word> GPU_FUNCTION int common_exponent(Element<Word> a) {
    int exponent = larger(exponent_field(a.real), exponent_field(a.imaginary)) - bias<Word>();
    return smaller(larger(exponent, 1 - bias<Word>()), bias<Word>() - 1);
}

template <class Word> GPU_FUNCTION Word squared_modulus(Element<Word> a) {
    return float_add(float_multiply(a.real, a.real), float_multiply(a.imaginary, a.imaginary));
}

template <class Word> GPU_FUNCTION Element<Word> complex_divide(Element<Word> a, Element<Word> b) {
    Word factor = power_of_two<Word>(-common_exponent(b));
    Element<Word> unit = scaled(b, factor);
    Element<Word> top = complex_multiply(a, Element<Word>{unit.real, negated(unit.imaginary)});
    Word bottom = squared_modulus(unit);
    return scaled(
        Element<Word>{float_divide(top.real, bottom), float_divide(top.imaginary, bottom)}, factor);
}

template <class Word> GPU_FUNCTION Word complex_abs(Element<Word> a) {
    if (is_infinite(a.real) || is_infinite(a.imaginary)) {
        return infinity<Word>();
    }
    int exponent = common_exponent(a);
    Word unit = float_sqrt(squared_modulus(scaled(a, power_of_two<Word>(-exponent))));
    return float_multiply(unit, power_of_two<Word>(exponent));
}

template <class Word> GPU_FUNCTION Element<Word> complex_negative(Element<Word> a) {
    return Element<Word>{negated(a.real), negated(a.imaginary)};
}

template <class Word> GPU_FUNCTION bool complex_equal(Element<Word> a, Element<Word> b) {
    return float_equal(a.real, b.real) && float_equal(a.imaginary, b.imaginary);
}

template <int Op, class Word>
GPU_FUNCTION Element<Word> complex_result(int op, Element<Word> a, Element<Word> b) {
    switch (Op ? Op : op) {
        GPU_COMPLEX_OPS(GPU_CASE, GPU_RETURN)
    default:
        return real_element(not_a_number<Word>());
    }
}

} // namespace gpu

#endif
