#include "stage.h"

#include "moves/moves.h"

#include <string.h>

void cpu_stage_open(cpu_stage *stage, const cpu_program *program, uint32_t direct,
                    int64_t longest_block) {
    int staged_bytes = 0;
    for (int slot = 0; slot < program->slots; slot++) {
        staged_bytes += direct >> slot & 1 ? 0 : program->sizes[slot];
    }
    int64_t fits = staged_bytes ? CPU_STAGE_BYTES / staged_bytes : CPU_LONGEST_BLOCK;
    stage->block = fits < CPU_GRANULE ? CPU_GRANULE : cpu_min(fits & -CPU_GRANULE, longest_block);
    stage->program = program;
    stage->last_count = 0;
    stage->changed = 0;
    memset(stage->held, 0, sizeof stage->held);
    char *next = stage->arena;
    for (int slot = 0; slot < program->slots; slot++) {
        stage->data[slot] = stage->buffer[slot] = next;
        next += program->sizes[slot] * (direct >> slot & 1 ? CPU_GRANULE : stage->block);
    }
    assert(next <= stage->arena + sizeof stage->arena);
}

void cpu_stage_read(cpu_stage *stage, int slot, const cpu_cursor *cursor, int64_t index,
                    int64_t count) {
    int64_t stride = cpu_stride(cursor, index, count), spare = cpu_padded(count) - count;
    char *address = stride == 0 || stride == 1 ? cpu_address(cursor, index) : NULL;
    if (stride == 0 && address == stage->held[slot] && count == stage->last_count) {
        return;
    }
    stage->held[slot] = stride == 0 ? address : NULL;
    if (stride == 1 && spare == 0) {
        cpu_stage_use(stage, slot, address);
        return;
    }
    char *buffer = stage->buffer[slot];
    cpu_gather(cursor, index, count, buffer);
    if (spare > 0) {
        memset(buffer + count * cursor->size, 0, spare * cursor->size);
    }
    cpu_stage_use(stage, slot, buffer);
}

/* Runs a step on `count` elements from `first`, whose results go to `out`. */
static inline void run_step(const cpu_stage *stage, const cpu_step *step, int64_t first,
                            int64_t count, char *out) {
    const void *in[3];
    for (int i = 0; i < 3; i++) {
        in[i] = stage->data[step->in[i].slot] + first * stage->program->sizes[step->in[i].slot];
    }
    step->kernel(&(cpu_work){.out = out,
                             .in = {in[0], in[1], step->table ? step->table : in[2]},
                             .from = cpu_format_of(step->in[0].dtype),
                             .to = step->to,
                             .count = count * step->in[0].lanes});
}

/* Whether a step must run; if so, it marks the step's result as changed. */
static inline bool must_run(cpu_stage *stage, const cpu_step *step) {
    const cpu_value *in = step->in;
    /* An input that a step lacks is slot 0, an output, which is never marked. */
    uint32_t reads = (1u << in[0].slot | 1u << in[1].slot | 1u << in[2].slot) & ~1u;
    bool runs = (stage->changed & reads) || step->out.slot < stage->program->outputs;
    stage->changed |= (uint32_t)runs << step->out.slot;
    return runs;
}

void cpu_stage_compute(cpu_stage *stage, int64_t count) {
    const cpu_program *program = stage->program;
    for (const cpu_step *step = program->step; step < program->step + program->steps; step++) {
        if (must_run(stage, step)) {
            run_step(stage, step, 0, count, stage->data[step->out.slot]);
        }
    }
    stage->changed = 0;
    stage->last_count = count;
}

void cpu_stage_compute_unpadded(cpu_stage *stage, int64_t count, bool in_place) {
    const cpu_program *program = stage->program;
    const int64_t last = count - CPU_GRANULE;
    for (const cpu_step *step = program->step; step < program->step + program->steps; step++) {
        if (!must_run(stage, step)) {
            continue;
        }
        const int slot = step->out.slot, size = program->sizes[slot];
        const bool waits = in_place && slot == 0;
        char *out = stage->data[slot];
        run_step(stage, step, last, CPU_GRANULE, waits ? stage->buffer[0] : out + last * size);
        run_step(stage, step, 0, count & -CPU_GRANULE, out);
        if (waits) {
            memcpy(out + last * size, stage->buffer[0], (size_t)CPU_GRANULE * size);
        }
    }
    stage->changed = 0;
    stage->last_count = count;
}

int64_t cpu_longest_short_run(const cpu_program *program) {
    int staged_bytes = 0;
    for (int slot = program->operands; slot < program->slots; slot++) {
        staged_bytes += program->sizes[slot];
    }
    if (staged_bytes * CPU_SHORT_RUN <= CPU_STAGE_BYTES) {
        return CPU_SHORT_RUN;
    }
    const int fits = CPU_STAGE_BYTES / staged_bytes;
    return fits < CPU_GRANULE ? CPU_GRANULE : fits & -CPU_GRANULE;
}

void cpu_run_short(const cpu_program *program, void *const *arrays, int64_t count) {
    cpu_stage stage;
    stage.program = program;
    char *next = stage.arena;
    const int64_t padded = cpu_padded(count);
    const int direct = count < CPU_GRANULE ? 0 : program->operands;
    bool in_place = false;
    for (int slot = 0; slot < direct; slot++) {
        stage.data[slot] = arrays[slot];
        in_place |= slot > 0 && arrays[slot] == arrays[0];
    }
    for (int slot = direct; slot < program->slots; slot++) {
        stage.data[slot] = next;
        next += padded * program->sizes[slot];
    }
    if (count > CPU_GRANULE && count < padded) {
        stage.buffer[0] = next;
        stage.changed = UINT32_MAX;
        cpu_stage_compute_unpadded(&stage, count, in_place);
        return;
    }
    for (int slot = program->outputs; !direct && slot < program->operands; slot++) {
        const int64_t size = program->sizes[slot];
        cpu_mover->pad(stage.data[slot], arrays[slot], count * size, CPU_GRANULE * size);
    }
    for (const cpu_step *step = program->step; step < program->step + program->steps; step++) {
        run_step(&stage, step, 0, count, stage.data[step->out.slot]);
    }
    for (int slot = 0; !direct && slot < program->outputs; slot++) {
        memcpy(arrays[slot], stage.data[slot], count * program->sizes[slot]);
    }
}
