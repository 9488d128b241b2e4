#include "call_list.h"

#include "dense_copy.h"
#include "expect.h"
#include "fatal.h"
#include "own_results.h"

#include <dtcheck/compute.h>
#include <stdlib.h>
#include <string.h>

test_call *add_call(call_list *list) {
    list->items = grow(list->items, list->count, sizeof(test_call *));
    return list->items[list->count++] = allocate(1, sizeof(test_call));
}

void drop_last_call(call_list *list) {
    test_call *last = list->items[--list->count];
    test_call_free(last);
    free(last);
}

void call_list_free(call_list *list) {
    while (list->count) {
        drop_last_call(list);
    }
    free(list->items);
    list->items = NULL;
}

test_call *add_variant(call_list *list, const test_call *source) {
    test_call *made = add_call(list);
    *made = *source;
    made->borrows_inputs = made->borrows_expected = true;
    return made;
}

test_call *add_from_reference(call_list *list, const dt_call *args) {
    test_call *made = add_call(list);
    made->args = *args;
    for (int i = 0; i < operation_of(made)->inputs; i++) {
        const dt_view *in = &args->in[i];
        made->args.in[i] =
            dt_dense_view(reallocate(NULL, bytes_of(in), 1), in->dtype, in->rank, in->shape);
        made->args.in[i].flags = in->flags;
        gather(in, made->args.in[i].data);
    }
    dt_error error;
    if (prepare_call(&made->args, NULL, &error) != DT_OK ||
        expect_from_reference(made, &error) != DT_OK) {
        fatal("%s", error.message);
    }
    return made;
}

static size_t exact_size(const expectation *expected) {
    return sizeof(double) * (size_t)parts_of(expected->dtype);
}

static void *array_like(const void *model, int64_t count, size_t size) {
    return model ? reallocate(NULL, (size_t)count, size) : NULL;
}

test_call *add_like(call_list *list, const test_call *source, int rank, const int64_t *shape) {
    test_call *made = add_call(list);
    const expectation *model = &source->expected[0];
    made->args = source->args;
    made->may_refuse = source->may_refuse;
    made->args.out[0] = dt_dense_view(NULL, model->dtype, rank, shape);
    int64_t count = dt_view_count(&made->args.out[0]);
    for (int i = 0; i < operation_of(source)->inputs; i++) {
        dt_view *view = &made->args.in[i];
        bool shared = is_shared_input(&source->args, i);
        if (!shared) {
            *view = dt_dense_view(NULL, view->dtype, rank, shape);
        }
        view->data = reallocate(NULL, bytes_of(view), 1);
        if (shared) {
            memcpy(view->data, source->args.in[i].data, bytes_of(view));
        }
    }
    expectation *expected = &made->expected[0];
    expected->dtype = model->dtype;
    expected->values = array_like(model->values, count, (size_t)dt_size(model->dtype));
    expected->marks = array_like(model->marks, count, sizeof(mark_set));
    expected->exact = array_like(model->exact, count, exact_size(model));
    expected->exact_rest = array_like(model->exact_rest, count, sizeof(double));
    for (int i = 0; i < MAX_RULE_VALUES; i++) {
        expected->bounds[i] = array_like(model->bounds[i], count, sizeof(double));
    }
    return made;
}

static void copy_run(void *to, int64_t at, const void *from, int64_t first, int64_t count,
                     size_t size) {
    if (to) {
        memcpy((char *)to + at * size, (const char *)from + first * size, count * size);
    }
}

void copy_elements(test_call *to, int64_t at, const test_call *from, int64_t first, int64_t count) {
    for (int i = 0; i < operation_of(from)->inputs; i++) {
        const dt_view *view = &from->args.in[i];
        if (!is_shared_input(&from->args, i)) {
            copy_run(to->args.in[i].data, at, dt_view_at(view, &from->args.out[0], first), 0, count,
                     (size_t)dt_size(view->dtype));
        }
    }
    expectation *target = &to->expected[0];
    const expectation *source = &from->expected[0];
    copy_run(target->values, at, source->values, first, count, (size_t)dt_size(source->dtype));
    copy_run(target->marks, at, source->marks, first, count, sizeof(mark_set));
    copy_run(target->exact, at, source->exact, first, count, exact_size(source));
    copy_run(target->exact_rest, at, source->exact_rest, first, count, sizeof(double));
    for (int i = 0; i < MAX_RULE_VALUES; i++) {
        copy_run(target->bounds[i], at, source->bounds[i], first, count, sizeof(double));
    }
    for (int64_t i = 0; source->marks && i < count; i++) {
        to->marks |= source->marks[first + i];
    }
}

static int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

test_call *add_cycle(call_list *list, const test_call *source, int64_t first, int rank,
                     const int64_t *shape) {
    test_call *made = add_like(list, source, rank, shape);
    int64_t period = dt_view_count(&source->args.out[0]), count = dt_view_count(&made->args.out[0]);
    for (int64_t at = 0, run; at < count; at += run) {
        int64_t from = (first + at) % period;
        run = smaller(period - from, count - at);
        copy_elements(made, at, source, from, run);
    }
    return made;
}

test_call *add_repeat(call_list *list, element_ref element, int64_t count) {
    test_call *made = add_like(list, element.call, 1, &count);
    copy_elements(made, 0, element.call, element.index, 1);
    for (int64_t at = 1; at < count; at *= 2) {
        copy_elements(made, at, made, 0, smaller(at, count - at));
    }
    return made;
}
