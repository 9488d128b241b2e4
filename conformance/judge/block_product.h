/* Judging a `block_matmul`. docs/block-matmul.md derives the bound. */
#ifndef DTCHECK_BLOCK_PRODUCT_H
#define DTCHECK_BLOCK_PRODUCT_H

#include "compare.h"
#include "row_bounds.h"

/* As values_pass. A result that misses the stored expectation is held to the products of the
 * activations as the rules may have them. That needs memory, and without it the call fails. */
bool block_product_passes(test_call *call, const rule_config *config, mismatch_visitor *visit,
                          void *context);

/* Sets each exact result, and visits each element with its bound under the reference's rules. The
 * call has its expected values. Fails as `visit` does, or with DT_ERROR_MEMORY. */
dt_status bound_block_product(test_call *call, bound_visitor *visit, dt_error *error);

#endif
