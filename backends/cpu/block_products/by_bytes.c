/* Products with activations that are quantized to 8 bits, with an f32 scale for each 32. */
#include "unpacking.h"

#if VECTOR_BYTES == 32
#include "whole_blocks.h"
#endif

/* One step of one column, in the order of `weights`. */
typedef struct activations {
    vi8 codes[2];
    vf32 scale;
    vu32 start; /* of each lane: its total as f32 for a minimum, or as i32 what an offset takes */
} activations;

static void prepare(void *prepared, const f32 *chunk, dt_block_format format) {
    const traits how = traits_of(format);
    activations *step = prepared;
    for (const f32 *x = chunk; x < chunk + CPU_CHUNK; x += STEP, step++) {
        vi32 words[STEP / LANES];
        vu32 amax = {0};
        UNROLLED(place, GROUPS) {
            const vf32 own =
                quantize_activations(x + place * GROUP, GROUP, words + place * GROUP / LANES);
            amax = choose((vi32)in_lanes(BY_GROUP(0, g)) == place, (vu32)own, amax);
        }
        vu8 in_turn[2], codes[2];
        UNROLLED(i, 2) {
            const vi32 *four = words + 4 * i;
            in_turn[i] =
                in_order((vu8)pack_i8(pack_i16(four[0], four[1]), pack_i16(four[2], four[3])));
        }
        UNROLLED(i, 2) {
            codes[i] = gather_groups((const u8 *)in_turn + 16 * i, BY_GROUP(0, g * GROUP));
        }
        if (how.has_halves) {
            pair_halves(codes);
        }
        *step = (activations){.codes = {(vi8)codes[0], (vi8)codes[1]}, .scale = (vf32)amax / 127};
        const vu8 ones[2] = {(vu8){0} + 1, (vu8){0} + 1};
        const vi32 totals = add_products((vi32){0}, ones, step->codes, false);
        step->start = how.has_minimum ? (vu32)(as_floats((vu32)totals) * step->scale)
                                      : (vu32)(totals * -how.offset);
    }
}

INLINE vf32 add_step(vf32 sums, const weights *w, const activations *x, traits how) {
    const vi32 start = how.offset ? (vi32)x->start : (vi32){0};
    const vi32 products = add_products(start, w->codes, x->codes, how.has_signed_codes);
    sums = multiply_add(as_floats((vu32)products), w->scale * x->scale, sums);
    return how.has_minimum ? multiply_add(w->minimum, (vf32)x->start, sums) : sums;
}

enum { MOST_ROWS = 2 };

typedef struct tile_shape {
    dt_block_format format;
    int rows, columns;
} tile_shape;

/* A round is one block of a K format, and one step of any other. */
INLINE int blocks_of_round(dt_block_format format) {
    return dt_block_of(format)->elements == GROUP ? GROUPS : 1;
}

INLINE void add_round(tile_shape shape, vf32 sums[][CPU_TILE_COLUMNS], const u8 *const *rows,
                      int64_t offset, const cpu_block_tile *tile, int64_t round) {
    const bool is_k = blocks_of_round(shape.format) == 1;
    const int steps = is_k ? CPU_CHUNK / STEP : 1;
    const int bytes = blocks_of_round(shape.format) * dt_block_of(shape.format)->bytes;
    UNROLLED(row, shape.rows) {
        prefetch_weights(rows[row] + offset, bytes);
    }
#if VECTOR_BYTES == 64
    block_scales tables[MOST_ROWS];
    UNROLLED(row, is_k * shape.rows) {
        tables[row] = read_block_scales(shape.format, rows[row] + offset);
    }
#endif
    UNROLLED(step, steps) {
        weights w[MOST_ROWS];
        UNROLLED(row, shape.rows) {
#if VECTOR_BYTES == 64
            if (is_k) {
                w[row] = read_groups(shape.format, rows[row] + offset, &tables[row], step * GROUPS);
                continue;
            }
#endif
            w[row] = read_small_blocks(shape.format, rows[row] + offset);
        }
        UNROLLED(column, shape.columns) {
            const activations *x =
                (const activations *)tile->columns[column] + round * steps + step;
            UNROLLED(row, shape.rows) {
                sums[row][column] =
                    add_step(sums[row][column], &w[row], x, traits_of(shape.format));
            }
        }
    }
}

