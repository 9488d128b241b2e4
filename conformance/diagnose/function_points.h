/* The results of a function's case as points of its graph, in the order of their inputs. */
#ifndef DTCHECK_FUNCTION_POINTS_H
#define DTCHECK_FUNCTION_POINTS_H

#include "method_faults.h"
#include "words.h"

#include <math.h>

typedef struct point {
    double key; /* the input. Of several, the one that decides the size of the result. */
    double x[DT_MAX_INPUTS];
    double exact, expected, actual;
    double ulps;     /* actual - exact; not finite if one of them is not */
    int32_t id;      /* its place in the order in which they were found */
    bool is_special; /* its result is pinned, and not by an overflow */
    bool overflows;
} point;

typedef struct function_points {
    dt_op op;
    dt_op like; /* `op`, or the built-in function that the user's own turns out to be */
    dt_dtype dtype, input_dtypes[DT_MAX_INPUTS];
    int inputs;
    double least_normal;
    point *items;   /* without open results, and with each pair of inputs and result once */
    int32_t *id_at; /* for each place of the calls; -1 where it has no point */
    int64_t places;
    size_t count;
    size_t ordered; /* those with a NaN input follow these */
} function_points;

/* Empty unless the calls are of a function that has method faults. */
function_points collect_points(const call_list *list, const rule_config *config);
void function_points_free(function_points *all);

/* Writes the inputs at which a search will want the value for a point. False if it wants none. */
typedef bool input_mover(const void *context, const point *each, double *moved);

/* The user's reference is slow to call point by point, so this has it give those values at once. */
void fetch_moved_values(const function_points *all, input_mover *move, const void *context);

/* Sorts by `key`, with NaN last. */
void sort_points(point *items, size_t count);

/* With as many digits as the dtype needs. */
void append_number(char **text, dt_dtype dtype, double value);

static inline double absolute_error(const point *each) {
    return fabs(each->actual - each->exact);
}

/* Infinite where the result is not finite. A subnormal result counts as the least normal one. */
static inline double relative_error(const function_points *all, const point *each) {
    double error = absolute_error(each) / fmax(fabs(each->exact), all->least_normal);
    return isfinite(error) ? error : INFINITY;
}

/* Whether its result has a bound, and lies in the dtype's range. */
static inline bool is_regular(const point *each) {
    return !each->is_special && !each->overflows && isfinite(each->exact) && isfinite(each->key);
}

/* Whether it is regular, and neither its input nor its result is large or small. */
static inline bool is_ordinary(const point *each) {
    return is_regular(each) && fabs(each->key) >= 0.125 && fabs(each->key) <= 3 &&
           fabs(each->exact) >= 0.125;
}

/* The points with what is known of each, which the searches for faults share. */
typedef struct function_search {
    const function_points *all;
    method_faults *faults; /* by the id of a point */
    double typical_ulps;   /* the largest error of nine in ten ordinary points */
    bool has_narrow_step;  /* an intermediate overflows or underflows where the dtype does */
} function_search;

static inline bool is_unnamed(const function_search *search, const point *each) {
    return search->faults->at[each->id] == UNNAMED;
}

static inline bool is_right(const function_search *search, const point *each) {
    return search->faults->at[each->id] == NO_MISMATCH;
}

/* Whether no fault accounts for it yet, so that it is evidence for or against one. */
static inline bool is_evidence(const function_search *search, const point *each) {
    return search->faults->at[each->id] <= UNNAMED;
}

#define EACH_POINT(each, all)                                                                      \
    for (const point *(each) = (all)->items; (each) < (all)->items + (all)->ordered; (each)++)

#endif
