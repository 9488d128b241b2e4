/* Judges a kernel's output, as `dtcheck run` would. */
#ifndef DTCHECK_BENCH_VERIFY_H
#define DTCHECK_BENCH_VERIFY_H

#include "rule_config.h"

/* Takes a call of bench_describe, whose first output has the reference's dtype, and the dtype that
 * the backend gives it, or DT_NO_DTYPE for a refusal. Fails with DT_ERROR_DTYPE. */
dt_status bench_verify_dtype(const dt_call *call, dt_dtype actual, const rule_config *config,
                             dt_error *error);

/* Takes a call of bench_describe, filled as in data.h and then run, all in host memory. Checks
 * every element of the outputs, and trusts that the inputs are as they were filled.
 * `config` may be NULL. DT_ERROR_VALUE names the first mismatch. DT_UNSUPPORTED means that the
 * reference has no result in the output's dtype, or that its bound admits any; like
 * DT_ERROR_MEMORY, it is no verdict. */
dt_status bench_verify(const dt_call *call, const rule_config *config, dt_error *error);

#endif
