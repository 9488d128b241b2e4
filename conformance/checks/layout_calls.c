#include "layout_calls.h"

#include "element.h"
#include "operands.h"

enum {
    POOL = 251, /* a prime, so that as it repeats each value moves through the lanes */
    MOST_KINDS = 64,
    TWO_VECTORS = 128, /* of the widest: 64 one-byte lanes */
    VECTOR_AND_TAIL = 67,
    SMALL_CALL = 1024
};

call_path path_of(const dt_call *call) {
    if (dt_operation_of(call->op)->form == DT_FORM_MATMUL) {
        return call->out[0].rank > 2 ? PATH_OUTER_AXIS : PATH_WHOLE;
    }
    if (call->op == DT_OP_SCALED_MATMUL) {
        return scales_vary_along_k(call) ? PATH_LAST_AXIS : PATH_WHOLE;
    }
    return call->axis == DT_NO_AXIS             ? PATH_WHOLE
           : call->axis == call->in[0].rank - 1 ? PATH_LAST_AXIS
                                                : PATH_OUTER_AXIS;
}

int64_t input_elements(const dt_call *call) {
    int64_t count = 0;
    for (int i = 0; i < dt_operation_of(call->op)->inputs; i++) {
        count += dt_view_count(&call->in[i]);
    }
    return count;
}

/* What makes an element hard: the classes of its inputs and result, and the rules over it. */
typedef struct element_kind {
    uint64_t classes;
    mark_set marks;
} element_kind;

static bool same_kind(element_kind a, element_kind b) {
    return a.classes == b.classes && a.marks == b.marks;
}

static element_kind kind_of(const test_call *source, int64_t index) {
    const expectation *expected = &source->expected[0];
    const unsigned hard = IS_NAN | IS_INF | IS_ZERO | IS_SUBNORMAL | IS_EXTREME | IS_ABOVE_2_53;
    unsigned result =
        classify(expected->dtype, element_at(expected->values, expected->dtype, index));
    uint64_t classes = result & (hard | IS_NEGATIVE);
    for (int i = 0; i < operation_of(source)->inputs; i++) {
        const dt_view *in = &source->args.in[i];
        classes = classes << CLASS_BITS |
                  (classify(in->dtype, element_at(in->data, in->dtype, index)) & hard);
    }
    return (element_kind){classes, expected->marks ? expected->marks[index] : 0};
}

test_call *add_hard_values(call_list *hard, test_call *source, int64_t length, int64_t *kinds) {
    test_call *pool = add_like(hard, source, 1, &length);
    int64_t count = dt_view_count(&source->args.out[0]), found = 0;
    element_kind seen[MOST_KINDS];
    for (int64_t i = 0, last = 0; i < count && found < MOST_KINDS && found < length; i++) {
        element_kind kind = kind_of(source, i);
        /* Neighbours are mostly alike, so the last kind is tried first. */
        if (found == 0 || !same_kind(seen[last], kind)) {
            for (last = 0; last < found && !same_kind(seen[last], kind); last++) {
            }
        }
        if (last == found) {
            seen[found] = kind;
            copy_elements(pool, found++, source, i, 1);
        }
    }
    /* Multiples of the golden ratio spread evenly, and avoid any pattern in the inputs. */
    for (int64_t at = found; at < length; at++) {
        uint64_t fraction = (uint32_t)((uint32_t)at * 0x9e3779b1U);
        copy_elements(pool, at, source, (int64_t)(fraction * (uint64_t)count >> 32), 1);
    }
    *kinds = found;
    return pool;
}

typedef struct arrangement {
    unsigned first, others, out;
} arrangement;

static test_call *arrange(test_call *call, arrangement how) {
    for (int i = 0; i < DT_MAX_INPUTS; i++) {
        call->place_in[i] = i ? how.others : how.first;
    }
    call->place_out = how.out;
    return call;
}

static arrangement all(unsigned placement) {
    return (arrangement){placement, placement, placement};
}

/* Each kind of view occurs alone in some call, so that a fault in it can be named. */
static const arrangement arrangements[] = {
    {PLACE_AT_END, PLACE_AT_END, PLACE_AT_END},
    {PLACE_TRANSPOSED, 0, 0},
    {PLACE_STEPPED, 0, 0},
    {0, 0, PLACE_STEPPED},
    {PLACE_OFFSET, PLACE_OFFSET, PLACE_OFFSET},
    {PLACE_REVERSED | PLACE_AT_END, 0, 0},
    {0, PLACE_TRANSPOSED, PLACE_TRANSPOSED},
    {PLACE_AT_START, PLACE_AT_START, PLACE_AT_START},
    {PLACE_PADDED | PLACE_AT_END, PLACE_PADDED, PLACE_PADDED | PLACE_AT_END},
    {0, PLACE_STEPPED | PLACE_AT_END, 0},
    {0, PLACE_REVERSED, PLACE_REVERSED},
};
enum { ARRANGEMENTS = sizeof arrangements / sizeof *arrangements };

static void add_lengths(call_list *list, test_call *pool, int64_t kinds) {
    static const int64_t thread_splits[] = {4099, 32769, 65599};
    /* Past where any backend should have started its threads. It costs too much for every case. */
    static const int64_t very_long = (1 << 20) + 3;
    int64_t next = 0;
    for (int64_t length = 0; length <= TWO_VECTORS + 2; next += length++) {
        unsigned edge = length % 5 == 4 ? PLACE_AT_START : PLACE_AT_END;
        arrange(add_cycle(list, pool, next, 1, &length),
                all(length % 7 == 6 ? PLACE_OFFSET : edge));
    }
    for (int64_t i = 0; i < kinds; i++) {
        add_repeat(list, (element_ref){pool, 0, i}, VECTOR_AND_TAIL);
    }
    for (size_t i = 0; i < sizeof thread_splits / sizeof *thread_splits; i++) {
        arrange(add_cycle(list, pool, 0, 1, &thread_splits[i]), all(i % 2 ? 0 : PLACE_AT_END));
    }
    if (pool->args.in[0].dtype == DT_F32 &&
        (!pool->args.bit_count || pool->args.dtype == DT_BF16)) {
        add_cycle(list, pool, 0, 1, &very_long);
    }
}

