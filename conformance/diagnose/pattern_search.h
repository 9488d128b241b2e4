/* Putting each group of mismatches down to a pattern, with as few and as narrow patterns as fit. */
#ifndef DTCHECK_PATTERN_SEARCH_H
#define DTCHECK_PATTERN_SEARCH_H

#include "base_rates.h"
#include "mismatch_groups.h"
#include "patterns.h"

/* Sets the `pattern` of every group. The experiments have been done, if `experimented`. */
void assign_patterns(mismatch_groups *groups, const base_rates *rates, bool experimented);

/* A pattern of values that all the groups of `named` have too, and not by chance; or NULL. */
const pattern *shared_values(const mismatch_groups *groups, const base_rates *rates,
                             const pattern *named);

#endif
