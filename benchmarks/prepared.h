/* The worker's side of a Python backend's prepared calls; see dt_hosted_calls. A C backend has
 * none, and these then do nothing. Those that give a status fail as the backend does. */
#ifndef DTCHECK_BENCH_PREPARED_H
#define DTCHECK_BENCH_PREPARED_H

#include "hosted.h"

/* NULL unless the backend is in Python. */
const dt_hosted_calls *bench_python_calls(void);

/* Says which benchmark the calls that follow are of. */
void bench_select_job(int job);

/* Hands the backend a call whose operands have just been filled. Declining it is no failure. */
dt_status bench_load(const dt_call *call, dt_error *error);

/* Whether the backend prepared that call. If not, it goes through the plugin's table. */
bool bench_is_prepared(void);

/* Why that call goes through a Python backend's adapter, or NULL. */
const char *bench_why_adapted(void);

/* The rest are for a prepared call. */

dt_status bench_repeat_prepared(int64_t times, double *seconds, dt_error *error);

/* Each brings those operands back to the call's memory. */
dt_status bench_fetch_prepared_inputs(dt_error *error);
dt_status bench_fetch_prepared_outputs(dt_error *error);

/* Sets `*is_suspect`, with the reason in `error`, if its times may not be those of its work. */
dt_status bench_audit_prepared(bool *is_suspect, dt_error *error);

#endif
