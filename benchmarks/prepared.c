#include "prepared.h"

#include "stage.h"

#include <math.h>

/* The runner sees no progress within one request to Python, so each is about this long at most. */
static const double longest_request = 0.1;

static const dt_hosted_calls *calls;

static struct {
    int job;
    enum { UNLOADED, PREPARED, DECLINED } state;
    dt_error reason;     /* of a decline */
    double seconds_each; /* of its latest calls, or 0 */
} current;

void dt_hosted_use_calls(const dt_hosted_calls *given) {
    calls = given;
}

const dt_hosted_calls *bench_python_calls(void) {
    return calls;
}

void bench_select_job(int job) {
    current.job = job;
    current.state = UNLOADED;
    current.seconds_each = 0;
}

dt_status bench_load(const dt_call *call, dt_error *error) {
    if (!calls) {
        return DT_OK;
    }
    bench_enter_backend();
    dt_status status = bench_leave_backend(calls->load(current.job, call, &current.reason));
    current.state = status == DT_OK ? PREPARED : status == DT_UNSUPPORTED ? DECLINED : UNLOADED;
    return current.state == UNLOADED ? dt_fail(error, status, "%s", current.reason.message) : DT_OK;
}

bool bench_is_prepared(void) {
    return current.state == PREPARED;
}

const char *bench_why_adapted(void) {
    return current.state == DECLINED ? current.reason.message : NULL;
}

dt_status bench_repeat_prepared(int64_t times, double *seconds, dt_error *error) {
    dt_status status = DT_OK;
    *seconds = 0;
    while (status == DT_OK && times > 0) {
        double fitting = current.seconds_each > 0 ? longest_request / current.seconds_each : 1;
        int64_t count = (int64_t)fmin((double)times, fmax(fitting, 1));
        double taken = 0;
        bench_enter_backend();
        status = bench_leave_backend(calls->repeat(count, &taken, error));
        current.seconds_each = taken / (double)count;
        *seconds += taken;
        times -= count;
    }
    return status;
}

dt_status bench_fetch_prepared_inputs(dt_error *error) {
    bench_enter_backend();
    return bench_leave_backend(calls->fetch_inputs(error));
}

dt_status bench_fetch_prepared_outputs(dt_error *error) {
    bench_enter_backend();
    return bench_leave_backend(calls->fetch_outputs(error));
}

dt_status bench_audit_prepared(bool *is_suspect, dt_error *error) {
    bench_enter_backend();
    dt_status status = bench_leave_backend(calls->audit(error));
    *is_suspect = status == DT_ERROR_VALUE;
    return *is_suspect ? DT_OK : status;
}
