/* Serving a backend that knows a shorter dt_call than the host's. */
#ifndef DTCHECK_OLDER_CALLS_H
#define DTCHECK_OLDER_CALLS_H

#include <dtcheck/plugin.h>

/* If the backend's `call_size` is shorter than ours, wraps the hooks that take a call. The backend
 * may then copy `*call`, or compare its size. A process may do this for one backend only. */
void shorten_calls_for(dt_backend *backend);

#endif
