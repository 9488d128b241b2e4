/* Naming the faults of an exact operation, such as `fma` or `argmax`, that no rule describes. */
#ifndef DTCHECK_EXACT_FAULTS_H
#define DTCHECK_EXACT_FAULTS_H

#include "method_faults.h"

void find_exact_faults(const call_list *list, const rule_config *config, method_faults *faults);

#endif
