/* Threads, and the floating-point mode that every one of them must compute in. */
#ifndef DTCHECK_CPU_THREADS_H
#define DTCHECK_CPU_THREADS_H

#include <stdbool.h>
#include <stdint.h>

/* docs/cpu.md says how these were measured. */
enum {
    CPU_BYTES_PER_THREAD = 1 << 20, /* with less work than this each, threads do not pay */
    CPU_STREAMING_BYTES = 1 << 24   /* a call that moves this much writes past the caches */
};

typedef void (*cpu_task)(void *context, int64_t begin, int64_t end);

/* Runs `task` over [0, count), cut at multiples of `unit`, on as many threads as `bytes` of work
 * pay for. If that is one, it is a plain call. */
void cpu_parallel(cpu_task task, void *context, int64_t count, int64_t unit, double bytes);

/* Runs `task` here, rounding to nearest even, keeping subnormals and trapping nothing. Then puts
 * back this thread's own mode and flags. */
void cpu_in_default_mode(cpu_task task, void *context, int64_t begin, int64_t end);

/* Whether arithmetic on this thread has overflowed, or lost bits to underflow, since the last
 * call. */
bool cpu_take_range_flags(void);

/* A count below 1 gives the choice back to OpenMP. */
void cpu_set_threads(int32_t count);

#endif
