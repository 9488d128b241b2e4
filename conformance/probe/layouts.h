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

/* `start` has the fraction bits that are kept, and both ranges a small term that they cannot hold.
 * An f32 total can hold that of the first, but not that of the second, which shows the total's
 * order. Returns false if a call was declined or went wrong. */
bool find_layouts(const probed_backend *backend, const term_range ranges[2], int64_t length,
                  const hypothesis *start, layouts *found);

/* Those of matrix units, for dtypes whose range is too narrow for a scan. */
layouts usual_layouts(void);

#endif
