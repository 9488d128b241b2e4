/* The backend's table with each hook wrapped, so that the runner knows when the backend is running,
 * a forked copy never returns into the worker, and calls that crashed can be left out. */
#ifndef DTCHECK_WATCHED_BACKEND_H
#define DTCHECK_WATCHED_BACKEND_H

#include "protocol.h"

#include <dtcheck/plugin.h>

/* Once. `backend` must live until the process ends. */
const dt_backend *watch_backend(const dt_backend *backend);

/* Starts a case, and gives the table to run it with. */
const dt_backend *backend_for(const worker_request *request);

/* Too little for a thread's stack and a call's temporary arrays. */
enum { LITTLE_MEMORY = 16 << 20 };

/* Ends the run unless the process can map this many more bytes: a backend that fails for lack of
 * them is not wrong. A signal handler may call it. */
void require_spare_memory(size_t bytes);

#endif
