/* A search toward the worst error of a function that has too many inputs to try. It is the same in
 * every run. */
#ifndef DTCHECK_ERROR_SEARCH_H
#define DTCHECK_ERROR_SEARCH_H

#include "tally.h"

/* The points of one call. A search makes `rounds` calls. */
enum { SEARCH_CALL = 1 << 13, SEARCH_ROUNDS = 128 };

/* Gives each point its result. Returns whether it did, and the search ends if not. */
typedef bool point_runner(void *context, point *points, int count);

/* Adds what it tries to the tally. The inputs are finite, and none comes twice. `starts` are
 * further places to search from. */
void search_errors(tally *totals, const point *starts, int start_count, int rounds,
                   point_runner *run, void *context);

#endif
