/* Naming the fault of a `block_matmul`: by a misreading that reproduces its results, or else by
 * what the wrong results have in common. */
#ifndef DTCHECK_BLOCK_PRODUCT_FAULTS_H
#define DTCHECK_BLOCK_PRODUCT_FAULTS_H

#include "scale_faults.h"

typedef enum block_product_cause {
    PRODUCT_DROPS_BLOCKS,
    PRODUCT_NIBBLE_ORDER,
    PRODUCT_HIGH_BITS,
    PRODUCT_MISSING_OFFSET,
    PRODUCT_UNSIGNED,
    PRODUCT_MISSING_MINIMUM,
    PRODUCT_MINIMUM_SIGN,
    PRODUCT_NEIGHBOUR_SCALE,
    PRODUCT_COARSE_ACTIVATIONS,
    PRODUCT_SUMS_OVERFLOW,
    PRODUCT_NARROW_SUMS,
    PRODUCT_ROWS,
    PRODUCT_COLUMNS,
    PRODUCT_BATCH,
    PRODUCT_LENGTH,
    PRODUCT_SUBNORMAL_SCALE,
    PRODUCT_NONFINITE_SCALE,
    PRODUCT_ZERO_ACTIVATIONS,
    PRODUCT_ACTIVATION_RANGE,
    PRODUCT_ACTIVATION_ROUNDING,
    PRODUCT_WRONG_WEIGHTS
} block_product_cause;

/* By cause, and then a row of zeros. */
extern const pattern block_product_patterns[];

/* `places` are as repeat_calls leaves them. What needs a view or threads is left to the others. */
scale_fault find_block_product_fault(const call_list *list, const uint8_t *places);

#endif
