/* The elementwise operations that each family of kernels has. A kernel expands its list into a
 * switch, and the host expands the same list to learn what it supports. OP names an operation, and
 * GIVES the result of those named since the last, from the variables of that kernel's function. */
#ifndef DTCHECK_GPU_ELEMENTWISE_H
#define DTCHECK_GPU_ELEMENTWISE_H

/* clang-format off */

/* LogicFamily, in kernels/map.h. These read each operand as it stands, whatever its dtype. */
#define GPU_LOGIC_OPS(OP, GIVES) \
    OP(WHERE) GIVES(selected(a, in, recipe.formats[0])) \
    OP(LOGICAL_AND) GIVES(truth(a && is_true(in.b, recipe.formats[2]))) \
    OP(LOGICAL_OR) GIVES(truth(a || is_true(in.b, recipe.formats[2]))) \
    OP(LOGICAL_XOR) GIVES(truth(a != is_true(in.b, recipe.formats[2]))) \
    OP(LOGICAL_NOT) GIVES(truth(!a)) \
    OP(ISNAN) OP(ISINF) GIVES(truth(is_special(recipe.op, in.a, recipe.formats[1]))) \
    OP(ISFINITE) GIVES(truth(!is_special(DT_OP_ISFINITE, in.a, recipe.formats[1]))) \
    OP(SIGNBIT) GIVES(truth(has_sign_bit(in.a.real, recipe.formats[1]))) \
    OP(COPYSIGN) GIVES(real_element(with_sign_of(in.a.real, in.b.real, recipe.formats[1]))) \
    OP(NEXTAFTER) GIVES(real_element(next_code(in.a.real, in.b.real, recipe.formats[1])))

/* integer_result, in kernels/integer.h. A negative shift count, being extended, is past any
 * width. */
#define GPU_INTEGER_OPS(OP, GIVES) \
    OP(ADD) GIVES(a.value + b.value) \
    OP(SUBTRACT) GIVES(a.value - b.value) \
    OP(MULTIPLY) GIVES(a.value * b.value) \
    OP(SQUARE) GIVES(a.value * a.value) \
    OP(FLOOR_DIVIDE) OP(REMAINDER) OP(TRUNC_DIVIDE) OP(FMOD) GIVES(integer_divide(op, a, b)) \
    OP(POW) GIVES(integer_pow(a, b)) \
    OP(MINIMUM) GIVES(integer_less(b, a) ? b.value : a.value) \
    OP(MAXIMUM) GIVES(integer_less(a, b) ? b.value : a.value) \
    OP(RELU) GIVES(a.negative ? 0 : a.value) \
    OP(CLIP) GIVES(integer_less(c, a) ? c.value : integer_less(a, b) ? b.value : a.value) \
    OP(NEGATIVE) GIVES(Word(0) - a.value) \
    OP(ABS) GIVES(negated_if(a.negative, a.value)) \
    OP(SIGN) GIVES(negated_if(a.negative, Word(a.value != 0))) \
    OP(FLOOR) OP(CEIL) OP(TRUNC) OP(ROUND) GIVES(a.value) \
    OP(BITWISE_AND) GIVES(a.value & b.value) \
    OP(BITWISE_OR) GIVES(a.value | b.value) \
    OP(BITWISE_XOR) GIVES(a.value ^ b.value) \
    OP(BITWISE_INVERT) GIVES(~a.value) \
    OP(BITWISE_LEFT_SHIFT) GIVES(b.value < Word(bits) ? a.value << b.value : 0) \
    OP(BITWISE_RIGHT_SHIFT) GIVES(shift_right(a, b.value, bits)) \
    OP(EQUAL) OP(NOT_EQUAL) OP(LESS) OP(LESS_EQUAL) OP(GREATER) OP(GREATER_EQUAL) \
        GIVES(compared(op, integer_less(a, b), integer_equal(a, b), integer_less(b, a)))

