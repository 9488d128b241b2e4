/* Faults of the user's own function that no built-in one can have, as its bound allows for them or
 * it has fewer inputs. */
#include "element.h"
#include "fatal.h"
#include "function_faults.h"
#include "own_function.h"

#include <stdlib.h>
#include <string.h>

static bool has_several_own_inputs(const function_points *all) {
    return all->like == DT_OP_OWN && all->inputs > 1;
}

/* Whether a sum or a product of its inputs may be out of the range of `dtype`. */
static bool has_large_inputs(const function_points *all, const point *each, dt_dtype dtype) {
    double product = 1;
    for (int i = 0; i < all->inputs; i++) {
        product *= fmax(fabs(each->x[i]), 1);
    }
    return 2 * product > largest_value(dtype);
}

void find_overflow_of_any_input(function_search *search) {
    const function_points *all = search->all;
    if (!has_several_own_inputs(all)) {
        return;
    }
    function_points by_one = *all;
    by_one.inputs = 1;
    by_one.items =
        memcpy(allocate(all->count + 1, sizeof(point)), all->items, all->count * sizeof(point));
    function_search along = *search;
    along.all = &by_one;
    for (int input = 0; input < all->inputs && !search->faults->found[EARLY_OVERFLOW]; input++) {
        for (size_t i = 0; i < all->ordered; i++) {
            by_one.items[i].key = all->items[i].x[input];
        }
        find_early_overflow(&along);
    }
    free(by_one.items);
    search->has_narrow_step = along.has_narrow_step;
    EACH_POINT(each, all) {
        /* A coarse result next to the largest number overflows through its error alone. */
        bool has_room =
            search->typical_ulps <= 1 || 2 * fabs(each->exact) < largest_value(all->dtype);
        if (is_regular(each) && !isfinite(each->actual) && has_room &&
            has_large_inputs(all, each, all->dtype)) {
            name_place(search->faults, each->id, EARLY_OVERFLOW);
        }
    }
}

/* Whether a subnormal intermediate, times the largest input, can give the error. */
static bool fits_tiny_factor(const function_points *all, const point *each) {
    enum { ULPS = 4, LARGEST_EXPONENT = 128 };
    const dt_dtype working = working_dtype(all->dtype);
    double times = fabs(each->key) * (all->inputs > 1 ? LARGEST_EXPONENT : 1);
    return fabs(each->key) > 2 && fabs(each->exact) < times * least_normal_of(working) &&
           absolute_error(each) <=
               times * ULPS * ulp_at(working, 0) + ulp_at(all->dtype, each->exact);
}

/* The bounds of the built-in activations allow for this. */
void find_underflow_of_factor(function_search *search) {
    const function_points *all = search->all;
    double inexact = 0, fitting = 0;
    EACH_POINT(each, all) {
        if (all->like == DT_OP_OWN && is_regular(each) && is_unnamed(search, each) &&
            each->actual != 0) {
            inexact++;
            fitting += fits_tiny_factor(all, each);
        }
    }
    if (fitting == 0 || 10 * fitting < 9 * inexact) {
        return;
    }
    EACH_POINT(each, all) {
        if (is_regular(each) && fits_tiny_factor(all, each)) {
            name_place(search->faults, each->id, EARLY_UNDERFLOW);
        }
    }
    add_detail(search->faults, EARLY_UNDERFLOW,
               format("A factor of the result seems to underflow %s before an input multiplies it.",
                      dt_name(working_dtype(all->dtype))));
}

static const double nudge = 0x1p-24;

typedef struct nudging {
    const function_search *search;
    int input;
} nudging;

static bool nudge_input(const void *context, const point *each, double *moved) {
    const nudging *how = context;
    memcpy(moved, each->x, sizeof each->x);
    moved[how->input] *= 1 - nudge;
    return is_regular(each) && is_unnamed(how->search, each) && isfinite(each->actual);
}

/* For each point that is wrong, the size of the terms that its result is made of: the sum of its
 * responses to a relative change of each input. The caller frees it. */
static double *find_sizes_of_terms(const function_search *search) {
    const function_points *all = search->all;
    double *sizes = allocate(all->count + 1, sizeof *sizes), moved[DT_MAX_INPUTS];
    for (nudging how = {search, 0}; how.input < all->inputs; how.input++) {
        if (!dt_is(all->input_dtypes[how.input], DT_FLOATS)) {
            continue;
        }
        fetch_moved_values(all, nudge_input, &how);
        EACH_POINT(each, all) {
            if (nudge_input(&how, each, moved)) {
                sizes[each->id] +=
                    fabs((double)function_value(all->op, moved) - each->exact) / nudge;
            }
        }
    }
    return sizes;
}

static bool fits_rounded_terms(const function_points *all, const point *each, double size,
                               dt_dtype in) {
    enum { ROUNDINGS = 4 };
    double lost = ROUNDINGS * (unit_roundoff(in) * fmax(size, fabs(each->exact)) +
                               ulp_at(in, 0) * fabs(each->key));
    return absolute_error(each) <= lost + ulp_at(all->dtype, each->exact);
}

/* A coarse approximation is wrong nearly everywhere. Rounded terms are wrong where they cancel, or
 * else by little, and seldom. */
void find_rounded_terms(function_search *search) {
    enum { FEW_ULPS = 4, MANY_ULPS = 16 };
    const function_points *all = search->all;
    if (!has_several_own_inputs(all)) {
        return;
    }
    double *sizes = find_sizes_of_terms(search);
    const dt_dtype working = working_dtype(all->dtype);
    for (dt_dtype in = working; in; in = in == all->dtype ? DT_NO_DTYPE : all->dtype) {
        double count = 0, fitting = 0, cancelled = 0, small = 0;
        EACH_POINT(each, all) {
            bool fits = sizes[each->id] > 0 && fits_rounded_terms(all, each, sizes[each->id], in);
            count += sizes[each->id] > 0;
            fitting += fits;
            cancelled += fits && fabs(each->ulps) > MANY_ULPS &&
                         sizes[each->id] > MANY_ULPS * fabs(each->exact);
            small += fits && fabs(each->ulps) <= FEW_ULPS;
        }
        bool is_seldom =
            in != working && 10 * small >= 9 * count && 4 * count < (double)all->ordered;
        if (fitting == 0 || 10 * fitting < 9 * count || !(is_seldom || cancelled > 0)) {
            continue;
        }
        method_fault fault = in == working ? CANCELLATION : NARROW_INTERMEDIATE;
        EACH_POINT(each, all) {
            if (sizes[each->id] > 0 && fits_rounded_terms(all, each, sizes[each->id], in)) {
                name_place(search->faults, each->id, fault);
            }
        }
        add_detail(search->faults, fault,
                   format("The errors are those of terms that are rounded to %s.", dt_name(in)));
        break;
    }
    free(sizes);
}
