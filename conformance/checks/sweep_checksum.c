#include "sweep_checksum.h"

#include "element.h"
#include "random_words.h"
#include "vectorised.h"

#include <string.h>

enum { ROW_WORDS = CHECKSUM_ROW_BYTES / 4, ROW_PAIRS = ROW_WORDS / 2 };

/* It is odd, so no change to one word can go unseen. */
static uint64_t weight(uint64_t n) {
    return split_mix(n) | 1;
}

/* A pair of words is p = a + 2^32 b, so a wa + b wb = p wa + b (wb - 2^32 wa), modulo 2^64. That
 * form needs no shuffles. */
static uint64_t pair_weights[ROW_PAIRS], high_weights[ROW_PAIRS];

static void prepare_weights(void) {
    if (pair_weights[0]) {
        return;
    }
    for (uint64_t j = 0; j < ROW_PAIRS; j++) {
        pair_weights[j] = weight(2 * j);
        high_weights[j] = weight(2 * j + 1) - (weight(2 * j) << 32);
    }
}

INLINE int64_t fill_loop(const dt_call *call, uint32_t first, const sweep_domain *domain) {
    const uint32_t step = 0x9e3779b1U, count = (uint32_t)call->in[0].shape[0];
    const sweep_domain keep = *domain;
    uint32_t word = first * step;
    const int bits = dt_format_of(call->in[0].dtype)->bits;
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): a dtype has bits */
    const uint32_t mask = UINT32_MAX >> (32 - bits);
    if (dt_size(call->in[0].dtype) == 2) {
        uint16_t *restrict a = call->in[0].data, *restrict b = call->in[1].data;
        for (uint32_t i = 0; i < count; i++, word += step) {
            a[i] = (uint16_t)(word & mask);
            b[i] = (uint16_t)(word >> bits & mask);
        }
        return count;
    }
    uint32_t *restrict x = call->in[0].data, distinct = 0;
    for (uint32_t i = 0; i < count; i++, word += step) {
        uint32_t code = word & mask;
        bool kept = (code - keep.first[0] <= keep.last[0] - keep.first[0]) |
                    (code - keep.first[1] <= keep.last[1] - keep.first[1]);
        x[i] = kept ? code : keep.replacement;
        distinct += kept;
    }
    return distinct;
}

/* Magnitudes above `limit` are NaN. */
#define DEFINE_UNIFY(bits)                                                                         \
    INLINE void unify_nans_##bits(void *row, uint##bits##_t limit) {                               \
        uint##bits##_t *x = row;                                                                   \
        for (size_t i = 0; i < CHECKSUM_ROW_BYTES / sizeof *x; i++) {                              \
            x[i] = (x[i] & INT##bits##_MAX) > limit ? UINT##bits##_MAX : x[i];                     \
        }                                                                                          \
    }
DEFINE_UNIFY(8)
DEFINE_UNIFY(16)
DEFINE_UNIFY(32)
DEFINE_UNIFY(64)

INLINE void unify_nans(void *row, const dt_format *format) {
    if (format->specials != DT_IEEE && format->specials != DT_NAN_ONLY) {
        return;
    }
    uint64_t limit = largest_finite(format) + (format->specials == DT_IEEE);
    switch (format->size) {
    case 1:
        unify_nans_8(row, (uint8_t)limit);
        break;
    case 2:
        unify_nans_16(row, (uint16_t)limit);
        break;
    case 4:
        unify_nans_32(row, (uint32_t)limit);
        break;
    default:
        unify_nans_64(row, limit);
    }
}

INLINE uint64_t sum_rows_loop(const dt_view *out, int64_t first) {
    const dt_format *format = dt_format_of(out->dtype);
    int64_t rows = out->shape[0] * format->size / CHECKSUM_ROW_BYTES;
    uint64_t total = 0, number = (uint64_t)(first * format->size / CHECKSUM_ROW_BYTES);
    for (char *row = out->data; rows-- > 0; row += CHECKSUM_ROW_BYTES, number++) {
        unify_nans(row, format);
        uint64_t sum = 0;
        for (size_t j = 0; j < ROW_PAIRS; j++) {
            uint64_t pair;
            memcpy(&pair, row + 8 * j, sizeof pair);
            sum += pair * pair_weights[j] + (pair >> 32) * high_weights[j];
        }
        total += sum * weight(ROW_WORDS + number);
    }
    return total;
}

VECTORISED(int64_t, fill, (const dt_call *call, uint32_t first, const sweep_domain *domain),
           (call, first, domain))
VECTORISED(uint64_t, sum_rows, (const dt_view *out, int64_t first), (out, first))

int64_t fill_sweep_inputs(const dt_call *call, uint32_t first, const sweep_domain *domain) {
    return fill(call, first, domain);
}

uint64_t checksum_rows(const dt_view *out, int64_t first) {
    prepare_weights();
    return sum_rows(out, first);
}
