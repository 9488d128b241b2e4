/* Calls of `block_matmul`. */
#ifndef DTCHECK_CPU_TESTS_SAMPLE_BLOCK_PRODUCTS_H
#define DTCHECK_CPU_TESTS_SAMPLE_BLOCK_PRODUCTS_H

#include "sample_call.h"

/* Random codes under scales near 1, by activations of many kinds. */
sample_call block_product_sample(dt_dtype dtype, dt_block_format format, layout layout,
                                 int64_t rows, int64_t blocks, int64_t columns);

/* Every format. `check` ends each sample. */
void check_block_products(dt_dtype dtype, void (*check)(sample_call *sample));

#endif
