/* The fraction bits, rounding and cuts that a model may have, given how many bits a sum keeps. */
#ifndef DTCHECK_ARITHMETIC_H
#define DTCHECK_ARITHMETIC_H

#include "probe_site.h"
#include "samples.h"

typedef struct precision {
    int kept;           /* the fraction bits that a running sum was seen to keep */
    int visible;        /* the most that the dtypes can show in this way */
    bool may_be_narrow; /* a running sum of the result's dtype would have its range */
} precision;

/* Returns whether to go on. */
typedef bool hypothesis_visitor(const hypothesis *tried, void *context);

/* Visits `start` with each arithmetic, the simplest first.
 * Only `thorough` visits those that cut terms to more bits than the sum keeps. */
void each_arithmetic(const probe_site *site, precision seen, hypothesis start, bool thorough,
                     hypothesis_visitor *visit, void *context);

#endif
