/* A matrix times a few vectors of f32. Each element is decoded and scaled once for all of them. */
#include "products/few_rows.h"
#include "blocks/lanes.h"
#include "moves/segments.h"

enum { VECTORS = CPU_MOST_VECTORS, ROWS = LANES / VECTORS > 2 ? LANES / VECTORS : 2 };

static_assert(CPU_DOT_TILE_ROWS % ROWS == 0 && ROWS * VECTORS % LANES == 0, "sums fill vectors");

typedef enum codec { INTEGERS, NIBBLES, FLOATS } codec;

/* What the compiler specialises a kernel for. */
typedef struct variant {
    codec codec;
    bool scaled;
    int count;
} variant;

typedef struct tile {
    const char *rows[ROWS], *next[ROWS];
    sixteen table;
    vf32 scales[ROWS]; /* or scaled tables */
    vf32 sums[VECTORS * ROWS];
} tile;

/* With its sign flipped a code counts up from the least value, as the last bits of 2^23 do. */
INLINE vf32 load_integers(const char *from, int least) {
    const u32 zero = f32_bits(0x1p23f) + (u32)-least;
    return (vf32)(load_u8_lanes((const u8 *)from) ^ zero) - f32_from_bits(zero);
}

/* A table that is one vector is scaled once for each group, in place of the elements. */
INLINE bool scales_table(variant is) {
    return is.codec == NIBBLES && LANES == 16;
}

INLINE vf32 load_row(variant is, const cpu_by_vectors *block, const tile *t, int r, int64_t at) {
    const char *row = t->rows[r];
    if (scales_table(is)) {
        return look_up((sixteen){{t->scales[r]}}, load_u8_lanes((const u8 *)row + at));
    }
    const vf32 x = is.codec == INTEGERS  ? load_integers(row + at, block->least)
                   : is.codec == NIBBLES ? look_up(t->table, load_u8_lanes((const u8 *)row + at))
                                         : (vf32)load_vector((const f32 *)row + at);
    return is.scaled ? x * t->scales[r] : x;
}

/* Both factors are masked, since the other may be infinite. */
INLINE void add_step(variant is, const cpu_by_vectors *block, tile *t, int64_t at, vu32 kept) {
    vf32 x[ROWS];
    UNROLLED(r, ROWS) {
        __builtin_prefetch(t->next[r] + at, 0, 2);
        x[r] = (vf32)((vu32)load_row(is, block, t, r, at) & kept);
    }
    UNROLLED(v, is.count) {
        vf32 factor =
            (vf32)((vu32)load_vector(block->vectors + v * block->vector_pitch + at) & kept);
        factor = (vf32)held((vu8)factor);
        UNROLLED(r, ROWS) {
            t->sums[v * ROWS + r] = multiply_add(x[r], factor, t->sums[v * ROWS + r]);
        }
    }
}

INLINE vf32 add_zipped(vf32 a, vf32 b, int size) {
    return (vf32)zip((vu8)a, (vu8)b, size, false) + (vf32)zip((vu8)a, (vu8)b, size, true);
}

/* Lane i of the result is the sum of the lanes of vector i. */
INLINE vf32 sum_each(const vf32 vectors[LANES]) {
    vu8 square[SEGMENTS];
    UNROLLED(i, SEGMENTS) {
        const vf32 *four = vectors + 4 * i;
        square[i] =
            (vu8)add_zipped(add_zipped(four[0], four[1], 4), add_zipped(four[2], four[3], 4), 8);
    }
    transpose_segments(square);
    vf32 sums = (vf32)square[0];
    UNROLLED(i, SEGMENTS - 1) {
        sums += (vf32)square[i + 1];
    }
    return sums;
}

INLINE void add_sums(const vf32 sums[VECTORS * ROWS], float *to, int64_t pitch, int count) {
    typedef f32 column __attribute__((vector_size(ROWS * sizeof(f32))));
    f32 totals[VECTORS * ROWS];
    UNROLLED(i, VECTORS * ROWS / LANES) {
        store_vector(totals + i * LANES, (vu8)sum_each(sums + i * LANES));
    }
    UNROLLED(v, count) {
        column old, added;
        memcpy(&old, to + v * pitch, sizeof old);
        memcpy(&added, totals + v * ROWS, sizeof added);
        old += added;
        memcpy(to + v * pitch, &old, sizeof old);
    }
}

