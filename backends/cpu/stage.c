#include "stage.h"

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

void cpu_stage_compute(cpu_stage *stage, int64_t count) {
    const cpu_program *program = stage->program;
    uint32_t changed = stage->changed;
    for (const cpu_step *step = program->step; step < program->step + program->steps; step++) {
        const cpu_value *in = step->in;
        /* An input that a step lacks is slot 0, an output, which is never marked. */
        uint32_t reads = (1u << in[0].slot | 1u << in[1].slot | 1u << in[2].slot) & ~1u;
        if (!(changed & reads) && step->out.slot >= program->outputs) {
            continue;
        }
        changed |= 1u << step->out.slot;
        cpu_work work = {.out = stage->data[step->out.slot],
                         .in = {stage->data[in[0].slot], stage->data[in[1].slot],
                                step->table ? step->table : stage->data[in[2].slot]},
                         .from = cpu_format_of(in[0].dtype),
                         .to = step->to,
                         .count = count * in[0].lanes};
        step->kernel(&work);
    }
    stage->changed = 0;
    stage->last_count = count;
}
