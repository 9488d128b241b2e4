/* A run as JUnit XML, which CI servers show. A known failure counts as skipped. */
#ifndef DTCHECK_JUNIT_H
#define DTCHECK_JUNIT_H

#include "record.h"

void junit_write(FILE *stream, const record *run);

#endif
