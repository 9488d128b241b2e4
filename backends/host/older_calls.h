/* Serving a backend that knows a shorter dt_call than the host's, or fewer dtypes. */
#ifndef DTCHECK_OLDER_CALLS_H
#define DTCHECK_OLDER_CALLS_H

#include <dtcheck/plugin.h>

/* If the backend's `call_size` is shorter than ours, wraps the hooks that take a call. The backend
 * may then copy `*call`, or compare its size. If `table_size`, the size of its own table, is that
 * of release 0.1.0, it gets no call that the release lacked. A process may do this for one backend
 * only. */
void shorten_calls_for(dt_backend *backend, size_t table_size);

#endif
