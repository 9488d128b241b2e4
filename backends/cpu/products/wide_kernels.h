/* The kernels of products whose factors have the dtype of their sums. */
#ifndef DTCHECK_CPU_WIDE_KERNELS_H
#define DTCHECK_CPU_WIDE_KERNELS_H

#include <stdbool.h>
#include <stdint.h>

/* A series of matrices. The steps to the next row, column and matrix are in bytes. */
typedef struct cpu_grid {
    char *data;
    int64_t row, column, next;
} cpu_grid;

/* c = a b, or c += a b, for each of `count` register tiles. The kernel has their shape. */
typedef struct cpu_tiles {
    cpu_grid a, b, c;
    int64_t count, depth;
    int last_bytes; /* of a row of c, in its last vector */
    bool adds, is_complex;
} cpu_tiles;

typedef void (*cpu_tile_kernel)(const cpu_tiles *tiles);

/* Copies `count` matrices to dense rows, which it pads with zeros to whole vectors. */
typedef struct cpu_copy {
    cpu_grid to, from;
    int64_t count, rows, columns;
} cpu_copy;

enum { CPU_TILE_ROWS = 8, CPU_TILE_VECTORS = 8, CPU_DOT_ROWS = 4, CPU_DOT_COLUMNS = 4 };

/* A shape that has no kernel is NULL. A row of complex numbers counts as two. */
typedef struct cpu_wide_kernels {
    int vector_bytes;
    const struct cpu_wide_kernels *half; /* those of vectors half as long, if there are any */

    /* By vectors of columns, and by rows. The rows of c are dense, and those of b whole vectors. */
    cpu_tile_kernel tile[CPU_TILE_VECTORS + 1][CPU_TILE_ROWS + 1];

    /* By rows and by columns. The rows of a and the columns of b are dense. */
    cpu_tile_kernel dots[CPU_DOT_ROWS + 1][CPU_DOT_COLUMNS + 1];

    void (*copy)(const cpu_copy *copy);
} cpu_wide_kernels;

#endif
