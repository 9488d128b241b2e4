/* Splitting the failing blocks of a bounded encoder into classes. A class counts all of each
 * block's results. */
#ifndef DTCHECK_ENCODER_FAULTS_H
#define DTCHECK_ENCODER_FAULTS_H

#include "outcome.h"
#include "rule_faults.h"

/* As add_value_classes. `rules` has the value that reproduces all of the output, if one does. */
char *add_encoder_classes(const rerunner *rerun, const call_list *list, const rule_config *config,
                          const rule_faults *rules, outcome *result);

#endif
