/* Extents as they are typed and printed: 512x768, or 1x4096x11008_nk. */
#ifndef DTCHECK_BENCH_SHAPE_NAMES_H
#define DTCHECK_BENCH_SHAPE_NAMES_H

#include "kernels.h"

/* Sets the kernel's rank and extents, and its shape to say how a product's second operand is
 * stored. Fails with DT_ERROR_VALUE. */
dt_status bench_read_extents(const char *typed, bench_kernel *kernel, dt_error *error);

/* Appends its extents or, without any, the name of its shape. */
void bench_append_shape(char **text, const bench_kernel *kernel);

#endif
