/* The faults of a `cast_stochastic` that no single result shows. */
#ifndef DTCHECK_RANDOM_BITS_FAULTS_H
#define DTCHECK_RANDOM_BITS_FAULTS_H

#include "outcome.h"
#include "rerunner.h"
#include "rule_faults.h"

/* Adds a class, and returns its cause, if results change between two runs of one call. Else NULL.
 * `rerun` may be NULL. The caller frees the causes. */
char *add_own_generator_class(const rerunner *rerun, const call_list *list, outcome *result);

/* Adds a class if the odds are wrong, under the other rule values that were found, and appends its
 * cause to `*cause`, which may be NULL. */
void add_cast_odds_class(const call_list *list, const rule_config *given, const rule_faults *rules,
                         char **cause, outcome *result);

#endif
