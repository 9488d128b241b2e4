/* Backends whose promotion gives a tensor's own dtype beside a wider 0-d tensor. */
#ifndef DTCHECK_NARROWING_H
#define DTCHECK_NARROWING_H

#include "call_list.h"

/* Such a backend may narrow the 0-d value before an operation or the result after it. A choice
 * holds for a whole case, but libraries make this one for each operation. So this marks as allowed
 * the elements, in calls that have run, that are exactly what one of those orders gives. */
void allow_narrowing(const call_list *list, const rule_config *config);

#endif
