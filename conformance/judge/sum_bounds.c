/* A backend may add in any order. So a sum is pinned where every order gives the exact result, and
 * elsewhere it has the forward error bound. */
#include "bounds.h"

#include "element.h"
#include "operands.h"
#include "row_bounds.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* What the bound needs to know of the terms of one sum. A term has one factor for each value. */
typedef struct sum_stats {
    dt_dtype dtype; /* of the result */
    double count;
    double divisor;
    double size;       /* of the exact result */
    double total;      /* of the terms' magnitudes */
    double tf32_total; /* the same, with each subnormal factor as the least normal f32 */
    double peak;       /* no partial sum is larger */
    double unit;       /* every term is a multiple of it */
    bool fits_in_tf32; /* every factor does */
} sum_stats;

double lowest_bit(double value) {
    if (value == 0 || !isfinite(value)) {
        return INFINITY;
    }
    /* Clearing the lowest set bit of the fraction takes away just that much. */
    double size = fabs(value), rest;
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    bits = bits << (65 - DBL_MANT_DIG) ? bits & (bits - 1) : 0;
    memcpy(&rest, &bits, sizeof rest);
    return size - rest;
}

static void add_terms(sum_stats *sum, const terms *factors, int inputs) {
    double units[DT_MAX_INPUTS];
    for (int i = 0; i < inputs; i++) {
        units[i] = 0x1p500;
    }
    for (int64_t k = 0; k < factors[0].count; k++) {
        double term = 1, tf32_term = 1;
        for (int i = 0; i < inputs; i++) {
            double real = term_value(&factors[i], k, 0);
            double imaginary = term_value(&factors[i], k, 1);
            double size = fabs(real) + fabs(imaginary), normal = size > 0 ? fmax(size, FLT_MIN) : 0;
            double bit = fmin(lowest_bit(real), lowest_bit(imaginary));
            term *= size;
            tf32_term *= normal;
            units[i] = fmin(units[i], bit);
            sum->fits_in_tf32 &= normal < bit * (1 << TF32_PRECISION);
        }
        sum->total += term;
        sum->tf32_total += tf32_term;
    }
    for (int i = 0; i < inputs; i++) {
        sum->unit *= units[i];
    }
}

static bool is_exact_in(const sum_stats *sum, dt_dtype accumulator) {
    bool fits = sum->peak < sum->unit / unit_roundoff(accumulator) &&
                sum->peak <= largest_value(accumulator) && sum->unit >= ulp_at(accumulator, 0);
    return (fits || sum->total == 0) && lowest_bit(sum->divisor) == sum->divisor;
}

/* Each term is rounded at most `count` times, in any order (Jeannerod and Rump, 2013). Three more
 * roundings cover a conversion and a mean's division, and the factor 3 covers complex products. */
static double bound_in(const sum_stats *sum, dt_dtype accumulator) {
    double roundings = (sum->count + 3) * (parts_of(sum->dtype) > 1 ? 3 : 1);
    double each = unit_roundoff(accumulator) * sum->total / sum->divisor + ulp_at(accumulator, 0);
    double error = roundings * each, size = sum->size + error;
    return error + ulp_at(sum->dtype, size) + ulp_at(DT_F64, size);
}

/* Adds the bounds of the other accumulators. Returns whether one of them may miss an exact sum. */
static bool widen(const sum_stats *sum, dt_op op, double *bounds) {
    dt_dtype dtype = sum->dtype;
    if (is_narrow(dtype)) {
        bounds[DT_ACCUMULATE_NARROW] =
            sum->peak > largest_value(dtype) ? INFINITY : bound_in(sum, dtype);
        return !is_exact_in(sum, dtype);
    }
    if (dt_builtin_twin(dtype) == DT_F32 && op == DT_OP_MATMUL) {
        bounds[DT_ACCUMULATE_TF32] =
            bounds[DT_ACCUMULATE_WIDE] + 2.01 * ldexp(sum->tf32_total, 1 - TF32_PRECISION);
        return !sum->fits_in_tf32;
    }
    return false;
}

/* Bounds a sum whose terms are in `sum`. */
static void bound_terms(sum_stats sum, dt_op op, element_bound *found) {
    dt_dtype dtype = sum.dtype, accumulator = working_dtype(dtype);
    bool saturates = dt_format_of(dt_format_of(dtype)->part)->specials == DT_FINITE;
    if (saturates) {
        found->exact[0] =
            copysign(fmin(fabs(found->exact[0]), largest_value(dtype)), found->exact[0]);
    }
    sum.size = fabs(found->exact[0]) + fabs(found->exact[1]);
    /* A real partial sum is at most the total of the terms of one sign. */
    bool one_sign = parts_of(dtype) == 1 && !saturates;
    sum.peak = one_sign ? (sum.total + sum.size * sum.divisor) / 2 : sum.total;

    found->bounds[DT_ACCUMULATE_WIDE] = bound_in(&sum, accumulator);
    bool may_be_missed = widen(&sum, op, found->bounds);
    found->marks = !is_exact_in(&sum, accumulator) ? MARK_BOUNDED
                   : may_be_missed                 ? DT_BY(ACCUMULATE)
                                                   : 0;
}

void bound_sum(element_ref at, dt_dtype dtype, const dt_accuracy *accuracy, element_bound *found) {
    int inputs = dt_value_count(at.call->args.op);
    terms factors[DT_MAX_INPUTS] = {0};
    for (int i = 0; i < inputs; i++) {
        factors[i] = terms_of(at, i);
    }
    sum_stats sum = {.dtype = dtype,
                     .count = (double)factors[0].count,
                     .divisor = accuracy->kind == DT_ACCURACY_MEAN ? (double)factors[0].count : 1,
                     .unit = 1,
                     .fits_in_tf32 = true};
    add_terms(&sum, factors, inputs);
    bound_terms(sum, at.call->args.op, found);
}

dt_status bound_running_sums(element_ref first, bound_visitor *visit, dt_error *error) {
    const expectation *expected = &first.call->expected[0];
    const terms row = row_of(first);
    int parts = parts_of(expected->dtype);
    sum_stats sum = {.dtype = expected->dtype, .divisor = 1, .unit = INFINITY};
    dt_status status = DT_OK;
    for (int64_t k = 0; status == DT_OK && k < row.count; k++) {
        element_ref at = result_in_row(first, k);
        const terms last = terms_of(at, 0);
        sum_stats alone = {.unit = 1};
        add_terms(&alone, &last, 1);
        sum.count++;
        sum.total += alone.total;
        sum.unit = fmin(sum.unit, alone.unit);

        const double *exact = expected->exact + at.index * parts;
        element_bound found = {.exact = {exact[0], parts > 1 ? exact[1] : 0}};
        const void *rounded = element_at(expected->values, expected->dtype, at.index);
        if (!(classify(expected->dtype, rounded) & (IS_NAN | IS_INF))) {
            bound_terms(sum, at.call->args.op, &found);
            status = visit(at, &found, error);
        }
    }
    return status;
}
