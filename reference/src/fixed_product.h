/* A faster way to the same exact product, for matrices whose rows and columns are each integers of
 * up to 62 bits times one power of two. */
#ifndef DTCHECK_FIXED_PRODUCT_H
#define DTCHECK_FIXED_PRODUCT_H

#include <dtcheck/call.h>
#include <dtcheck/rules.h>

/* Computes a `matmul` or `scaled_matmul`. Returns false, with the output in any state, if the call
 * is small, the rules or the values do not suit, or there is no memory. */
bool dt_compute_fixed_product(const dt_call *call, const dt_rules *rules);

#endif
