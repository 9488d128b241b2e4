#include "stage.h"

#include "moves/moves.h"
#include "threads.h"

#include <string.h>

enum { ALIGNED_BYTES = 16 << 10 }; /* of a short run's output, from which a lead-in pays */

void cpu_stage_open(cpu_stage *stage, const cpu_program *program, uint32_t direct,
                    int64_t longest_block) {
    int staged_bytes = 0;
    for (int slot = 0; slot < program->slots; slot++) {
        staged_bytes += direct >> slot & 1 ? 0 : program->sizes[slot];
    }
    int64_t fits = staged_bytes ? CPU_STAGE_BYTES / staged_bytes : CPU_LONGEST_BLOCK;
    stage->block = fits < CPU_GRANULE ? CPU_GRANULE : cpu_min(fits & -CPU_GRANULE, longest_block);
    stage->program = program;
    stage->changed = 0;
    char *next = stage->arena;
    for (int slot = 0; slot < program->slots; slot++) {
        stage->data[slot] = stage->buffer[slot] = next;
        next += program->sizes[slot] * (direct >> slot & 1 ? CPU_GRANULE : stage->block);
    }
    assert(next <= stage->arena + sizeof stage->arena);
}

static inline void run_step(const cpu_stage *stage, const cpu_step *step, int64_t first,
                            int64_t count) {
    const cpu_work work = cpu_stage_work(stage, step, first, count);
    step->kernel(&work);
}

void cpu_stage_compute(cpu_stage *stage, int64_t count) {
    const cpu_program *program = stage->program;
    for (const cpu_step *step = program->step; step < program->step + program->steps; step++) {
        if (cpu_must_run(program, step, &stage->changed)) {
            run_step(stage, step, 0, count);
        }
    }
    stage->changed = 0;
}

void cpu_stage_compute_unpadded(cpu_stage *stage, int64_t count, bool in_place) {
    const cpu_program *program = stage->program;
    const int64_t last = count - CPU_GRANULE;
    for (const cpu_step *step = program->step; step < program->step + program->steps; step++) {
        if (!cpu_must_run(program, step, &stage->changed)) {
            continue;
        }
        cpu_work tail = cpu_stage_work(stage, step, last, CPU_GRANULE);
        void *const place = tail.out;
        const bool waits = in_place && step->out.slot == 0;
        tail.out = waits ? stage->buffer[0] : place;
        step->kernel(&tail);
        run_step(stage, step, 0, count & -CPU_GRANULE);
        if (waits) {
            memcpy(place, tail.out, (size_t)CPU_GRANULE * program->sizes[0]);
        }
    }
    stage->changed = 0;
}

int64_t cpu_lead_in(const cpu_program *program, char *const *data, uint32_t dense) {
    const int *sizes = program->sizes;
    int64_t best = 0, most = 0;
    for (uint32_t left = dense; left; left &= left - 1) {
        const int slot = __builtin_ctz(left);
        const int64_t lead = -(uintptr_t)data[slot] % CPU_LINE >> __builtin_ctz(sizes[slot]);
        int64_t gain = 0;
        for (uint32_t others = dense; others; others &= others - 1) {
            const int i = __builtin_ctz(others);
            const bool is_aligned = ((uintptr_t)data[i] + lead * sizes[i]) % CPU_LINE == 0;
            gain += is_aligned * sizes[i];
        }
        best = gain > most || (gain == most && lead == 0) ? lead : best;
        most = gain > most ? gain : most;
    }
    return best;
}

int64_t cpu_longest_short_run(const cpu_program *program) {
    if (program->slots == program->operands) {
        int moved = program->sizes[0];
        for (int slot = 1; slot < program->operands; slot++) {
            moved += program->sizes[slot];
        }
        return CPU_BYTES_PER_THREAD / moved;
    }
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

static inline void run_all_steps(const cpu_stage *stage, int64_t count) {
    const cpu_step *step = stage->program->step, *const end = step + stage->program->steps;
    for (; step < end; step++) {
        run_step(stage, step, 0, count);
    }
}

/* Less than a granule, which goes through padded buffers. */
static void run_padded(cpu_stage *stage, void *const *arrays, int64_t count) {
    const cpu_program *program = stage->program;
    const int outputs = program->outputs, operands = program->operands;
    char *next = stage->arena;
    for (int slot = 0, slots = program->slots; slot < slots; slot++) {
        const int64_t size = program->sizes[slot];
        stage->data[slot] = next;
        if (slot >= outputs && slot < operands) {
            cpu_mover->pad(next, arrays[slot], count * size, CPU_GRANULE * size);
        }
        next += CPU_GRANULE * size;
    }
    run_all_steps(stage, count);
    for (int slot = 0; slot < outputs; slot++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): each output has a slot */
        memcpy(arrays[slot], stage->data[slot], count * program->sizes[slot]);
    }
}

void cpu_run_short(const cpu_program *program, void *const *arrays, int64_t count) {
    cpu_stage stage;
    stage.program = program;
    if (count < CPU_GRANULE) {
        run_padded(&stage, arrays, count);
        return;
    }
    char *next = stage.arena;
    bool in_place = false;
    for (int slot = 0; slot < program->slots; slot++) {
        const bool is_operand = slot < program->operands;
        stage.data[slot] = is_operand ? arrays[slot] : next;
        next += is_operand ? 0 : cpu_padded(count) * program->sizes[slot];
        in_place |= slot > 0 && stage.data[slot] == stage.data[0];
    }
    const bool aligns = count > CPU_ALIGNED_RUN && count * program->sizes[0] >= ALIGNED_BYTES;
    const int64_t lead =
        aligns ? cpu_lead_in(program, stage.data, (1u << program->operands) - 1) : 0;
    if (lead > 0) { /* a whole granule needs no padding, but its end is then computed twice */
        in_place ? run_padded(&stage, arrays, lead) : run_all_steps(&stage, CPU_GRANULE);
        for (int slot = 0; slot < program->operands; slot++) {
            stage.data[slot] = (char *)arrays[slot] + lead * program->sizes[slot];
        }
        count -= lead;
    }
    if (count % CPU_GRANULE == 0) {
        run_all_steps(&stage, count);
        return;
    }
    stage.buffer[0] = next;
    stage.changed = UINT32_MAX;
    cpu_stage_compute_unpadded(&stage, count, in_place);
}
