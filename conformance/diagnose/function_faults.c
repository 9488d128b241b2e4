#include "function_faults.h"

#include "element.h"
#include "fatal.h"

#include <stdlib.h>

static int by_size(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Sets `typical_ulps`. Returns whether most ordinary results are anywhere near the exact ones. */
static bool measure_ordinary_points(function_search *search) {
    double *ulps = allocate(search->all->count + 1, sizeof(double));
    size_t count = 0, far_off = 0;
    EACH_POINT(each, search->all) {
        if (is_ordinary(each) && is_evidence(search, each)) {
            ulps[count++] = isnan(each->ulps) ? INFINITY : fabs(each->ulps);
            far_off += is_unnamed(search, each) && relative_error(search->all, each) > 0.25;
        }
    }
    qsort(ulps, count, sizeof *ulps, by_size);
    search->typical_ulps = ulps[count * 9 / 10];
    free(ulps);
    return 3 * far_off <= count;
}

/* A fault that reaches up to a special input, such as 0 or inf, gets that wrong too. */
static void extend_to_special_inputs(const function_search *search) {
    const function_points *all = search->all;
    for (int pass = 0; pass < 2 && all->inputs == 1; pass++) {
        method_fault before = NO_MISMATCH;
        for (size_t i = 0; i < all->ordered; i++) {
            const point *each = &all->items[pass ? all->ordered - 1 - i : i];
            bool is_special = (each->is_special || isinf(each->key)) && !isnan(each->exact);
            if (is_special && before >= FIRST_METHOD_FAULT) {
                name_place(search->faults, each->id, before);
            }
            /* The bound of a subnormal result may let a zero pass. */
            bool says_nothing = is_special || fabs(each->exact) < all->least_normal;
            before = says_nothing && is_right(search, each) ? before : search->faults->at[each->id];
        }
    }
}

/* A lost NaN and the sign of a zero have patterns of their own. */
static void find_special_values(const function_search *search) {
    const function_points *all = search->all;
    for (const point *each = all->items; each < all->items + all->count; each++) {
        bool has_special_input = false;
        for (int i = 0; i < all->inputs; i++) {
            has_special_input = has_special_input || isinf(each->x[i]) || each->x[i] == 0;
        }
        if ((each->is_special || has_special_input) && !isnan(each->exact) &&
            each->actual != each->exact) {
            name_place(search->faults, each->id, SPECIAL_VALUE);
        }
    }
}

static void name_points(const function_points *all, method_faults *faults) {
    function_search search = {.all = all, .faults = faults};
    find_other_function(&search);
    find_narrower_float(&search);
    if (!measure_ordinary_points(&search)) {
        return;
    }
    find_poor_period(&search);
    find_missing_overflow(&search);
    find_underflow_of_pairs(&search);
    find_overflow_of_any_input(&search);
    find_early_overflow(&search);
    find_early_saturation(&search);
    find_cancellation(&search);
    find_underflow_of_factor(&search);
    find_rounded_terms(&search);
    find_early_underflow(&search);
    find_rounded_steps(&search);
    find_low_accuracy(&search);
    extend_to_special_inputs(&search);
    find_special_values(&search);
}

void find_function_faults(const function_points *all, method_faults *faults) {
    uint8_t *by_place = faults->at, *by_id = allocate(all->count + 1, 1);
    for (int64_t place = 0; place < all->places; place++) {
        int32_t id = all->id_at[place];
        if (id >= 0 && by_place[place] != NO_MISMATCH && by_id[id] != UNNAMED) {
            by_id[id] = by_place[place];
        }
    }
    faults->at = by_id;
    name_points(all, faults);
    faults->at = by_place;
    for (int64_t place = 0; place < all->places; place++) {
        if (all->id_at[place] >= 0 && by_place[place] == UNNAMED) {
            by_place[place] = by_id[all->id_at[place]];
        }
    }
    free(by_id);
}
