#include "cast_table.h"

#include "element.h"
#include "fatal.h"
#include "test_call.h"

#include <dtcheck/compute.h>
#include <stdlib.h>

/* With more, the table would not stay in cache. */
enum { LEAST_TOP_BITS = 16, MOST_TOP_BITS = 20 };

/* Of a bucket whose ends differ. A result that has this code is always in doubt. */
#define NO_CODE UINT32_MAX

/* The reference's result for the input of each bucket that has these low bits. */
static void *results_at(const cast_table *table, dt_call call, const dt_rules *rules,
                        uint32_t low) {
    const int64_t count = INT64_C(1) << (32 - table->low_bits);
    uint32_t *inputs = allocate((size_t)count, sizeof *inputs);
    for (uint32_t bucket = 0; bucket < count; bucket++) {
        inputs[bucket] = bucket << table->low_bits | low;
    }
    call.in[0] = dt_dense_view(inputs, call.in[0].dtype, 1, &count);
    call.out[0] = dt_dense_view(allocate((size_t)count, sizeof *inputs), call.dtype, 1, &count);
    dt_error error;
    if (dt_compute(&call, rules, &error) != DT_OK) {
        fatal("%s", error.message);
    }
    free(inputs);
    return call.out[0].data;
}

bool make_cast_table(cast_table *table, const dt_call *block, const dt_rules *rules) {
    const dt_format *from = dt_format_of(block->in[0].dtype), *to = dt_format_of(block->dtype);
    if (block->op != DT_OP_CAST || from->bits != 32 || !(to->kind & DT_FLOATS) || to->size > 4) {
        return false;
    }
    /* The sign, the exponent, the bits that the result keeps, and the one that rounds it. */
    int top_bits = 1 + from->exponent_bits + to->mantissa_bits + 1;
    top_bits = top_bits < LEAST_TOP_BITS ? LEAST_TOP_BITS : top_bits;
    table->low_bits = 32 - (top_bits > MOST_TOP_BITS ? MOST_TOP_BITS : top_bits);
    const int64_t count = INT64_C(1) << (32 - table->low_bits);
    void *firsts = results_at(table, *block, rules, 1);
    void *lasts = results_at(table, *block, rules, (UINT32_C(1) << table->low_bits) - 1);
    table->codes = allocate((size_t)count, sizeof *table->codes);
    for (int64_t i = 0; i < count; i++) {
        uint64_t first = stored_bits(to->dtype, element_at(firsts, to->dtype, i));
        uint64_t last = stored_bits(to->dtype, element_at(lasts, to->dtype, i));
        table->codes[i] = first == last ? (uint32_t)first : NO_CODE;
    }
    free(firsts);
    free(lasts);
    table->doubtful = allocate((size_t)block->out[0].shape[0], sizeof *table->doubtful);
    return true;
}

void cast_table_free(cast_table *table) {
    free(table->codes);
    free(table->doubtful);
}

/* Inlined where `size` is a constant. */
static inline int64_t find_sized(cast_table *table, const dt_call *block, size_t size) {
    const uint32_t *inputs = block->in[0].data, *codes = table->codes;
    const char *results = block->out[0].data;
    const int low_bits = table->low_bits;
    const uint32_t low = (UINT32_C(1) << low_bits) - 1, length = (uint32_t)block->out[0].shape[0];
    int64_t count = 0;
    for (uint32_t i = 0; i < length; i++) {
        uint32_t actual = 0;
        memcpy(&actual, results + i * size, size);
        table->doubtful[count] = i;
        count +=
            (actual != codes[inputs[i] >> low_bits]) | (actual == NO_CODE) | !(inputs[i] & low);
    }
    return count;
}

int64_t find_doubtful(cast_table *table, const dt_call *block) {
    int size = dt_size(block->dtype);
    return size == 1   ? find_sized(table, block, 1)
           : size == 2 ? find_sized(table, block, 2)
                       : find_sized(table, block, 4);
}

void gather_places(const dt_view *from, const uint32_t *places, int64_t count, void *to) {
    const size_t size = (size_t)dt_size(from->dtype);
    for (size_t i = 0; i < (size_t)count; i++) {
        memcpy((char *)to + i * size, (char *)from->data + (places ? places[i] : i) * size, size);
    }
}
