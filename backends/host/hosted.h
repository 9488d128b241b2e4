/* A hosted program is a shared module that is handed an open backend: the worker, or the
 * benchmarks. A C backend is hosted by `dtcheck host`, and a Python one by the interpreter, which
 * passes a table of callbacks. So each program is written once, against the plugin table.
 *
 *   dtcheck host                     MODULE BACKEND [KEY=VALUE...] -- ARGUMENT...
 *   python -m dtcheck.backends.host  MODULE BACKEND [KEY=VALUE...] -- ARGUMENT...
 *
 * A backend that cannot be loaded or opened gives one line on stderr, and status 2. */
#ifndef DTCHECK_HOSTED_H
#define DTCHECK_HOSTED_H

#include <dtcheck/plugin.h>

/* `backend` has every field of this version, zero where the plugin's table is shorter. `argv`
 * holds the ARGUMENTs alone, ended by NULL. Returns the process's exit status. */
DT_API int dt_hosted_main(const dt_backend *backend, int argc, char **argv);

/* How the benchmarks time a Python backend without the cost of `run`. All but `load` work on the
 * call that was loaded last. dtcheck/backends/bench_calls.py mirrors this. */
typedef struct dt_hosted_calls {
    /* Gives the library the call's operands as they now are, preparing it first if need be. Each
     * `job` always has one call, at the same addresses. DT_UNSUPPORTED says to use `run`. */
    dt_status (*load)(int32_t job, const dt_call *call, dt_error *error);
    dt_status (*repeat)(int64_t times, double *seconds, dt_error *error);

    /* Each writes what the library holds into the call's memory. */
    dt_status (*fetch_inputs)(dt_error *error);
    dt_status (*fetch_outputs)(dt_error *error);

    /* DT_ERROR_VALUE gives a reason to doubt the times. It may make more calls. */
    dt_status (*audit)(dt_error *error);

    /* Whether anything holds the library to the count of threads; asked after `set_threads`. */
    int32_t (*limits_threads)(void);
} dt_hosted_calls;

/* The benchmarks alone have this. The interpreter calls it first, and keeps `calls` alive. */
DT_API void dt_hosted_use_calls(const dt_hosted_calls *calls);

#endif
