/* The functions as scalar loops over the C library. */
#include "functions.h"
#include "portable/loops.h"

#include <fenv.h>

static f64 rsqrt_of(f64 x) {
    return 1 / sqrt(x);
}

/* On x86-64 it runs in the x87 unit, which is still in the caller's mode. */
static f64 in_long_double(long double (*function)(long double), f64 x) {
    fenv_t mode;
    fegetenv(&mode);
    fesetenv(FE_DFL_ENV);
    volatile const f64 result = (f64)function(x);
    fesetenv(&mode);
    return result;
}

#define DEFINE_CIRCULAR(name)                                                                      \
    static f64 name##_of(f64 x) {                                                                  \
        return fabs(x) >= CPU_HUGE_ANGLE ? in_long_double(name##l, x) : name(x);                   \
    }
DEFINE_CIRCULAR(sin)
DEFINE_CIRCULAR(cos)
DEFINE_CIRCULAR(tan)

static f64 sigmoid_of(f64 x) {
    f64 e = exp(-fabs(x));
    return (x < 0 ? e : 1) / (1 + e);
}

/* x times a weight from 0 to 1. The limit at -inf is -0. */
static f64 weighted(f64 x, f64 weight) {
    return x == -INFINITY ? -0.0 : x * weight;
}

static f64 silu_of(f64 x) {
    return weighted(x, sigmoid_of(x));
}

static f64 gelu_of(f64 x) {
    return weighted(x, erfc(x * -CPU_SQRT_HALF) / 2);
}

/* (1 + tanh(z)) / 2 is sigmoid(2z). */
static f64 gelu_tanh_of(f64 x) {
    return weighted(x, sigmoid_of(x * (CPU_GELU_LINEAR + CPU_GELU_CUBIC * (x * x))));
}

static f64 logaddexp_of(f64 a, f64 b) {
    f64 distance = a == b ? 0 : fabs(a - b); /* equal infinities have no difference */
    return MAX(a, b) + log1p(exp(-distance));
}

static f64 softplus_of(f64 x) {
    return logaddexp_of(x, 0);
}

/* C has hypot(inf, NaN) be inf, but libraries make an exception of a signalling NaN. */
static f64 hypot_of(f64 a, f64 b) {
    return isinf(a) || isinf(b) ? INFINITY : hypot(a, b);
}

/* X(id, function) */
/* clang-format off */
#define UNARY_FUNCTIONS(X)                                                                         \
    X(EXP, exp) X(EXP2, exp2) X(EXPM1, expm1) X(LOG, log) X(LOG2, log2) X(LOG10, log10)            \
    X(LOG1P, log1p) X(RSQRT, rsqrt_of) X(SIN, sin_of) X(COS, cos_of) X(TAN, tan_of) X(ASIN, asin)  \
    X(ACOS, acos) X(ATAN, atan) X(SINH, sinh) X(COSH, cosh) X(TANH, tanh) X(ASINH, asinh)          \
    X(ACOSH, acosh) X(ATANH, atanh) X(ERF, erf) X(SIGMOID, sigmoid_of) X(SILU, silu_of)            \
    X(GELU, gelu_of) X(GELU_TANH, gelu_tanh_of) X(SOFTPLUS, softplus_of)
#define BINARY_FUNCTIONS(X) X(ATAN2, atan2) X(HYPOT, hypot_of) X(LOGADDEXP, logaddexp_of)
/* clang-format on */

#define DEFINE_UNARY(id, function)                                                                 \
    KERNEL(function##_f32, work->count, f32, LOAD(f32, a, 0), (f32)function((f64)a))               \
    KERNEL(function##_f64, work->count, f64, LOAD(f64, a, 0), function(a))
UNARY_FUNCTIONS(DEFINE_UNARY)

#define DEFINE_BINARY(id, function)                                                                \
    SCALAR_BINARY(function##_f32, f32, (f32)function((f64)a, (f64)b))                              \
    SCALAR_BINARY(function##_f64, f64, function(a, b))
BINARY_FUNCTIONS(DEFINE_BINARY)

#define ROW(id, function) [DT_OP_##id] = {function##_f32, function##_f64},
const cpu_plain_function cpu_plain_functions[DT_OP_END] = {UNARY_FUNCTIONS(ROW)
                                                               BINARY_FUNCTIONS(ROW)};

void cpu_fill_plain_functions(cpu_kernels *table) {
    for (dt_op op = DT_NO_OP + 1; op < DT_OP_END; op++) {
        if (cpu_plain_functions[op].f32) {
            table->op[op][DT_F32] = cpu_plain_functions[op].f32;
            table->op[op][DT_F64] = cpu_plain_functions[op].f64;
        }
    }
}
