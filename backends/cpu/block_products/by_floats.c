/* Products with the activations as they stand, in f32. They serve every format until the kernels of
 * by_bytes.c replace them, and nf4 always: its levels are no integers. */
#include "blocks/lanes.h"

static void copy_chunk(void *prepared, const f32 *chunk, dt_block_format format) {
    (void)format;
    memcpy(prepared, chunk, CPU_CHUNK * sizeof *chunk);
}

INLINE f32 total_of(const vf32 *sums, int count) {
    vf32 all = sums[0];
    for (int i = 1; i < count; i++) {
        all += sums[i];
    }
    UNROLLED(level, __builtin_ctz(LANES)) {
        all += SWAPPED_LANES(all, 1 << level);
    }
    return all[0];
}

/* Enough sums are kept apart that no addition waits for the one before it. */
INLINE int count_chains(int columns) {
    return columns == 1 ? 4 : 2;
}

INLINE void by_decoded(const cpu_block_tile *tile, int columns) {
    const int chains = count_chains(columns);
    const dt_block_info *block = dt_block_of(tile->format);
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the call has a format */
    const int64_t at_once = CPU_CHUNK / block->elements;
    _Alignas(CPU_LINE) f32 weights[CPU_CHUNK];
    for (int64_t row = 0; row < tile->row_count; row++) {
        vf32 sums[CPU_TILE_COLUMNS][4] = {0};
        for (int64_t first = 0; first < tile->blocks; first += at_once) {
            const int64_t blocks = cpu_min(at_once, tile->blocks - first);
            cpu.blocks.decode[tile->format](
                weights, tile->rows + row * tile->row_stride + first * block->bytes, blocks);
            const int64_t count = blocks * block->elements;
            memset(weights + count, 0, (size_t)(CPU_CHUNK - count) * sizeof *weights);
            for (int k = 0; k < count; k += chains * LANES) {
                UNROLLED(chain, chains) {
                    const vf32 w = load_floats(weights + k + chain * LANES);
                    UNROLLED(i, columns) {
                        const f32 *x = (const f32 *)tile->columns[i] + first * block->elements;
                        sums[i][chain] =
                            multiply_add(w, load_floats(x + k + chain * LANES), sums[i][chain]);
                    }
                }
            }
        }
        UNROLLED(i, columns) {
            tile->results[i][row * tile->result_stride] = total_of(sums[i], chains);
        }
    }
}

static void decoded_by_one(const cpu_block_tile *tile) {
    by_decoded(tile, 1);
}

static void decoded_by_several(const cpu_block_tile *tile) {
    by_decoded(tile, CPU_TILE_COLUMNS);
}

#if VECTOR_BYTES >= 32

enum { NF4_ELEMENTS = 64, NF4_BYTES = 36 };

/* A lane takes a byte: first all the high nibbles of a block, and then the low ones. */
static void part_pairs(void *prepared, const f32 *chunk, dt_block_format format) {
    (void)format;
    f32 *restrict to = prepared;
    for (int first = 0; first < CPU_CHUNK; first += NF4_ELEMENTS) {
        for (int i = 0; i < NF4_ELEMENTS / 2; i++) {
            to[first + i] = chunk[first + 2 * i];
            to[first + NF4_ELEMENTS / 2 + i] = chunk[first + 2 * i + 1];
        }
    }
}

INLINE void by_nf4(const cpu_block_tile *tile, int columns) {
    const int chains = count_chains(columns);
    for (int64_t row = 0; row < tile->row_count; row++) {
        const u8 *block = tile->rows + row * tile->row_stride;
        vf32 sums[CPU_TILE_COLUMNS][4] = {0};
        for (int64_t k = 0; k < tile->blocks * NF4_ELEMENTS;
             k += NF4_ELEMENTS, block += NF4_BYTES) {
            const sixteen table = scaled_levels(nf4_levels, (vf32)splat(word_at(block)));
            UNROLLED(part, NF4_ELEMENTS / LANES) {
                const int is_low = part % 2, at = part / 2 * LANES, chain = part % chains;
                const vf32 w = look_up(table, load_u8_lanes(block + 4 + at) >> (is_low ? 0 : 4));
                UNROLLED(i, columns) {
                    const f32 *x = (const f32 *)tile->columns[i] + k + is_low * NF4_ELEMENTS / 2;
                    sums[i][chain] = multiply_add(w, load_floats(x + at), sums[i][chain]);
                }
            }
        }
        UNROLLED(i, columns) {
            tile->results[i][row * tile->result_stride] = total_of(sums[i], chains);
        }
    }
}

static void nf4_by_one(const cpu_block_tile *tile) {
    by_nf4(tile, 1);
}

static void nf4_by_several(const cpu_block_tile *tile) {
    by_nf4(tile, CPU_TILE_COLUMNS);
}

#endif

void CPU_PER_ISA(cpu_fill_block_floats)(cpu_kernels *table) {
    enum { BYTES = CPU_CHUNK * sizeof(f32) };
    for (dt_block_format format = DT_NO_BLOCK_FORMAT + 1; format < DT_BLOCK_FORMAT_END; format++) {
        table->block_products[format] =
            (cpu_block_product){BYTES, copy_chunk, decoded_by_one, decoded_by_several};
    }
#if VECTOR_BYTES >= 32
    table->block_products[DT_BLOCK_NF4] =
        (cpu_block_product){BYTES, part_pairs, nf4_by_one, nf4_by_several};
#endif
}
