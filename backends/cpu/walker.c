#include "walker.h"

#include <string.h>

enum { FETCH_DISTANCE = 4096 };

static void move_block(cpu_walker *w, cpu_array to, cpu_array from, int slot) {
    cpu_move_array(to, from, w->walk->program->sizes[slot], w->walk->axis + 1, w->shape,
                   &w->gathers[slot]);
}

static cpu_array in_operand(const cpu_walker *w, int slot, char *data) {
    return (cpu_array){data, w->walk->loop->strides[slot]};
}

static cpu_array in_buffer(const cpu_walker *w, int slot) {
    return (cpu_array){w->stage.buffer[slot], w->walk->dense};
}

/* A block from the same place as the last, as one of a broadcast operand is, is there already. */
static void read_block(cpu_walker *w, int slot, char *data, int64_t count) {
    if (data == w->source[slot] && count <= w->held[slot]) {
        return;
    }
    w->source[slot] = data;
    w->held[slot] = count;
    const bool direct = w->walk->direct >> slot & 1;
    if ((direct && count >= CPU_GRANULE) || w->walk->program->columns >> slot & 1) {
        cpu_stage_use(&w->stage, slot, data);
        return;
    }
    const int64_t size = w->walk->program->sizes[slot];
    char *buffer = w->stage.buffer[slot];
    if (count < CPU_GRANULE) {
        cpu_mover->pad(buffer, data, direct ? count * size : 0, CPU_GRANULE * size);
    }
    if (!direct) {
        move_block(w, in_buffer(w, slot), in_operand(w, slot, data), slot);
    }
    cpu_stage_use(&w->stage, slot, buffer);
}

/* Only whole lines can be streamed. */
static void stream(char *to, const char *from, int64_t bytes) {
    const int64_t head = cpu_min((int64_t)(-(uintptr_t)to % CPU_LINE), bytes);
    const int64_t end = head + ((bytes - head) & -CPU_LINE);
    if (head > 0) {
        memcpy(to, from, head);
    }
    cpu.stream(to + head, from + head, end - head);
    if (end < bytes) {
        memcpy(to + end, from + end, bytes - end);
    }
}

static void write_block(cpu_walker *w, int slot, char *data, int64_t count) {
    const int64_t bytes = count * w->walk->program->sizes[slot];
    if (!(w->walk->direct >> slot & 1)) {
        move_block(w, in_operand(w, slot, data), in_buffer(w, slot), slot);
    } else if (slot == 0 && w->walk->streams) {
        stream(data, w->stage.buffer[slot], bytes);
    } else {
        memcpy(data, w->stage.buffer[slot], bytes);
    }
}

/* A copy of a strided operand needs no kernel, but a broadcast row is better gathered once. */
static bool only_moves(const cpu_walk *walk) {
    return cpu_only_copies(walk->program) && walk->direct != 3 && !walk->in_place &&
           (walk->axis == 0 || walk->loop->strides[1][walk->axis] != 0);
}

static void run_block(cpu_walker *w, char *const *data, int64_t count) {
    const cpu_walk *walk = w->walk;
    const cpu_program *program = walk->program;
    if (only_moves(walk)) {
        move_block(w, walk->streams ? in_buffer(w, 0) : in_operand(w, 0, data[0]),
                   in_operand(w, 1, data[1]), 0);
        if (walk->streams) {
            write_block(w, 0, data[0], count);
        }
        return;
    }
    const uint32_t direct = count < CPU_GRANULE ? 0 : walk->direct & ~(uint32_t)walk->streams;
    for (int slot = 0; slot < program->outputs; slot++) {
        w->stage.data[slot] = direct >> slot & 1 ? data[slot] : w->stage.buffer[slot];
    }
    for (int slot = program->outputs; slot < program->operands; slot++) {
        read_block(w, slot, data[slot], count);
    }
    if (count > CPU_GRANULE && count % CPU_GRANULE != 0) {
        cpu_stage_compute_unpadded(&w->stage, count, walk->in_place && (direct & 1));
    } else {
        cpu_stage_compute(&w->stage, count);
    }
    for (int slot = 0; slot < program->outputs; slot++) {
        if (!(direct >> slot & 1)) {
            write_block(w, slot, data[slot], count);
        }
    }
}

/* Whether lines that are read once should pass the outer caches by. It is a tenth faster on AMD's
 * chips, which alone have been timed. */
static bool fetches_past_caches(void) {
#if defined(__x86_64__)
    return __builtin_cpu_is("amd");
#else
    return false;
#endif
}

