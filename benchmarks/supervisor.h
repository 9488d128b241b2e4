/* The worker process that holds the backend, as the benchmarks' runner sees it. The runner never
 * loads a backend, so it survives whatever one does. */
#ifndef DTCHECK_BENCH_SUPERVISOR_H
#define DTCHECK_BENCH_SUPERVISOR_H

#include "bench_plan.h"
#include "child.h"
#include "requests.h"

typedef struct supervisor {
    const bench_plan *plan;
    child worker;
    int relayed_lines;

    /* Of the backend. */
    char *name;
    char *version;
    char *device;
    bool has_device_memory;
    bool has_copy;
    bool is_python;
    bool has_free_threads; /* nothing holds its library to --threads */
} supervisor;

/* Starts the first worker. A backend that does not load is fatal. There may be one in a process,
 * and it must stay where it is. */
void supervisor_start(supervisor *self, const bench_plan *plan);

/* A crash, exit or timeout gives BENCH_FAILED, and the next request starts a new worker. A failure
 * that is not the backend's is fatal, and names `id`. */
bench_reply supervisor_ask(supervisor *self, const bench_request *request, const char *id);

/* Ends the worker. The backend's description stays until supervisor_free. */
void supervisor_stop(supervisor *self);
void supervisor_free(supervisor *self);

#endif
