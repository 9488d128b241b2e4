/* TAP version 13, on standard output. prove rejects version 14 and `|-` blocks, so every text in
 * a YAML block is a quoted line. */
#ifndef DTCHECK_TAP_H
#define DTCHECK_TAP_H

#include "record.h"

void tap_begin(size_t count);
void tap_case(size_t number, const outcome *result);

/* The summary as comments, and "Bail out!" if the run is not complete. */
void tap_end(const record *run);

#endif
