/* One worker process, as the runner sees it. */
#ifndef DTCHECK_CHILD_H
#define DTCHECK_CHILD_H

#include "protocol.h"
#include "words.h"

#include <sys/types.h>

/* All zeros is one that has not started. */
typedef struct child {
    pid_t pid;
    int channel;
    int printed;       /* a pipe from its stdout and stderr; -1 once that has closed */
    char *received;    /* from the channel, and not yet taken as lines */
    char *last_output; /* the end of what it has printed since this was last taken */
    worker_state *state;
    char mark[sizeof((worker_state){0}.mark)];
    bool got_stray_bytes; /* something other than the worker has written to the channel */
} child;

typedef struct child_end {
    int status; /* as from wait */
    double cpu_seconds;
    worker_state state;
} child_end;

/* It leads a process group of its own, so that Ctrl-C reaches the runner alone. */
void child_start(child *worker, const words *command);

/* Reads what is waiting, without blocking. False once the channel has closed or the worker has
 * ended, even if a process that it started holds the channel open. */
bool child_receive(child *worker);

/* The next whole line from the worker, without its mark, or NULL. The caller frees it. */
char *child_take_line(child *worker);

/* What it has printed, or NULL. The caller frees it. */
char *child_take_output(child *worker);

/* Gives it `grace` seconds to exit, and kills its group. Its output is still there to take. */
child_end child_stop(child *worker, double grace);

/* "SIGSEGV" */
const char *signal_name(int number);

double seconds_now(void);

#endif
