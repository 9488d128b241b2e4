/* Measured errors in words. The caller frees the text. */
#ifndef DTCHECK_ERROR_TEXT_H
#define DTCHECK_ERROR_TEXT_H

#include "record.h"

/* "0.873 ulp at 1.25 (every input); 0.218 of the bound; 91.2% correctly rounded" */
char *describe_errors(const error_stats *errors);

/* A line for each of the few cases that come nearest to their bounds, or NULL. */
char *describe_worst_errors(const record *run);

#endif
