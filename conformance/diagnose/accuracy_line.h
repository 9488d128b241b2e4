/* The line of a profile that would declare the accuracy of a case that fails. */
#ifndef DTCHECK_ACCURACY_LINE_H
#define DTCHECK_ACCURACY_LINE_H

#include "outcome.h"
#include "test_call.h"

/* Gives the outcome the bound that it meets as its `profile_line`, if its faults are all a lack of
 * accuracy. A bound that hides a wrong formula would be no sensible declaration. */
void add_accuracy_line(const call_list *list, const rule_config *config, outcome *result);

#endif
