/* What one thread of a walk has, and how it takes blocks through the program. */
#ifndef DTCHECK_CPU_WALKER_H
#define DTCHECK_CPU_WALKER_H

#include "moves/moves.h"
#include "stage.h"
#include "walk.h"

typedef struct cpu_walker {
    const cpu_walk *walk;
    int64_t most;               /* steps in a block */
    bool fetches;               /* the direct inputs, ahead of their use */
    int64_t shape[DT_MAX_RANK]; /* of the block */
    /* Where the block in each input's slot came from, how many elements it has, and how. */
    const char *source[DT_LOOP_OPERANDS];
    int64_t held[DT_LOOP_OPERANDS];
    cpu_chosen_move gathers[DT_LOOP_OPERANDS];
    cpu_stage stage;
} cpu_walker;

/* Runs `blocks` of `count` elements. Each operand starts at `data`, which this changes, and
 * advances by so many bytes from one to the next. */
void cpu_run_blocks(cpu_walker *w, char **data, const int64_t *advances, int64_t count,
                    int64_t blocks);

#endif
