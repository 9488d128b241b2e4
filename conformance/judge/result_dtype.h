/* Judging the dtype that a backend gives a result, and its errors and refusals. */
#ifndef DTCHECK_RESULT_DTYPE_H
#define DTCHECK_RESULT_DTYPE_H

#include "test_call.h"

/* Whether the result dtype follows from the operands', so that the backend is asked for it. */
bool op_promotes(dt_op op);

/* The marks that leave an element open to any value. */
mark_set open_marks(const rule_config *config);

/* Whether an error status, or a refusal, passes. */
bool error_is_allowed(const test_call *call, const rule_config *config);

/* Whether the result dtype, or the refusal to give one, passes. If not, `*expected` is the dtype
 * that would, or DT_NO_DTYPE where only a refusal would. */
bool dtype_passes(const test_call *call, const rule_config *config, dt_dtype *expected);

/* `int_matmul` is a choice that shows in the dtype alone. If the dtype passes only under its other
 * value, `*config` gets that value. */
void resolve_dtype_choice(const test_call *call, rule_config *config);

#endif
