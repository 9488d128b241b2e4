/* The four checks of a case, and what they share. */
#ifndef DTCHECK_CHECKS_H
#define DTCHECK_CHECKS_H

#include "call_list.h"
#include "execute.h"
#include "outcome.h"
#include "pack.h"
#include "prober.h"
#include "profile.h"

typedef struct check_context {
    executor exec;
    pack source;
    profile declared;
    prober probes;
    bool probes_all;              /* each product and sum is probed, and not only those that fail */
    bool probe_died;              /* in this case, so nothing is probed */
    void (*report_probing)(void); /* before each call of a probe */
    void (*report_progress)(int64_t done, int64_t total); /* of a long case */
    void (*abort_run)(const char *message) __attribute__((noreturn));
} check_context;

/* Each fills an outcome whose id is set. check_case picks one of the four by that id. */
void check_case(check_context *context, outcome *result);
void check_values(check_context *context, outcome *result);
void check_layout(check_context *context, outcome *result);
void check_sweep(check_context *context, outcome *result);
void check_huge(check_context *context, outcome *result);

/* Runs nothing, and skips the case if the backend lacks it. */
void check_support(check_context *context, outcome *result);

/* These add the calls of a case, and of the `values` case that goes with `id`. A damaged pack
 * aborts the run. */
void load_case(check_context *context, const char *id, call_list *list);
void load_values(check_context *context, const char *id, call_list *list);
_Noreturn void abort_for_missing_calls(const check_context *context);

/* The first call of a pointwise `values` case, from which other checks take their elements. */
test_call *pointwise_source(check_context *context, const call_list *values);

/* Asks the backend about a call. If it lacks it, skips the case and returns false. */
bool backend_has(check_context *context, dt_call *call, outcome *result);

/* The same for a whole case, given its `values` calls. */
bool backend_has_case(check_context *context, const call_list *values, outcome *result);

/* Decides the case from calls that have run, and updates `*config` as decide_case does. */
void decide(check_context *context, const call_list *list, rule_config *config, outcome *result);

/* Runs the calls, and decides the case by the profile. Returns the config that fits the output. */
rule_config run_and_decide(check_context *context, const call_list *list, outcome *result);

#endif
