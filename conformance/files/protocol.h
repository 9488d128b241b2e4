/* What the runner and a worker say to each other, over a socket at WORKER_CHANNEL. The runner
 * sends a worker_request. A worker's line is its mark, one of the letters below, and a text. The
 * backend can write to the socket too, so a line without the mark means nothing. */
#ifndef DTCHECK_PROTOCOL_H
#define DTCHECK_PROTOCOL_H

#include "selector.h"

enum { WORKER_CHANNEL = 3, WORKER_STATE = 4 };

enum {
    MESSAGE_READY = 'H',    /* the backend, as JSON; once, at the start */
    MESSAGE_PROGRESS = 'P', /* a percentage of the current case; restarts the timeout */
    MESSAGE_CRASHING = 'C', /* "CAUSE SENTENCE", from a signal handler; CAUSE is - if unknown */
    MESSAGE_OUTCOME = 'R',  /* the outcome, as JSON */
    MESSAGE_WARNING = 'W',  /* a likely mistake that fails no case; at any time */
    MESSAGE_FATAL = 'F'     /* why the whole run cannot go on */
};

/* A case in which the backend died runs again without that call. The first omission leaves out
 * that call alone, the next ones similar calls too, and the last all that follow. */
enum { MAX_OMISSIONS = 6 };

#define OMITTED_CALL "left out after the backend died"

/* Calls of `supports`, `result_dtype` and `run` are numbered from 0 in each case. */
enum { NO_CALL = -1 };

typedef struct worker_request {
    char id[SELECTOR_MAX_LENGTH + 1];
    bool use_reference; /* in place of the backend, to tell whose fault a death was */
    bool probe_died;    /* so the case runs with no probe */
    int omission_count;
    int64_t omitted[MAX_OMISSIONS];
} worker_request;

#define MARK_PREFIX "dtcheck:"

/* Memory that both map from the file at WORKER_STATE. The runner can read it however the worker
 * died, and a call of the backend costs no message. */
typedef struct worker_state {
    char mark[32];                /* MARK_PREFIX, and digits that differ for each worker */
    volatile int64_t call;        /* the one that the backend is in, or NO_CALL */
    volatile bool in_backend;     /* in any of its hooks */
    volatile bool backend_thread; /* a thread that the backend started has crashed */
    volatile bool gave_results;   /* in this case */
    volatile bool has_probed;     /* in this case */
    volatile bool device_failed;  /* so the worker gets no further case */
    volatile bool lost_channel;
} worker_state;

#endif
