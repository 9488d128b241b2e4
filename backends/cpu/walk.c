#include "walk.h"

#include "moves/moves.h"
#include "stage.h"
#include "threads.h"

#include <string.h>

enum {
    LONG_ROW = 1024,       /* from this many bytes, a dense row is used where it lies */
    ALIGNED_RUN = 4096,    /* from here, it pays to bring the output to the start of a line first */
    STREAMED_BLOCK = 1024, /* short, so that reads and writes of memory overlap */
    FETCHED_BYTES = 1536,  /* the same, for a block whose inputs are fetched ahead */
    FETCH_DISTANCE = 4096,
};

/* Whether blocks should take in `axis` too, which leaves only the operands in `direct` so. */
static bool takes_axis(const cpu_walk *walk, int axis, uint32_t direct) {
    const cpu_program *program = walk->program;
    const int64_t unit = walk->dense[axis];
    int staged = 0;
    for (int slot = 0; slot < program->slots; slot++) {
        const bool lost = (walk->direct & ~direct) >> slot & 1;
        if (lost && walk->loop->strides[slot][axis] != 0 && unit >= CPU_GRANULE &&
            unit * program->sizes[slot] >= LONG_ROW) {
            return false;
        }
        staged += direct >> slot & 1 && !(slot == 0 && walk->streams) ? 0 : program->sizes[slot];
    }
    const int64_t longest = walk->streams ? STREAMED_BLOCK : CPU_LONGEST_BLOCK;
    return 2 * unit <= longest && 2 * unit * staged <= CPU_STAGE_BYTES;
}

void cpu_plan_walk(cpu_walk *walk, const cpu_program *program, const dt_loop *loop, bool streams) {
    walk->program = program;
    walk->loop = loop;
    walk->axis = 0;
    walk->dense[0] = 1;
    walk->direct = 0;
    walk->in_place = false;
    walk->streams = streams;
    for (int slot = 0; slot < program->operands; slot++) {
        walk->direct |= (uint32_t)(loop->strides[slot][0] == 1) << slot;
        walk->in_place |= slot > 0 && loop->data[slot] == loop->data[0];
    }
    for (int axis = 1; axis < loop->rank; axis++) {
        walk->dense[axis] = walk->dense[axis - 1] * loop->shape[axis - 1];
        uint32_t direct = walk->direct;
        for (int slot = 0; slot < program->operands; slot++) {
            direct &= ~((uint32_t)(loop->strides[slot][axis] != walk->dense[axis]) << slot);
        }
        if (!takes_axis(walk, axis, direct)) {
            break;
        }
        walk->axis = axis;
        walk->direct = direct;
    }
    walk->streams &= walk->direct & 1;
}

typedef struct walker {
    const cpu_walk *walk;
    int64_t most; /* steps in a block */
    bool fetches;
    int64_t shape[DT_MAX_RANK];
    /* Where the block in each input's slot came from, and how many elements it has. */
    const char *source[DT_LOOP_OPERANDS];
    int64_t held[DT_LOOP_OPERANDS];
    cpu_stage stage;
} walker;

static void move_block(const walker *w, cpu_array to, cpu_array from, int slot) {
    cpu_move_array(to, from, w->walk->program->sizes[slot], w->walk->axis + 1, w->shape);
}

static cpu_array in_operand(const walker *w, int slot, char *data) {
    return (cpu_array){data, w->walk->loop->strides[slot]};
}

static cpu_array in_buffer(const walker *w, int slot) {
    return (cpu_array){w->stage.buffer[slot], w->walk->dense};
}

