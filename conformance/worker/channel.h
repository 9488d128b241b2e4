/* The worker's end of the protocol. It is set up as the worker's library loads, before the backend
 * does. If the runner has gone, the worker exits. */
#ifndef DTCHECK_CHANNEL_H
#define DTCHECK_CHANNEL_H

#include "outcome.h"
#include "protocol.h"

#include <dtcheck/plugin.h>

/* Never NULL. With no runner, as in `eval`, nothing reads it. */
extern worker_state *shared_state;

/* False in a copy of the worker that the backend has forked. */
bool is_the_worker(void);

/* Ends such a copy, which must neither take a case nor answer for one. */
void exit_if_forked(void);

/* It allocates nothing, so a signal handler may use it. */
void send_line(char kind, const char *text);
void send_ready(const dt_backend *backend);
void send_progress(int64_t done, int64_t total);
void send_outcome(const outcome *result);
__attribute__((noreturn)) void send_fatal(const char *message);

/* False when there are no more. */
bool receive_request(worker_request *request);

/* Sends a MESSAGE_WARNING of one line, for the Python host. */
DT_API void dt_hosted_warn(const char *text);

#endif
