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

/* Returns false, having done nothing, if the move does not suit it. */
typedef bool (*cpu_move_kernel)(const cpu_move *move);

/* Gives the kernel that did it, for which it may have rearranged `move`. */
cpu_move_kernel cpu_move_matrix(cpu_move *move);

/* A move that can be made again from another place; the kernel is NULL if it took several. */
typedef struct cpu_chosen_move {
    cpu_move_kernel kernel;
    cpu_move move;
} cpu_chosen_move;

/* An array of any rank, whose axis 0 is the innermost. */
typedef struct cpu_array {
    char *data;
    const int64_t *strides;
} cpu_array;

/* `chosen` may be NULL. */
void cpu_move_array(cpu_array to, cpu_array from, int size, int rank, const int64_t *shape,
                    cpu_chosen_move *chosen);

/* The kernels of an instruction set. In each the target's stride is 1. */
typedef struct cpu_movers {
    cpu_move_kernel copy_rows;  /* from a stride of 1; every such move suits it */
    cpu_move_kernel fill_rows;  /* from a stride of 0; likewise */
    cpu_move_kernel transpose;  /* from a pitch of 1 */
    cpu_move_kernel interleave; /* from a pitch of 1, to short rows with no gaps */
    cpu_move_kernel pick;       /* from a short stride */

    /* Copies `bytes`, and writes zeros after them up to `padded`, which is more, and whole lines.
     */
    void (*pad)(void *to, const void *from, int64_t bytes, int64_t padded);
} cpu_movers;

extern const cpu_movers *cpu_mover;

/* Makes `movers` those in use, and puts `gather` and `scatter` in the table. */
void cpu_use_movers(cpu_kernels *table, const cpu_movers *movers);

#endif
