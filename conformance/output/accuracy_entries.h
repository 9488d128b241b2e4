/* The entries of a drafted profile that give the bounds that a backend meets. */
#ifndef DTCHECK_ACCURACY_ENTRIES_H
#define DTCHECK_ACCURACY_ENTRIES_H

#include "record.h"

/* Writes them, and gives the failures that they declare the status CASE_DECLARED in `run`. */
void write_accuracy_entries(FILE *stream, record *run);

#endif
