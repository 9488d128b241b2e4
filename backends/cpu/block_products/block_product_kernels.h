/* The kernels of `block_matmul`. Each column of the activations is first prepared, a chunk at a
 * time, in the form and order in which its format's kernels read it. */
#ifndef DTCHECK_CPU_BLOCK_PRODUCT_KERNELS_H
#define DTCHECK_CPU_BLOCK_PRODUCT_KERNELS_H

#include <dtcheck/plugin.h>

enum { CPU_CHUNK = DT_MAX_BLOCK_ELEMENTS, CPU_TILE_COLUMNS = 4 };

/* Some rows of weights, each of dense bytes, by one column or by CPU_TILE_COLUMNS. */
typedef struct cpu_block_tile {
    dt_block_format format;
    const uint8_t *rows;
    int64_t row_stride, row_count, blocks;
    const char *columns[CPU_TILE_COLUMNS]; /* prepared; one may be given twice */
    float *results[CPU_TILE_COLUMNS];      /* of the first row */
    int64_t result_stride;
} cpu_block_tile;

typedef struct cpu_block_product {
    int chunk_bytes; /* once prepared; a multiple of CPU_LINE */
    void (*prepare)(void *prepared, const float *chunk, dt_block_format format);
    void (*by_one)(const cpu_block_tile *tile);
    void (*by_several)(const cpu_block_tile *tile);
} cpu_block_product;

#endif
