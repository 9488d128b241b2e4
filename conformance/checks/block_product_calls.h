/* Calls of `block_matmul` that are made from the pack's, by repeating or shifting its weights. */
#ifndef DTCHECK_BLOCK_PRODUCT_CALLS_H
#define DTCHECK_BLOCK_PRODUCT_CALLS_H

#include "layout_calls.h"

/* Repeats the rows of the last call in the range, if that is a long `block_matmul`, until any
 * backend should use its threads. */
void add_tall_block_products(call_list *list, call_range sources, bool sets_threads);

/* Adds the small call of a `huge` case, whose rows all differ. `model` has usual scales. */
void add_block_product_of_rows(call_list *small, const dt_call *model, int64_t rows,
                               int64_t length);

#endif
