/* Recording what a backend did where the specification leaves it free. */
#ifndef DTCHECK_OBSERVATIONS_H
#define DTCHECK_OBSERVATIONS_H

#include "outcome.h"
#include "test_call.h"

/* `resolved` is the config under which the output passes, choices included. */
void observe_choices(const call_list *list, const rule_config *resolved, outcome *result);
void observe_open(const call_list *list, const rule_config *resolved, outcome *result);

void observe_dtypes(const call_list *list, outcome *result);

#endif
