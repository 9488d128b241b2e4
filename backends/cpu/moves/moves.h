/* Copies between strided arrays, which may not overlap. Nothing is read outside the span of the
 * source, and nothing is written but the elements of the target. */
#ifndef DTCHECK_CPU_MOVES_H
#define DTCHECK_CPU_MOVES_H

#include "kernels.h"

/* Strides and pitches count elements. */
typedef struct cpu_matrix {
    char *data;
    int64_t stride, pitch; /* along a row, and from one row to the next */
} cpu_matrix;

typedef struct cpu_move {
    cpu_matrix to, from;
    int64_t length, rows; /* both 1 or more */
    int size;             /* of an element: 1, 2, 4, 8 or 16 */
} cpu_move;

/* It may rearrange `move`. */
void cpu_move_matrix(cpu_move *move);

/* An array of any rank, whose axis 0 is the innermost. */
typedef struct cpu_array {
    char *data;
    const int64_t *strides;
} cpu_array;

void cpu_move_array(cpu_array to, cpu_array from, int size, int rank, const int64_t *shape);

/* The kernels of an instruction set. In each the target's stride is 1. Those that return false
 * have done nothing, as the move does not suit them. */
typedef struct cpu_movers {
    void (*copy_rows)(const cpu_move *move);  /* from a stride of 1 */
    void (*fill_rows)(const cpu_move *move);  /* from a stride of 0 */
    bool (*transpose)(const cpu_move *move);  /* from a pitch of 1 */
    bool (*interleave)(const cpu_move *move); /* from a pitch of 1, to short rows with no gaps */
    bool (*pick)(const cpu_move *move);       /* from a short stride */

    /* Copies `bytes`, and writes zeros after them up to `padded`, which is more, and whole lines.
     */
    void (*pad)(void *to, const void *from, int64_t bytes, int64_t padded);
} cpu_movers;

extern const cpu_movers *cpu_mover;

/* Makes `movers` those in use, and puts `gather` and `scatter` in the table. */
void cpu_use_movers(cpu_kernels *table, const cpu_movers *movers);

#endif
