/* The worker's end of the protocol. If the runner has gone, the worker exits. */
#ifndef DTCHECK_CHANNEL_H
#define DTCHECK_CHANNEL_H

#include "outcome.h"
#include "protocol.h"

#include <dtcheck/plugin.h>

void send_line(char kind, const char *text);
void send_ready(const dt_backend *backend);
void send_progress(int64_t done, int64_t total);
void send_outcome(const outcome *result);
__attribute__((noreturn)) void send_fatal(const char *message);

/* The next case id, in static storage; NULL when there are no more. */
const char *receive_id(void);

#endif
