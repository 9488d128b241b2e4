/* The derivatives of the functions, in forms that neither cancel nor overflow early. */
#include "formula.h"

static const double ln_2 = 0.6931471805599453, ln_10 = 2.302585092994046;
static const double root_of_half = 0.7071067811865476, two_over_root_of_pi = 1.1283791670955126;

static term one_less_square(formula *f, term x) {
    return times(f, minus(f, dt_of_float(1), x), plus(f, dt_of_float(1), x));
}

static term slope_of_erf(formula *f, term x) {
    return scaled(f, two_over_root_of_pi, unary(f, DT_OP_EXP, negated(f, times(f, x, x))));
}

/* Beyond 1000 every activation has a slope of 0 or 1, and its formula could give 0 * inf. */
static term within_reach(formula *f, term x) {
    return ternary(f, DT_OP_CLIP, x, dt_of_float(-1000), dt_of_float(1000));
}

/* Of x sigmoid(w), given x times the slope of w. */
static term slope_of_gated(formula *f, term w, term x_by_slope) {
    term rest = times(f, x_by_slope, unary(f, DT_OP_SIGMOID, negated(f, w)));
    return times(f, unary(f, DT_OP_SIGMOID, w), plus(f, dt_of_float(1), rest));
}

static term slope_of_gelu(formula *f, term x) {
    term z = scaled(f, root_of_half, x);
    term share =
        choose(f, binary(f, DT_OP_LESS, x, dt_of_float(-1)), over(f, unary(f, DT_OP_GELU, x), x),
               scaled(f, 0.5, plus(f, dt_of_float(1), unary(f, DT_OP_ERF, z))));
    return plus(f, share, times(f, scaled(f, 0.5, z), slope_of_erf(f, z)));
}

static term slope_of_gelu_tanh(formula *f, term x) {
    const double root_of_8_over_pi = 1.5957691216057308;
    term linear = scaled(f, root_of_8_over_pi, x);
    term cubic = times(f, linear, scaled(f, 0.044715, times(f, x, x)));
    return slope_of_gated(f, plus(f, linear, cubic), plus(f, linear, scaled(f, 3, cubic)));
}

static term of_unary(formula *f, dt_op op, term g, term x) {
    term one = dt_of_float(1);
    switch (op) {
    case DT_OP_EXP:
    case DT_OP_EXPM1:
        return times(f, g, unary(f, DT_OP_EXP, x));
    case DT_OP_EXP2:
        return times(f, g, scaled(f, ln_2, unary(f, op, x)));
    case DT_OP_LOG:
        return over(f, g, x);
    case DT_OP_LOG2:
    case DT_OP_LOG10:
        return over(f, scaled(f, 1 / (op == DT_OP_LOG2 ? ln_2 : ln_10), g), x);
    case DT_OP_LOG1P:
        return over(f, g, plus(f, one, x));
    case DT_OP_RSQRT:
        return times(f, g, over(f, scaled(f, -0.5, unary(f, op, x)), x));
    case DT_OP_SIN:
        return times(f, g, unary(f, DT_OP_COS, x));
    case DT_OP_COS:
        return negated(f, times(f, g, unary(f, DT_OP_SIN, x)));
    case DT_OP_TAN:
    case DT_OP_TANH: {
        term cosine = unary(f, op == DT_OP_TAN ? DT_OP_COS : DT_OP_COSH, x);
        return over(f, over(f, g, cosine), cosine);
    }
    case DT_OP_ASIN:
    case DT_OP_ACOS:
        g = over(f, g, unary(f, DT_OP_SQRT, one_less_square(f, x)));
        return op == DT_OP_ASIN ? g : negated(f, g);
    case DT_OP_ATAN:
        return over(f, g, ternary(f, DT_OP_FMA, x, x, one));
    case DT_OP_SINH:
        return times(f, g, unary(f, DT_OP_COSH, x));
    case DT_OP_COSH:
        return times(f, g, unary(f, DT_OP_SINH, x));
    case DT_OP_ASINH:
        return over(f, g, binary(f, DT_OP_HYPOT, x, one));
    case DT_OP_ACOSH:
        g = over(f, g, unary(f, DT_OP_SQRT, minus(f, x, one)));
        return over(f, g, unary(f, DT_OP_SQRT, plus(f, x, one)));
    case DT_OP_ATANH:
        return over(f, g, one_less_square(f, x));
    case DT_OP_ERF:
        return times(f, g, slope_of_erf(f, x));
    case DT_OP_SIGMOID:
        return times(f, g, times(f, unary(f, op, x), unary(f, op, negated(f, x))));
    case DT_OP_SILU:
        x = within_reach(f, x);
        return times(f, g, slope_of_gated(f, x, x));
    case DT_OP_GELU:
        return times(f, g, slope_of_gelu(f, within_reach(f, x)));
    case DT_OP_GELU_TANH:
        return times(f, g, slope_of_gelu_tanh(f, within_reach(f, x)));
    case DT_OP_SOFTPLUS:
        return times(f, g, unary(f, DT_OP_SIGMOID, x));
    default:
        return no_derivative(f, op, g);
    }
}

static term of_binary(formula *f, dt_op op, term g, term own, term other, int input) {
    term zero = dt_of_float(0);
    if (op == DT_OP_LOGADDEXP) {
        /* Equal infinities have no difference. */
        term lead = choose(f, binary(f, DT_OP_EQUAL, own, other), zero, minus(f, own, other));
        return times(f, g, unary(f, DT_OP_SIGMOID, lead));
    }
    if (op != DT_OP_HYPOT && op != DT_OP_ATAN2) {
        return no_derivative(f, op, g);
    }
    term radius = binary(f, DT_OP_HYPOT, own, other);
    term slope = op == DT_OP_HYPOT
                     ? over(f, own, radius)
                     : over(f, over(f, input == 0 ? other : negated(f, other), radius), radius);
    return times(f, g, choose(f, binary(f, DT_OP_EQUAL, radius, zero), zero, slope));
}

term dt_function_derivative(formula *f, const dt_origin *origin, term g, int input) {
    term own = operand(f, origin, input);
    return dt_value_count(origin->op) == 1
               ? of_unary(f, origin->op, g, own)
               : of_binary(f, origin->op, g, own, operand(f, origin, 1 - input), input);
}
