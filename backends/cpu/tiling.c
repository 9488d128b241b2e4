#include "tiling.h"

#include "moves/moves.h"
#include "stage.h"
#include "walk.h"

#include <stdlib.h>

enum {
    SMALL_PLANE = 1024, /* this many elements fit in one block, whose gather transposes them */
    BUFFER_BYTES = 64 << 10,
    TILE_BYTES = BUFFER_BYTES / 2,
    RUN_BYTES = 2 * CPU_LINE, /* that a tile has of each run of an operand that lies across */
    FEW_PLANES = 4,
    LONG_PLANE = 16384, /* of a tile that goes in pieces */
    PIECE_BYTES = 2048, /* that a piece has of each plane of the widest input that lies across */
};

/* The axis along which an operand's elements lie nearest, if they are adjacent along none before
 * it and share lines along it; otherwise 0. */
static int axis_across(const dt_loop *loop, int slot, int size) {
    const int64_t *strides = loop->strides[slot];
    int nearest = 0;
    for (int axis = 1; axis < loop->rank; axis++) {
        nearest =
            strides[axis] != 0 && llabs(strides[axis]) < llabs(strides[nearest]) ? axis : nearest;
    }
    return llabs(strides[nearest]) * size < CPU_LINE ? nearest : 0;
}

/* Gives the bytes of an element of all the operands that lie across. */
static int find_across(cpu_tiling *tiling) {
    const int *sizes = tiling->program->sizes;
    int bytes = 0;
    tiling->across = 0;
    for (int slot = 0; slot < tiling->loop->operands; slot++) {
        if (axis_across(tiling->loop, slot, sizes[slot]) > 0) {
            tiling->across |= 1u << slot;
            bytes += sizes[slot];
        }
    }
    return bytes;
}

static void swap_axes(dt_loop *loop, int axis) {
    for (int slot = -1; slot < loop->operands; slot++) {
        int64_t *values = slot < 0 ? loop->shape : loop->strides[slot];
        const int64_t first = values[0];
        values[0] = values[axis];
        values[axis] = first;
    }
}

/* It takes a run along `across` first, and then as much as fits from the innermost axis out. A tile
 * may be larger than TILE_BYTES so as to have whole rows. Out of cache each run is in another page,
 * so runs and tiles are twice as large. */
static void choose_extents(cpu_tiling *tiling, int across, int size, int bytes) {
    const dt_loop *loop = tiling->loop;
    const int scale = tiling->streams ? 2 : 1;
    const int64_t depth = cpu_min(loop->shape[across], scale * RUN_BYTES / size);
    int64_t count = depth;
    tiling->tiles = 1;
    for (int axis = 0; axis < loop->rank; axis++) {
        const int64_t least = axis == across ? depth : 1, length = loop->shape[axis];
        const int64_t others = count / least, fits = scale * TILE_BYTES / (others * bytes);
        const int64_t unit = axis == 0 && fits >= CPU_GRANULE ? CPU_GRANULE : least;
        const int64_t whole = axis < across ? BUFFER_BYTES / (others * bytes) : fits;
        tiling->extents[axis] = length <= whole ? length : fits < unit ? unit : fits / unit * unit;
        tiling->tiles *= (length + tiling->extents[axis] - 1) / tiling->extents[axis];
        count = others * tiling->extents[axis];
    }
}

/* As where an image's channels are parted. The other operands must be dense along the planes.
 * Elements of under 4 bytes gain nothing. */
static bool suits_pieces(const cpu_tiling *tiling, int across) {
    const dt_loop *loop = tiling->loop;
    bool suits = across == 1 && loop->shape[1] <= FEW_PLANES && !tiling->streams &&
                 !cpu_only_copies(tiling->program);
    for (int slot = 0; slot < loop->operands; slot++) {
        const int size = tiling->program->sizes[slot];
        suits &= tiling->across >> slot & 1 ? slot >= tiling->program->outputs && size >= 4
                                            : loop->strides[slot][0] == 1;
    }
    return suits;
}

static void choose_long_planes(cpu_tiling *tiling) {
    const dt_loop *loop = tiling->loop;
    tiling->tiles = 1;
    for (int axis = 0; axis < loop->rank; axis++) {
        const int64_t length = loop->shape[axis];
        tiling->extents[axis] = axis > 1 ? 1 : cpu_min(length, LONG_PLANE);
        tiling->tiles *= (length + tiling->extents[axis] - 1) / tiling->extents[axis];
    }
}

