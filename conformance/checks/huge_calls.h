/* The small call that a `huge` case is made from. */
#ifndef DTCHECK_HUGE_CALLS_H
#define DTCHECK_HUGE_CALLS_H

#include "catalog.h"
#include "checks.h"

/* Adds it to `small`, and returns its count of rows. `values` is the case's `values` case. */
int64_t add_small_call(check_context *context, const huge_case *plan, const call_list *values,
                       call_list *small);

/* Whether the huge input is zeros, but for the elements of the small one. Otherwise the huge call
 * repeats the small one's rows. */
bool is_mostly_zeros(const huge_case *plan, dt_op op);

/* Where an element of the small input stands among those zeros. */
int64_t place_among_zeros(const huge_case *plan, int64_t index);

#endif
