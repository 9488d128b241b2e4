#include "catalog.h"

#include "selector.h"

#include <stdlib.h>
#include <string.h>

#define PAST(power) ((INT64_C(1) << (power)) + 4099)

/* Rows of `row` elements, with more than 2^31 elements in all. */
#define DENSE(each) .count = PAST(31) / (each) + 1, .stride = 1, .row = (each)

/* A few rows, the last of which starts past element 2^32. They need almost no memory on the host.
 */
#define FAR_APART(each) .count = 6, .stride = PAST(30), .row = (each)

#define VECTOR(power) .count = PAST(power), .stride = 1, .row = 1

#define AND_VECTORS(product) (1U << (product) | 1U << VECTOR_BY_MATRIX | 1U << MATRIX_BY_VECTOR)
#define PAST_2_32 (1U << BATCH_PAST_2_32 | 1U << MATRIX_PAST_2_32)

/* The narrowest dtypes, to need the least memory. */
static const huge_case huge_cases[] = {
    {"cast/f16/f16/huge", FAR_APART(1)},
    {"cast/f16/bf16/huge", VECTOR(31)},
    {"cast/u8/i8/huge", VECTOR(32)},
    {"cast_stochastic/f16/f8e4m3fn/huge", VECTOR(31)},
    {"cast_stochastic/f32/bf16/huge", FAR_APART(1)},
    {"add/u8/u8/huge", VECTOR(31)},
    {"negative/i8/huge", VECTOR(32)},
    {"sum/u8/huge", VECTOR(32)},
    {"max/u8/huge", VECTOR(32)},
    {"add/f16/f16/huge", FAR_APART(1)},
    {"max/f16/huge", FAR_APART(64)},
    {"matmul/i8/i8/huge", DENSE(64), .products = AND_VECTORS(SPLIT_K_TRANSPOSED)},
    /* Its rows give an output of 64 columns. */
    {"matmul/f16/f16/huge", PAST(31) / 64 + 1, 1, 2,
     AND_VECTORS(SPLIT_K_TRANSPOSED) | 1U << BATCH_PAST_2_32},
    {"matmul/bf16/bf16/huge", FAR_APART(16), .products = AND_VECTORS(SPLIT_K) | PAST_2_32},
    {"matmul/f32/f32/huge", .products = AND_VECTORS(SPLIT_K) | PAST_2_32},
    {"matmul/f8e4m3fn/f8e4m3fn/huge", .products = PAST_2_32},
    {"scaled_matmul/f8e4m3fn/f8e4m3fn/bf16/huge",
     .products = 1U << SPLIT_K_TRANSPOSED | 1U << VECTOR_BY_MATRIX | 1U << MATRIX_PAST_2_32},
    {"block_matmul/q8_0/f32/huge", DENSE(64)},
    {"block_matmul/q4_k/f32/huge", FAR_APART(256)},
    {"quantize/f16/qint8/huge", DENSE(64)},
    {"quantize_blocked/f16/qint8/huge", FAR_APART(64)},
    {"dequantize/qint8/huge", DENSE(64)},
    {"dequantize_blocked/qint8/huge", FAR_APART(64)},
    {"choose_qparams/f16/qint8/huge", VECTOR(32)},
    {"choose_qparams/f16/quint8/huge", FAR_APART(64)},
    {"mx_quantize/bf16/f8e4m3fn/huge", DENSE(64)},
    {"mx_quantize/bf16/f4e2m1/huge", FAR_APART(64)},
    {"mx_dequantize/f8e4m3fn/huge", DENSE(64)},
    {"mx_dequantize/f4e2m1/huge", FAR_APART(64)},
    {"nvfp4_dequantize/f4e2m1/huge", DENSE(64)},
    {"nvfp4_quantize/bf16/f4e2m1/huge", DENSE(64)},
    {"nvfp4_quantize/f16/f4e2m1/huge", FAR_APART(64)},
    {"block_dequantize/q4_0/huge", DENSE(64)},
    {"block_dequantize/q4_k/huge", FAR_APART(256)},
    {"block_quantize/f16/q8_0/huge", DENSE(64)},
    {"block_quantize/f32/q4_0/huge", FAR_APART(64)},
    {"pack/u4/huge", DENSE(64)},
    {"pack/f4e2m1/huge", FAR_APART(4)},
    {"unpack/u4/huge", DENSE(64)},
    {"unpack/f4e2m1/huge", FAR_APART(4)},
    {"softmax/f16/huge", DENSE(64)},
    {"softmax/bf16/huge", FAR_APART(64)},
    {"rms_norm/f16/huge", DENSE(64)},
    {"rms_norm/bf16/huge", FAR_APART(64)},
};
enum { HUGE_COUNT = sizeof huge_cases / sizeof *huge_cases };

const huge_case *find_huge_case(const char *id) {
    for (int i = 0; i < HUGE_COUNT; i++) {
        if (strcmp(huge_cases[i].id, id) == 0) {
            return &huge_cases[i];
        }
    }
    return NULL;
}

static bool is_full_only(const char *id) {
    return ends_with(id, "/sweep") || ends_with(id, "/huge");
}

static words with_huge_cases(const words *listed) {
    words ids = {0};
    for (size_t i = 0; i < listed->count; i++) {
        if (!ends_with(listed->items[i], "/huge")) {
            words_add(&ids, listed->items[i]);
        }
    }
    for (int i = 0; i < HUGE_COUNT; i++) {
        const char *id = huge_cases[i].id;
        char *values = format("%.*s/values", (int)(strrchr(id, '/') - id), id);
        if (words_have(listed, values)) {
            words_add(&ids, id);
        }
        free(values);
    }
    return ids;
}

static bool selects(const char *selector, const char *id, bool full) {
    return (full || !is_full_only(id) || is_full_only(selector)) && selector_matches(selector, id);
}

dt_status select_among(const words *listed, const words *selectors, bool full, words *ids,
                       dt_error *error) {
    words all = with_huge_cases(listed);
    dt_status status = DT_OK;
    for (size_t s = 0; s < selectors->count && status == DT_OK; s++) {
        size_t i = 0;
        while (i < all.count && !selects(selectors->items[s], all.items[i], full)) {
            i++;
        }
        if (i == all.count) {
            status =
                dt_fail(error, DT_ERROR_VALUE,
                        "selector \"%s\" matches nothing; `dtcheck list --full` shows the cases",
                        selectors->items[s]);
        }
    }
    for (size_t i = 0; i < all.count; i++) {
        bool wanted = selectors->count == 0 && selects("*", all.items[i], full);
        for (size_t s = 0; s < selectors->count && !wanted; s++) {
            wanted = selects(selectors->items[s], all.items[i], full);
        }
        if (wanted) {
            words_add(ids, all.items[i]);
        }
    }
    words_free(&all);
    return status;
}

dt_status select_cases(const pack *source, const words *selectors, bool full, words *ids,
                       dt_error *error) {
    words listed = {0};
    for (size_t i = 0; i < source->cases->count; i += 2) {
        words_add(&listed, source->cases->items[i]->text);
    }
    dt_status status = select_among(&listed, selectors, full, ids, error);
    words_free(&listed);
    return status;
}
