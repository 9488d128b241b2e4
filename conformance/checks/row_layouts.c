#include "row_layouts.h"

#include "fatal.h"
#include "operands.h"
#include "result_dtype.h"
#include "row_bounds.h"

#include <string.h>

enum {
    MANY_ELEMENTS = 33000, /* past 2^15, where libraries start to share work among threads */
    LONG_ROW = 1 << 16
};

static void add_in_place(call_list *list, const test_call *source) {
    const dt_view *x = &source->args.in[0];
    if (keeps_rows(source->args.op) && x->dtype == source->expected[0].dtype) {
        add_variant(list, source)->place_in[0] = PLACE_SHARED;
        if (x->rank == 2 && x->shape[0] == x->shape[1]) {
            add_variant(list, source)->place_in[0] = PLACE_SHARED | PLACE_TRANSPOSED;
        }
    }
}

/* An array of `lines` equal parts, each of which is to be repeated `times` times. */
typedef struct repetition {
    int64_t lines, times;
} repetition;

static void *repeated(const void *array, int64_t count, size_t size, repetition how) {
    size_t line = (size_t)(count / how.lines) * size;
    char *made = array ? reallocate(NULL, (size_t)(how.lines * how.times), line) : NULL;
    for (int64_t i = 0; made && i < how.lines * how.times; i++) {
        memcpy(made + i * line, (const char *)array + i / how.times * line, line);
    }
    return made;
}

/* A call on a matrix, with its rows repeated. The answers are then known without the reference. */
static test_call *add_more_rows(call_list *list, const test_call *source) {
    const dt_view *x = &source->args.in[0], *y = &source->args.out[0];
    int across = source->args.axis == 0;
    int64_t count = dt_view_count(y), shape[] = {x->shape[0], x->shape[1]};
    repetition of_x = {across ? shape[0] : 1, MANY_ELEMENTS / dt_view_count(x) + 1};
    repetition of_y = {y->rank == 2 ? of_x.lines : 1, of_x.times};
    shape[across] *= of_x.times;

    test_call *made = add_call(list);
    made->args = source->args;
    made->marks = source->marks;
    made->args.in[0] = dt_dense_view(NULL, x->dtype, 2, shape);
    made->args.out[0] =
        dt_dense_view(NULL, y->dtype, y->rank, y->rank == 2 ? shape : &shape[across]);
    for (int i = 0; i < operation_of(source)->inputs; i++) {
        const dt_view *in = &source->args.in[i];
        made->args.in[i].data = repeated(in->data, dt_view_count(in), (size_t)dt_size(in->dtype),
                                         i ? (repetition){1, 1} : of_x);
    }
    const expectation *from = &source->expected[0];
    expectation *to = &made->expected[0];
    to->dtype = from->dtype;
    to->values = repeated(from->values, count, (size_t)dt_size(from->dtype), of_y);
    to->marks = repeated(from->marks, count, sizeof(mark_set), of_y);
    to->exact = repeated(from->exact, count * parts_of(from->dtype), sizeof(double), of_y);
    for (int i = 0; i < MAX_RULE_VALUES; i++) {
        to->bounds[i] = repeated(from->bounds[i], count, sizeof(double), of_y);
    }
    return made;
}

static bool is_pinned_or_bounded(const test_call *call) {
    return dt_view_count(&call->args.in[0]) && !(call->marks & open_marks(&(rule_config){0}));
}

/* The largest matrix whose rows lie along `axis`; NULL if there is none. */
static const test_call *largest_matrix(const call_list *list, call_range among, int axis) {
    const test_call *best = NULL;
    for (size_t i = among.first; i < among.end; i++) {
        const test_call *call = list->items[i];
        int along = operation_of(call)->form == DT_FORM_NORM ? 1 : call->args.axis;
        if (call->args.in[0].rank == 2 && along == axis && is_pinned_or_bounded(call) &&
            (!best || input_elements(&call->args) > input_elements(&best->args))) {
            best = call;
        }
    }
    return best;
}

/* NULL if no row is long. */
static const test_call *long_row(const call_list *values) {
    for (size_t i = 0; i < values->count; i++) {
        test_call *call = values->items[i];
        if (is_pinned_or_bounded(call) && row_of((element_ref){call, 0, 0}).count > LONG_ROW) {
            return call;
        }
    }
    return NULL;
}

void add_row_layouts(call_list *list, call_range packed, const call_list *values) {
    const dt_call *first = &values->items[0]->args;
    if (!row_bounder_of(first->op) && dt_operation_of(first->op)->gives != DT_GIVES_INDEX) {
        return;
    }
    /* The last call has the last count of threads that was tried, or 0 if none can be set. */
    int threads = list->items[list->count - 1]->threads;
    /* Threads share rows in the same way for every dtype, so two common ones are enough. */
    for (int axis = 0; axis < 2 && (first->in[0].dtype == DT_F32 || first->in[0].dtype == DT_BF16);
         axis++) {
        const test_call *source = largest_matrix(list, packed, axis);
        if (source) {
            add_more_rows(list, source)->threads = threads;
        }
    }
    if (threads && long_row(values)) {
        add_variant(list, long_row(values))->threads = threads;
    }
    for (size_t i = packed.first; i < packed.end; i++) {
        add_in_place(list, list->items[i]);
    }
}
