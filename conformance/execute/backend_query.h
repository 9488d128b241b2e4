/* Asking a backend about a call before it runs. */
#ifndef DTCHECK_BACKEND_QUERY_H
#define DTCHECK_BACKEND_QUERY_H

#include <dtcheck/plugin.h>

/* Asks whether the backend has the call, and gives the first output the dtype that the backend
 * would. DT_UNSUPPORTED means that it lacks the call, and DT_ERROR_DTYPE that it refuses it. */
dt_status ask_backend(const dt_backend *backend, dt_call *call, dt_error *error);

/* Whether ask_backend would give both calls the same answer. */
bool same_query(const dt_call *a, const dt_call *b);

#endif
