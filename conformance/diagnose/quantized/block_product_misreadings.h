/* Ways to get a `block_matmul` wrong, and the result that each gives. They are tried on columns
 * that every value of `block_activations` holds exactly, so the backend's choice does not matter.
 */
#ifndef DTCHECK_BLOCK_PRODUCT_MISREADINGS_H
#define DTCHECK_BLOCK_PRODUCT_MISREADINGS_H

#include "block_product_faults.h"

typedef enum product_change {
    NO_CHANGE,
    /* Of the weights. */
    NIBBLES_SWAPPED,
    NIBBLES_IN_RUNS,
    HIGH_BITS_LOST,
    OFFSET_KEPT,
    CODES_UNSIGNED,
    SUB_SCALES_UNSIGNED,
    MINIMUM_LOST,
    MINIMUM_NEGATED,
    SCALE_OF_FIRST,
    SCALE_BESIDE,
    SCALE_OF_FIRST_IN_RUN,
    SUB_SCALE_OF_FIRST_IN_RUN,
    /* Of the activations. */
    LAST_BLOCK_DROPPED,
    FIRST_BLOCK_DROPPED,
    SPARE_BLOCKS_DROPPED,
    LATER_TERMS_DROPPED,
    FIRST_ACTIVATION_SCALE,
    FEWER_LEVELS,
    /* Of the sum. */
    SUMS_SATURATED,
    SUMS_WRAPPED
} product_change;

typedef struct product_misreading {
    block_product_cause cause;
    product_change change;
    int number, span;   /* what they count depends on the change */
    const char *phrase; /* completes "The results are those of a kernel that" */
} product_misreading;

/* The first changes nothing, and the last has no phrase. */
extern const product_misreading product_misreadings[];

typedef struct misread_result {
    double value;
    double tolerance; /* of a kernel with no other fault */
    double mass;      /* the total of the terms' magnitudes */
    double unit;      /* every term is a multiple of it */
    int64_t terms;    /* that are not zero */
    bool fits_bf16;   /* every weight does */
} misread_result;

misread_result misread_product(const product_misreading *how, element_ref at);

/* The row of weights that an element comes from. The caller frees it. */
float *decode_weight_row(element_ref at);

#endif
