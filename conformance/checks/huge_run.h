/* The steps of every huge call. Each that returns false has put the reason in the outcome. */
#ifndef DTCHECK_HUGE_RUN_H
#define DTCHECK_HUGE_RUN_H

#include "checks.h"

/* Takes ownership of `reason`. */
void skip_huge(outcome *result, bool machine_limit, char *reason);

/* Runs the one call of `small`, and gives the config that fits its output. */
bool small_call_passes(check_context *context, const call_list *small, rule_config *config,
                       outcome *result);

/* Gives zeroed memory to operands that have none, if enough is free. Only the pages that are
 * touched take any. Unmap them whether or not this succeeds. */
bool map_operands(const check_context *context, dt_call *call, outcome *result);
void unmap_operands(dt_call *call);

bool run_huge(check_context *context, const dt_call *call, outcome *result);

#endif
