/* Neighbouring f32 inputs. */
#ifndef DTCHECK_SPAN_H
#define DTCHECK_SPAN_H

#include <stdint.h>
#include <string.h>

enum { LONGEST_SPAN = 1 << 16 };

/* The inputs whose bits are `first` and on. `count` is a power of two that divides `first`, so they
 * have one sign and one exponent, and are evenly spaced. */
typedef struct span {
    uint32_t first;
    int count;
} span;

static inline uint32_t word_of(float value) {
    uint32_t word;
    memcpy(&word, &value, sizeof word);
    return word;
}

static inline float float_of(uint32_t word) {
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

static inline double input_at(span inputs, int index) {
    return float_of(inputs.first + (uint32_t)index);
}

#endif
