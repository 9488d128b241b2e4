/* Signs that a test bench, and not the design, is at fault. They are hints, and no causes: only
 * running it again could show that a result is right in another place. */
#ifndef DTCHECK_BENCH_MISTAKES_H
#define DTCHECK_BENCH_MISTAKES_H

#include "outcome.h"
#include "test_call.h"

/* Adds a sentence to the explanation of a case that has been decided, if one fits every call that
 * has mismatches. */
void note_bench_mistake(const call_list *list, const rule_config *config, outcome *result);

#endif
