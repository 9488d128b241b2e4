/* Keeps the worst call of each case, as it was judged, in the folder that DTCHECK_WORST_CALLS
 * names. Without that variable these do nothing. */
#ifndef DTCHECK_WORST_CALL_H
#define DTCHECK_WORST_CALL_H

#include "compare.h"
#include "execute.h"
#include "outcome.h"

/* Sets `exec->on_call`, so that a call in which the worker dies is kept too. */
void start_keeping_calls(executor *exec);

/* Between these two the others apply to the case. One that has not begun keeps nothing. */
void begin_keeping_case(const char *id);
void end_keeping_case(const outcome *result);

/* Each replaces the call that was kept. The first takes the calls that decided `result`. */
void keep_worst_call(const call_list *list, const rule_config *config, const outcome *result);

/* The inputs of a sweep's block, if `status` is an error and no wrong result was kept. */
void keep_failed_block(const dt_call *block, dt_status status);

/* Of a huge product: only the terms of one wrong result. */
void keep_wrong_product(const mismatch *found);

#endif
