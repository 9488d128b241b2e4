/* The memory copy that gives kernels their limit. */
#ifndef DTCHECK_BENCH_COPY_H
#define DTCHECK_BENCH_COPY_H

#include "moves.h"

#include <dtcheck/call.h>

/* A monotonic wall clock, in seconds. */
double bench_now(void);

/* Makes the move `times` over, each thread taking an equal share, and gives the seconds from when
 * all the threads were ready. It uses the fastest way; the first move of about that size races
 * them. Fails with DT_ERROR_MEMORY if the threads cannot start. One thread may call it at a time.
 */
dt_status bench_time_move(const bench_move *move, int64_t times, int threads, double *seconds,
                          dt_error *error);

/* The same for a copy. */
dt_status bench_copy(void *to, const void *from, int64_t bytes, int64_t times, int threads,
                     double *seconds, dt_error *error);

#endif
