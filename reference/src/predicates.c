/* Comparisons, and tests such as isnan. An exact value holds any 64-bit integer, so all dtypes
 * share them. */
#include "kernel.h"

#include <string.h>

/* How two values stand; a comparison is the set of these for which it is true. */
enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

static const int true_for[DT_OP_END] = {
    [DT_OP_EQUAL] = EQUAL,     [DT_OP_NOT_EQUAL] = LESS | GREATER | UNORDERED,
    [DT_OP_LESS] = LESS,       [DT_OP_LESS_EQUAL] = LESS | EQUAL,
    [DT_OP_GREATER] = GREATER, [DT_OP_GREATER_EQUAL] = GREATER | EQUAL,
};

/* A test of one value looks for a part of these kinds. `isfinite` is true if it finds none. */
static const unsigned sought_kinds[DT_OP_END] = {
    [DT_OP_ISNAN] = 1u << DT_EXACT_NAN,
    [DT_OP_ISINF] = 1u << DT_EXACT_INF,
    [DT_OP_ISFINITE] = 1u << DT_EXACT_NAN | 1u << DT_EXACT_INF,
};

bool dt_predicates_have(dt_op op) {
    return true_for[op] || sought_kinds[op] || op == DT_OP_SIGNBIT;
}

static int order_of(dt_exact a, dt_exact b) {
    if (a.kind == DT_EXACT_NAN || b.kind == DT_EXACT_NAN) {
        return UNORDERED;
    }
    if (a.kind == DT_EXACT_ZERO && b.kind == DT_EXACT_ZERO) {
        return EQUAL;
    }
    return (int)dt_pick(dt_exact_below(a, b), LESS, dt_pick(dt_exact_below(b, a), GREATER, EQUAL));
}

static void compare(const dt_kernel *kernel, dt_chunk *values, int count) {
    dt_chunk *a = &values[0];
    const dt_chunk *b = &values[1];
    const dt_decoder first = kernel->source[0], second = kernel->source[1];
    /* Complex numbers stand as their first parts that are not equal. */
    uint8_t orders[DT_CHUNK];
    memset(orders, EQUAL, sizeof orders);
    for (int p = 0; p < dt_part_count(kernel->dtype); p++) {
        for (int i = 0; i < count; i++) {
            int order = order_of(dt_decode_word(a->part[p][i], &first),
                                 dt_decode_word(b->part[p][i], &second));
            orders[i] = orders[i] == EQUAL ? (uint8_t)order : orders[i];
        }
    }
    for (int i = 0; i < count; i++) {
        a->part[0][i] = (orders[i] & true_for[kernel->op]) != 0;
    }
}

static void classify(const dt_kernel *kernel, dt_chunk *a, int count) {
    const dt_decoder source = kernel->source[0];
    const unsigned kinds = sought_kinds[kernel->op];
    const bool is_complex = dt_is(kernel->dtype, DT_KIND_COMPLEX);
    for (int i = 0; i < count; i++) {
        bool found = (kinds >> dt_decode_word(a->part[0][i], &source).kind & 1) ||
                     (is_complex && (kinds >> dt_decode_word(a->part[1][i], &source).kind & 1));
        a->part[0][i] = found != (kernel->op == DT_OP_ISFINITE);
    }
}

static void read_signs(const dt_kernel *kernel, dt_chunk *a, int count) {
    for (int i = 0; i < count; i++) {
        a->part[0][i] = dt_code_is_negative(a->part[0][i], &kernel->source[0].codec);
    }
}

void dt_kernel_for_predicates(dt_kernel *kernel, dt_dtype second) {
    kernel->source[0] = dt_decoder_of(kernel->dtype, kernel->rules);
    kernel->source[1] = dt_decoder_of(second, kernel->rules);
    kernel->apply = true_for[kernel->op]       ? compare
                    : sought_kinds[kernel->op] ? classify
                                               : read_signs;
}
