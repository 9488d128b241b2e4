#include "execute.h"

#include "stage.h"
#include "threads.h"
#include "tiling.h"
#include "walk.h"

#include <stdatomic.h>

/* Streamed stores are weakly ordered. */
static void order_stores(bool streams) {
    if (streams) {
        atomic_thread_fence(memory_order_seq_cst);
    }
}

static void run_walk(void *context, int64_t begin, int64_t end) {
    const cpu_walk *walk = context;
    cpu_run_walk(walk, begin, end);
    order_stores(walk->streams);
}

static void run_tiles(void *context, int64_t begin, int64_t end) {
    const cpu_tiling *tiling = context;
    cpu_run_tiles(tiling, begin, end);
    order_stores(tiling->streams);
}

static bool is_constant(const dt_loop *loop, int slot) {
    bool constant = true;
    for (int axis = 0; axis < loop->rank; axis++) {
        constant &= loop->strides[slot][axis] == 0;
    }
    return constant;
}

/* How to run a loop: `bytes` is the work that threads would share. */
typedef struct cost {
    double bytes;
    bool streams;
} cost;

static cost cost_of(const cpu_program *program, const dt_loop *loop) {
    const double count = (double)loop->count;
    int moved = 0, staged = 0;
    bool in_place = false;
    for (int slot = 0; slot < program->operands; slot++) {
        moved += is_constant(loop, slot) ? 0 : program->sizes[slot];
        in_place |= slot > 0 && loop->data[slot] == loop->data[0];
    }
    for (int slot = program->operands; slot < program->slots; slot++) {
        staged += program->sizes[slot];
    }
    /* In place, the lines are in the cache already, and streaming would only evict them. */
    return (cost){count * (moved + staged),
                  cpu.stream && !in_place && count * moved >= CPU_STREAMING_BYTES};
}

static bool is_short_run(const cpu_program *program, const dt_loop *loop) {
    bool dense = loop->rank == 1;
    for (int slot = 0; slot < program->operands; slot++) {
        dense &= loop->strides[slot][0] == 1;
    }
    return dense && (loop->count <= CPU_GRANULE || loop->count <= cpu_longest_short_run(program));
}

static void run_loop(const cpu_program *program, dt_loop *loop, bool here) {
    if (loop->count == 0) {
        return;
    }
    if (is_short_run(program, loop)) {
        cpu_run_short(program, (void *const *)loop->data, loop->count);
        return;
    }
    const cost cost =
        here || loop->count <= CPU_SHORT_RUN ? (struct cost){0} : cost_of(program, loop);
    cpu_tiling tiling;
    if (loop->rank > 1 && cpu_plan_tiling(&tiling, program, loop, cost.streams)) {
        cpu_parallel(run_tiles, &tiling, tiling.tiles, 1, cost.bytes);
        return;
    }
    cpu_walk walk;
    cpu_plan_walk(&walk, program, loop, cost.streams);
    cpu_parallel(run_walk, &walk, loop->count, cpu_walk_unit(&walk), cost.bytes);
}

void cpu_execute(const cpu_program *program, const dt_view *const *views) {
    dt_loop loop;
    dt_loop_plan(&loop, views, program->operands);
    run_loop(program, &loop, false);
}

void cpu_execute_here(const cpu_program *program, const dt_view *const *views) {
    dt_loop loop;
    dt_loop_plan(&loop, views, program->operands);
    run_loop(program, &loop, true);
}

void cpu_execute_dense(const cpu_program *program, void *const *arrays, uint32_t constant,
                       int64_t count) {
    dt_loop loop;
    loop.rank = 1;
    loop.operands = program->operands;
    loop.count = loop.shape[0] = count;
    for (int slot = 0; slot < program->operands; slot++) {
        loop.data[slot] = arrays[slot];
        loop.strides[slot][0] = !(constant >> slot & 1);
    }
    run_loop(program, &loop, false);
}
