/* Naming the faults of softmax, var, the norms and their kin from the rows that they get wrong. */
#ifndef DTCHECK_ROW_FAULTS_H
#define DTCHECK_ROW_FAULTS_H

#include "method_faults.h"

void find_row_faults(const call_list *list, const rule_config *config, method_faults *faults);

#endif
