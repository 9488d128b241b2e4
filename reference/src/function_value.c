#include <dtcheck/function.h>

#include <math.h>

static long double sigmoid(long double x) {
    long double small = expl(-fabsl(x));
    return (x < 0 ? small : 1) / (1 + small);
}

/* x times a share of it from 0 to 1, with the limit at -inf. */
static long double gated(long double x, long double share) {
    return isinf(x) && x < 0 ? -0.0L : x * share;
}

static long double gelu(long double x) {
    return gated(x, erfcl(-x * sqrtl(0.5L)) / 2);
}

/* (1 + tanh(z)) / 2 is sigmoid(2 z), which does not cancel. */
static long double gelu_tanh(long double x) {
    const long double root_of_8_over_pi = 1.5957691216057307117597842397375274739L;
    return gated(x, sigmoid(root_of_8_over_pi * x * (1 + 0.044715L * x * x)));
}

static long double logaddexp(long double a, long double b) {
    return a == b ? a + logl(2) : fmaxl(a, b) + log1pl(expl(-fabsl(a - b)));
}

static long double (*const from_libm[DT_OP_END])(long double) = {
    [DT_OP_SQRT] = sqrtl, [DT_OP_EXP] = expl,     [DT_OP_EXP2] = exp2l,   [DT_OP_EXPM1] = expm1l,
    [DT_OP_LOG] = logl,   [DT_OP_LOG2] = log2l,   [DT_OP_LOG10] = log10l, [DT_OP_LOG1P] = log1pl,
    [DT_OP_SIN] = sinl,   [DT_OP_COS] = cosl,     [DT_OP_TAN] = tanl,     [DT_OP_ASIN] = asinl,
    [DT_OP_ACOS] = acosl, [DT_OP_ATAN] = atanl,   [DT_OP_SINH] = sinhl,   [DT_OP_COSH] = coshl,
    [DT_OP_TANH] = tanhl, [DT_OP_ASINH] = asinhl, [DT_OP_ACOSH] = acoshl, [DT_OP_ATANH] = atanhl,
    [DT_OP_ERF] = erfl,
};

long double dt_function_value(dt_op op, double a, double b) {
    switch (op) {
    case DT_OP_DIVIDE:
        return (long double)a / b;
    case DT_OP_RECIPROCAL:
        return 1.0L / a;
    case DT_OP_RSQRT:
        return 1 / sqrtl(a);
    case DT_OP_POW:
        return powl(a, b);
    case DT_OP_ATAN2:
        return atan2l(a, b);
    case DT_OP_HYPOT:
        return hypotl(a, b);
    case DT_OP_SIGMOID:
        return sigmoid(a);
    case DT_OP_SILU:
        return gated(a, sigmoid(a));
    case DT_OP_GELU:
        return gelu(a);
    case DT_OP_GELU_TANH:
        return gelu_tanh(a);
    case DT_OP_SOFTPLUS:
        return logaddexp(a, 0);
    case DT_OP_LOGADDEXP:
        return logaddexp(a, b);
    default:
        return op > DT_NO_OP && op < DT_OP_END && from_libm[op] ? from_libm[op](a) : NAN;
    }
}
