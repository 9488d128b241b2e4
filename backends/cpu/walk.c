#include "walk.h"

#include "threads.h"
#include "walker.h"

#include <string.h>

enum {
    LONG_ROW = 512,        /* from this many bytes, a dense row is used where it lies */
    GATHERED_BYTES = 4096, /* of a strided input in a block; more leave memory idle meanwhile */
    STREAMED_BLOCK = 1024, /* short, so that reads and writes of memory overlap */
    FETCHED_BYTES = 1536,  /* the same, for a block whose inputs are fetched ahead */
};

/* Whether blocks should take in `axis` too, which leaves only the operands in `direct` so. */
static bool takes_axis(const cpu_walk *walk, int axis, uint32_t direct) {
    const cpu_program *program = walk->program;
    const int64_t unit = walk->dense[axis];
    /* The last granule of a row is computed whole, which a short row would feel. */
    const bool wastes_little = unit % CPU_GRANULE == 0 || unit > 3 * CPU_GRANULE;
    int staged = 0;
    for (int slot = 0; slot < program->slots; slot++) {
        const bool lost = (walk->direct & ~direct) >> slot & 1;
        if (lost && walk->loop->strides[slot][axis] != 0 && wastes_little &&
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
    for (int axis = 1; axis < loop->rank && !program->columns; axis++) {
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

/* Runs the steps of the walk's axis from `first` up to `end`, in each of `lines` steps of the next
 * axis. Several lines must be a block each. `offsets` are those of step 0. */
static void run_steps(cpu_walker *w, const int64_t *offsets, int64_t first, int64_t end,
                      int64_t lines) {
    const cpu_walk *walk = w->walk;
    const cpu_program *program = walk->program;
    const int axis = walk->axis;
    for (int64_t step = first; step < end;) {
        char *data[DT_LOOP_OPERANDS] = {0};
        int64_t advances[DT_LOOP_OPERANDS] = {0};
        for (int slot = 0; slot < program->operands; slot++) {
            const int64_t *strides = walk->loop->strides[slot], size = program->sizes[slot];
            data[slot] = walk->loop->data[slot] + (offsets[slot] + step * strides[axis]) * size;
            advances[slot] = (lines > 1 ? strides[axis + 1] : w->most * strides[axis]) * size;
        }
        const bool aligns = axis == 0 && end - step >= CPU_ALIGNED_RUN && (walk->direct & 1);
        const int64_t lead =
            aligns ? cpu_lead_in(program, data, walk->streams ? 1 : walk->direct) : 0;
        /* A whole granule needs no padding, but its end is then computed twice. */
        const int64_t head = walk->in_place || walk->streams ? lead : CPU_GRANULE;
        const int64_t count = lead > 0 ? head : cpu_min(end - step, w->most);
        const int64_t blocks = lead > 0 || end - step < 2 * count ? 1 : (end - step) / count;
        w->shape[axis] = count;
        cpu_run_blocks(w, data, advances, count * walk->dense[axis], blocks * lines);
        step += lead > 0 ? lead : blocks * count;
    }
}

/* As many as fit, and of those a number that makes whole granules if there is one. */
static int64_t steps_in_block(int64_t block, int64_t unit) {
    const int64_t most = block / unit, period = CPU_GRANULE / cpu_min(unit & -unit, CPU_GRANULE);
    return most >= period ? most & -period : most;
}

static void run_outer_axes(cpu_walker *w, int64_t begin, int64_t end) {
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
        const bool repeats = axis + 1 < loop->rank && count == loop->shape[axis] &&
                             count <= w->most && count < CPU_ALIGNED_RUN;
        const int64_t lines =
            repeats ? cpu_min(left / count, loop->shape[axis + 1] - at[axis + 1]) : 1;
        run_steps(w, offsets, at[axis], at[axis] + count, lines);
        left -= count * lines;
        bool carries = true;
        for (int i = axis + 1; carries && i < loop->rank; i++) {
            const int64_t taken = i == axis + 1 ? lines : 1;
            carries = at[i] + taken == loop->shape[i];
            const int64_t change = carries ? -at[i] : taken;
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
    if (walk->axis > 0 || walk->loop->shape[0] < CPU_ALIGNED_RUN || program->outputs > 1 ||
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

static int64_t longest_block(const cpu_walk *walk) {
    int64_t longest = walk->streams ? STREAMED_BLOCK : CPU_LONGEST_BLOCK;
    for (int slot = 1; walk->axis == 0 && slot < walk->loop->operands; slot++) {
        if (!(walk->direct >> slot & 1) && walk->loop->strides[slot][0] != 0) {
            longest = cpu_min(longest, GATHERED_BYTES / walk->program->sizes[slot]);
        }
    }
    return longest;
}

void cpu_run_walk(const cpu_walk *walk, int64_t begin, int64_t end) {
    cpu_walker w;
    w.walk = walk;
    memset(w.source, 0, sizeof w.source);
    const int64_t fetched = fetched_block(walk, end - begin);
    w.fetches = fetched > 0;
    cpu_stage_open(&w.stage, walk->program, walk->direct & ~(uint32_t)walk->streams,
                   w.fetches ? fetched : longest_block(walk));
    if (walk->loop->rank > 1) {
        run_outer_axes(&w, begin, end);
    } else {
        w.most = w.stage.block;
        run_steps(&w, (const int64_t[DT_LOOP_OPERANDS]){0}, begin, end, 1);
    }
}