/* The lines may lie past the operand: that cannot fault, but adding to a pointer would be
 * undefined. */
static void fetch_ahead(const char *block, int64_t bytes, bool past_caches) {
    for (int64_t at = 0; at < bytes; at += CPU_LINE) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        const void *line = (const void *)((uintptr_t)block + FETCH_DISTANCE + (uintptr_t)at);
        past_caches ? __builtin_prefetch(line, 0, 0) : __builtin_prefetch(line);
    }
}

/* Lists the calls of the last block that depend on an input which advances. Gives their end. */
static cpu_replay *list_calls(const cpu_walker *w, const int64_t *advances, int64_t count,
                              cpu_replay *calls) {
    const cpu_program *program = w->walk->program;
    const uint32_t direct = (w->walk->direct | program->columns) & ~(uint32_t)w->walk->streams;
    int64_t slot_advances[CPU_MAX_SLOTS];
    uint32_t changes = 0;
    for (int slot = 0; slot < program->slots; slot++) {
        slot_advances[slot] = direct >> slot & 1 ? advances[slot] : 0;
        changes |= (uint32_t)(slot < program->operands && advances[slot] != 0) << slot;
    }
    for (const cpu_step *step = program->step; step < program->step + program->steps; step++) {
        if (!cpu_must_run(program, step, &changes)) {
            continue;
        }
        *calls++ = cpu_replay_of(&w->stage, step, slot_advances, 0, count & -CPU_GRANULE);
        if (count % CPU_GRANULE != 0) {
            *calls++ =
                cpu_replay_of(&w->stage, step, slot_advances, count - CPU_GRANULE, CPU_GRANULE);
        }
    }
    return calls;
}

/* Makes the last block's calls again for each of `blocks`, with nothing left to decide. That lets
 * blocks be as short as a row, and keeps memory busy. `gathered` has the inputs to read again. */
static void replay_blocks(cpu_walker *w, char **data, const int64_t *advances, int64_t count,
                          int64_t blocks, uint32_t gathered) {
    const cpu_walk *walk = w->walk;
    const int *sizes = walk->program->sizes;
    cpu_replay calls[2 * CPU_MAX_STEPS];
    const cpu_replay *const end = list_calls(w, advances, count, calls);
    const uint32_t fetched = w->fetches ? walk->direct & ~1u : 0;
    const bool past_caches = walk->streams && walk->loop->rank == 1 && fetches_past_caches();
    for (int64_t block = 1; block <= blocks; block++) {
        for (uint32_t left = fetched; left; left &= left - 1) {
            const int slot = __builtin_ctz(left);
            fetch_ahead(data[slot] + block * advances[slot], count * sizes[slot], past_caches);
        }
        for (uint32_t left = gathered; left; left &= left - 1) {
            cpu_chosen_move *gather = &w->gathers[__builtin_ctz(left)];
            gather->move.from.data += advances[__builtin_ctz(left)];
            gather->kernel(&gather->move);
        }
        for (cpu_replay *call = calls; call < end; call++) {
            cpu_replay_next(call);
        }
        if (walk->streams) {
            stream(data[0] + block * advances[0], w->stage.buffer[0], count * sizes[0]);
        }
    }
}

/* The next run must read again each input that advances. */
static void drop_sources(cpu_walker *w, const int64_t *advances) {
    for (int slot = 0; slot < DT_LOOP_OPERANDS; slot++) {
        w->source[slot] = advances[slot] != 0 ? NULL : w->source[slot];
    }
}

void cpu_run_blocks(cpu_walker *w, char **data, const int64_t *advances, int64_t count,
                    int64_t blocks) {
    const cpu_walk *walk = w->walk;
    const cpu_program *program = walk->program;
    if (blocks == 1) {
        run_block(w, data, count);
        return;
    }
    drop_sources(w, advances);
    run_block(w, data, count);
    bool replays =
        count >= CPU_GRANULE && !(walk->in_place && count % CPU_GRANULE != 0) && !only_moves(walk);
    uint32_t gathered = 0;
    for (int slot = 0; replays && slot < program->operands; slot++) {
        if (advances[slot] != 0 && !((walk->direct | program->columns) >> slot & 1)) {
            replays = slot >= program->outputs && w->gathers[slot].kernel;
            gathered |= 1u << slot;
        }
    }
    if (replays) {
        replay_blocks(w, data, advances, count, blocks - 1, gathered);
        drop_sources(w, advances);
        return;
    }
    while (--blocks > 0) {
        for (int slot = 0; slot < program->operands; slot++) {
            data[slot] += advances[slot];
        }
        run_block(w, data, count);
    }
}
