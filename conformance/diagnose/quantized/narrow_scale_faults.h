/* Naming the steps that a `quantize` takes in the 16-bit dtype of its scale, or a `dequantize` in
 * that of its result, where no rule value has them. */
#ifndef DTCHECK_NARROW_SCALE_FAULTS_H
#define DTCHECK_NARROW_SCALE_FAULTS_H

#include "method_faults.h"

/* DT_NO_DTYPE unless the call is one of those, or of their blocked forms. */
dt_dtype narrow_scaling_dtype(const dt_call *call);

void find_narrow_scale_faults(const call_list *list, const rule_config *config,
                              method_faults *faults);

#endif
