/* Sums of random terms, whose results show every cut and rounding. */
#ifndef DTCHECK_RANDOM_SUMS_H
#define DTCHECK_RANDOM_SUMS_H

#include "operand_tests.h"
#include "samples.h"

typedef struct random_sums {
    int64_t length;
    int count;   /* of samples */
    bool cancel; /* the exact sum is 0, so the result is the error, which a narrow dtype shows */
    int bits;    /* about how many the accumulator keeps, which sets the size of the terms */
    uint64_t seed;
} random_sums;

/* Returns false if a call was declined or went wrong. */
bool sample_random_sums(const probed_backend *backend, const operand_traits *traits,
                        random_sums sums, sample_set *samples);

#endif
