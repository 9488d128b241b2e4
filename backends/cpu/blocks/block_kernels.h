/* The kernels of the block formats. Their arrays need no alignment beyond an element's. */
#ifndef DTCHECK_CPU_BLOCK_KERNELS_H
#define DTCHECK_CPU_BLOCK_KERNELS_H

#include <dtcheck/plugin.h>

/* An encoder takes this many elements at a time: a whole number of blocks of every format, and at
 * least one block for each lane of a vector where blocks have one scale. */
enum { CPU_BATCH = 1024 };

typedef struct cpu_block_kernels {
    /* Reads and writes exactly so many blocks. */
    void (*decode[DT_BLOCK_FORMAT_END])(float *out, const uint8_t *bytes, int64_t blocks);
    void (*encode[DT_BLOCK_FORMAT_END])(uint8_t *bytes, const float *batch);
    void (*encode_nvfp4)(uint8_t *codes, uint8_t *scales, const float *batch, float tensor_scale);
} cpu_block_kernels;

#endif
