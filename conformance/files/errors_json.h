/* The measured errors of a case, as fields of its result; docs/formats.md explains them. */
#ifndef DTCHECK_ERRORS_JSON_H
#define DTCHECK_ERRORS_JSON_H

#include "document.h"
#include "error_stats.h"

#include <stdio.h>

/* They follow a first field. NULL writes nothing. */
void errors_write(FILE *stream, const error_stats *stats);

/* NULL if the case has none. The caller frees it. */
error_stats *errors_read(const node *map);

#endif