/* float_result, in kernels/floating.h. */
#define GPU_FLOAT_OPS(OP, GIVES) \
    OP(ADD) GIVES(float_add(a, b)) \
    OP(SUBTRACT) GIVES(float_subtract(a, b)) \
    OP(MULTIPLY) GIVES(float_multiply(a, b)) \
    OP(DIVIDE) GIVES(float_divide(a, b)) \
    OP(FLOOR_DIVIDE) GIVES(float_floor_divide(a, b)) \
    OP(REMAINDER) GIVES(float_remainder(a, b)) \
    OP(TRUNC_DIVIDE) GIVES(float_integral(DT_OP_TRUNC, float_divide(a, b))) \
    OP(FMOD) GIVES(float_fmod(a, b)) \
    OP(SQUARE) GIVES(float_multiply(a, a)) \
    OP(RECIPROCAL) GIVES(float_divide(one<Word>(), a)) \
    OP(FMA) GIVES(narrows ? float_fma_to_odd(a, b, c) : float_fma(a, b, c)) \
    OP(RELU) GIVES(float_maximum(a, Word(0))) \
    OP(CLIP) GIVES(float_minimum(float_maximum(a, b), c)) \
    OP(MINIMUM) GIVES(float_minimum(a, b)) \
    OP(MAXIMUM) GIVES(float_maximum(a, b)) \
    OP(SQRT) GIVES(float_sqrt(a)) \
    OP(NEGATIVE) GIVES(negated(a)) \
    OP(ABS) GIVES(magnitude_of(a)) \
    OP(SIGN) GIVES(is_zero(a) || is_nan(a) ? a : sign_of(a) | one<Word>()) \
    OP(FLOOR) OP(CEIL) OP(TRUNC) OP(ROUND) GIVES(float_integral(op, a)) \
    OP(EQUAL) OP(NOT_EQUAL) OP(LESS) OP(LESS_EQUAL) OP(GREATER) OP(GREATER_EQUAL) \
        GIVES(compared(op, float_less(a, b), float_equal(a, b), float_less(b, a)))

/* function_result, in kernels/functions.h. */
#define GPU_FUNCTION_OPS(OP, GIVES) \
    OP(POW) GIVES(elementary<DT_OP_POW>(a, b)) \
    OP(EXP) GIVES(elementary<DT_OP_EXP>(a, b)) \
    OP(EXP2) GIVES(elementary<DT_OP_EXP2>(a, b)) \
    OP(EXPM1) GIVES(elementary<DT_OP_EXPM1>(a, b)) \
    OP(LOG) GIVES(elementary<DT_OP_LOG>(a, b)) \
    OP(LOG2) GIVES(elementary<DT_OP_LOG2>(a, b)) \
    OP(LOG10) GIVES(elementary<DT_OP_LOG10>(a, b)) \
    OP(LOG1P) GIVES(elementary<DT_OP_LOG1P>(a, b)) \
    OP(RSQRT) GIVES(elementary<DT_OP_RSQRT>(a, b)) \
    OP(SIN) GIVES(elementary<DT_OP_SIN>(a, b)) \
    OP(COS) GIVES(elementary<DT_OP_COS>(a, b)) \
    OP(TAN) GIVES(elementary<DT_OP_TAN>(a, b)) \
    OP(ASIN) GIVES(elementary<DT_OP_ASIN>(a, b)) \
    OP(ACOS) GIVES(elementary<DT_OP_ACOS>(a, b)) \
    OP(ATAN) GIVES(elementary<DT_OP_ATAN>(a, b)) \
    OP(SINH) GIVES(elementary<DT_OP_SINH>(a, b)) \
    OP(COSH) GIVES(elementary<DT_OP_COSH>(a, b)) \
    OP(TANH) GIVES(elementary<DT_OP_TANH>(a, b)) \
    OP(ASINH) GIVES(elementary<DT_OP_ASINH>(a, b)) \
    OP(ACOSH) GIVES(elementary<DT_OP_ACOSH>(a, b)) \
    OP(ATANH) GIVES(elementary<DT_OP_ATANH>(a, b)) \
    OP(ERF) GIVES(elementary<DT_OP_ERF>(a, b)) \
    OP(ATAN2) GIVES(elementary<DT_OP_ATAN2>(a, b)) \
    OP(HYPOT) GIVES(elementary<DT_OP_HYPOT>(a, b)) \
    OP(SIGMOID) GIVES(sigmoid(a)) \
    OP(SILU) GIVES(float_multiply(a, sigmoid(a))) \
    OP(GELU) GIVES(gelu(a)) \
    OP(GELU_TANH) GIVES(gelu_tanh(a)) \
    OP(SOFTPLUS) OP(LOGADDEXP) GIVES(logaddexp(a, op == DT_OP_SOFTPLUS ? Word(0) : b))

/* complex_result, in kernels/floating.h. */
#define GPU_COMPLEX_OPS(OP, GIVES) \
    OP(ADD) GIVES(complex_add(a, b)) \
    OP(SUBTRACT) GIVES(complex_add(a, complex_negative(b))) \
    OP(MULTIPLY) GIVES(complex_multiply(a, b)) \
    OP(DIVIDE) GIVES(complex_divide(a, b)) \
    OP(NEGATIVE) GIVES(complex_negative(a)) \
    OP(ABS) GIVES(real_element(complex_abs(a))) \
    OP(EQUAL) OP(NOT_EQUAL) \
        GIVES(real_element(Word(complex_equal(a, b) == (op == DT_OP_EQUAL))))

/* clang-format on */

/* For a kernel's switch. The host launches no other operation, so its `default` is not reached. */
#define GPU_CASE(id) case DT_OP_##id:
#define GPU_RETURN(result) return result;

#endif
