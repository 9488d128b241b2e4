/* Faults of a function that show in how the size of its error goes with the input. */
#include "element.h"
#include "function_faults.h"
#include "own_function.h"

#include <string.h>

/* An error of this share of the result, or more, is no approximation of it. */
static const double gross_error = 0.125;

/* How far the argument would have to move to give the error. */
static double error_of_angle(const function_points *all, const point *each) {
    double error = all->like == DT_OP_TAN ? fabs(atan(each->actual) - atan(each->exact))
                                          : absolute_error(each);
    const double pi = acos(-1);
    error = all->like == DT_OP_TAN ? fmin(error, pi - error) : error;
    return isnan(each->actual) ? INFINITY : error;
}

void find_poor_period(function_search *search) {
    enum { ROUNDOFFS = 16, TIMES = 4 };
    const function_points *all = search->all;
    if (all->like != DT_OP_SIN && all->like != DT_OP_COS && all->like != DT_OP_TAN) {
        return;
    }
    const double rounding = ROUNDOFFS * unit_roundoff(all->dtype), one_period = 2 * acos(-1);
    double in_period = 0, least_far = fmin(largest_value(all->dtype) / 4, 1e30);
    bool is_right_near_zero = true;
    EACH_POINT(each, all) {
        if (is_regular(each) && is_evidence(search, each) && fabs(each->key) <= one_period) {
            in_period = fmax(in_period, error_of_angle(all, each));
            is_right_near_zero &=
                is_right(search, each) || fabs(each->key) > 1 || fabs(each->key) < 0.125;
        }
    }
    /* A coarse approximation is as wrong in every period, and is another fault. */
    double accurate =
        ROUNDOFFS * unit_roundoff(working_dtype(all->dtype)) + unit_roundoff(all->dtype);
    double least = is_right_near_zero && in_period <= accurate ? -1 : TIMES * in_period;
    double far = 0, far_wrong = 0, wrong = 0, in_proportion = 0;
    EACH_POINT(each, all) {
        if (is_regular(each) && is_evidence(search, each) && fabs(each->key) > 1) {
            bool counts = is_unnamed(search, each) && error_of_angle(all, each) > least;
            far += fabs(each->key) >= least_far;
            far_wrong += fabs(each->key) >= least_far && counts;
            wrong += counts;
            in_proportion += counts && error_of_angle(all, each) <= rounding * fabs(each->key) &&
                             error_of_angle(all, each) < gross_error;
        }
    }
    if (wrong == 0 || (4 * far_wrong <= far && 10 * in_proportion < 9 * wrong)) {
        return;
    }
    EACH_POINT(each, all) {
        bool is_past_period =
            fabs(each->key) > one_period && relative_error(all, each) > gross_error;
        if (is_regular(each) && fabs(each->key) > 1 &&
            (error_of_angle(all, each) > least || is_past_period)) {
            name_place(search->faults, each->id, RANGE_REDUCTION);
        }
    }
}

static bool is_formula(const function_points *all) {
    return dt_operation_of(all->like)->accuracy.kind == DT_ACCURACY_FORMULA;
}

static bool is_inexact(const function_search *search, const point *each) {
    return is_regular(each) && is_unnamed(search, each) && isfinite(each->actual);
}

/* The subnormals of f16 are as coarse as a cancellation in f32, which so costs only a few ulps. */
static bool has_only_errors_up_to(const function_search *search, double most) {
    EACH_POINT(each, search->all) {
        if (is_inexact(search, each) && absolute_error(each) > most) {
            return false;
        }
    }
    return true;
}

/* The evidence is small results that are many ulps off, by no more than the rounding of a number
 * near 1, and that are not just zero. */
