/* Probing how the backend adds up the products or sums of a `values` case. */
#ifndef DTCHECK_PROBING_H
#define DTCHECK_PROBING_H

#include "checks.h"

/* The context's prober, or NULL if the backend has died in a probe of this case. */
prober *prober_of(check_context *context);

/* Gives a case that has been decided its `accumulation`, if its calls add real floats. */
void probe_case(check_context *context, const call_list *list, rule_config config, outcome *result);

#endif
