/* Where calls run and are timed: one block of host memory and, on a device, one more there. Every
 * benchmark takes its turn in the same block, so memory is that of the largest alone. */
#ifndef DTCHECK_BENCH_STAGE_H
#define DTCHECK_BENCH_STAGE_H

#include "data.h"
#include "requests.h"

#include <dtcheck/plugin.h>

typedef struct bench_stage {
    const dt_backend *backend;
    char *host;
    bool on_device;
    void *device;
    void *copies; /* where `copy` writes, if it takes handles and so cannot take an offset */
    bool has_copies;
} bench_stage;

/* These go around each use of the backend, so that the runner can tell whose a crash or a hang is.
 * Entering again counts as progress. The second returns its argument. */
void bench_enter_backend(void);
dt_status bench_leave_backend(dt_status status);

/* A lack of memory, on the host or the device, is fatal. So is more than half of the machine's. */
void bench_open_stage(bench_stage *stage, const dt_backend *backend, int64_t bytes);
void bench_close_stage(bench_stage *stage);

/* The call with its operands in the stage's host memory. */
dt_call bench_on_host(const bench_stage *stage, const dt_call *call);

/* Each output is followed by a margin that is poisoned with it, and ends here. */
char *bench_margin_end(const dt_call *on_host, int output);

/* In place of a poison byte: the outputs keep what the last call left. */
enum { BENCH_NO_POISON = -1 };

/* Fills the operands and makes the call. This and all below fail as the backend does. */
dt_status bench_run_once(const bench_stage *stage, const dt_call *call, bench_data set, int poison,
                         dt_error *error);

/* These bring the operands of the last call to host memory, if they are on a device or in a
 * library's own tensors. */
dt_status bench_fetch_inputs(const bench_stage *stage, const dt_call *call, dt_error *error);
dt_status bench_fetch_outputs(const bench_stage *stage, const dt_call *call, dt_error *error);

typedef struct bench_work {
    bench_action action;
    int64_t bytes; /* of a copy or a transfer */
    int threads;   /* of a copy on the host */
    dt_call call;  /* of a kernel */
} bench_work;

/* The seconds taken to do the work so many times. A kernel starts with BENCH_TIMED_DATA and
 * BENCH_POISON. A device's timer that is far from the wall clock gives DT_ERROR_DEVICE. */
dt_status bench_time(const bench_stage *stage, const bench_work *work, int64_t times,
                     double *seconds, dt_error *error);

#endif
