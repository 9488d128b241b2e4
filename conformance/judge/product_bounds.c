/* A backend may multiply in any order. So `prod` is pinned where every order gives the exact
 * result, open where only some orders overflow, and elsewhere it has the forward error bound. */
#include "row_bounds.h"

#include "element.h"
#include "operands.h"

#include <math.h>

/* These products are over the factors that are finite and not zero. */
typedef struct factor_stats {
    double peak;     /* of the magnitudes above 1: no partial product is larger */
    double trough;   /* of those below 1: none is smaller */
    double odd_part; /* of the odd integers that the factors are a power of two times */
    double unit;     /* of the lowest bits below 1: every partial product is a multiple of it */
    double rounding; /* the count of factors that are not powers of two */
    double count;
    bool is_negative; /* the whole product */
    unsigned classes; /* those of all the factors */
} factor_stats;

static factor_stats stats_of(element_ref at) {
    terms row = row_of(at);
    factor_stats stats = {1, 1, 1, 1, .count = (double)row.count};
    for (int64_t k = 0; k < row.count; k++) {
        unsigned classes = classify(row.dtype, term_at(&row, k));
        stats.classes |= classes;
        stats.is_negative ^= (classes & IS_NEGATIVE) != 0;
        if (!(classes & (IS_NAN | IS_INF | IS_ZERO))) {
            double size = fabs(term_value(&row, k, 0)), bit = lowest_bit(size);
            stats.peak *= fmax(size, 1);
            stats.trough *= fmin(size, 1);
            stats.odd_part *= size / bit;
            stats.unit *= fmin(bit, 1);
            stats.rounding += size != bit;
        }
    }
    return stats;
}

static bool is_exact_in(const factor_stats *stats, dt_dtype accumulator) {
    bool fits =
        stats->odd_part < 1 / unit_roundoff(accumulator) && stats->unit >= ulp_at(accumulator, 0);
    return stats->peak <= largest_value(accumulator) && (fits || (stats->classes & IS_ZERO));
}

/* The relative error of `rounding` roundings, which is unlimited once it reaches 1. */
static double growth_in(const factor_stats *stats, dt_dtype accumulator) {
    double first_order = stats->rounding * unit_roundoff(accumulator);
    return first_order < 1 ? first_order / (1 - first_order) : INFINITY;
}

static bool may_overflow(const factor_stats *stats, dt_dtype accumulator) {
    return !is_exact_in(stats, accumulator) &&
           stats->peak * (1 + growth_in(stats, accumulator)) > largest_value(accumulator);
}

static bool may_underflow(const factor_stats *stats, dt_dtype accumulator) {
    return stats->trough < least_normal_of(accumulator) * (1 + growth_in(stats, accumulator));
}

/* What a partial product loses to underflow is later multiplied by `peak` at most. */
static double bound_in(const factor_stats *stats, dt_dtype accumulator, dt_dtype dtype,
                       double exact) {
    double growth = growth_in(stats, accumulator);
    double lost = may_underflow(stats, accumulator)
                      ? stats->count * ulp_at(accumulator, 0) * stats->peak * (1 + growth)
                      : 0;
    double error = isinf(growth) ? INFINITY : growth * fabs(exact) + lost;
    return error + ulp_at(dtype, fabs(exact) + error);
}

static bool is_open(const factor_stats *stats, dt_dtype accumulator) {
    if (stats->classes & IS_INF) {
        return !(stats->classes & IS_ZERO) && may_underflow(stats, accumulator);
    }
    return may_overflow(stats, accumulator) && (stats->trough < 1 || (stats->classes & IS_ZERO));
}

dt_status bound_product(element_ref at, bound_visitor *visit, dt_error *error) {
    const expectation *expected = &at.call->expected[0];
    const factor_stats stats = stats_of(at);
    dt_dtype dtype = expected->dtype, wide = working_dtype(dtype);
    if (!(stats.classes & IS_NAN) && is_open(&stats, wide)) {
        return visit(at, &(element_bound){.marks = MARK_OPEN}, error);
    }
    if (classify(dtype, element_at(expected->values, dtype, at.index)) & (IS_NAN | IS_INF)) {
        return DT_OK;
    }
    double exact = expected->exact[at.index];
    if (dt_format_of(dtype)->specials == DT_FINITE) {
        exact = copysign(fmin(fabs(exact), largest_value(dtype)), exact);
    }
    element_bound found = {.exact = {exact}, .bounds = {bound_in(&stats, wide, dtype, exact)}};
    if (is_narrow(dtype)) {
        found.bounds[DT_ACCUMULATE_NARROW] =
            may_overflow(&stats, dtype) ? INFINITY : bound_in(&stats, dtype, dtype, exact);
    }
    found.marks = !is_exact_in(&stats, wide)    ? MARK_BOUNDED
                  : !is_exact_in(&stats, dtype) ? DT_BY(ACCUMULATE)
                                                : 0;
    return visit(at, &found, error);
}

/* The stored bound is infinite where a partial product may overflow. Then the result is not finite,
 * or it has been saturated, or the order was one that the forward bound covers. */
bool narrow_product_can_give(element_ref at) {
    const factor_stats stats = stats_of(at);
    dt_dtype dtype = at.call->expected[0].dtype;
    double actual = part_value(dtype_at(at), actual_at(at), 0);
    double exact = at.call->expected[0].exact[at.index];
    if (actual != 0 && !isnan(actual) && (actual < 0) != stats.is_negative) {
        return false;
    }
    if (!isfinite(actual)) {
        return may_overflow(&stats, dtype);
    }
    bool saturates = !has_inf_code(dt_format_of(dtype)) && may_overflow(&stats, dtype);
    bool has_shrunk = saturates && actual != 0 && fabs(actual) <= fabs(exact);
    return has_shrunk || fabs(actual - exact) <= bound_in(&stats, dtype, dtype, exact);
}
