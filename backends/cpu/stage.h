/* The buffers in which one thread takes blocks through a program. They fit in the L1 cache. */
#ifndef DTCHECK_CPU_STAGE_H
#define DTCHECK_CPU_STAGE_H

#include "program.h"

/* Blocks are sized to fill the first. The second holds a granule of the largest program. */
enum { CPU_STAGE_BYTES = 12 << 10, CPU_ARENA_BYTES = 32 << 10 };

typedef struct cpu_stage {
    const cpu_program *program;
    int64_t block;    /* the most elements at a time */
    uint32_t changed; /* the slots that differ from the block before, as bits */
    char *buffer[CPU_MAX_SLOTS];
    char *data[CPU_MAX_SLOTS]; /* a slot's buffer, or the operand's own memory */
    _Alignas(CPU_LINE) char arena[CPU_ARENA_BYTES];
} cpu_stage;

/* `direct` has a bit for each operand that is used where it lies whenever a block has a granule
 * or more. Those need a buffer of one granule only. */
void cpu_stage_open(cpu_stage *stage, const cpu_program *program, uint32_t direct,
                    int64_t longest_block);

/* Gives a slot new data. */
static inline void cpu_stage_use(cpu_stage *stage, int slot, void *data) {
    stage->data[slot] = data;
    stage->changed |= 1u << slot;
}

static inline char *cpu_stage_element(const cpu_stage *stage, int slot, int64_t index) {
    const cpu_program *program = stage->program;
    return stage->data[slot] + (program->columns >> slot & 1 ? 0 : index * program->sizes[slot]);
}

/* What a step's kernel gets, for `count` elements of the block from `first`. */
static inline cpu_work cpu_stage_work(const cpu_stage *stage, const cpu_step *step, int64_t first,
                                      int64_t count) {
    const cpu_value *in = step->in;
    return (cpu_work){
        .out = cpu_stage_element(stage, step->out.slot, first),
        .in = {cpu_stage_element(stage, in[0].slot, first),
               cpu_stage_element(stage, in[1].slot, first),
               step->table ? step->table : cpu_stage_element(stage, in[2].slot, first)},
        .from = cpu_format_of(in[0].dtype),
        .to = step->to,
        .count = count * in[0].lanes};
}

/* Whether a step writes an output or reads a slot in `changed`, which then gets its result's. */
static inline bool cpu_must_run(const cpu_program *program, const cpu_step *step,
                                uint32_t *changed) {
    const cpu_value *in = step->in;
    /* An input that a step lacks is slot 0, which is an output. */
    const uint32_t reads = (1u << in[0].slot | 1u << in[1].slot | 1u << in[2].slot) & ~1u;
    const bool runs = (*changed & reads) || step->out.slot < program->outputs;
    *changed |= (uint32_t)runs << step->out.slot;
    return runs;
}

/* A kernel's call in one block, and how far its arrays are from those in the next. */
typedef struct cpu_replay {
    cpu_kernel kernel;
    cpu_work work;
    int64_t advances[4]; /* of the output, and of each input */
} cpu_replay;

static inline cpu_replay cpu_replay_of(const cpu_stage *stage, const cpu_step *step,
                                       const int64_t *advances, int64_t first, int64_t count) {
    const cpu_value *in = step->in;
    return (cpu_replay){step->kernel,
                        cpu_stage_work(stage, step, first, count),
                        {advances[step->out.slot], advances[in[0].slot], advances[in[1].slot],
                         step->table ? 0 : advances[in[2].slot]}};
}

static inline void cpu_replay_next(cpu_replay *call) {
    /* Pointers that were added as a vector would reach the kernel's loads late. */
    volatile cpu_work *work = &call->work;
    work->out = (char *)work->out + call->advances[0];
    for (int i = 0; i < 3; i++) {
        work->in[i] = (const char *)work->in[i] + call->advances[1 + i];
    }
    call->kernel(&call->work);
}

/* Runs the steps. Those whose inputs are as they were, such as a scalar's cast, are passed over. */
void cpu_stage_compute(cpu_stage *stage, int64_t count);

/* The same for more than a granule, of data that has no padding: a last granule overlaps the one
 * before. `in_place` says that the first output is direct, and is an input too. */
void cpu_stage_compute_unpadded(cpu_stage *stage, int64_t count, bool in_place);

/* The elements to take first, fewer than a granule, so that the most bytes of the rest are loaded
 * and stored within cache lines. Only the operands in `dense` count. It pays from CPU_ALIGNED_RUN.
 */
enum { CPU_ALIGNED_RUN = 4096 };
int64_t cpu_lead_in(const cpu_program *program, char *const *data, uint32_t dense);

/* The most elements that a program takes as one block of dense arrays. It is more than
 * CPU_SHORT_RUN only if the program needs no buffer. */
enum { CPU_SHORT_RUN = 4096 };
int64_t cpu_longest_short_run(const cpu_program *program);

/* Runs such a block, with less to set up than a stage has. */
void cpu_run_short(const cpu_program *program, void *const *arrays, int64_t count);

#endif
