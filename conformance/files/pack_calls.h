/* Turning the calls of a pack into test calls. */
#ifndef DTCHECK_PACK_CALLS_H
#define DTCHECK_PACK_CALLS_H

#include "call_list.h"
#include "pack.h"

/* Adds the calls of a case. Fails as the pack does. Free the list whether or not this succeeds. */
dt_status load_calls(call_list *list, const pack *source, const char *id, dt_error *error);

#endif
