/* The features of one output element: where it lies, what went into it, and how it is wrong. */
#ifndef DTCHECK_ELEMENT_FEATURES_H
#define DTCHECK_ELEMENT_FEATURES_H

#include "compare.h"

/* The bits below these are the VIEW_ bits of the element's call. */
typedef enum feature {
    FEATURE_ZERO_D = VIEW_BITS,
    FEATURE_EMPTY,
    FEATURE_HIGH_RANK,
    FEATURE_LONG,
    FEATURE_TAIL,
    FEATURE_SHORT_BLOCK,
    FEATURE_OUTER_AXIS,

    FEATURE_NAN_INPUT,
    FEATURE_NONFINITE_INPUT,
    FEATURE_SUBNORMAL,
    FEATURE_OVERFLOW,
    FEATURE_ABOVE_2_53,
    FEATURE_ABOVE_2_31,
    FEATURE_ABOVE_2_24,
    FEATURE_ZERO_INPUT,
    FEATURE_ZERO_RESULT,
    FEATURE_NEGATIVE_INPUT,
    FEATURE_ZERO_POINT,
    FEATURE_SCALAR_FIRST,
    FEATURE_SCALAR_SECOND,
    FEATURE_SCALAR_RANGE,

    FEATURE_UNWRITTEN,
    FEATURE_ZERO_SIGN,
    FEATURE_HIGH_BITS,
    FEATURE_NAN_LOST,
    FEATURE_TIE,
    FEATURE_NEAR_TIE,
    FEATURE_BLOCK_SCALE,
    FEATURE_END
} feature;

typedef uint64_t feature_set;
#define FEATURE_BIT(name) ((feature_set)1 << FEATURE_##name)

/* Those that a correct element can have too: all before FEATURE_UNWRITTEN. */
feature_set features_of_inputs(element_ref at, const void *expected);

/* The rest. `expected_scales` are those of an `mx_quantize`, and NULL for other operations. */
feature_set features_of_error(const mismatch *found, const void *expected_scales);

#endif
