/* What a case's outcome says of its accuracy. */
#ifndef DTCHECK_ACCURACY_VERDICT_H
#define DTCHECK_ACCURACY_VERDICT_H

#include "outcome.h"
#include "rule_search.h"

/* Adds the keys of the declared accuracy without which the output would not pass. */
void add_accuracy_departures(rule_search *search, const rule_config *resolved, outcome *result);

/* Adds the errors of the calls to `result->errors`, which stays NULL if nothing is bounded. */
void add_measured_errors(const call_list *list, const rule_config *config, outcome *result);

/* Of a failed case: looks for a `max_ulp`, with or without flushing, under which it passes. */
void find_bound_met(const call_list *list, const rule_config *config, outcome *result);

/* A case that needs a declared accuracy so loose that zeros would meet it has checked nothing. */
void skip_if_bound_is_vacuous(const call_list *list, const rule_config *config, outcome *result);

#endif
