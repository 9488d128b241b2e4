/* Whether the results of a bounded operation show another rounding. */
#ifndef DTCHECK_ROUNDING_EVIDENCE_H
#define DTCHECK_ROUNDING_EVIDENCE_H

#include "test_call.h"

/* A bound lies around whatever a rule value gives, so the value may make results pass which do not
 * follow it: any saturation would pass as a rounding toward zero. These are the rules of a function
 * or an operation on rows that the results give no sign of. Of a `choose_qparams`, it is
 * flushing where the scale has a floor. */
rule_set rules_without_evidence(const call_list *list);

#endif
