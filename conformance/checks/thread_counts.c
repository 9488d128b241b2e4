#include "thread_counts.h"

#include "compare.h"
#include "element.h"
#include "neighbours.h"
#include "random_values.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SOURCES = 2 * PATH_END };

/* Few results of many terms each, so that threads have to share the terms. */
static test_call *add_random_call(call_list *list, dt_call args, call_path path) {
    enum { FEW = 4 };
    bool matmul = dt_operation_of(args.op)->form == DT_FORM_MATMUL;
    /* Past where any backend should have started its threads. It costs too much for every case. */
    bool longest = args.op == DT_OP_SUM && args.in[0].dtype == DT_F32 && path == PATH_WHOLE;
    const int64_t half = longest ? 1 << 19 : matmul ? 1 << 12 : 1 << 15;
    const int64_t count = 2 * half + 3 * (int64_t)FEW;
    const int64_t wide[] = {FEW, count / FEW}, tall[] = {count / FEW, FEW};
    for (int i = 0; i < dt_operation_of(args.op)->inputs; i++) {
        dt_dtype dtype = args.in[i].dtype;
        void *values = matmul ? random_values(dtype, count) : cancelling_values(dtype, count, half);
        args.in[i] =
            !matmul && path == PATH_WHOLE
                ? dt_dense_view(values, dtype, 1, &count)
                : dt_dense_view(values, dtype, 2, i || path == PATH_OUTER_AXIS ? tall : wide);
    }
    args.axis = path == PATH_WHOLE ? DT_NO_AXIS : path == PATH_LAST_AXIS;
    test_call *made = add_from_reference(list, &args);
    for (int i = 0; i < operation_of(made)->inputs; i++) {
        free(args.in[i].data);
    }
    return made;
}

static int random_paths(const dt_call *call) {
    const dt_operation *operation = dt_operation_of(call->op);
    bool adds = operation->rules & DT_BY(ACCUMULATOR); /* which scans and `prod` lack */
    /* The longest call of a `scaled_matmul` is in the pack, at a granularity that kernels take. */
    if (!adds || call->op == DT_OP_SCALED_MATMUL ||
        !dt_is(call->in[0].dtype, DT_KIND_FLOAT | DT_KIND_COMPLEX)) {
        return 0;
    }
    return operation->form == DT_FORM_REDUCE && call->in[0].dtype == DT_F32 ? PATH_END : 1;
}

static void add_under_count(call_list *list, const test_call *const *chosen, int threads) {
    for (int i = 0; i < MOST_SOURCES; i++) {
        if (chosen[i]) {
            add_variant(list, chosen[i])->threads = threads;
        }
    }
}

void add_thread_counts(call_list *list, call_range sources, int usual) {
    const test_call *chosen[MOST_SOURCES] = {0};
    for (size_t i = sources.first; i < sources.end; i++) {
        const test_call *call = list->items[i], **largest = &chosen[path_of(&call->args)];
        if (!*largest || input_elements(&call->args) > input_elements(&(*largest)->args)) {
            *largest = call;
        }
    }
    const dt_call *first = &list->items[0]->args;
    for (int path = 0; path < random_paths(first); path++) {
        chosen[PATH_END + path] = add_random_call(list, *first, path);
    }
    /* In order of count, since a change may make the backend start its threads again. */
    if (!is_per_element(first->op)) { /* whose short calls already cover one thread */
        add_under_count(list, chosen, 1);
    }
    add_under_count(list, chosen, usual == 3 ? 2 : 3); /* 3 divides no length that a kernel likes */
}

static bool same_operands(const test_call *a, const test_call *b) {
    return a->args.in[0].data == b->args.in[0].data && a->place_out == b->place_out &&
           memcmp(a->place_in, b->place_in, sizeof a->place_in) == 0 &&
           a->args.out[0].dtype == b->args.out[0].dtype;
}

/* Any NaN is the same as any other. */
static bool same_results(const test_call *a, const test_call *b) {
    for (int output = 0; output < operation_of(a)->outputs; output++) {
        const dt_view *x = &a->args.out[output], *y = &b->args.out[output];
        int64_t count = memcmp(x->data, y->data, bytes_of(x)) != 0 ? dt_view_count(x) : 0;
        for (int64_t i = 0; i < count; i++) {
            if (!same_element(x->dtype, element_at(x->data, x->dtype, i),
                              element_at(y->data, y->dtype, i), false)) {
                return false;
            }
        }
    }
    return true;
}

bool varies_with_threads(const call_list *list, const rule_config *config) {
    /* Random results vary anyway. */
    for (size_t i = 0; i < list->count && !uses_own_generator(&list->items[i]->args, config); i++) {
        test_call *call = list->items[i];
        for (size_t j = 0; call->threads && call->status == DT_OK && j < i; j++) {
            test_call *earlier = list->items[j];
            if (earlier->status == DT_OK && same_operands(call, earlier) &&
                !same_results(call, earlier) && values_pass(call, config, NULL, NULL) &&
                values_pass(earlier, config, NULL, NULL)) {
                return true;
            }
        }
    }
    return false;
}
