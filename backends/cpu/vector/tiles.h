/* Packing, and register tiles, for any instruction that adds the products of a step to each lane.
 *
 * The file that includes this first defines ELEMENT_SIZE, SUMS_ARE_INTEGERS, the vector type
 * lane_sums, and add_products(sums, a, b). */
#ifndef DTCHECK_CPU_VECTOR_TILES_H
#define DTCHECK_CPU_VECTOR_TILES_H

#include "codecs.h"

enum {
    STRIPS = CPU_PANEL_LINES / LANES,
    STEP_ELEMENTS = CPU_STEP_BYTES / ELEMENT_SIZE,
    IS_RECODED = ELEMENT_SIZE == 1, /* whether panels have a flip and offsets */
    PREFETCH_STEPS = 32,            /* between prefetches of PREFETCH_LINES cache lines */
    PREFETCH_LINES = 8
};

static_assert(LANES % TILE_ROWS == 0 && STRIPS % TILE_VECTORS == 0, "tiles fill a block");

/* The panel's first step in a strip. */
INLINE vu32 *strip_of(const cpu_panel *panel, int64_t strip) {
    return (vu32 *)panel->strips + strip * panel->pitch + panel->first;
}

static void transpose(const cpu_panel *panel, const void *rows, int64_t pitch) {
    const int64_t steps = panel->steps;
    const u32 flip = IS_RECODED ? panel->flip : 0;
    for (int strip = 0; strip < STRIPS; strip++) {
        vu32 *to = strip_of(panel, strip);
        for (int64_t step = 0; step < steps; step += LANES) {
            const char *from = (const char *)rows + strip * LANES * pitch + step * CPU_STEP_BYTES;
            vu32 square[LANES];
            UNROLLED(i, LANES) {
                square[i] = (vu32)load_vector(from + i * pitch);
            }
            transpose_lanes(square);
            UNROLLED(i, LANES) {
                to[step + i] = square[i] ^ flip;
            }
        }
    }
}

static void interleave(const cpu_panel *whole, const void *rows, int64_t pitch) {
    const cpu_panel panel = *whole;
    const u32 flip = IS_RECODED ? panel.flip : 0;
    for (int64_t step = 0; step < panel.steps; step++) {
        const char *from = (const char *)rows + step * STEP_ELEMENTS * pitch;
        UNROLLED(part, STRIPS / STEP_ELEMENTS) {
            vu8 elements[4];
            vu32 lanes[4];
            UNROLLED(i, STEP_ELEMENTS) {
                elements[i] = load_vector(from + i * pitch + part * VECTOR_BYTES);
            }
            if (STEP_ELEMENTS == 4) {
                zip_u8(elements, lanes);
            } else if (STEP_ELEMENTS == 2) {
                zip_u16(elements, lanes);
            } else {
                lanes[0] = (vu32)elements[0];
            }
            UNROLLED(i, STEP_ELEMENTS) {
                strip_of(&panel, part * STEP_ELEMENTS + i)[step] = lanes[i] ^ flip;
            }
        }
    }
}

INLINE vu32 first_sums(const cpu_block *block, int64_t row, int64_t column) {
    if (!IS_RECODED) {
        return splat(0);
    }
    return (vu32)load_vector(block->b.offsets + column) + block->a.offsets[row];
}

INLINE vu32 totals_of(const cpu_block *block, int64_t row, int64_t column, vu32 sums, bool scaled,
                      bool adds) {
    vu32 total = adds ? (vu32)load_vector((const u32 *)block->from + row * CPU_PANEL_LINES + column)
                      : splat(0);
    if (scaled) {
        vf32 values = SUMS_ARE_INTEGERS ? __builtin_convertvector((vi32)sums, vf32) : (vf32)sums;
        return (vu32)multiply_add(values * block->a.scales[row],
                                  (vf32)load_vector(block->b.scales + column), (vf32)total);
    }
    return !adds ? sums : SUMS_ARE_INTEGERS ? sums + total : (vu32)((vf32)sums + (vf32)total);
}

