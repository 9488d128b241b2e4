/* Finding that a backend takes a described format to have another exponent bias. */
#ifndef DTCHECK_BIAS_FAULT_H
#define DTCHECK_BIAS_FAULT_H

#include "method_faults.h"
#include "mismatch_groups.h"

bool has_described_format(const dt_call *call);

/* Names the mismatches that the reference gives under one other bias, if the output follows it. */
void find_bias_fault(const call_list *list, const rule_config *config, method_faults *faults);

#endif
