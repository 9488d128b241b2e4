/* What `dtcheck bench` hands to lib/dtcheck/bench_runner.so. That is a library of its own so that
 * the program needs neither C++ nor Google Benchmark. */
#ifndef DTCHECK_BENCH_PLAN_H
#define DTCHECK_BENCH_PLAN_H

#include "words.h"

typedef struct bench_plan {
    words command; /* starts a worker */
    const words *selectors;
    int threads;
    int repetitions;
    double min_seconds;
    double timeout; /* for one call of the backend */
    double load_timeout;
    int64_t *sizes;
    int size_count;
    words shapes; /* these three as they were typed */
    words scales;
    words layouts;
    const char *json;     /* a path, or NULL */
    const char *profile;  /* as it was typed; "" for none */
    char *profile_source; /* with a stock name made a path */
    bool list;
} bench_plan;

/* Returns the exit status. Whatever stops the whole run is fatal. */
DT_API int dt_bench_main(const bench_plan *plan);

#endif
