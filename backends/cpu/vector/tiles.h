/* Packing, and register tiles, for any instruction that adds the products of a step to each lane.
 *
 * The file that includes this first defines ELEMENT_SIZE, and add_products(sums, a, b) on vu32. */
#ifndef DTCHECK_CPU_VECTOR_TILES_H
#define DTCHECK_CPU_VECTOR_TILES_H

#include "simd.h"

enum {
    STRIPS = CPU_PANEL_LINES / LANES,
    STEP_ELEMENTS = CPU_STEP_BYTES / ELEMENT_SIZE,
    SUMS_ARE_INTEGERS = ELEMENT_SIZE == 1
};

static_assert(LANES % TILE_ROWS == 0 && STRIPS % TILE_VECTORS == 0, "tiles fill a block");

/* The panel's first step in a strip. */
INLINE vu32 *strip_of(const cpu_panel *panel, int64_t strip) {
    return (vu32 *)panel->strips + strip * panel->pitch + panel->first;
}

static void transpose(const cpu_panel *panel, const void *rows, int64_t pitch) {
    const int64_t steps = panel->steps;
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
                to[step + i] = square[i];
            }
        }
    }
}

static void interleave(const cpu_panel *whole, const void *rows, int64_t pitch) {
    const cpu_panel panel = *whole;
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
                strip_of(&panel, part * STEP_ELEMENTS + i)[step] = lanes[i];
            }
        }
    }
}

INLINE vu32 first_sums(const cpu_block *block, int64_t row, int64_t column) {
    if (!SUMS_ARE_INTEGERS) {
        return splat(0);
    }
    return (vu32)load_vector(block->b.offsets + column) + block->a.offsets[row];
}

INLINE void finish(const cpu_block *block, int64_t row, int64_t column, vu32 sums, bool scaled,
                   bool adds) {
    vu32 total = adds ? (vu32)load_vector((const u32 *)block->from + row * CPU_PANEL_LINES + column)
                      : splat(0);
    if (scaled) {
        vf32 values = SUMS_ARE_INTEGERS ? __builtin_convertvector((vi32)sums, vf32) : (vf32)sums;
        sums = (vu32)multiply_add(values * block->a.scales[row],
                                  (vf32)load_vector(block->b.scales + column), (vf32)total);
    } else if (adds) {
        sums = SUMS_ARE_INTEGERS ? sums + total : (vu32)((vf32)sums + (vf32)total);
    }
    store_vector((u32 *)block->to + row * block->to_pitch + column, (vu8)sums);
}

INLINE void multiply_tile(const cpu_block *block, int64_t row, int64_t column, bool scaled,
                          bool adds) {
    const u32 *a = (const u32 *)strip_of(&block->a, row / LANES) + row % LANES;
    const vu32 *b = strip_of(&block->b, column / LANES);
    vu32 sums[TILE_ROWS][TILE_VECTORS];
    UNROLLED(r, TILE_ROWS) {
        UNROLLED(v, TILE_VECTORS) {
            sums[r][v] = first_sums(block, row + r, column + v * LANES);
        }
    }
    const vu32 *end = b + block->b.steps;
    do {
        UNROLLED(r, TILE_ROWS) {
            vu32 factor = splat(a[r]);
            UNROLLED(v, TILE_VECTORS) {
                sums[r][v] = add_products(sums[r][v], factor, b[v * block->b.pitch]);
            }
        }
        a += LANES;
    } while (++b < end);
    UNROLLED(r, TILE_ROWS) {
        UNROLLED(v, TILE_VECTORS) {
            finish(block, row + r, column + v * LANES, sums[r][v], scaled, adds);
        }
    }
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
