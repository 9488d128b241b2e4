/* Which blocks, lanes, promotion interval and order agree with where a backend loses a small term.
 * Scans of positions propose the numbers, and the reference decides among them. */
#ifndef DTCHECK_LAYOUTS_H
#define DTCHECK_LAYOUTS_H

#include "absorption.h"

/* Models of which only the keys of the order count, the simplest first. The caller frees `items`.
 */
typedef struct layouts {
    dt_accumulator *items;
    size_t count;
    int64_t lanes; /* how far apart the terms of one running sum lie, if a scan showed that */
} layouts;

/* `start` has the fraction bits that are kept, and `range` a small term that they cannot hold.
 * Returns false if a call was declined or went wrong. */
bool find_layouts(const probed_backend *backend, term_range range, int64_t length,
                  const hypothesis *start, layouts *found);

/* Those of matrix units, for dtypes whose range is too narrow for a scan. */
layouts usual_layouts(void);

#endif
