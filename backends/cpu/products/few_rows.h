/* The kernels that multiply a matrix, whose rows are dense, by a few vectors of f32. */
#ifndef DTCHECK_CPU_FEW_ROWS_H
#define DTCHECK_CPU_FEW_ROWS_H

#include "kernels.h"

enum { CPU_FEWEST_VECTORS = 2, CPU_MOST_VECTORS = 4, CPU_DOT_TILE_ROWS = 4 };

typedef struct cpu_by_vectors {
    const char *matrix;
    int64_t rows, length, pitch; /* the pitch is in bytes */
    const char *next;            /* as many rows of bytes, to prefetch */
    int64_t next_pitch;
    int least;          /* of the integers */
    const float *table; /* the value of each 4-bit code */
    const float *vectors;
    int64_t count, vector_pitch;
    float *sums;
    int64_t sum_pitch;

    /* NULL for none. Dots have a scale for each `group` elements of each row, where `group` divides
     * the length and is a multiple of CPU_SCALED_RUN. `combine` has one for each column. */
    const float *scales;
    int64_t group;
} cpu_by_vectors;

/* The matrix holds integers of at most a byte, unless the name says otherwise. NULL on the
 * baseline. */
typedef struct cpu_few_row_kernels {
    /* sums[vector][row] += that row, of at least CPU_SCALED_RUN, times that vector. They may also
     * change the sums of rows up to the next multiple of CPU_DOT_TILE_ROWS. */
    void (*dot)(const cpu_by_vectors *block);
    void (*dot_floats)(const cpu_by_vectors *block);
    void (*dot_nibbles)(const cpu_by_vectors *block); /* any 4-bit codes; it needs scales */

    /* sums[vector] += each row, of whole granules, times vectors[vector][row] */
    void (*combine)(const cpu_by_vectors *block);

    bool looks_up_integers; /* whether `dot_nibbles` is faster than `dot` */
} cpu_few_row_kernels;

extern cpu_few_row_kernels cpu_few_rows;

#endif
