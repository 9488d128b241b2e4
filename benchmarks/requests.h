/* What the benchmarks' runner asks of its worker, over the channel of protocol.h. The worker
 * answers each request with a MESSAGE_OUTCOME of "VERDICT DTYPE ADAPTER SECONDS NOTE". */
#ifndef DTCHECK_BENCH_REQUESTS_H
#define DTCHECK_BENCH_REQUESTS_H

#include "kernels.h"
#include "rule_config.h"

typedef enum bench_action { BENCH_KERNEL, BENCH_COPY, BENCH_UPLOAD, BENCH_DOWNLOAD } bench_action;

typedef enum bench_step {
    BENCH_ASK,          /* whether the backend has the kernel, and its result dtype */
    BENCH_CHECK_BEFORE, /* verify it before timing */
    BENCH_TIME,         /* time a batch of calls, and verify what it left */
    BENCH_CHECK_AFTER
} bench_step;

typedef enum bench_verdict {
    BENCH_GOOD,
    BENCH_SUSPECT, /* right, but its time cannot be believed */
    BENCH_WRONG,   /* timed all the same */
    BENCH_FAILED,  /* an error, a crash, an exit or a timeout */
    BENCH_SKIPPED,
    BENCH_VERDICTS
} bench_verdict;

/* It is complete in itself, so a new worker can take over from one that died. */
typedef struct bench_request {
    bench_step step;
    int job; /* the runner's index, the same in each request about one benchmark */
    bench_action action;
    int64_t size;        /* a kernel's elements, or else bytes */
    int64_t calls;       /* in a batch */
    int64_t stage_bytes; /* the same in every request but BENCH_ASK */
    int threads;         /* of a copy on the host */

    bench_kernel kernel;
    dt_dtype result;    /* as BENCH_ASK gave it */
    rule_config config; /* what the profile declares for the kernel */
    bool known_wrong;   /* so a batch need not be verified */
} bench_request;

typedef struct bench_reply {
    bench_verdict verdict;
    dt_dtype result;       /* of BENCH_ASK */
    double seconds;        /* of BENCH_TIME, for the whole batch */
    bool includes_adapter; /* its calls went through a Python backend's adapter */
    char note[400]; /* the reason for the verdict, or with BENCH_GOOD for that, in one line */
} bench_reply;

/* The worker sends this before MESSAGE_READY, with a letter for each hook that the backend has. */
enum {
    MESSAGE_HOOKS = 'K',
    HOOK_DEVICE_MEMORY = 'm',
    HOOK_COPY = 'c',
    HOOK_PYTHON = 'p',
    HOOK_FREE_THREADS = 't'
};

#endif
