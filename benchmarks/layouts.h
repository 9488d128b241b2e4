/* How a kernel's inputs lie in memory, and along which axis it works. Outputs are always dense. */
#ifndef DTCHECK_BENCH_LAYOUTS_H
#define DTCHECK_BENCH_LAYOUTS_H

#include "kernels.h"

enum {
    BENCH_DENSE,
    BENCH_TRANSPOSED,
    BENCH_PERMUTED,
    BENCH_INTERLEAVED,
    BENCH_STRIDED,
    BENCH_BROADCAST_ROW,
    BENCH_BROADCAST_COLUMN,
    BENCH_FIRST_AXIS,
    BENCH_MIDDLE_AXIS,
    BENCH_ALL_AXES,
    BENCH_SHORT_ROWS,
    BENCH_LAYOUTS
};

/* NULL past the last. */
const char *bench_layout_name(int layout);

/* Whether the kernel's layout applies to it and to its extents, if it has any. `dense` does. */
bool bench_has_layout(const bench_kernel *kernel);

/* The operations and extents that a layout applies to, as words that follow "is for". */
const char *bench_layout_scope(int layout);

/* The first input of a kernel that is no product, still dense: of the kernel's extents, or else of
 * at most so many elements, but at least one row or pixel. */
dt_view bench_first_input(const bench_kernel *kernel, int64_t elements);

/* Changes a dense call on that input to the kernel's layout. */
void bench_lay_out(const bench_kernel *kernel, dt_call *call);

#endif
