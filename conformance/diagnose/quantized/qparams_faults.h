/* Naming the faults of a `choose_qparams`, from each call's scale and the range of its input. */
#ifndef DTCHECK_QPARAMS_FAULTS_H
#define DTCHECK_QPARAMS_FAULTS_H

#include "method_faults.h"

void find_qparams_faults(const call_list *list, const rule_config *config, method_faults *faults);

/* A floor under the scale gives subnormal input what it gives zeros, just as flushing would. */
bool has_scale_floor(const call_list *list);

/* Whether a value of the rule may fit some scales only because they were rounded to 16 bits. */
bool is_qparams_coincidence(dt_rule rule, dt_dtype codes, const method_faults *faults);

#endif
