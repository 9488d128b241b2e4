/* The keys of argmax and argmin: signed integers that are greatest for the wanted element.
 *
 * That of an integer is its bits, of which `flip` inverts the sign if it is unsigned, and all if
 * the least is wanted. That of a float is its magnitude with a sign, so that -0 equals 0, and for
 * NaN is above every other. */
#ifndef DTCHECK_CPU_KEYS_H
#define DTCHECK_CPU_KEYS_H

#include "loops.h"

#define DEFINE_FLOAT_KEY(id, type, bits_type)                                                      \
    INLINE type float_key_##type(type bits, type flip, type inf) {                                 \
        const type greatest = (type)((bits_type)-1 >> 1), magnitude = bits & greatest;             \
        return magnitude > inf ? greatest : (type)(bits ^ flip) < 0 ? -magnitude : magnitude;      \
    }
SIGNED_TYPES(DEFINE_FLOAT_KEY)

#endif
