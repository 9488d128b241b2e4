/* SplitMix64. */
#ifndef DTCHECK_RANDOM_WORDS_H
#define DTCHECK_RANDOM_WORDS_H

#include <stdint.h>

#define SPLIT_MIX_STEP UINT64_C(0x9e3779b97f4a7c15)

/* The next output from a state, which starts as the seed. */
static inline uint64_t next_random(uint64_t *state) {
    uint64_t z = *state += SPLIT_MIX_STEP;
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

/* Output n, from 0, with seed 0. */
static inline uint64_t split_mix(uint64_t n) {
    uint64_t state = n * SPLIT_MIX_STEP;
    return next_random(&state);
}

#endif
