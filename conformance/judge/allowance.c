#include "allowance.h"

#include "accumulator_loss.h"
#include "accumulators.h"
#include "block_results.h"
#include "bounds.h"
#include "cast_view.h"
#include "element.h"
#include "exact_results.h"
#include "expected_values.h"
#include "operands.h"
#include "own_results.h"
#include "result_dtype.h"
#include "single_element.h"
#include "zero_range.h"

#include <math.h>

static double distance(dt_dtype dtype, const void *element, double real, double imaginary) {
    return hypot(part_value(dtype, element, 0) - real, part_value(dtype, element, 1) - imaginary);
}

/* Whether the actual value is what the far end of the bound overflows to. */
static bool overflows_within(element_ref at, double far, const rule_config *config) {
    dt_dtype dtype = dtype_at(at);
    if (!(classify(dtype, actual_at(at)) & (IS_INF | IS_NAN))) {
        return false;
    }
    uint64_t result[2];
    dt_view from = dt_dense_view(&far, DT_F64, 0, NULL), to = dt_dense_view(result, dtype, 0, NULL);
    return cast_view(from, to, &config->rules, NULL) == DT_OK &&
           same_element(dtype, actual_at(at), result, false);
}

static bool is_near(element_ref at, const double *exact, int parts, double bound,
                    const rule_config *config) {
    return distance(dtype_at(at), actual_at(at), exact[0], parts > 1 ? exact[1] : 0) <= bound ||
           (parts == 1 && overflows_within(at, exact[0] + copysign(bound, exact[0]), config));
}

/* Whether a rule, or another result dtype, has changed the expected value from the stored one. */
static bool expected_has_changed(element_ref at, const void *expected) {
    const expectation *stored = &at.call->expected[at.output];
    dt_dtype dtype = dtype_at(at);
    return dtype != stored->dtype ||
           !same_element(dtype, expected, element_at(stored->values, dtype, at.index), false);
}

/* A result dtype of the backend's choice may be too small for the exact value. The bound shrinks
 * with the value, or it could cover all of that dtype's range. */
static double bound_in_own_dtype(element_ref at, const void *expected, double exact, double bound) {
    double size = distance(dtype_at(at), expected, 0, 0);
    bool shrinks = dtype_at(at) != at.call->expected[at.output].dtype && size < fabs(exact);
    return shrinks ? bound * (size / fabs(exact)) : bound;
}

/* `accumulate` is the value of that rule whose bound applies. */
static bool is_within_stored_bound(element_ref at, const void *expected, int accumulate,
                                   const rule_config *config) {
    const expectation *stored = &at.call->expected[at.output];
    bool widened = accumulate != DT_ACCUMULATE_WIDE;
    const double *bounds = stored->bounds[accumulate];
    if (!bounds || !stored->bounds[DT_ACCUMULATE_WIDE] || !stored->exact) {
        return false;
    }
    dt_dtype dtype = dtype_at(at);
    int parts = parts_of(stored->dtype);
    const double *exact = stored->exact + at.index * parts, bound = bounds[at.index];
    /* The stored exact value is that of the reference's rules. Where another value is expected, the
     * bound is around that, and around the stored one too only if the two are close. */
    if (expected_has_changed(at, expected)) {
        if (distance(dtype, actual_at(at), part_value(dtype, expected, 0),
                     part_value(dtype, expected, 1)) <=
            bound_in_own_dtype(at, expected, exact[0], bound)) {
            return true;
        }
        double moved = distance(dtype, expected, exact[0], parts > 1 ? exact[1] : 0);
        if (!widened && !(moved <= 2 * bound)) {
            return false;
        }
    }
    if (stored->exact_rest && dtype == DT_F64 && isfinite(part_value(dtype, actual_at(at), 0))) {
        exact_result finer = stored_exact_result(at);
        return error_in_ulps(&finer, part_value(dtype, actual_at(at), 0)) <= bound / finer.ulp;
    }
    return is_near(at, exact, parts, bound, config);
}

static bool is_from_declared_accumulator(element_ref at, const void *expected, mark_set marks,
                                         const rule_config *config) {
    int accumulate = config->rules.value[DT_RULE_ACCUMULATE];
    return accumulate != DT_ACCUMULATE_WIDE && (marks & (MARK_BOUNDED | DT_BY(ACCUMULATE))) &&
           is_within_stored_bound(at, expected, accumulate, config) &&
           accumulator_can_give(at, config);
}

