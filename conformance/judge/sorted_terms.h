/* The terms of a sum by sign, from which accumulators.c limits the sum. */
#ifndef DTCHECK_SORTED_TERMS_H
#define DTCHECK_SORTED_TERMS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct interval {
    double low, high;
} interval;

/* The magnitudes of the terms of one sign, each rounded down (`low`) and up (`high`). */
typedef struct signed_terms {
    double count;
    interval total;
    double greatest; /* of those rounded down */
    double unit;     /* all, rounded either way, are multiples of it */
} signed_terms;

typedef struct sorted_terms {
    const void *first; /* these three say which terms they are, and how they were read */
    int64_t count;
    bool flushes;
    signed_terms by_sign[2];
} sorted_terms;

#endif
