/* Running cases in worker processes, and replacing those that crash. */
#ifndef DTCHECK_POOL_H
#define DTCHECK_POOL_H

#include "outcome.h"

typedef struct pool_listener {
    void *context;
    /* Once, when the first worker has loaded the backend. */
    void (*ready)(void *context, const node *backend);
    /* In the order of the ids, whichever worker ran them. It takes ownership of the outcome, whose
     * index is its place among those ids. */
    void (*outcome)(void *context, outcome *result);
    /* Each worker may give the same one. */
    void (*warning)(void *context, const char *text);
    /* `done` counts cases, and the finished share of long ones. It may be NULL. */
    void (*progress)(void *context, double done, const char *id);
} pool_listener;

typedef struct pool_plan {
    words command; /* starts a worker */
    const words *ids;
    int jobs;
    double timeout;       /* for the backend's time in a case that shows no progress */
    double load_timeout;  /* for each worker to load the backend */
    bool times_each_call; /* the timeout starts again with each call of the backend */
} pool_plan;

/* Returns false if a signal ended the run early; the outcomes that were in are still delivered.
 * A backend that does not load is fatal, as is a failure of dtcheck's own in a worker. No worker
 * outlives it, nor any process that one started. */
bool run_pool(const pool_plan *plan, const pool_listener *listener);

#endif