/* The stored bound has an ulp of the reference's result dtype, and the operands as they stand. */
static bool has_own_terms(element_ref at, const rule_config *config) {
    const dt_call *args = &at.call->args;
    return (args->op == DT_OP_MATMUL && config->rules.value[DT_RULE_MATMUL_RESULT] &&
            dtype_at(at) != at.call->expected[0].dtype) ||
           dt_narrowed_operand(args, &config->rules, 0) ||
           dt_narrowed_operand(args, &config->rules, 1);
}

/* A matrix unit that keeps 23 fraction bits needs no declaration. It truncates where f32 rounds,
 * and cuts twice for a term, so it loses a few times the stored bound at most. */
static bool is_from_full_matrix_unit(element_ref at, mark_set marks, const rule_config *config) {
    enum { MOST_BOUNDS = 16 };
    static const dt_accumulator least_exact = {.block = 1, .fraction_bits = 23};
    const expectation *stored = &at.call->expected[0];
    if (!dt_op_is_product(at.call->args.op) || dtype_at(at) == DT_F64 ||
        (dt_is_described(dtype_at(at)) && working_dtype(dtype_at(at)) == DT_F64)) {
        return false;
    }
    bool may_be = has_own_terms(at, config) ||
                  ((marks & MARK_BOUNDED) && stored->exact && stored->bounds[DT_ACCUMULATE_WIDE] &&
                   parts_of(stored->dtype) == 1 &&
                   is_near(at, stored->exact + at.index, 1,
                           MOST_BOUNDS * stored->bounds[DT_ACCUMULATE_WIDE][at.index], config));
    return may_be && is_within_loss_of(&least_exact, at, config);
}

static bool is_from_declared_model(element_ref at, const rule_config *config) {
    dt_accumulator model;
    return config->rules.value[DT_RULE_ACCUMULATOR] &&
           dt_accumulator_of(&at.call->args, &config->rules, &model, NULL) == DT_OK &&
           model.block && is_within_loss_of(&model, at, config);
}

static bool is_within_wide_bound(element_ref at, const void *expected, mark_set marks,
                                 const rule_config *config) {
    if (has_own_terms(at, config)) {
        return is_within_loss_of(&(dt_accumulator){0}, at, config);
    }
    return (marks & MARK_BOUNDED) &&
           is_within_stored_bound(at, expected, DT_ACCUMULATE_WIDE, config);
}

/* A bound in ulps is in those of the backend's result dtype, for which none is stored. */
static bool is_within_ulps_of_own_dtype(element_ref at, const rule_config *config) {
    const dt_accuracy *accuracy = &operation_of(at.call)->accuracy;
    if (accuracy->kind != DT_ACCURACY_ULPS || dtype_at(at) == at.call->expected[0].dtype ||
        !dt_is(dtype_at(at), DT_FLOATS)) {
        return false;
    }
    element_bound found;
    return bound_pointwise(at, 1, dtype_at(at), accuracy, &config->rules, &found) == DT_OK &&
           found.marks && is_near(at, found.exact, 1, found.bounds[0], config);
}

/* Chips test for a tiny result before rounding or after, so where outputs are flushed, one that
 * only rounding lifts to the least normal number may be zero. */
static bool is_flushed_before_rounding(element_ref at, const void *expected,
                                       const rule_config *config) {
    dt_dtype part = dt_format_of(dtype_at(at))->part;
    if (!(config->rules.value[DT_RULE_SUBNORMALS] & DT_FLUSH_OUTPUTS) ||
        !dt_op_is_pointwise(at.call->args.op) ||
        !(classify(dtype_at(at), expected) & IS_LEAST_NORMAL)) {
        return false;
    }
    single_element alone;
    rule_config truncating = with_rule(*config, DT_RULE_ROUNDING, DT_TOWARD_ZERO);
    const void *truncated = expected_under(isolate_element(&alone, at), &truncating).of[0];
    bool flushed = truncated;
    for (int i = 0; flushed && i < parts_of(dtype_at(at)); i++) {
        const void *actual = element_at(actual_at(at), part, i);
        flushed = same_element(part, actual, element_at(expected, part, i), false) ||
                  ((classify(part, actual) & IS_ZERO) &&
                   same_element(part, actual, element_at(truncated, part, i), false));
    }
    return flushed;
}

