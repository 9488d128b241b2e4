/* The K formats in AVX2, which has too few arithmetic units to scale each 32 products in f32. So
 * 256 activations share a scale, and a whole block is summed in integers. */
#ifndef DTCHECK_CPU_BLOCK_PRODUCTS_WHOLE_BLOCKS_H
#define DTCHECK_CPU_BLOCK_PRODUCTS_WHOLE_BLOCKS_H

#include "unpacking.h"

enum { BLOCK_GROUPS = CPU_CHUNK / GROUP };

/* A table of sixteen has an entry for each 16 elements: those of each group's first half in its low
 * 128 bits, and those of the second in its high. */
typedef struct block_activations {
    _Alignas(CPU_LINE) __m256i codes[BLOCK_GROUPS];
    __m256i totals;
    f32 scale;
} block_activations;

static void prepare_whole_block(void *prepared, const f32 *chunk, dt_block_format format) {
    (void)format;
    block_activations *x = prepared;
    vi32 words[CPU_CHUNK / LANES];
    x->scale = quantize_activations(chunk, CPU_CHUNK, words)[0] / 127;
    vi16 totals;
    for (int g = 0; g < BLOCK_GROUPS; g++) {
        const vi32 *four = words + 4 * g;
        const vu8 codes =
            in_order((vu8)pack_i8(pack_i16(four[0], four[1]), pack_i16(four[2], four[3])));
        const vu64 eights = (vu64)_mm256_sad_epu8((__m256i)(codes ^ 128), _mm256_setzero_si256());
        x->codes[g] = (__m256i)codes;
        totals[g] = (i16)((int)(eights[0] + eights[1]) - 16 * 128);
        totals[BLOCK_GROUPS + g] = (i16)((int)(eights[2] + eights[3]) - 16 * 128);
    }
    x->totals = (__m256i)totals;
}

/* A table of sixteen, from signed bytes in the order of their elements. */
INLINE __m256i table_of_halves(__m128i bytes) {
    const __m128i order = _mm_setr_epi8(0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15);
    return _mm256_cvtepi8_epi16(_mm_shuffle_epi8(bytes, order));
}

INLINE vu8 shifted_bytes(const u8 *from, int right) {
    const vu32 words = (vu32)load_vector(from);
    return (vu8)(right >= 0 ? words >> right : words << -right);
}

INLINE __m256i codes_of_group(dt_block_format format, const u8 *block, int g) {
    const int pairs_at = g / 4 * GROUP, pair = g % 4 * 2;
    if (format == DT_BLOCK_Q2_K) {
        return (__m256i)(shifted_bytes(block + 16 + pairs_at, pair) & 3);
    }
    if (format == DT_BLOCK_Q3_K) {
        return (__m256i)((shifted_bytes(block + 32 + pairs_at, pair) & 3) |
                         (shifted_bytes(block, g - 2) & 4));
    }
    if (format == DT_BLOCK_Q6_K) {
        return (__m256i)((shifted_bytes(block + g / 4 * 64 + g % 2 * GROUP, g / 2 % 2 * 4) & 15) |
                         (shifted_bytes(block + 128 + pairs_at, pair - 4) & 48));
    }
    const u8 *nibbles = block + (format == DT_BLOCK_Q4_K ? 16 : 48) + g / 2 * GROUP;
    const vu8 low = shifted_bytes(nibbles, g % 2 * 4) & 15;
    return (__m256i)(format == DT_BLOCK_Q4_K ? low : low | (shifted_bytes(block + 16, g - 4) & 16));
}

INLINE void add_whole_block(dt_block_format format, const u8 *block,
                            const block_activations *const *x, int columns, vf32 *sums) {
    const traits how = traits_of(format);
    const stored_scales stored = read_stored_scales(format, block);
    __m256i scales = table_of_halves(stored.first), minimums = table_of_halves(stored.second);
    if (!how.has_halves) {
        const __m256i both = _mm256_cvtepi8_epi16(stored.first);
        scales = _mm256_permute2x128_si256(both, both, 0x00);
        minimums = _mm256_permute2x128_si256(both, both, 0x11);
    }
    vi32 products[CPU_TILE_COLUMNS];
    UNROLLED(column, columns) {
        products[column] = (vi32)_mm256_madd_epi16(scales, x[column]->totals) * -how.offset;
    }
    UNROLLED(g, BLOCK_GROUPS) {
        const __m256i codes = codes_of_group(format, block, g);
        const __m256i scale =
            _mm256_shuffle_epi8(scales, _mm256_set1_epi16((i16)(0x0100 + g * 0x0202)));
        UNROLLED(column, columns) {
            products[column] +=
                (vi32)_mm256_madd_epi16(_mm256_maddubs_epi16(codes, x[column]->codes[g]), scale);
            /* Keeps the sums in this order, which needs the fewest registers. */
            __asm__("" : "+x"(products[column]));
        }
    }
    UNROLLED(column, columns) {
        vf32 total = as_floats((vu32)products[column]) * stored.scale;
        if (how.has_minimum) {
            const vu32 counts = (vu32)_mm256_madd_epi16(minimums, x[column]->totals);
            total = multiply_add(as_floats(counts), stored.minimum, total);
        }
        sums[column] = multiply_add(total, (vf32){0} + x[column]->scale, sums[column]);
    }
}

INLINE void multiply_whole_blocks(const cpu_block_tile *tile, dt_block_format format, int columns) {
    const int bytes = dt_block_of(format)->bytes;
    for (int64_t row = 0; row < tile->row_count; row++) {
        const u8 *block = tile->rows + row * tile->row_stride;
        vf32 sums[CPU_TILE_COLUMNS] = {0};
        for (int64_t i = 0; i < tile->blocks; i++, block += bytes) {
            const block_activations *x[CPU_TILE_COLUMNS];
            UNROLLED(column, columns) {
                x[column] = (const block_activations *)tile->columns[column] + i;
            }
            prefetch_weights(block, bytes);
            add_whole_block(format, block, x, columns, sums);
        }
        UNROLLED(column, columns) {
            tile->results[column][row * tile->result_stride] = sum_f32_lanes(sums[column]);
        }
    }
}

#endif