void find_cancellation(function_search *search) {
    enum { MANY_ULPS = 16, ROUNDOFFS = 32, TIMES = 16, LEAST_COUNT = 2 };
    const function_points *all = search->all;
    const double roundoff = unit_roundoff(all->dtype);
    const double working = unit_roundoff(working_dtype(all->dtype));
    bool is_hidden = all->dtype == DT_F16 && has_only_errors_up_to(search, ROUNDOFFS * working);
    double least_ulps = is_hidden ? 1 : MANY_ULPS * fmax(1, search->typical_ulps / 2);
    double level = 0, count = 0;
    EACH_POINT(each, all) {
        if (is_regular(each) && is_unnamed(search, each) && each->actual != 0 &&
            fabs(each->ulps) >= least_ulps && absolute_error(each) <= ROUNDOFFS * roundoff &&
            absolute_error(each) >= working / 64 &&
            absolute_error(each) >= fabs(each->exact) * 0x1p-16) {
            level = fmax(level, absolute_error(each));
            count++;
        }
    }
    /* An error that is in proportion to the result is another fault. */
    double smaller = 0, in_proportion = 0;
    EACH_POINT(each, all) {
        if (is_regular(each) && is_evidence(search, each) && fabs(each->exact) < level / TIMES &&
            fabs(each->exact) >= all->least_normal) {
            smaller++;
            in_proportion += is_unnamed(search, each) && relative_error(all, each) < gross_error;
        }
    }
    if (count < LEAST_COUNT || 2 * in_proportion > smaller ||
        (all->inputs > 1 && !is_formula(all))) {
        return;
    }
    bool is_narrow = level > ROUNDOFFS * working;
    search->has_narrow_step |= is_narrow;
    /* The bound of a formula allows for its cancellation in the working dtype. */
    method_fault fault = is_narrow && is_formula(all) ? NARROW_INTERMEDIATE : CANCELLATION;
    EACH_POINT(each, all) {
        if (is_regular(each) && fabs(each->exact) < 2 && absolute_error(each) <= TIMES * level) {
            name_place(search->faults, each->id, fault);
        }
    }
    add_detail(search->faults, fault,
               format("Small results are off by about %.2g, as a sum near 1 is in %s.", level,
                      dt_name(is_narrow ? all->dtype : working_dtype(all->dtype))));
}

static const double nudge = 0x1p-24;

static bool nudge_first_input(const void *context, const point *each, double *moved) {
    const function_search *search = context;
    memcpy(moved, each->x, sizeof each->x);
    moved[0] *= 1 - nudge;
    return search && is_unnamed(search, each);
}

/* By how many times a relative error of the first input grows in the result. */
static double condition_of(const function_points *all, const point *each) {
    double moved[DT_MAX_INPUTS];
    nudge_first_input(NULL, each, moved);
    return fabs((double)(function_value(all->op, moved) / each->exact - 1)) / nudge;
}

/* Whether rounding a few intermediates to the dtype can give the error. */
static bool fits_rounded_steps(const function_points *all, const point *each) {
    enum { STEPS = 4 };
    bool may_cancel = is_formula(all) && all->dtype != working_dtype(all->dtype) &&
                      absolute_error(each) <= STEPS * unit_roundoff(all->dtype) * fabs(each->key);
    return fabs(each->ulps) <= STEPS || may_cancel ||
           fabs(each->ulps) <= STEPS * (1 + condition_of(all, each));
}

/* The error of an approximation is smooth, so from one input to the next only the last rounding
 * changes it, by an ulp at most. Each intermediate that is rounded adds jumps of its own. */
static bool has_jumps(const function_search *search) {
    enum { LEAST_JUMPS = 8, ONE_IN = 16 };
    const function_points *all = search->all;
    double jumps = 0, wrong = 0;
    const point *before = NULL;
    EACH_POINT(each, all) {
        if (!is_regular(each) || !is_evidence(search, each) || !isfinite(each->ulps)) {
            continue;
        }
        if (before && fabs(each->key) >= 0.125 && each->key > before->key &&
            each->key - before->key <= fmin(0x1p-4, 1.5 * ulp_at(all->dtype, each->key)) &&
            logb(each->exact) == logb(before->exact)) {
            jumps += fabs(each->ulps - before->ulps) > 1.1;
            wrong += is_unnamed(search, each);
        }
        before = each;
    }
    return all->inputs == 1 && jumps >= LEAST_JUMPS && jumps * ONE_IN >= wrong;
}

