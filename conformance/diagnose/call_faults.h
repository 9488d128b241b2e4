/* Faults in a whole call: an error, damage to memory, or a result of the wrong dtype. */
#ifndef DTCHECK_CALL_FAULTS_H
#define DTCHECK_CALL_FAULTS_H

#include "outcome.h"
#include "test_call.h"

/* The cause of the call's error or damage, and that of its wrong dtype; NULL where it has none. */
const char *error_cause(const test_call *call, const rule_config *config);
const char *dtype_cause(const test_call *call, const rule_config *config);

/* A backend that reports a result of the wrong dtype or shape may still write its values. Makes
 * such a call one that has both that fault and values to judge. */
void keep_values_of_wrong_type(const call_list *list);

/* These add a class for each cause, which counts its calls. Where a value of `promotion` explains
 * the wrong dtypes, `rule_cause` names it, and is otherwise NULL. */
void add_error_classes(const call_list *list, const rule_config *config, outcome *result);
void add_dtype_classes(const call_list *list, const rule_config *config, const char *rule_cause,
                       outcome *result);

#endif
