/* The strides that an operand gets, and what a call's views are like. */
#ifndef DTCHECK_VIEWS_H
#define DTCHECK_VIEWS_H

#include "test_call.h"

/* The view of that shape and dtype with the strides of `placement`. Its data is NULL. */
dt_view with_placement(const dt_view *dense, unsigned placement);

/* The view broadcast to the shape of `whole`, with strides of 0. */
dt_view expanded(const dt_view *view, const dt_view *whole);

/* The VIEW_ bits of a call as the backend gets it. */
unsigned describe_views(const dt_call *call);

#endif
