/* Takes a loop through a program, a block at a time. */
#ifndef DTCHECK_CPU_WALK_H
#define DTCHECK_CPU_WALK_H

#include "program.h"

/* A block is some steps of one axis, with all of the axes inside it. */
typedef struct cpu_walk {
    const cpu_program *program;
    const dt_loop *loop;
    int axis;
    int64_t dense[DT_MAX_RANK]; /* the strides of a buffer, up to `axis` */
    uint32_t direct;            /* the operands whose blocks are dense where they lie, as bits */
    bool in_place, streams;
} cpu_walk;

/* `loop` has some elements, and must outlast the walk. With `streams`, the first output is written
 * past the caches if it is direct, and the caller must then order those stores. */
void cpu_plan_walk(cpu_walk *walk, const cpu_program *program, const dt_loop *loop, bool streams);

/* The elements at whose multiples a walk may be cut. */
static inline int64_t cpu_walk_unit(const cpu_walk *walk) {
    return walk->axis == 0 ? CPU_GRANULE : walk->dense[walk->axis];
}

void cpu_run_walk(const cpu_walk *walk, int64_t begin, int64_t end);

static inline bool cpu_only_copies(const cpu_program *program) {
    return program->operands == 2 && program->steps == 1 && program->step[0].kernel == cpu.copy;
}

#endif