/* Where rows run out, the last serves again. The last step of a row may overlap the one before. */
INLINE void dot_tiles(variant is, cpu_by_vectors block) {
    const int64_t groups = is.scaled ? block.length / block.group : 1;
    const int64_t run = is.scaled ? block.group : block.length / LANES * LANES;
    vi32 lane;
    UNROLLED(i, LANES) {
        lane[i] = i;
    }
    for (int64_t first = 0; first < block.rows; first += ROWS) {
        tile t;
        UNROLLED(i, 16 / LANES) {
            t.table.part[i] =
                is.codec == NIBBLES ? (vf32)load_vector(block.table + i * LANES) : (vf32){0};
        }
        const f32 *scales[ROWS];
        UNROLLED(r, ROWS) {
            const int64_t row = cpu_min(first + r, block.rows - 1);
            t.rows[r] = block.matrix + row * block.pitch;
            t.next[r] = block.next + row * block.next_pitch;
            scales[r] = is.scaled ? block.scales + row * groups : NULL;
        }
        UNROLLED(i, VECTORS * ROWS) {
            t.sums[i] = (vf32){0};
        }
        int64_t at = 0, group = 0;
        do {
            UNROLLED(r, ROWS) {
                t.scales[r] = (vf32)splat(is.scaled ? f32_bits(scales[r][group]) : 0);
                t.scales[r] = scales_table(is) ? t.scales[r] * t.table.part[0] : t.scales[r];
            }
            const int64_t end = at + run;
            do {
                add_step(is, &block, &t, at, splat(UINT32_MAX));
                at += LANES;
            } while (at < end);
        } while (++group < groups);
        if (!is.scaled && at < block.length) {
            add_step(is, &block, &t, block.length - LANES,
                     (vu32)(lane >= (i32)(at + LANES - block.length)));
        }
        add_sums(t.sums, block.sums + first, block.sum_pitch, is.count);
    }
}

INLINE void combine_tiles(variant is, cpu_by_vectors block) {
    for (int64_t at = 0; at < block.length; at += ROWS * LANES) {
        vf32 sums[VECTORS][ROWS];
        UNROLLED(i, VECTORS * ROWS) {
            sums[i / ROWS][i % ROWS] = (vf32){0};
        }
        int64_t row = 0;
        do {
            const char *from = block.matrix + row * block.pitch + at;
            __builtin_prefetch(block.next + row * block.next_pitch + at, 0, 2);
            vf32 x[ROWS];
            UNROLLED(r, ROWS) {
                x[r] = load_integers(from + r * LANES, block.least);
            }
            UNROLLED(v, is.count) {
                const vf32 factor =
                    (vf32)splat(f32_bits(block.vectors[v * block.vector_pitch + row]));
                UNROLLED(r, ROWS) {
                    sums[v][r] = multiply_add(x[r], factor, sums[v][r]);
                }
            }
        } while (++row < block.rows);
        UNROLLED(r, ROWS) {
            const vf32 scales =
                block.scales ? (vf32)load_vector(block.scales + at + r * LANES) : (vf32){0} + 1;
            UNROLLED(v, is.count) {
                f32 *to = block.sums + v * block.sum_pitch + at + r * LANES;
                store_vector(to, (vu8)multiply_add(sums[v][r], scales, (vf32)load_vector(to)));
            }
        }
    }
}

#define WITH_COUNT(function, codec, scaled, block)                                                 \
    ((block)->count == 2   ? function((variant){codec, scaled, 2}, *(block))                       \
     : (block)->count == 3 ? function((variant){codec, scaled, 3}, *(block))                       \
                           : function((variant){codec, scaled, 4}, *(block)))

static void dot(const cpu_by_vectors *block) {
    if (block->scales) {
        WITH_COUNT(dot_tiles, INTEGERS, true, block);
    } else {
        WITH_COUNT(dot_tiles, INTEGERS, false, block);
    }
}

static void dot_floats(const cpu_by_vectors *block) {
    if (block->scales) {
        WITH_COUNT(dot_tiles, FLOATS, true, block);
    } else {
        WITH_COUNT(dot_tiles, FLOATS, false, block);
    }
}

static void dot_nibbles(const cpu_by_vectors *block) {
    WITH_COUNT(dot_tiles, NIBBLES, true, block);
}

static void combine(const cpu_by_vectors *block) {
    WITH_COUNT(combine_tiles, INTEGERS, true, block);
}

void CPU_PER_ISA(cpu_fill_few_rows)(void) {
    cpu_few_rows = (cpu_few_row_kernels){dot, dot_floats, dot_nibbles, combine,
                                         .looks_up_integers = LANES == 16};
}