/* A chip that flushes its outputs gives no subnormal, and a zero for any that the bound allows. */
static bool is_within_ulps(element_ref at, const exact_result *exact, double ulps,
                           const rule_config *config) {
    dt_dtype dtype = dtype_at(at);
    unsigned classes = classify(dtype, actual_at(at));
    double actual = part_value(dtype, actual_at(at), 0), bound = ulps * exact->ulp + exact->doubt;
    if (classes & (IS_NAN | IS_INF)) {
        return overflows_within(at, exact->value + copysign(bound, exact->value), config);
    }
    if ((config->rules.value[DT_RULE_SUBNORMALS] & DT_FLUSH_OUTPUTS) &&
        (classes & (IS_ZERO | IS_SUBNORMAL))) {
        return (classes & IS_ZERO) && fabs(exact->value) - bound < least_normal_of(dtype);
    }
    return error_in_ulps(exact, actual) <= ulps;
}

/* The stored bound of a function knows nothing of a profile's accuracy, or of its flushing. */
static bool is_within_declared_bound(element_ref at, const rule_config *config) {
    const declared_accuracy *accuracy = &config->accuracy;
    bool flushes = config->rules.value[DT_RULE_SUBNORMALS] && dt_op_is_function(at.call->args.op);
    exact_result exact;
    if (!(accuracy->keys || flushes) || !dt_is(dtype_at(at), DT_FLOATS) ||
        parts_of(at.call->expected[0].dtype) > 1 || !find_exact_result(at, config, &exact)) {
        return false;
    }
    if (is_outside_domain(accuracy, exact.inputs, exact.input_count)) {
        return true;
    }
    if (exact.is_special) {
        double error = fabs(part_value(dtype_at(at), actual_at(at), 0) - exact.value);
        return isfinite(exact.inputs[0]) && error < declared_abs_error(accuracy, exact.inputs[0]);
    }
    double ulps = allowed_ulps(&exact, accuracy);
    /* The exact f64 result of a sum or a row is itself rounded. */
    double slack = dtype_at(at) == DT_F64 && !exact.input_count ? 0.5 : 0;
    return ulps > CORRECTLY_ROUNDED && is_within_ulps(at, &exact, ulps + slack, config);
}

static bool has_declared_ulps(element_ref at, const rule_config *config) {
    return (config->accuracy.keys & DECLARES_MAX_ULP) && dt_is(dtype_at(at), DT_FLOATS);
}

/* The usual formula of an activation meets inf * 0 or inf - inf at an infinite input. */
static bool is_open_limit(element_ref at, const void *expected) {
    const dt_call *args = &at.call->args;
    if (operation_of(at.call)->accuracy.kind != DT_ACCURACY_FORMULA) {
        return false;
    }
    unsigned inputs = 0;
    for (int i = 0; i < operation_of(at.call)->inputs; i++) {
        inputs |= classify(args->in[i].dtype, input_of(at, i));
    }
    return (inputs & IS_INF) && ((classify(dtype_at(at), actual_at(at)) & IS_NAN) ||
                                 same_element(dtype_at(at), actual_at(at), expected, true));
}

/* A kernel may skip a NaN by taking it for the infinity that never wins, and so tie it with that.
 */
static bool is_nan_tied_with_infinity(element_ref at, const void *expected,
                                      const rule_config *config) {
    if (!(operation_of(at.call)->rules & DT_BY(ARG_NAN)) || dtype_at(at) != DT_I64 ||
        config->rules.value[DT_RULE_ARG_NAN] != DT_ARG_NAN_SKIP) {
        return false;
    }
    terms row = terms_of(at, 0);
    int64_t actual = *(const int64_t *)actual_at(at), index = *(const int64_t *)expected;
    double never_wins = at.call->args.op == DT_OP_ARGMAX ? -INFINITY : INFINITY;
    return actual == 0 && index > 0 && index < row.count && isnan(term_value(&row, 0, 0)) &&
           term_value(&row, index, 0) == never_wins;
}

static bool is_within_usual_bound(element_ref at, const void *expected, mark_set marks,
                                  const rule_config *config) {
    return is_within_wide_bound(at, expected, marks, config) ||
           is_from_full_matrix_unit(at, marks, config) || is_within_ulps_of_own_dtype(at, config);
}

