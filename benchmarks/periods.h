/* How a call's inputs repeat along each axis, so that the reference need compute only one period of
 * its output. */
#ifndef DTCHECK_BENCH_PERIODS_H
#define DTCHECK_BENCH_PERIODS_H

#include "kernels.h"

/* Periods are prime, so a kernel that reads at a wrong offset of a power of two meets other values.
 * A vector has the longest. A product has the other two: rows of `a`, and columns of `b`. */
enum { BENCH_PERIOD = 65537, BENCH_ROW_PERIOD = 13, BENCH_COLUMN_PERIOD = 61 };

/* The axes are those of the first input or, in a product, of the output. */
typedef struct bench_periods {
    int rank;
    int64_t extent[BENCH_MAX_RANK];
    /* Each input repeats after so many of its own elements. 0 along an axis that is worked on as a
     * whole, as that of a sum is. */
    int64_t period[BENCH_MAX_RANK];
    /* The elements that share a scale or packed bytes, and so cannot be computed apart. */
    int64_t block[BENCH_MAX_RANK];
} bench_periods;

bench_periods bench_periods_of(const dt_call *call);

/* Which of those axes an axis of an operand runs along, or -1 if it has no period. `view` points
 * into the call. */
int bench_periodic_axis(const dt_call *call, const bench_periods *periods, const dt_view *view,
                        int axis);

#endif