bool cpu_plan_tiling(cpu_tiling *tiling, const cpu_program *program, dt_loop *loop, bool streams) {
    tiling->program = program;
    tiling->loop = loop;
    tiling->streams = streams;
    int bytes = find_across(tiling);
    if (bytes == 0) {
        return false;
    }
    const int first = __builtin_ctz(tiling->across);
    const int across = axis_across(loop, first, program->sizes[first]);
    int64_t plane = 1;
    for (int axis = 0; axis <= across; axis++) {
        plane *= loop->shape[axis];
    }
    if (plane <= SMALL_PLANE) {
        return false;
    }
    /* Computing along the other axis may leave fewer bytes to transpose, as in a narrowing cast. */
    if (!streams) {
        swap_axes(loop, across);
        const int other_bytes = find_across(tiling);
        if (other_bytes == 0 || other_bytes >= bytes) {
            swap_axes(loop, across);
        }
        bytes = find_across(tiling);
    }
    tiling->in_pieces = suits_pieces(tiling, across);
    if (tiling->in_pieces) {
        choose_long_planes(tiling);
        return true;
    }
    int least_size = CPU_LINE;
    for (int slot = 0; slot < loop->operands; slot++) {
        least_size = tiling->across >> slot & 1 ? (int)cpu_min(least_size, program->sizes[slot])
                                                : least_size;
    }
    choose_extents(tiling, across, least_size, bytes);
    return true;
}

/* The loop of one tile, without its axes of length 1. */
static void cut_tile(const cpu_tiling *tiling, const int64_t *starts, dt_loop *tile) {
    const dt_loop *loop = tiling->loop;
    tile->rank = 0;
    tile->operands = loop->operands;
    tile->count = 1;
    memcpy(tile->data, loop->data, sizeof tile->data);
    for (int axis = 0; axis < loop->rank; axis++) {
        const int64_t length = cpu_min(tiling->extents[axis], loop->shape[axis] - starts[axis]);
        for (int slot = 0; slot < loop->operands; slot++) {
            const int64_t stride = loop->strides[slot][axis];
            tile->data[slot] += starts[axis] * stride * tiling->program->sizes[slot];
            tile->strides[slot][tile->rank] = stride;
        }
        tile->shape[tile->rank] = length;
        tile->count *= length;
        tile->rank += length > 1;
    }
    tile->rank += tile->rank == 0;
}

/* Runs `pieces` of `count` elements of each plane. The later ones repeat the calls of the first. */
static void run_pieces(const cpu_tiling *tiling, const dt_loop *tile, cpu_stage *stage,
                       char *buffer, int64_t count, int64_t pieces) {
    const cpu_program *program = tiling->program;
    const int64_t planes = tile->shape[1];
    cpu_chosen_move moves[DT_LOOP_OPERANDS];
    char *data[DT_LOOP_OPERANDS];
    int64_t pitches[DT_LOOP_OPERANDS], advances[CPU_MAX_SLOTS] = {0};
    for (int slot = 0; slot < tile->operands; slot++) {
        const int size = program->sizes[slot];
        const bool across = tiling->across >> slot & 1;
        data[slot] = across ? buffer : tile->data[slot];
        pitches[slot] = (across ? count : tile->strides[slot][1]) * size;
        advances[slot] = across ? 0 : count * size;
        if (across) {
            cpu_move_array((cpu_array){buffer, (int64_t[]){1, count}},
                           (cpu_array){tile->data[slot], tile->strides[slot]}, size, 2,
                           (int64_t[]){count, planes}, &moves[slot]);
            buffer += planes * count * size;
        }
    }
    cpu_replay calls[FEW_PLANES * CPU_MAX_STEPS], *end = calls;
    for (int64_t plane = 0; plane < planes; plane++) {
        for (int slot = 0; slot < tile->operands; slot++) {
            cpu_stage_use(stage, slot, data[slot] + plane * pitches[slot]);
        }
        cpu_stage_compute(stage, count);
        for (int step = 0; step < program->steps; step++) {
            *end++ = cpu_replay_of(stage, &program->step[step], advances, 0, count);
        }
    }
    while (--pieces > 0) {
        for (uint32_t left = tiling->across; left; left &= left - 1) {
            const int slot = __builtin_ctz(left);
            moves[slot].move.from.data += count * tile->strides[slot][0] * program->sizes[slot];
            moves[slot].kernel(&moves[slot].move);
        }
        for (cpu_replay *call = calls; call < end; call++) {
            cpu_replay_next(call);
        }
    }
}