/* A block from the same place as the last, as one of a broadcast operand is, is there already. */
static void read_block(walker *w, int slot, char *data, int64_t count) {
    if (data == w->source[slot] && count <= w->held[slot]) {
        return;
    }
    w->source[slot] = data;
    w->held[slot] = count;
    const bool direct = w->walk->direct >> slot & 1;
    if (direct && count >= CPU_GRANULE) {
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

static void write_block(walker *w, int slot, char *data, int64_t count) {
    const int64_t bytes = count * w->walk->program->sizes[slot];
    if (!(w->walk->direct >> slot & 1)) {
        move_block(w, in_operand(w, slot, data), in_buffer(w, slot), slot);
    } else if (slot == 0 && w->walk->streams) {
        stream(data, w->stage.buffer[slot], bytes);
    } else {
        memcpy(data, w->stage.buffer[slot], bytes);
    }
}

static void run_block(walker *w, char *const *data, int64_t count) {
    const cpu_walk *walk = w->walk;
    const cpu_program *program = walk->program;
    if (cpu_only_copies(program) && walk->direct != 3 && !walk->in_place) {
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

/* The elements before the output reaches the start of a cache line; 0 if it never does. */
static int64_t lead_in(const char *out, int size) {
    const int bytes = (int)(-(uintptr_t)out % CPU_LINE);
    return bytes > 0 && bytes % size == 0 ? bytes / size : 0;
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

/* Runs so many whole blocks after the one at `data`, which has left the constant inputs in their
 * buffers. Memory is kept busy only if little else is done between blocks. */
static void run_fetched_blocks(walker *w, char **data, int64_t blocks) {
    const cpu_walk *walk = w->walk;
    const cpu_program *program = walk->program;
    const int64_t out_bytes = w->most * program->sizes[0];
    const bool past_caches = walk->streams && walk->loop->rank == 1 && fetches_past_caches();
    for (; blocks > 0; blocks--) {
        for (int slot = 1; slot < program->operands; slot++) {
            if (walk->direct >> slot & 1) {
                const int64_t bytes = w->most * program->sizes[slot];
                cpu_stage_use(&w->stage, slot, data[slot] += bytes);
                fetch_ahead(data[slot], bytes, past_caches);
            }
        }
        data[0] += out_bytes;
        w->stage.data[0] = walk->streams ? w->stage.buffer[0] : data[0];
        cpu_stage_compute(&w->stage, w->most);
        if (walk->streams) {
            stream(data[0], w->stage.buffer[0], out_bytes);
        }
    }
    for (int slot = 1; slot < program->operands; slot++) {
        w->source[slot] = walk->direct >> slot & 1 ? data[slot] : w->source[slot];
    }
}

/* Runs the steps of the walk's axis from `first` up to `end`. `offsets` are those of step 0. */
static void run_steps(walker *w, const int64_t *offsets, int64_t first, int64_t end) {
    const cpu_walk *walk = w->walk;
    const cpu_program *program = walk->program;
    const int axis = walk->axis;
    for (int64_t step = first, count; step < end; step += count) {
        char *data[DT_LOOP_OPERANDS] = {0};
        for (int slot = 0; slot < program->operands; slot++) {
            const int64_t offset = offsets[slot] + step * walk->loop->strides[slot][axis];
            data[slot] = walk->loop->data[slot] + offset * program->sizes[slot];
        }
        const bool aligns = axis == 0 && end - step >= ALIGNED_RUN && (walk->direct & 1);
        const int64_t lead = aligns ? lead_in(data[0], program->sizes[0]) : 0;
        w->shape[axis] = count = lead > 0 ? lead : cpu_min(end - step, w->most);
        run_block(w, data, count * walk->dense[axis]);
        if (w->fetches && count == w->most) {
            const int64_t blocks = (end - step) / count - 1;
            run_fetched_blocks(w, data, blocks);
            step += blocks * count;
        }
    }
}

/* As many as fit, and of those a number that makes whole granules if there is one. */
static int64_t steps_in_block(int64_t block, int64_t unit) {
    const int64_t most = block / unit, period = CPU_GRANULE / cpu_min(unit & -unit, CPU_GRANULE);
    return most >= period ? most & -period : most;
}

static void run_outer_axes(walker *w, int64_t begin, int64_t end) {
    const dt_loop *loop = w->walk->loop;
    const int axis = w->walk->axis;
    const int64_t unit = w->walk->dense[axis];
    int64_t offsets[DT_LOOP_OPERANDS] = {0}, at[DT_MAX_RANK + 1];
    memcpy(w->shape, loop->shape, sizeof w->shape);
    w->most = steps_in_block(w->stage.block, unit);
    at[axis] = begin / unit;
    for (int i = axis; i < loop->rank; i++) {
        at[i + 1] = at[i] / loop->shape[i];
        at[i] %= loop->shape[i];
        for (int slot = 0; i > axis && slot < loop->operands; slot++) {
            offsets[slot] += at[i] * loop->strides[slot][i];
        }
    }
    for (int64_t left = (end - begin) / unit; left > 0; at[axis] = 0) {
        const int64_t count = cpu_min(left, loop->shape[axis] - at[axis]);
        run_steps(w, offsets, at[axis], at[axis] + count);
        left -= count;
        bool carries = true;
        for (int i = axis + 1; carries && i < loop->rank; i++) {
            carries = at[i] + 1 == loop->shape[i];
            const int64_t change = carries ? -at[i] : 1;
            at[i] += change;
            for (int slot = 0; slot < loop->operands; slot++) {
                offsets[slot] += change * loop->strides[slot][i];
            }
        }
    }
}

/* The elements in a block whose inputs are fetched ahead. That is for long rows which no cache can
 * hold, if each operand is direct or else constant along them; otherwise it is 0. */
static int64_t fetched_block(const cpu_walk *walk, int64_t count) {
    const cpu_program *program = walk->program;
    if (walk->axis > 0 || walk->loop->shape[0] < ALIGNED_RUN || program->outputs > 1 ||
        !(walk->direct & 1)) {
        return 0;
    }
    int moved = program->sizes[0];
    for (int slot = 1; slot < program->operands; slot++) {
        if (walk->direct >> slot & 1) {
            moved += program->sizes[slot];
        } else if (walk->loop->strides[slot][0] != 0) {
            return 0;
        }
    }
    const bool is_large = walk->streams || count * moved >= CPU_STREAMING_BYTES;
    return is_large ? cpu_padded(FETCHED_BYTES / moved) : 0;
}

void cpu_run_walk(const cpu_walk *walk, int64_t begin, int64_t end) {
    walker w;
    w.walk = walk;
    memset(w.source, 0, sizeof w.source);
    const int64_t fetched = fetched_block(walk, end - begin);
    w.fetches = fetched > 0;
    cpu_stage_open(&w.stage, walk->program, walk->direct & ~(uint32_t)walk->streams,
                   w.fetches       ? fetched
                   : walk->streams ? STREAMED_BLOCK
                                   : CPU_LONGEST_BLOCK);
    if (walk->loop->rank > 1) {
        run_outer_axes(&w, begin, end);
    } else {
        w.most = w.stage.block;
        run_steps(&w, (const int64_t[DT_LOOP_OPERANDS]){0}, begin, end);
    }
}
