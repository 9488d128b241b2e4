/* Which powers of two a dtype holds, and storing values that need no rounding. */
#ifndef DTCHECK_EXACT_VALUES_H
#define DTCHECK_EXACT_VALUES_H

#include <dtcheck/dtype.h>

typedef struct exponent_range {
    int lowest; /* of a subnormal */
    int normal; /* the least normal exponent */
    int highest;
} exponent_range;

/* DT_NO_DTYPE holds 1 alone. */
exponent_range exponents_of(dt_dtype dtype);

/* How many fraction bits a value of that exponent can have in any case. */
int fraction_bits_at(dt_dtype dtype, int exponent);

/* Stores a finite value that the dtype holds exactly. It is no integer of 64 bits. */
void store_exact(dt_dtype dtype, void *array, int64_t index, double value);

static inline int clamped(int value, int least, int most) {
    return value < least ? least : value > most ? most : value;
}

#endif
