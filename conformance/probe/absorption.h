/* Sums of three terms: a large one, its negative, and a small one. The result is the small term if
 * it was added after the other two had cancelled, or if the running sum had bits enough for it. So
 * such sums show both the precision and the order, even through a narrow result. */
#ifndef DTCHECK_ABSORPTION_H
#define DTCHECK_ABSORPTION_H

#include "operand_tests.h"
#include "samples.h"

enum { LARGE_TERM, NEGATIVE_TERM, SMALL_TERM, MOVING = -1 };

typedef struct three_terms {
    int64_t length;
    int64_t at[3]; /* by term */
    int small_sign;
} three_terms;

/* Tries each small term of the range. `*bits` gets how far below the large term all are kept, and
 * the samples get the results about there. Returns false if a call was declined or went wrong. */
bool scan_magnitudes(const probed_backend *backend, term_range range, three_terms sum, int *bits,
                     sample_set *samples);

typedef struct position_scan {
    bool *kept; /* by position; the caller frees it */
    int64_t first, end;
} position_scan;

/* Tries the term that is MOVING at each position, with a small term of 2^range.low. Positions that
 * the other terms hold at the start and the end are left out. The samples get the results on each
 * side of the first and last changes. Returns as scan_magnitudes does. */
bool scan_positions(const probed_backend *backend, term_range range, three_terms sum,
                    position_scan *scan, sample_set *samples);

/* The first position after `from` whose result differs from the one before it; 0 if none does. */
int64_t next_change(const position_scan *scan, int64_t from);
int64_t last_change(const position_scan *scan);

#endif