INLINE void store_tile(const cpu_block *block, int64_t row, int64_t column,
                       vu32 totals[TILE_ROWS][TILE_VECTORS]) {
    enum { QUAD_ROWS = 4 / TILE_VECTORS };
    const int64_t first = row * block->to_pitch + column;
    if (!block->to_bf16) {
        UNROLLED(r, TILE_ROWS) {
            UNROLLED(v, TILE_VECTORS) {
                store_vector((u32 *)block->to + first + r * block->to_pitch + v * LANES,
                             (vu8)totals[r][v]);
            }
        }
        return;
    }
    UNROLLED(q, TILE_ROWS / QUAD_ROWS) {
        quad x;
        EACH_PART(k) {
            x.part[k] = (vf32)totals[q * QUAD_ROWS + k / TILE_VECTORS][k % TILE_VECTORS];
        }
        x = replace_nan(x, 0x7fc00000);
        UNROLLED(half, 2) {
            int r = q * QUAD_ROWS + 2 * half / TILE_VECTORS, v = 2 * half % TILE_VECTORS;
            store_vector((u16 *)block->to + first + r * block->to_pitch + v * LANES,
                         (vu8)high_halves(round_to_bf16(x.part[2 * half]),
                                          round_to_bf16(x.part[2 * half + 1])));
        }
    }
}

INLINE void prefetch_some(cpu_prefetch *ahead) {
    for (int line = 0; line < PREFETCH_LINES && ahead->rows > 0; line++) {
        __builtin_prefetch(ahead->row + cpu_min(ahead->done, ahead->row_bytes - 1), 0, 2);
        ahead->done += CPU_LINE;
        if (ahead->done >= ahead->row_bytes) {
            ahead->done = 0;
            ahead->row += --ahead->rows > 0 ? ahead->pitch : 0;
        }
    }
}

/* Hides where the sums came from. Otherwise GCC 12 keeps a second copy of each in the loop, in the
 * type of their next use, and moves between the two at every step. */
INLINE lane_sums settled(lane_sums sums) {
    __asm__("" : "+" VECTOR_REGISTER(sums));
    return sums;
}

INLINE void multiply_tile(const cpu_block *block, int64_t row, int64_t column, bool scaled,
                          bool adds) {
    const u32 *a = (const u32 *)strip_of(&block->a, row / LANES) + row % LANES;
    const vu32 *b = strip_of(&block->b, column / LANES);
    lane_sums sums[TILE_ROWS][TILE_VECTORS];
    UNROLLED(r, TILE_ROWS) {
        UNROLLED(v, TILE_VECTORS) {
            sums[r][v] = (lane_sums)first_sums(block, row + r, column + v * LANES);
            if (adds) {
                __builtin_prefetch((const u32 *)block->from + (row + r) * CPU_PANEL_LINES + column +
                                   v * LANES);
            }
        }
    }
    int64_t left = block->b.steps;
    do {
        const vu32 *end = b + (block->prefetch->rows > 0 ? cpu_min(left, PREFETCH_STEPS) : left);
        left -= end - b;
        prefetch_some(block->prefetch);
        do {
            UNROLLED(r, TILE_ROWS) {
                vu32 factor = splat(a[r]);
                UNROLLED(v, TILE_VECTORS) {
                    sums[r][v] = add_products(sums[r][v], factor, b[v * block->b.pitch]);
                }
            }
            a += LANES;
        } while (++b < end);
    } while (left > 0);
    vu32 totals[TILE_ROWS][TILE_VECTORS];
    UNROLLED(r, TILE_ROWS) {
        UNROLLED(v, TILE_VECTORS) {
            totals[r][v] = totals_of(block, row + r, column + v * LANES, (vu32)settled(sums[r][v]),
                                     scaled, adds);
        }
    }
    store_tile(block, row, column, totals);
}

INLINE void multiply_tiles(const cpu_block *given, bool scaled, bool adds) {
    const cpu_block block = *given; /* a copy, so that no store seems to change it */
    for (int64_t column = 0; column < block.b.lines; column += TILE_VECTORS * LANES) {
        for (int64_t row = 0; row < block.a.lines; row += TILE_ROWS) {
            multiply_tile(&block, row, column, scaled, adds);
        }
    }
}

static void multiply(const cpu_block *block) {
    if (block->a.scales && block->from) {
        multiply_tiles(block, true, true);
    } else if (block->a.scales) {
        multiply_tiles(block, true, false);
    } else if (block->from) {
        multiply_tiles(block, false, true);
    } else {
        multiply_tiles(block, false, false);
    }
}

#endif
