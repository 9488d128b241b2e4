/* Multiplies blocks whose elements have the dtype of their sums, by register tiles. */
#ifndef DTCHECK_CPU_PRODUCT_BLOCKS_H
#define DTCHECK_CPU_PRODUCT_BLOCKS_H

#include "kernels.h"
#include "wide_kernels.h"

/* c = a b, or c += a b, for `count` matrices of m by k and of k by n. */
typedef struct cpu_blocks {
    const cpu_wide_kernels *kernels;
    int size; /* of an element */
    bool is_complex, adds;
    cpu_grid a, b, c;
    int64_t count, m, n, k;
    const char *b_end;  /* if set, there are only elements from the start of b up to here */
    int64_t tile_depth; /* the most rows of b that a row of tiles takes at a time */
} cpu_blocks;

/* The rows of c are dense. Unless it `packs`, so are those of b, and only a last part of a vector
 * may be copied. `memory` has room for b, with each row padded to whole vectors. */
void cpu_multiply_by_tiles(const cpu_blocks *x, bool packs, void *memory);

/* The rows of a and the columns of b are dense. */
void cpu_multiply_by_dots(const cpu_blocks *x);

/* Copies matrices to dense rows in `memory`, which are cpu_row_pitch apart. */
cpu_grid cpu_dense_rows(const cpu_blocks *x, cpu_grid from, int64_t rows, int64_t columns,
                        void *memory);

/* Long rows are an odd number of cache lines, so that they spread over the sets of a cache. */
static inline int64_t cpu_row_pitch(int64_t bytes) {
    return cpu_round_up(bytes, CPU_LINE) | (bytes > 4 * CPU_LINE ? CPU_LINE : 0);
}

static inline cpu_grid cpu_grid_at(cpu_grid grid, int64_t matrix, int64_t row, int64_t column) {
    grid.data += matrix * grid.next + row * grid.row + column * grid.column;
    return grid;
}

static inline cpu_grid cpu_grid_transposed(cpu_grid grid) {
    return (cpu_grid){grid.data, grid.column, grid.row, grid.next};
}

#endif
