#include <dtcheck/function.h>

#include <float.h>
#include <math.h>

/* A number as the sum of two, the second of which is too small to show in the first. */
typedef struct pair {
    long double high, low;
} pair;

static pair sum_of(long double a, long double b) {
    long double sum = a + b, from_b = sum - a;
    return (pair){sum, (a - (sum - from_b)) + (b - from_b)};
}

/* Each part has at most half of the bits, so that products of parts are exact. */
static pair halves_of(long double x) {
    long double scaled = x * ((1ULL << (LDBL_MANT_DIG + 1) / 2) + 1);
    long double high = scaled - (scaled - x);
    return (pair){high, x - high};
}

static pair times(pair a, long double b) {
    pair x = halves_of(a.high), y = halves_of(b);
    long double product = a.high * b;
    long double lost = x.high * y.high - product + x.high * y.low + x.low * y.high + x.low * y.low;
    return sum_of(product, lost + a.low * b);
}

static long double sigmoid(long double x) {
    long double small = expl(-fabsl(x));
    return (x < 0 ? small : 1) / (1 + small);
}

/* x times a share of it from 0 to 1, with the limit at -inf. */
static long double gated(long double x, long double share) {
    return isinf(x) && x < 0 ? -0.0L : x * share;
}

/* Here both forms of gelu fall so steeply that the rounding of the inner argument would cost up to
 * 11 bits. They keep what that rounding loses, and correct for it to first order. */
static bool is_in_tail(long double x) {
    return x < -1 && x > -200;
}

static long double gelu(long double x) {
    const pair root_of_half = {0x1.6a09e667f3bcdp-1, -0x1.bdd3413b26456p-55};
    if (!is_in_tail(x)) {
        return gated(x, erfcl(-x * (root_of_half.high + root_of_half.low)) / 2);
    }
    pair z = times(root_of_half, -x);
    /* The slope of log(erfc(z)) is about -(z + sqrt(z^2 + 2)). */
    long double share = erfcl(z.high) / 2, slope = z.high + sqrtl(z.high * z.high + 2);
    return x * (share - share * slope * z.low);
}

/* (1 + tanh(z)) / 2 is sigmoid(2 z), which does not cancel. 2 z is linear x + cubic x^3. */
static long double gelu_tanh(long double x) {
    const pair linear = {0x1.9884533d43651p+0, -0x1.cbc0d30ebfd15p-54}; /* sqrt(8 / pi) */
    const pair cubic = {0x1.2444f2a4d8b4bp-4, -0x1.6c843a29d1c70p-61};  /* 0.044715 times that */
    if (!is_in_tail(x)) {
        long double factor = (linear.high + linear.low) + (cubic.high + cubic.low) * x * x;
        return gated(x, sigmoid(factor * x));
    }
    pair second = times(times(cubic, x), x), factor = sum_of(linear.high, second.high);
    factor.low += linear.low + second.low;
    pair argument = times(factor, x);
    long double share = sigmoid(argument.high);
    return x * (share + share * (1 - share) * argument.low);
}

static long double logaddexp(long double a, long double b) {
    return a == b ? a + logl(2) : fmaxl(a, b) + log1pl(expl(-fabsl(a - b)));
}

/* On AMD's processors log10l misses some powers of ten, which a directed rounding would show. */
static long double log_of_base_10(long double x) {
    long double y = log10l(x), power = 1;
    for (int exponent = 0; exponent <= 22 && power <= x; exponent++, power *= 10) {
        y = power == x ? exponent : y;
    }
    return y;
}

static long double (*const from_libm[DT_OP_END])(long double) = {
    [DT_OP_SQRT] = sqrtl,   [DT_OP_EXP] = expl,     [DT_OP_EXP2] = exp2l,   [DT_OP_EXPM1] = expm1l,
    [DT_OP_LOG] = logl,     [DT_OP_LOG2] = log2l,   [DT_OP_LOG1P] = log1pl, [DT_OP_SIN] = sinl,
    [DT_OP_COS] = cosl,     [DT_OP_TAN] = tanl,     [DT_OP_ASIN] = asinl,   [DT_OP_ACOS] = acosl,
    [DT_OP_ATAN] = atanl,   [DT_OP_SINH] = sinhl,   [DT_OP_COSH] = coshl,   [DT_OP_TANH] = tanhl,
    [DT_OP_ASINH] = asinhl, [DT_OP_ACOSH] = acoshl, [DT_OP_ATANH] = atanhl, [DT_OP_ERF] = erfl,
};

static long double estimate(dt_op op, double a, double b) {
    switch (op) {
    case DT_OP_DIVIDE:
        return (long double)a / b;
    case DT_OP_RECIPROCAL:
        return 1.0L / a;
    case DT_OP_RSQRT:
        return 1 / sqrtl(a);
    case DT_OP_LOG10:
        return log_of_base_10(a);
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

static long double above(long double y, long double limit) {
    return y <= limit ? nextafterl(limit, INFINITY) : y;
}

static long double below(long double y, long double limit) {
    return y >= limit ? nextafterl(limit, -INFINITY) : y;
}

static long double smaller_than(long double y, long double limit) {
    return fabsl(y) >= fabsl(limit) ? copysignl(nextafterl(limit, 0), y) : y;
}

/* A function may lie nearer to a simple value than a long double can show: silu(x) is x / 2 and a
 * little more, for a tiny x. An estimate on that value would round as if it were exact, or a tie.
 * So `y` is kept on the side where the true value is. `a` is finite and not zero. */
static long double on_true_side(dt_op op, long double a, long double b, long double y) {
    switch (op) {
    case DT_OP_SIN:
    case DT_OP_TANH:
        return smaller_than(smaller_than(y, a), 1);
    case DT_OP_ATAN:
    case DT_OP_ASINH:
        return smaller_than(y, a);
    case DT_OP_COS:
    case DT_OP_ERF:
        return smaller_than(y, 1);
    case DT_OP_TAN:
    case DT_OP_ASIN:
    case DT_OP_SINH:
    case DT_OP_ATANH:
        return fabsl(a) >= 1 ? y : a > 0 ? above(y, a) : below(y, a);
    case DT_OP_COSH:
        return above(y, 1);
    case DT_OP_EXP:
    case DT_OP_EXP2:
        return a > 0 ? above(y, 1) : below(y, 1);
    case DT_OP_EXPM1:
        return above(above(y, a), -1);
    case DT_OP_LOG1P:
        return below(y, a);
    case DT_OP_SIGMOID:
        return a > 0 ? below(above(y, 0.5L), 1) : below(y, 0.5L);
    case DT_OP_SILU:
    case DT_OP_GELU:
    case DT_OP_GELU_TANH:
        return a > 0 ? below(above(y, a / 2), a) : above(y, a / 2);
    case DT_OP_SOFTPLUS:
        return above(y, a);
    case DT_OP_LOGADDEXP:
        return isfinite(b) ? above(above(y, a), b) : y;
    case DT_OP_HYPOT:
        return isfinite(b) && b != 0 ? above(above(y, fabsl(a)), fabsl(b)) : y;
    case DT_OP_ATAN2:
        return isfinite(b) && b > 0 ? smaller_than(y, a / b) : y;
    default:
        return y;
    }
}

long double dt_function_value(dt_op op, double a, double b) {
    long double y = estimate(op, a, b);
    if (op == DT_OP_LOGADDEXP && a == 0) {
        return isfinite(b) ? above(y, b) : y;
    }
    return isfinite(a) && a != 0 ? on_true_side(op, a, b, y) : y;
}
