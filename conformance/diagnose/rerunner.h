/* How a diagnosis runs the backend again. */
#ifndef DTCHECK_RERUNNER_H
#define DTCHECK_RERUNNER_H

#include "prober.h"

/* Runs more calls on the backend, and records in each what happened. */
typedef struct rerunner {
    void (*run)(void *context, const call_list *calls);
    void *context;
    bool has_threads; /* the backend can be given a count of them */
    prober *probes;   /* NULL where the backend may not be probed */
} rerunner;

#endif
