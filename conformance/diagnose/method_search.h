/* Looking for faults of the method among the mismatches that the experiments leave. */
#ifndef DTCHECK_METHOD_SEARCH_H
#define DTCHECK_METHOD_SEARCH_H

#include "function_points.h"
#include "mismatch_groups.h"

bool has_method_search(const dt_call *call);

/* `wrong` is not 0 at each place that is in a group, and `group_at` says which. The mismatches that
 * it names leave the counts of their groups, and a group that is then empty gets their pattern. */
method_faults find_method_faults(const call_list *list, const function_points *points,
                                 const rule_config *config, const uint8_t *wrong,
                                 const uint16_t *group_at, mismatch_groups *groups);

#endif
