/* Spreads the values of data.c through the inputs, with the periods of periods.h. */
#include "data.h"

#include "long_rows.h"

#include <string.h>

static int64_t filled_bytes(const dt_view *input) {
    return input->flags & DT_HOST_SCALAR ? 0 : bench_view_bytes(input);
}

/* An input's memory as a dense array, innermost axis first. That axis is in bytes, has the gaps,
 * and is merged with the next for as long as it does not repeat. */
typedef struct storage {
    int rank;
    int64_t extent[BENCH_MAX_RANK];
    int64_t period[BENCH_MAX_RANK]; /* at most the extent */
    int64_t value_bytes;            /* of bench_values */
    int64_t size;                   /* of an element */
    int64_t step;                   /* from one to the next */
    int64_t terms;
    int64_t mark_spacing; /* see long_rows.h; 0 for no marks */
} storage;

/* The axis of more than one element that has the least stride above `stride`, or -1. */
static int next_stored_axis(const dt_view *view, int64_t stride) {
    int next = -1;
    for (int axis = 0; axis < view->rank; axis++) {
        if (view->shape[axis] > 1 && view->strides[axis] > stride &&
            (next < 0 || view->strides[axis] < view->strides[next])) {
            next = axis;
        }
    }
    return next;
}

static storage storage_of(const dt_call *call, int index, bench_data set) {
    const dt_view *input = &call->in[index];
    bench_periods periods = bench_periods_of(call);
    int axis = next_stored_axis(input, 0);
    int64_t size = dt_size(input->dtype), step = axis < 0 ? size : size * input->strides[axis];
    storage stored = {1, {step}, {step}, bench_value_bytes(call, index), size, step, 0, 0};
    for (; axis >= 0; axis = next_stored_axis(input, input->strides[axis])) {
        int along = bench_periodic_axis(call, &periods, input, axis);
        int64_t extent = input->shape[axis];
        int64_t period = along < 0 ? extent : bench_least(periods.period[along], extent);
        if (stored.rank == 1 && stored.period[0] == stored.extent[0]) {
            stored.extent[0] *= extent;
            stored.period[0] *= period;
        } else {
            stored.extent[stored.rank] = extent;
            stored.period[stored.rank++] = period;
        }
    }
    if (set == BENCH_LONG_ROW_DATA) {
        stored.terms = bench_terms(call);
        stored.mark_spacing = bench_mark_spacing(call);
    }
    return stored;
}

int64_t bench_period_bytes(const dt_call *call, int index) {
    storage stored = storage_of(call, index, BENCH_TIMED_DATA);
    int64_t bytes = stored.period[stored.rank - 1];
    for (int axis = 0; axis < stored.rank - 1; axis++) {
        bytes *= stored.extent[axis];
    }
    if (stored.rank == 1 && bytes == stored.extent[0]) {
        bytes = stored.value_bytes;
    }
    return bench_least(bytes, filled_bytes(&call->in[index]));
}

/* Bytes of an input that are a copy of some of its values, or of bytes before them. */
typedef struct run {
    const char *source;
    int64_t bytes;
} run;

/* One period of every axis, taken as a dense array, holds the values over and over. */
static run run_at(const storage *stored, const char *input, const char *values, int64_t at,
                  int64_t end) {
    enum { SHORT_PERIOD = 1024 }; /* bytes; doubling a row's start is then quicker */
    /* NOLINTBEGIN(clang-analyzer-core.DivideZero): an input has a dtype, and so a size */
    int64_t column = at % stored->extent[0], place = column % stored->period[0];
    if (stored->period[0] < SHORT_PERIOD && column > 0 && place == 0) {
        return (run){input + at - column,
                     bench_least(column, bench_least(stored->extent[0] - column, end - at))};
    }
    int64_t bytes = bench_least(stored->period[0] - place, stored->extent[0] - column);
    int64_t rest = at, step = 1;
    for (int axis = 1; axis < stored->rank; axis++) {
        rest /= stored->extent[axis - 1];
        step *= stored->period[axis - 1];
        place += rest % stored->extent[axis] % stored->period[axis] * step;
    }
    if (stored->mark_spacing > 0) {
        int64_t next = (place + stored->step - 1) / stored->step;
        next += (stored->terms - 1 - next % stored->terms) % stored->mark_spacing;
        if (next * stored->step == place) {
            return (run){values + stored->value_bytes, stored->size};
        }
        bytes = bench_least(bytes, next * stored->step - place);
    }
    place %= stored->value_bytes;
    /* NOLINTEND(clang-analyzer-core.DivideZero) */
    return (run){values + place,
                 bench_least(bytes, bench_least(stored->value_bytes - place, end - at))};
}

void bench_fill_input(const dt_call *call, int index, bench_data set, int64_t bytes) {
    int64_t end = bench_least(bytes, filled_bytes(&call->in[index]));
    const char *values = end ? bench_values(call, index, set) : NULL;
    storage stored = storage_of(call, index, set);
    for (int64_t at = 0; at < end;) {
        run next = run_at(&stored, call->in[index].data, values, at, end);
        memcpy((char *)call->in[index].data + at, next.source, next.bytes);
        at += next.bytes;
    }
}

int64_t bench_find_change(const dt_call *call, int index, bench_data set) {
    const dt_view *input = &call->in[index];
    int64_t end = filled_bytes(input);
    const char *actual = input->data, *values = end ? bench_values(call, index, set) : NULL;
    storage stored = storage_of(call, index, set);
    for (int64_t at = 0; at < end;) {
        run next = run_at(&stored, actual, values, at, end);
        const char *expected = next.source;
        if (memcmp(actual + at, expected, next.bytes) != 0) {
            while (actual[at] == *expected++) {
                at++;
            }
            /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): an input has a dtype, and so a size
             */
            return at / stored.size;
        }
        at += next.bytes;
    }
    return -1;
}

void bench_fill(const dt_call *call) {
    const dt_operation *operation = dt_operation_of(call->op);
    for (int i = 0; i < operation->inputs; i++) {
        bench_fill_input(call, i, BENCH_TIMED_DATA, INT64_MAX);
    }
    for (int i = 0; i < operation->outputs; i++) {
        memset(call->out[i].data, BENCH_POISON, bench_view_bytes(&call->out[i]));
    }
}
