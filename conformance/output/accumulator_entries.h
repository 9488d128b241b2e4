/* The entries of a drafted profile that declare what the probes found. */
#ifndef DTCHECK_ACCUMULATOR_ENTRIES_H
#define DTCHECK_ACCUMULATOR_ENTRIES_H

#include "record.h"

/* Writes the entries, and comments on the probes that give none. Returns the failures that remain:
 * a copy of the run without the causes that the entries declare. Free it with free_remaining. */
record write_accumulator_entries(FILE *stream, const record *run);
void free_remaining(record *remaining);

#endif
