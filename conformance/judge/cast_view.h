/* The reference's cast, from one view into another of the same shape. */
#ifndef DTCHECK_CAST_VIEW_H
#define DTCHECK_CAST_VIEW_H

#include <dtcheck/compute.h>

/* `rules` and `error` may be NULL. Fails as dt_compute does. */
static inline dt_status cast_view(dt_view from, dt_view to, const dt_rules *rules,
                                  dt_error *error) {
    dt_call cast = dt_call_of(DT_OP_CAST);
    cast.dtype = to.dtype;
    cast.in[0] = from;
    cast.out[0] = to;
    return dt_compute(&cast, rules, error);
}

#endif
