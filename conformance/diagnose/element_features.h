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
    FEATURE_ENLARGED,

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
    FEATURE_TINY_SCALE,
    FEATURE_NEGATIVE_ZERO_RESULT,
    FEATURE_NAN_RESULT,
    FEATURE_TENSOR_SCALES, /* a `scaled_matmul` has one of these four */
    FEATURE_ROW_SCALES,
    FEATURE_BLOCK_SCALES,
    FEATURE_MX_SCALES,
    FEATURE_NAN_SCALE,

    FEATURE_UNWRITTEN,
    FEATURE_ZERO_SIGN,
    FEATURE_HIGH_BITS,
    FEATURE_NAN_LOST,
    FEATURE_TIE,
    FEATURE_NEAR_TIE,
    FEATURE_BLOCK_SCALE,
    FEATURE_WRAPPED_SCALE,
    FEATURE_HALVED_BLOCK,
    FEATURE_ROUNDED_LOGARITHM,
    FEATURE_MISREAD_SCALE,
    FEATURE_SMALL_ERROR, /* one ulp at most */
    FEATURE_LARGE_ERROR, /* over 16 */

    /* What running the backend again has shown. */
    FEATURE_UNREPEATABLE,
    FEATURE_NEEDS_THREADS,
    FEATURE_NEEDS_VIEW,
    FEATURE_NEEDS_POSITION,
    FEATURE_NEEDS_VECTOR,
    FEATURE_NEEDS_SIZE,
    FEATURE_END
} feature;

typedef uint64_t feature_set;
#define FEATURE_BIT(name) ((feature_set)1 << FEATURE_##name)

#define VIEW_FEATURES (FEATURE_BIT(ZERO_D) - 1)
#define POSITION_FEATURES (FEATURE_BIT(NAN_INPUT) - 1)

/* Features that only a mismatch can have, and that it has by chance hardly ever. */
#define KINDS_OF_ERROR                                                                             \
    (FEATURE_BIT(ZERO_SIGN) | FEATURE_BIT(HIGH_BITS) | FEATURE_BIT(NAN_LOST) | FEATURE_BIT(TIE) |  \
     FEATURE_BIT(BLOCK_SCALE))

/* The lengths that `tail` and `long` go by. */
enum { WIDEST_VECTOR = 64, LONG_CALL = 4096 };

/* Those that a correct element can have too: all before FEATURE_UNWRITTEN. */
feature_set features_of_inputs(element_ref at, const void *expected);

/* Those of a mismatch alone. `expected_scales` are those of an `mx_quantize`, and NULL for other
 * operations. */
feature_set features_of_error(const mismatch *found, const void *expected_scales);

/* The feature that says how a `scaled_matmul` is scaled. */
feature_set granularity_of(const dt_call *call);

/* The block of an element, or of a scale in the second output. */
int64_t block_of(element_ref at);

/* How far a mismatch is off, in ulps or units. Infinite where one side is NaN or inf. */
double error_of(const mismatch *found);

#endif
