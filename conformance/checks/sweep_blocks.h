/* What the kinds of sweep share: the call that runs block after block, and how it can end. */
#ifndef DTCHECK_SWEEP_BLOCKS_H
#define DTCHECK_SWEEP_BLOCKS_H

#include "execute.h"
#include "outcome.h"

#define ALL_INPUTS (INT64_C(1) << 32)

/* On the host a block stays in cache from its inputs to their check. A device needs more. */
int64_t block_length(const executor *exec);

/* The call with new vectors, filled with POISON, for its inputs; and for its output too. */
dt_call with_new_inputs(dt_call call, int64_t count);
dt_call new_block(const dt_call *model, int64_t count);
void block_free(executor *exec, dt_call *block);

/* Skips a case that has passed so far if the block was declined, and fails any case if it gave an
 * error. */
void stop_at_block(const dt_call *block, dt_status status, const dt_error *error, outcome *result);

/* `change` is what restore_fp_mode gave. */
void report_fp_mode(const char *change, outcome *result);

/* Frees all of the outcome but its id, so that the case can be decided again. */
void clear_outcome(outcome *result);

#endif
