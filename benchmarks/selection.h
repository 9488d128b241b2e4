/* What a command asks to time: kernels, each in its shapes, scales and layouts. */
#ifndef DTCHECK_BENCH_SELECTION_H
#define DTCHECK_BENCH_SELECTION_H

#include "bench_plan.h"
#include "kernels.h"

/* In the order of the tables. The caller frees `kernels`. */
typedef struct bench_selection {
    bench_kernel *kernels;
    size_t count;
} bench_selection;

/* Never empty. Says on standard error which kernels a shape or a layout leaves out. One that suits
 * none is fatal, as is a selector or a name that is not understood. */
bench_selection bench_select(const bench_plan *plan);

#endif
