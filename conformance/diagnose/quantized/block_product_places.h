/* What the wrong results of a `block_matmul` have in common: their place, or their operands. */
#ifndef DTCHECK_BLOCK_PRODUCT_PLACES_H
#define DTCHECK_BLOCK_PRODUCT_PLACES_H

#include "block_product_faults.h"

typedef struct product_places {
    block_product_cause cause;
    char *sentence; /* the caller's; NULL where they share nothing */
} product_places;

/* Of the places that are TO_TEST and no more. */
product_places find_product_places(const call_list *list, const uint8_t *places);

/* For each column of a call, whether every value of `block_activations` leaves it as it is. The
 * caller frees the array. */
bool *find_held_columns(const test_call *call);

#endif
