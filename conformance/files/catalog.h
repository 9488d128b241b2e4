/* The cases that exist: those of a pack, and the `huge` ones, which need no data of their own. */
#ifndef DTCHECK_CATALOG_H
#define DTCHECK_CATALOG_H

#include "pack.h"
#include "words.h"

/* The products that are enlarged from a small one of the pack. huge_products.c has their sizes. */
typedef enum huge_product {
    SPLIT_K,
    SPLIT_K_TRANSPOSED,
    VECTOR_BY_MATRIX,
    MATRIX_BY_VECTOR,
    BATCH_PAST_2_32,
    MATRIX_PAST_2_32,
    HUGE_PRODUCT_END
} huge_product;

typedef struct huge_case {
    const char *id;
    int64_t count;     /* of rows in the first input; 0 where the case has products alone */
    int64_t stride;    /* from one row to the next, in elements; 1 where they are dense */
    int64_t row;       /* the elements in each */
    unsigned products; /* a bit for each huge_product */
} huge_case;

/* NULL for any other id. */
const huge_case *find_huge_case(const char *id);

/* The ids that the selectors match, in the order that they run. `sweep` and `huge` cases count
 * with `full`, or for a selector that names that check. Fails if a selector matches nothing. */
dt_status select_cases(const pack *source, const words *selectors, bool full, words *ids,
                       dt_error *error);

/* The same for a pack that would have the cases `listed`. */
dt_status select_among(const words *listed, const words *selectors, bool full, words *ids,
                       dt_error *error);

#endif
