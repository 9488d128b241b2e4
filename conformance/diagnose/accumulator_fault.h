/* Naming a short accumulator as the cause of a case's mismatches, from a probe of the backend. */
#ifndef DTCHECK_ACCUMULATOR_FAULT_H
#define DTCHECK_ACCUMULATOR_FAULT_H

#include "rule_faults.h"

/* `*rules` are those that reproduce all of the output, if any do. Where the backend has a model
 * that explains mismatches, it becomes the first of them, and `*config` gets the choices that go
 * with it. Returns a sentence on what the probe found if it keeps too few bits but fits no model,
 * and otherwise NULL. The caller frees it. */
char *add_accumulator_fault(const rerunner *rerun, const call_list *list, rule_config *config,
                            rule_faults *rules);

#endif