/* Short pieces keep the buffer in the L1 cache, and let the reads of one overlap the kernels of the
 * last. It leaves in `tile` what is less than a granule of each plane. Inlined, its stage would be
 * on the stack beneath a walk's. */
static __attribute__((noinline)) void run_whole_granules(const cpu_tiling *tiling, dt_loop *tile,
                                                         char *buffer) {
    const int *sizes = tiling->program->sizes;
    int widest = 1;
    for (int slot = 0; slot < tile->operands; slot++) {
        widest = tiling->across >> slot & 1 && sizes[slot] > widest ? sizes[slot] : widest;
    }
    cpu_stage stage;
    cpu_stage_open(&stage, tiling->program, (1u << tile->operands) - 1, PIECE_BYTES / widest);
    while (tile->shape[0] >= CPU_GRANULE) {
        const int64_t count = cpu_min(stage.block, tile->shape[0] & -CPU_GRANULE);
        const int64_t pieces = tile->shape[0] / count;
        run_pieces(tiling, tile, &stage, buffer, count, pieces);
        tile->shape[0] -= pieces * count;
        for (int slot = 0; tile->shape[0] > 0 && slot < tile->operands; slot++) {
            tile->data[slot] += pieces * count * tile->strides[slot][0] * sizes[slot];
        }
    }
    tile->count = tile->shape[0] * tile->shape[1];
}

static void run_tile(const cpu_tiling *tiling, dt_loop *tile, char *buffer) {
    const cpu_program *program = tiling->program;
    if (cpu_only_copies(program) && !tiling->streams) {
        cpu_move_array((cpu_array){tile->data[0], tile->strides[0]},
                       (cpu_array){tile->data[1], tile->strides[1]}, program->sizes[0], tile->rank,
                       tile->shape, NULL);
        return;
    }
    int64_t strides[DT_LOOP_OPERANDS][DT_MAX_RANK];
    cpu_array stored[DT_LOOP_OPERANDS] = {{0}};
    for (int slot = 0; slot < tile->operands; slot++) {
        stored[slot] = (cpu_array){tile->data[slot], strides[slot]};
        if (!(tiling->across >> slot & 1)) {
            continue;
        }
        for (int64_t axis = 0, dense = 1; axis < tile->rank; dense *= tile->shape[axis++]) {
            strides[slot][axis] = tile->strides[slot][axis];
            tile->strides[slot][axis] = dense;
        }
        tile->data[slot] = buffer;
        buffer += cpu_round_up(tile->count * program->sizes[slot], CPU_LINE);
        if (slot >= program->outputs) {
            cpu_move_array((cpu_array){tile->data[slot], tile->strides[slot]}, stored[slot],
                           program->sizes[slot], tile->rank, tile->shape, NULL);
        }
    }
    cpu_walk walk;
    cpu_plan_walk(&walk, program, tile, tiling->streams);
    cpu_run_walk(&walk, 0, tile->count);
    for (int slot = 0; slot < program->outputs; slot++) {
        if (tiling->across >> slot & 1) {
            cpu_move_array(stored[slot], (cpu_array){tile->data[slot], tile->strides[slot]},
                           program->sizes[slot], tile->rank, tile->shape, NULL);
        }
    }
}

void cpu_run_tiles(const cpu_tiling *tiling, int64_t begin, int64_t end) {
    const dt_loop *loop = tiling->loop;
    _Alignas(CPU_LINE) char buffer[BUFFER_BYTES + DT_LOOP_OPERANDS * CPU_LINE];
    int64_t starts[DT_MAX_RANK];
    for (int64_t axis = 0, index = begin; axis < loop->rank; axis++) {
        const int64_t extent = tiling->extents[axis];
        const int64_t tiles = (loop->shape[axis] + extent - 1) / extent;
        starts[axis] = index % tiles * extent;
        index /= tiles;
    }
    dt_loop tile = {0};
    for (int64_t index = begin; index < end; index++) {
        cut_tile(tiling, starts, &tile);
        if (tiling->in_pieces && tile.shape[0] >= CPU_GRANULE) {
            run_whole_granules(tiling, &tile, buffer);
        }
        if (tile.count > 0) {
            run_tile(tiling, &tile, buffer);
        }
        for (int axis = 0; axis < loop->rank; axis++) {
            starts[axis] += tiling->extents[axis];
            if (starts[axis] < loop->shape[axis]) {
                break;
            }
            starts[axis] = 0;
        }
    }
}
