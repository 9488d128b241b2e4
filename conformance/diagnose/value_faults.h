/* Splitting the mismatches of a case into classes, one for each fault. */
#ifndef DTCHECK_VALUE_FAULTS_H
#define DTCHECK_VALUE_FAULTS_H

#include "outcome.h"
#include "rerunner.h"
#include "rule_faults.h"

/* Adds the classes, worst first, and gives the outcome its count, examples and `eval`. `*rules` are
 * those that reproduce all of the output; where there are none, it gets those that explain a part.
 * Returns the causes of the classes, rules first, joined by commas; NULL if there is no mismatch.
 */
char *add_value_classes(const rerunner *rerun, const call_list *list, const rule_config *config,
                        rule_faults *rules, outcome *result);

#endif
