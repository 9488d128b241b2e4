/* How a diagnosis runs the backend again. */
#ifndef DTCHECK_RERUNNER_H
#define DTCHECK_RERUNNER_H

#include "test_call.h"

/* Runs more calls on the backend, and records in each what happened. */
typedef struct rerunner {
    void (*run)(void *context, const call_list *calls);
    void *context;
    bool has_threads; /* the backend can be given a count of them */
} rerunner;

#endif
