/* Deciding a case from its calls, which have run. */
#ifndef DTCHECK_VERDICT_H
#define DTCHECK_VERDICT_H

#include "outcome.h"
#include "rerunner.h"

/* Fills the outcome, whose id is set. `*config` gets the choices that fit the output best.
 * `rerun` may be NULL. */
void decide_case(const rerunner *rerun, const call_list *list, rule_config *config,
                 outcome *result);

#endif
