/* Takes a loop a tile at a time, where an operand lies across the rows. Step by step, each of its
 * elements would be in another cache line. A tile of it is transposed through a buffer instead. */
#ifndef DTCHECK_CPU_TILING_H
#define DTCHECK_CPU_TILING_H

#include "program.h"

typedef struct cpu_tiling {
    const cpu_program *program;
    const dt_loop *loop;
    int64_t extents[DT_MAX_RANK]; /* of a tile */
    int64_t tiles;
    uint32_t across; /* the operands that go through the buffer, as bits */
    bool in_pieces;  /* a tile is a few long planes, which are parted a short piece at a time */
    bool streams;    /* as in cpu_plan_walk */
} cpu_tiling;

/* Returns false if the loop needs no tiles. Otherwise it may reorder the axes of `loop`, which must
 * outlast the tiling. */
bool cpu_plan_tiling(cpu_tiling *tiling, const cpu_program *program, dt_loop *loop, bool streams);

void cpu_run_tiles(const cpu_tiling *tiling, int64_t begin, int64_t end);

#endif
