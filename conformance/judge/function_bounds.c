#include "function_bounds.h"

#include "element.h"

#include <dtcheck/function.h>
#include <float.h>
#include <math.h>

/* The arithmetic that a formula is worked in. */
typedef struct precision {
    double roundoff;
    double underflow; /* what a tiny result may lose */
} precision;

static precision working_precision(dt_dtype dtype, const rule_config *config) {
    bool flushes = config && (config->rules.value[DT_RULE_SUBNORMALS] & DT_FLUSH_OUTPUTS);
    return working_dtype(dtype) == DT_F64 ? (precision){0x1p-53, flushes ? DBL_MIN : DBL_TRUE_MIN}
                                          : (precision){0x1p-24, flushes ? FLT_MIN : FLT_TRUE_MIN};
}

/* At least `count` ulps of `value`. */
static double ulps_of(precision in, double count, double value) {
    return count * (2 * in.roundoff * fabs(value) + in.underflow);
}

static double step_ulps(dt_op step) {
    return dt_operation_of(step)->accuracy.ulps;
}

/* e / (1 + e) or 1 / (1 + e), with e = exp(-|x|). */
static double sigmoid_error(precision in, double x) {
    double e = exp(-fabs(x));
    return ulps_of(in, step_ulps(DT_OP_EXP), e) / ((1 + e) * (1 + e)) +
           ulps_of(in, 1, (x < 0 ? e : 1) / (1 + e));
}

/* x/2 (1 + step(z)), where z has `z_ulps` of error and the step has that slope. */
static double gate_error(precision in, dt_op step, double x, double y, double z, double z_ulps,
                         double slope) {
    double from_z = slope > 0 ? ulps_of(in, z_ulps, z) * slope : 0;
    return fabs(x) / 2 * (step_ulps(step) * in.roundoff + from_z) + ulps_of(in, 1, y);
}

/* max + log1p(exp(-gap)), where the gap has `gap_ulps` of error. */
static double log_sum_error(precision in, double gap, double gap_ulps, double y) {
    double e = exp(-gap), from_gap = e > 0 ? e * ulps_of(in, gap_ulps, gap) : 0;
    return (ulps_of(in, step_ulps(DT_OP_EXP), e) + from_gap) / (1 + e) +
           ulps_of(in, step_ulps(DT_OP_LOG1P), log1p(e)) + ulps_of(in, 0.5, y);
}

static double formula_error(dt_op op, precision in, double x, double other, double y) {
    const double two_over_root_pi = 1.1283791670955126, root_half = 0.7071067811865476;
    switch (op) {
    case DT_OP_SIGMOID:
        return sigmoid_error(in, x);
    case DT_OP_SILU:
        return fabs(x) * sigmoid_error(in, x) + ulps_of(in, 0.5, y);
    case DT_OP_GELU: {
        double z = x * root_half;
        return gate_error(in, DT_OP_ERF, x, y, z, 1, two_over_root_pi * exp(-z * z));
    }
    case DT_OP_GELU_TANH: {
        double z = two_over_root_pi * root_half * x * (1 + 0.044715 * x * x), e = exp(-2 * fabs(z));
        return gate_error(in, DT_OP_TANH, x, y, z, 3.5, 4 * e / ((1 + e) * (1 + e)));
    }
    case DT_OP_SOFTPLUS:
        return log_sum_error(in, fabs(x), 0, y);
    default:
        return log_sum_error(in, fabs(x - other), 0.5, y);
    }
}

double function_bound(dt_op op, dt_dtype dtype, double a, double b, double value,
                      const rule_config *config) {
    const dt_accuracy *accuracy = &dt_operation_of(op)->accuracy;
    double ulp = ulp_at(dtype, value);
    switch (accuracy->kind) {
    case DT_ACCURACY_FORMULA:
        return formula_error(op, working_precision(dtype, config), a, b, value) + ulp;
    case DT_ACCURACY_ULPS:
        return ulps_in(dtype, accuracy->ulps) * ulp;
    default:
        return ulp / 2;
    }
}

/* C99 fixes every NaN and pole, and the results 0, 1 and inf at the inputs 0 and inf. At the input
 * 1 it fixes the zeros, and the powers. It also fixes hypot(x, 0). */
static bool is_special(dt_op op, const exact_result *exact) {
    bool zero_input = false, infinite_input = false;
    for (int i = 0; i < exact->input_count; i++) {
        zero_input = zero_input || exact->inputs[i] == 0;
        infinite_input = infinite_input || !isfinite(exact->inputs[i]);
    }
    double y = exact->value;
    if (dt_operation_of(op)->accuracy.kind == DT_ACCURACY_FORMULA) {
        return infinite_input;
    }
    return !isfinite(y) || ((zero_input || infinite_input) && (y == 0 || fabs(y) == 1)) ||
           (exact->inputs[0] == 1 && (y == 0 || op == DT_OP_POW)) ||
           (zero_input && op == DT_OP_HYPOT);
}

static double as_read(double input, dt_dtype dtype, const rule_config *config) {
    bool flushes = config && (config->rules.value[DT_RULE_SUBNORMALS] & DT_FLUSH_INPUTS) &&
                   dt_format_of(dtype)->kind != DT_KIND_SCALE;
    return flushes && fabs(input) < least_normal_of(dtype) ? copysign(0, input) : input;
}

exact_result exact_function_result(dt_op op, dt_dtype dtype, double a, double b,
                                   const rule_config *config) {
    a = as_read(a, dtype, config);
    b = as_read(b, dtype, config);
    long double wide = dt_function_value(op, a, b);
    exact_result exact = {
        .inputs = {a, b}, .input_count = dt_operation_of(op)->inputs, .value = (double)wide};
    /* A result just past the range of f64 is still near enough to have a bound. */
    if (dtype == DT_F64 && op != DT_OP_POW && isinf(exact.value) && fabsl(wide) / 2 < DBL_MAX) {
        exact.value = copysign(DBL_MAX, exact.value);
    }
    exact.is_special = is_special(op, &exact);
    exact.ulp = ulp_at(dtype, exact.value);
    if (!exact.is_special) {
        exact.rest = (double)((wide - exact.value) / ulp_at(DT_F64, exact.value));
        exact.bound = function_bound(op, dtype, a, b, exact.value, config);
    }
    return exact;
}

double error_in_ulps(const exact_result *exact, double actual) {
    double rest = exact->rest ? exact->rest * (ulp_at(DT_F64, exact->value) / exact->ulp) : 0;
    double error = fabs((actual - exact->value) / exact->ulp - rest);
    return exact->doubt > 0 ? fmax(error - exact->doubt / exact->ulp, 0) : error;
}

double allowed_ulps(const exact_result *exact, const declared_accuracy *accuracy) {
    double x = exact->input_count ? exact->inputs[0] : 0;
    return declared_ulps(accuracy, x, exact->ulp, exact->bound / exact->ulp);
}