/* In f32 or f64 such errors pass the bound only where a large argument multiplies them. */
void find_rounded_steps(function_search *search) {
    const function_points *all = search->all;
    bool is_narrow = all->dtype != working_dtype(all->dtype);
    if (is_narrow && !search->has_narrow_step && !has_jumps(search)) {
        return;
    }
    fetch_moved_values(all, nudge_first_input, search);
    double count = 0, fitting = 0;
    EACH_POINT(each, all) {
        if (is_inexact(search, each)) {
            count++;
            fitting += is_narrow
                           ? fits_rounded_steps(all, each)
                           : all->inputs == 1 && fabs(each->key) >= 2 &&
                                 condition_of(all, each) >= 2 && fits_rounded_steps(all, each);
        }
    }
    if (count == 0 || 10 * fitting < 9 * count) {
        return;
    }
    method_fault fault = is_narrow ? NARROW_INTERMEDIATE : RANGE_REDUCTION;
    bool is_described = search->faults->found[fault];
    const double largest = largest_value(all->dtype);
    EACH_POINT(each, all) {
        point capped = *each;
        if (is_unnamed(search, each) && isinf(each->actual) && isfinite(each->exact)) {
            capped.actual = copysign(largest, each->actual);
            capped.ulps = (capped.actual - each->exact) / ulp_at(all->dtype, each->exact);
        }
        if (is_unnamed(search, each) && !each->is_special && fits_rounded_steps(all, &capped)) {
            name_place(search->faults, each->id, fault);
        }
    }
    if (!is_described) {
        add_detail(search->faults, fault,
                   is_narrow ? format("A step seems to be rounded to %s; it should be in f32.",
                                      dt_name(all->dtype))
                             : copy_text("The error grows with the size of the argument."));
    }
}

void find_low_accuracy(function_search *search) {
    enum { FEW_ULPS = 4 };
    const function_points *all = search->all;
    double relative = 0, absolute = 0, count = 0;
    EACH_POINT(each, all) {
        bool is_near = relative_error(all, each) < gross_error || fabs(each->ulps) <= FEW_ULPS;
        bool is_normal = fabs(each->key) >= all->least_normal &&
                         fabs(each->exact) >= all->least_normal && each->actual != each->exact;
        if (is_inexact(search, each) && is_near && is_normal) {
            relative = fmax(relative, relative_error(all, each));
            absolute = fabs(each->exact) <= 1 ? fmax(absolute, absolute_error(each)) : absolute;
            count++;
        }
    }
    if (count == 0) {
        return;
    }
    /* Near a zero of the function, an approximation may keep only its absolute error. */
    const double largest = largest_value(all->dtype);
    bool is_absolute = false;
    double of_large = 0;
    EACH_POINT(each, all) {
        if (!is_unnamed(search, each) || !isfinite(each->exact) || each->actual == each->exact) {
            continue;
        }
        bool is_near = relative_error(all, each) <= 2 * relative ||
                       (isinf(each->actual) && fabs(each->exact) * (1 + 2 * relative) >= largest);
        if (is_near || absolute_error(each) <= 2 * absolute) {
            is_absolute |= is_regular(each) && relative_error(all, each) >= gross_error &&
                           fabs(each->ulps) > FEW_ULPS && isfinite(each->actual);
            of_large = isfinite(each->actual)
                           ? fmax(of_large, absolute_error(each) / fmax(fabs(each->exact), 1))
                           : of_large;
            name_place(search->faults, each->id, LOW_ACCURACY);
        }
    }
    add_detail(search->faults, LOW_ACCURACY,
               is_absolute
                   ? format("It keeps about %.0f bits after the binary point, and so fewer "
                            "of a small result.",
                            floor(-log2(of_large)))
                   : format("It keeps about %.0f of %d bits.", fmax(floor(-log2(relative)), 0),
                            dt_format_of(all->dtype)->mantissa_bits + 1));
}