/* The blocks that do not fill a last round are copied, with zeros after them. */
INLINE void add_rows(tile_shape shape, vf32 sums[][CPU_TILE_COLUMNS], const u8 **rows,
                     const cpu_block_tile *tile) {
    const int each = blocks_of_round(shape.format), bytes = dt_block_of(shape.format)->bytes;
    const int64_t whole = tile->blocks / each, spare = tile->blocks % each;
    u8 last[MOST_ROWS][GROUPS * (GROUP + 2)];
    for (int row = 0; spare && row < shape.rows; row++) {
        memset(last[row], 0, sizeof last[row]);
        memcpy(last[row], rows[row] + whole * each * bytes, (size_t)(spare * bytes));
    }
    for (int64_t round = 0, end = whole;; end++) {
        for (int64_t offset = 0; round < end; round++, offset += each * bytes) {
            add_round(shape, sums, rows, offset, tile, round);
        }
        if (!spare || end > whole) {
            return;
        }
        UNROLLED(row, shape.rows) {
            rows[row] = last[row];
        }
    }
}

/* The rows of a tile come from different halves, so that each is read as one long stream. */
INLINE void multiply(const cpu_block_tile *tile, dt_block_format format, int columns) {
    const tile_shape shape = {format, VECTOR_BYTES == 64 || columns == 1 ? MOST_ROWS : 1, columns};
    const int64_t share = (tile->row_count + shape.rows - 1) / shape.rows;
    for (int64_t first = 0; first < share; first++) {
        int64_t places[MOST_ROWS];
        const u8 *rows[MOST_ROWS];
        vf32 sums[MOST_ROWS][CPU_TILE_COLUMNS];
        UNROLLED(row, shape.rows) {
            places[row] = cpu_min(first + row * share, tile->row_count - 1);
            rows[row] = tile->rows + places[row] * tile->row_stride;
            UNROLLED(column, columns) {
                sums[row][column] = (vf32){0};
            }
        }
        add_rows(shape, sums, rows, tile);
        UNROLLED(row, shape.rows) {
            UNROLLED(column, columns) {
                tile->results[column][places[row] * tile->result_stride] =
                    sum_f32_lanes(sums[row][column]);
            }
        }
    }
}

#define SMALL_FORMATS(X) X(Q4_0) X(Q4_1) X(Q5_0) X(Q5_1) X(Q8_0) X(IQ4_NL) X(MXFP4)
#define K_FORMATS(X) X(Q2_K) X(Q3_K) X(Q4_K) X(Q5_K) X(Q6_K)

#define DEFINE_BY(kernel, id)                                                                      \
    static void by_one_##id(const cpu_block_tile *tile) {                                          \
        kernel(tile, DT_BLOCK_##id, 1);                                                            \
    }                                                                                              \
    static void by_several_##id(const cpu_block_tile *tile) {                                      \
        kernel(tile, DT_BLOCK_##id, CPU_TILE_COLUMNS);                                             \
    }
#define FILL_BY(bytes, prepare, id)                                                                \
    table->block_products[DT_BLOCK_##id] =                                                         \
        (cpu_block_product){bytes, prepare, by_one_##id, by_several_##id};

#define DEFINE(id) DEFINE_BY(multiply, id)
#define FILL(id) FILL_BY(CPU_CHUNK / STEP * sizeof(activations), prepare, id)
#if VECTOR_BYTES == 32
#define DEFINE_K(id) DEFINE_BY(multiply_whole_blocks, id)
#define FILL_K(id) FILL_BY(sizeof(block_activations), prepare_whole_block, id)
#else
#define DEFINE_K DEFINE
#define FILL_K FILL
#endif

SMALL_FORMATS(DEFINE)
K_FORMATS(DEFINE_K)

void CPU_PER_ISA(cpu_fill_block_bytes)(cpu_kernels *table) {
    SMALL_FORMATS(FILL)
    K_FORMATS(FILL_K)
}
