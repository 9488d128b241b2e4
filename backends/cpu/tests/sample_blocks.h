/* Calls of the encoders and decoders of blocks. */
#ifndef DTCHECK_CPU_TESTS_SAMPLE_BLOCKS_H
#define DTCHECK_CPU_TESTS_SAMPLE_BLOCKS_H

#include "sample_call.h"

/* Overwrites floats with runs of 256 that differ in kind and size: bell-shaped, on a grid with
 * ties, of one sign, constant, sparse, or with an outlier. Sizes are within `binades` of 1. */
void fill_with_weights(const dt_view *x, int binades);

/* Of `block_quantize` on such weights, or of `block_dequantize` on random bytes. */
sample_call block_sample(dt_op op, dt_dtype dtype, dt_block_format format, layout layout,
                         int64_t rows, int64_t blocks);

/* Every format, or for `nvfp4_quantize` every axis. `check` ends each sample. */
void check_blocks(dt_op op, dt_dtype dtype, void (*check)(sample_call *sample));

#endif