static bool is_other_allowed_zero(element_ref at, const void *expected, mark_set marks,
                                  const rule_config *config) {
    rule_set zero_sign = DT_BY(ZERO_SIGN) & ~config->declared;
    /* A departure, such as flushing, makes zeros that are not marked. */
    return same_element(dtype_at(at), actual_at(at), expected, true) &&
           ((marks & zero_sign) ||
            ((operation_of(at.call)->rules & zero_sign) && expected_has_changed(at, expected)));
}

/* A kernel that works in f32 cannot tell on which side of a narrow number a value lies that is all
 * but on it. */
static bool follows_direction(element_ref at, const exact_result *exact,
                              const rule_config *config) {
    dt_dtype dtype = dtype_at(at);
    double margin =
        exact->doubt + (unit_roundoff(dtype) > unit_roundoff(DT_F32) ? exact->ulp / 512 : 0);
    double ends[] = {exact->value - margin, exact->value + margin};
    uint64_t rounded[2];
    const int64_t count = 2;
    dt_rules rules = config->rules;
    rules.value[DT_RULE_CAST_VIA] = DT_VIA_DIRECT;
    double actual = part_value(dtype, actual_at(at), 0);
    return cast_view(dt_dense_view(ends, DT_F64, 1, &count),
                     dt_dense_view(rounded, dtype, 1, &count), &rules, NULL) == DT_OK &&
           actual >= part_value(dtype, rounded, 0) &&
           actual <= part_value(dtype, element_at(rounded, dtype, 1), 0);
}

/* The sign of a zero from a user's reference is often an accident of its formula. */
static bool is_allowed_in_own_function(element_ref at, const void *expected,
                                       const rule_config *config) {
    dt_dtype dtype = dtype_at(at);
    double inputs[DT_MAX_INPUTS];
    own_value given = own_value_at(at, &config->rules, inputs);
    bool is_open = isinf(given.doubt) ||
                   is_outside_domain(&config->accuracy, inputs, operation_of(at.call)->inputs);
    if (is_open || !dt_is(dtype, DT_FLOATS)) {
        return is_open;
    }
    if (same_element(dtype, actual_at(at), expected, true)) {
        return !(config->declared & DT_BY(ZERO_SIGN));
    }
    if (given.nan_passes && (classify(dtype, actual_at(at)) & IS_NAN)) {
        return true;
    }
    exact_result exact = own_exact_result(&given, inputs, dtype);
    double ulps = allowed_ulps(&exact, &config->accuracy);
    if (!exact.is_special && !rounds_to_nearest(config->rules.value[DT_RULE_ROUNDING])) {
        if (follows_direction(at, &exact, config)) {
            return true;
        }
        ulps = ulps > CORRECTLY_ROUNDED ? ulps : 0;
    }
    /* Only a value that is in doubt can be rounded correctly in more than one way. */
    bool has_room = ulps > CORRECTLY_ROUNDED || (ulps > 0 && exact.doubt > 0);
    return (!exact.is_special && has_room && is_within_ulps(at, &exact, ulps, config)) ||
           is_flushed_before_rounding(at, expected, config);
}

bool difference_is_allowed(element_ref at, const void *expected, const rule_config *config) {
    const mark_set *all_marks = at.call->expected[at.output].marks;
    mark_set marks = all_marks ? all_marks[at.index] : 0;
    if ((marks & ~MARK_BOUNDED) && (marks & open_marks(config))) {
        return true;
    }
    /* With high bits set, as in unwritten memory, it has no value that could be within a bound. */
    if (stray_bits(dtype_at(at), actual_at(at))) {
        return false;
    }
    if (at.call->args.op == DT_OP_OWN) {
        return is_allowed_in_own_function(at, expected, config);
    }
    return is_other_allowed_zero(at, expected, marks, config) ||
           (!has_declared_ulps(at, config) && is_within_usual_bound(at, expected, marks, config)) ||
           is_within_declared_bound(at, config) || is_from_declared_model(at, config) ||
           is_from_declared_accumulator(at, expected, marks, config) ||
           narrow_can_miss_overflow(at, expected, config) ||
           is_allowed_in_block(at, expected, config) || is_allowed_for_zero_range(at, config) ||
           is_open_limit(at, expected) || is_nan_tied_with_infinity(at, expected, config) ||
           is_flushed_before_rounding(at, expected, config);
}
