/* Calling the backend. */
#ifndef DTCHECK_EXECUTE_H
#define DTCHECK_EXECUTE_H

#include "guarded_memory.h"
#include "test_call.h"

enum { OPERAND_SLOTS = DT_MAX_INPUTS + DT_MAX_OUTPUTS };

typedef struct kept_operand {
    void *device, *pinned;
    uint64_t bytes; /* 0 if there is no block */
} kept_operand;

typedef struct executor {
    const dt_backend *backend;
    guarded_buffer buffers[OPERAND_SLOTS]; /* the inputs, then the outputs */
    const dt_call *volatile running;       /* for the report of a crash */
    int threads;                           /* the count that the backend was last given */
    int usual_threads;
    bool made_dense; /* a call has run without its layout, for DT_DENSE_OPERANDS */
    struct {
        kept_operand operands[OPERAND_SLOTS], poison;
    } kept; /* by execute_repeatedly */
    /* If set, it is told of each call before the backend is, with what is expected if that is
     * known. It gets NULL once the calls have returned. */
    void (*on_call)(const dt_call *call, const expectation *expected);
} executor;

static inline void announce_call(const executor *exec, const dt_call *call,
                                 const expectation *expected) {
    if (exec->on_call) {
        exec->on_call(call, expected);
    }
}

/* Sets the count of threads for calls that name none; 0 is one a core, up to OMP_NUM_THREADS. A
 * backend cannot be asked for its own count, so there would be no way back to it after a call that
 * names another. */
void set_usual_threads(executor *exec, int count);

void executor_free(executor *exec);

/* Runs each call between canaries and guard pages, and records what happened. */
void execute_calls(executor *exec, const call_list *list);

/* Runs a call on host memory as it is, by way of the device if there is one. A backend with
 * DT_DENSE_OPERANDS gets a copy of each operand that does not suit it. */
dt_status execute_unguarded(executor *exec, const dt_call *call, dt_error *error);

/* The same for a pointwise call of vectors that start pages, which runs many times with new inputs.
 * On a device its blocks are kept, and its host memory pinned, until end_repeating. The output is
 * filled with POISON there each time, without a transfer if the backend has `copy`. */
dt_status execute_repeatedly(executor *exec, const dt_call *call, dt_error *error);
void end_repeating(executor *exec);

/* Runs a call whose views the backend can use, and waits for it. */
dt_status run_and_wait(executor *exec, const dt_call *call, dt_error *error);

/* A slot is an input or, from DT_MAX_INPUTS on, an output. */
static inline dt_view *view_in_slot(dt_call *call, int slot) {
    return slot < DT_MAX_INPUTS ? &call->in[slot] : &call->out[slot - DT_MAX_INPUTS];
}

static inline bool slot_is_used(const dt_call *call, int slot) {
    const dt_operation *operation = dt_operation_of(call->op);
    return slot < DT_MAX_INPUTS ? slot < operation->inputs
                                : slot - DT_MAX_INPUTS < operation->outputs;
}

#endif
