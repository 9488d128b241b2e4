/* The bounds of docs/rows.md. Nothing here allocates. */
#ifndef DTCHECK_ROW_BOUNDS_H
#define DTCHECK_ROW_BOUNDS_H

#include "bounds.h"
#include "element.h"

/* Takes what was found for one element. A status other than DT_OK stops the work. */
typedef dt_status bound_visitor(element_ref at, const element_bound *found, dt_error *error);

/* Bounds all the results of one row, given the first, and passes them to `visit`.
 * The caller has set the call's expected values and `exact`. */
typedef dt_status row_bounder(element_ref first, bound_visitor *visit, dt_error *error);

row_bounder bound_running_sums; /* cumulative_sum */
row_bounder bound_product;      /* prod */

/* One of those, or that of an operation of accuracy ROW; NULL for any other. */
row_bounder *row_bounder_of(dt_op op);

/* Whether the actual value of a `prod` is one that a narrow accumulator can give. The element has a
 * stored bound for that, so its terms are finite. */
bool narrow_product_can_give(element_ref at);

#endif
