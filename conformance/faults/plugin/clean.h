/* A small correct backend, split into steps that a fault can replace. It covers the faults that
 * Python cannot express: addresses, loops and the state of the process. */
#ifndef DTCHECK_CLEAN_H
#define DTCHECK_CLEAN_H

#include <dtcheck/plugin.h>

enum { LANES = 16 };

/* The outermost step comes first. */
typedef struct steps {
    const char *name;
    void (*load)(void);
    dt_status (*call)(const dt_call *call, dt_error *error); /* copies overlapping inputs */
    int64_t (*count)(const dt_view *view);
    void (*loop)(const dt_call *call, int64_t first, int64_t end);
    void (*vector)(const dt_call *call, int64_t first);
    void (*tail)(const dt_call *call, int64_t first, int64_t end);
    void *(*input)(const dt_view *view, const dt_view *whole, int64_t index);
    void *(*output)(const dt_view *view, const dt_view *whole, int64_t index);
    uint16_t (*to_bf16)(uint32_t bits);
    int64_t (*quotient)(int64_t a, int64_t b, int bits);
} steps;

extern const steps clean;

/* The clean steps, with those of the chosen fault in their place. */
extern steps active;

/* What set_threads was last given. Only faults read it. */
extern int32_t thread_count;

/* Each row sets the steps that it replaces. The last has no name. */
extern const steps faults[];

/* Writes element `to` of the output from element `from` of the inputs. */
void compute(const dt_call *call, int64_t to, int64_t from);

#endif