static void add_shapes(call_list *list, test_call *pool) {
    static const struct {
        int rank;
        int64_t shape[8];
        arrangement how;
    } shapes[] = {
        {0, {0}, {PLACE_AT_END, PLACE_AT_END, PLACE_AT_END}},
        {2, {0, 5}, {0, 0, 0}},
        {3, {3, 0, 2}, {PLACE_AT_END, PLACE_AT_END, PLACE_AT_END}},
        {3, {1, 70, 1}, {0, 0, 0}},
        {2, {9, 9}, {PLACE_TRANSPOSED, 0, 0}},
        {3, {3, 4, 5}, {PLACE_TRANSPOSED, PLACE_TRANSPOSED, PLACE_TRANSPOSED}},
        {8, {2, 1, 2, 3, 1, 2, 2, 3}, {0, 0, 0}},
        {6, {2, 3, 2, 2, 3, 2}, {PLACE_TRANSPOSED, 0, 0}},
        {1, {133}, {PLACE_STEPPED, PLACE_REVERSED, 0}},
        {1, {133}, {PLACE_REVERSED, PLACE_STEPPED, PLACE_STEPPED}},
        {2, {33, 1001}, {PLACE_PADDED, 0, 0}},
    };
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        arrange(
            add_cycle(list, pool, (int64_t)i * 37 + MOST_KINDS, shapes[i].rank, shapes[i].shape),
            shapes[i].how);
    }
    const int64_t rows[] = {3, VECTOR_AND_TAIL};
    for (int i = 0; i < ARRANGEMENTS; i++) {
        arrange(add_cycle(list, pool, i * 23, 2, rows), arrangements[i]);
    }
    test_call *repeated = add_like(list, pool, 2, rows);
    for (int64_t row = 0; row < rows[0]; row++) {
        copy_elements(repeated, row * rows[1], pool, MOST_KINDS, rows[1]);
    }
    arrange(repeated, (arrangement){PLACE_REPEATED_ON(0), 0, 0});
    arrange(add_repeat(list, (element_ref){pool, 0, POOL - 1}, VECTOR_AND_TAIL),
            (arrangement){PLACE_REPEATED_ON(0), PLACE_REPEATED_ON(0), 0});
}

static void add_shared_memory(call_list *list, test_call *pool) {
    const int64_t length = POOL, square[] = {15, 15};
    for (int i = 0; i < operation_of(pool)->inputs; i++) {
        if (pool->args.in[i].dtype == pool->expected[0].dtype) {
            add_cycle(list, pool, 0, 1, &length)->place_in[i] = PLACE_SHARED;
            add_cycle(list, pool, 0, 2, square)->place_in[i] = PLACE_SHARED | PLACE_TRANSPOSED;
        }
    }
}

void add_pointwise_layouts(call_list *list, test_call *source) {
    call_list hard = {0};
    int64_t kinds;
    test_call *pool = add_hard_values(&hard, source, POOL, &kinds);
    add_lengths(list, pool, kinds);
    add_shapes(list, pool);
    add_shared_memory(list, pool);
    call_list_free(&hard);
}

call_range add_view_sources(call_list *list, call_range drawn) {
    const test_call *source = NULL;
    for (size_t i = drawn.first; !source; i++) {
        const dt_view *out = &list->items[i]->args.out[0];
        source = out->rank == 1 && out->shape[0] >= POOL ? list->items[i] : NULL;
    }
    add_cycle(list, source, MOST_KINDS, 2, (const int64_t[]){3, VECTOR_AND_TAIL});
    add_cycle(list, source, MOST_KINDS, 3, (const int64_t[]){3, 4, 5});
    return (call_range){list->count - 2, list->count};
}

void add_rearrangements(call_list *list, size_t first) {
    size_t end = list->count, next = 0;
    for (size_t i = first; i < end; i++) {
        const test_call *source = list->items[i];
        const dt_view *in = &source->args.in[0];
        if (dt_op_is_pointwise(source->args.op)) {
            arrange(add_variant(list, source), (arrangement){PLACE_EXPANDED, PLACE_EXPANDED, 0});
        }
        /* As a layer's operands lie. */
        if (source->args.op == DT_OP_SCALED_MATMUL || source->args.op == DT_OP_BLOCK_MATMUL) {
            arrange(add_variant(list, source), all(PLACE_AT_END))->place_in[1] |= PLACE_TRANSPOSED;
            test_call *padded = add_variant(list, source);
            padded->place_in[0] = padded->place_out = PLACE_PADDED;
            padded->place_in[1] = PLACE_PADDED | PLACE_TRANSPOSED;
        }
        /* Matrices get every arrangement. Other calls get two, in rotation. */
        bool every = in->rank > 1 && in->shape[0] > 1 && dt_view_count(in) <= SMALL_CALL;
        every = every && (source->args.op != DT_OP_SCALED_MATMUL ||
                          input_elements(&source->args) <= 2 * (int64_t)SMALL_CALL);
        for (int turn = 0; turn < (every ? ARRANGEMENTS : 2); turn++) {
            arrange(add_variant(list, source),
                    arrangements[turn ? 1 + next++ % (ARRANGEMENTS - 1) : 0]);
        }
    }
}
