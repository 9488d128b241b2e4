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
    OP(ISNAN) OP(ISINF) GIVES(truth(is_special(recipe.op, in.a, recipe.formats[1])))

/* integer_result, in kernels/integer.h. A negative shift count, being extended, is past any
 * width. */
#define GPU_INTEGER_OPS(OP, GIVES) \
    OP(ADD) GIVES(a.value + b.value) \
    OP(SUBTRACT) GIVES(a.value - b.value) \
    OP(MULTIPLY) GIVES(a.value * b.value) \
    OP(FLOOR_DIVIDE) OP(REMAINDER) GIVES(integer_divide(op, a, b)) \
    OP(POW) GIVES(integer_pow(a, b)) \
    OP(MINIMUM) GIVES(integer_less(b, a) ? b.value : a.value) \
    OP(MAXIMUM) GIVES(integer_less(a, b) ? b.value : a.value) \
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
    OP(POW) GIVES(float_pow(a, b)) \
    OP(MINIMUM) GIVES(float_minimum(a, b)) \
    OP(MAXIMUM) GIVES(float_maximum(a, b)) \
    OP(SQRT) GIVES(float_sqrt(a)) \
    OP(NEGATIVE) GIVES(negated(a)) \
    OP(ABS) GIVES(magnitude_of(a)) \
    OP(SIGN) GIVES(is_zero(a) || is_nan(a) ? a : sign_of(a) | one<Word>()) \
    OP(FLOOR) OP(CEIL) OP(TRUNC) OP(ROUND) GIVES(float_integral(op, a)) \
    OP(EQUAL) OP(NOT_EQUAL) OP(LESS) OP(LESS_EQUAL) OP(GREATER) OP(GREATER_EQUAL) \
        GIVES(compared(op, float_less(a, b), float_equal(a, b), float_less(b, a)))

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
