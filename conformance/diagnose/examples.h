/* Mismatches as text. */
#ifndef DTCHECK_EXAMPLES_H
#define DTCHECK_EXAMPLES_H

#include "mismatch_stats.h"
#include "outcome.h"

/* Gives the outcome its count of mismatches, its examples, and the arguments of `eval`. */
void add_examples(const mismatch_stats *stats, outcome *result);

#endif
