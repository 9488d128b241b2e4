/* Asking a backend about a call before it runs. */
#ifndef DTCHECK_BACKEND_QUERY_H
#define DTCHECK_BACKEND_QUERY_H

#include "test_call.h"

#include <dtcheck/plugin.h>

/* Added to the status of an error that no input excuses, such as a NameError or a failure of
 * `supports`. The Python bridge adds it in any hook; it is no part of the plugin interface. */
enum { BACKEND_BUG = 1 << 8 };

/* The cause of a status that has BACKEND_BUG; NULL for any other. */
const char *cause_of_bug(dt_status status);

/* Records a status that is not DT_OK, less BACKEND_BUG. A bug also sets `violation`. */
void record_error(test_call *call, dt_status status, const dt_error *error);

/* Asks whether the backend has the call, and gives the first output the dtype that the backend
 * would. DT_UNSUPPORTED means that it lacks the call, and DT_ERROR_DTYPE that it refuses it. Any
 * other error has BACKEND_BUG. */
dt_status ask_backend(const dt_backend *backend, dt_call *call, dt_error *error);

/* Whether `supports` may well take only some calls of a case: by their block size and axis, their
 * bit count, or by their form. */
bool support_varies_by_call(dt_op op);

/* Whether ask_backend would give both calls the same answer. */
bool same_query(const dt_call *a, const dt_call *b);

#endif
