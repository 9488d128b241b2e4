#include "verify.h"

#include "compare.h"
#include "data.h"
#include "encoded_block.h"
#include "expect.h"
#include "expected_values.h"
#include "kernels.h"
#include "long_rows.h"
#include "odds.h"
#include "result_dtype.h"
#include "rule_search.h"

#include <dtcheck/text.h>

#include <inttypes.h>
#include <string.h>

/* A part of the call, along the axes of periods.h. */
typedef struct region {
    int64_t start[BENCH_MAX_RANK];
    int64_t length[BENCH_MAX_RANK];
} region;

/* How many of a view's own elements go with so many along an axis. */
static int64_t own_length(const dt_call *call, const bench_periods *periods, int along,
                          int64_t own_extent, int64_t length) {
    if (own_extent == periods->extent[along]) {
        return length;
    }
    if (call->op == DT_OP_PACK || call->op == DT_OP_UNPACK) {
        dt_dtype narrow = call->op == DT_OP_PACK ? call->in[0].dtype : call->dtype;
        return (length * dt_format_of(narrow)->bits + 7) / 8;
    }
    return (length + periods->block[along] - 1) / periods->block[along];
}

/* `view` points into the call. */
static dt_view cut(const dt_call *call, const bench_periods *periods, const dt_view *view,
                   const region *part) {
    dt_view result = *view;
    for (int axis = 0; axis < view->rank; axis++) {
        int along = bench_periodic_axis(call, periods, view, axis);
        if (along >= 0 && view->shape[axis] > 1) {
            int64_t start = own_length(call, periods, along, view->shape[axis], part->start[along]);
            result.data = (char *)result.data + start * view->strides[axis] * dt_size(view->dtype);
            result.shape[axis] =
                own_length(call, periods, along, view->shape[axis], part->length[along]);
        }
    }
    return result;
}

/* The call that computes that part alone. */
static dt_call window_at(const dt_call *call, const bench_periods *periods, const region *part) {
    const dt_operation *operation = dt_operation_of(call->op);
    dt_call window = *call;
    for (int i = 0; i < operation->inputs; i++) {
        window.in[i] = cut(call, periods, &call->in[i], part);
    }
    for (int i = 0; i < operation->outputs; i++) {
        window.out[i] = cut(call, periods, &call->out[i], part);
    }
    window.count = call->op == DT_OP_UNPACK ? part->length[0] : 0;
    return window;
}

dt_status bench_verify_dtype(const dt_call *call, dt_dtype actual, const rule_config *config,
                             dt_error *error) {
    test_call asked = {.args = *call, .expected = {{.dtype = call->out[0].dtype}}};
    asked.args.out[0].dtype = actual;
    asked.refused = actual == DT_NO_DTYPE;
    asked.status = asked.refused ? DT_ERROR_DTYPE : DT_OK;
    rule_config resolved = *config;
    resolve_dtype_choice(&asked, &resolved);
    dt_dtype expected;
    if (dtype_passes(&asked, &resolved, &expected)) {
        return DT_OK;
    }
    return dt_fail(error, DT_ERROR_DTYPE, "the result would be %s, not %s",
                   asked.refused ? "an error" : dt_name(actual),
                   expected == DT_NO_DTYPE ? "an error" : dt_name(expected));
}

/* The call has two parts at most: its whole blocks, and the last block of each row if that is not
 * whole. The reference computes the first period of each. */
enum { MOST_WINDOWS = 2 };

typedef struct windows {
    bench_periods periods;
    test_call calls[MOST_WINDOWS];
    test_call *items[MOST_WINDOWS];
    region parts[MOST_WINDOWS];
    region firsts[MOST_WINDOWS];
    size_t count;
} windows;

static dt_status add_window(windows *taken, const dt_call *call, region part,
                            const rule_config *config, dt_error *error) {
    const bench_periods *periods = &taken->periods;
    if (part.length[periods->rank - 1] == 0) {
        return DT_OK;
    }
    region first = part;
    for (int axis = 0; axis < periods->rank; axis++) {
        int64_t period = periods->period[axis] * periods->block[axis];
        first.length[axis] = period ? bench_least(period, part.length[axis]) : part.length[axis];
    }
    dt_call window = window_at(call, periods, &first);
    test_call *captured = taken->items[taken->count] = &taken->calls[taken->count];
    taken->parts[taken->count] = part;
    taken->firsts[taken->count++] = first;
    dt_status status = capture_call(captured, &window, error);
    status = status == DT_OK ? expect_from_reference(captured, error) : status;
    if (status == DT_OK && !expected_under(captured, config).of[0]) {
        return dt_fail(error, DT_UNSUPPORTED, "its result of %s cannot be verified",
                       dt_name(call->out[0].dtype));
    }
    return status;
}

static bool keep_first(const mismatch *found, void *first) {
    mismatch *kept = first;
    *kept = kept->at.call ? *kept : *found;
    return false;
}

static dt_status refuse_odds(dt_error *error) {
    return dt_fail(error, DT_ERROR_VALUE, "its results are neighbours, but with the wrong odds");
}

static dt_status judge_generator(test_call *window, const rule_config *config, dt_error *error) {
    odds pools[PLACE_END][POOL_COUNT] = {0};
    pool_generator_draws(pools, window, config);
    for (int i = 0; i < PLACE_END * POOL_COUNT; i++) {
        if (!odds_fit(&pools[i / POOL_COUNT][i % POOL_COUNT])) {
            return refuse_odds(error);
        }
    }
    return DT_OK;
}

/* `window` holds the outputs of a period that starts at `part`. */
static dt_status judge_window(const dt_call *call, test_call *window, const region *part,
                              const rule_config *config, dt_error *error) {
    mismatch first = {0};
    if (values_pass(window, config, keep_first, &first)) {
        return DT_OK;
    }
    if (!first.at.call && call->op == DT_OP_CAST_STOCHASTIC) {
        return refuse_odds(error);
    }
    if (!first.at.call) {
        return dt_fail(error, DT_ERROR_VALUE, "the result may not be %s",
                       dt_name(call->out[0].dtype));
    }
    if (is_bounded_encoder(&window->args)) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "a block is not valid, or its error is past the limits of docs/encoders.md");
    }
    const dt_view *out = &call->out[first.at.output];
    bench_periods periods = bench_periods_of(call);
    dt_view period = cut(call, &periods, out, part);
    memcpy(period.shape, window->args.out[first.at.output].shape, sizeof period.shape);
    int64_t offset = (char *)dt_view_at(&period, &period, first.at.index) - (char *)out->data;
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): an output has a dtype, and so a size */
    int64_t index = offset / dt_size(out->dtype);
    return dt_fail(error, DT_ERROR_VALUE, "element %" PRId64 "%s is %s, not %s", index,
                   first.at.output ? " of the second output" : "",
                   dt_element_text(out->dtype, actual_at(first.at)).text,
                   dt_element_text(out->dtype, first.expected).text);
}

static dt_status describe_first_mismatch(const dt_call *call, windows *taken,
                                         const rule_config *config, dt_error *error) {
    for (size_t i = 0; i < taken->count; i++) {
        if (judge_window(call, taken->items[i], &taken->firsts[i], config, error) != DT_OK) {
            return DT_ERROR_VALUE;
        }
    }
    return dt_fail(error, DT_ERROR_VALUE, "the result may not be %s", dt_name(call->out[0].dtype));
}

/* Copies each row of the part over the start of that row of the dense view. Whether one differed.
 */
static bool overwrite(const dt_view *dense, const dt_view *part) {
    int64_t size = dt_size(part->dtype), row = part->rank ? part->shape[part->rank - 1] : 1;
    int64_t count = dt_view_count(part);
    dt_view corner = *dense;
    memcpy(corner.shape, part->shape, sizeof corner.shape);
    row = dt_view_is_dense(part) && dt_view_is_dense(&corner) ? count : row;
    bool differs = false;
    for (int64_t at = 0; at < count; at += row) {
        void *to = dt_view_at(&corner, part, at), *from = dt_view_at(part, part, at);
        if (memcmp(to, from, row * size) != 0) {
            memcpy(to, from, row * size);
            differs = true;
        }
    }
    return differs;
}

/* `period` holds outputs that have passed. Those of another period take their place, and need the
 * judge only if they differ, as they may within a bound. */
static dt_status judge_period(const dt_call *call, const bench_periods *periods, test_call *period,
                              const region *part, const rule_config *config, dt_error *error) {
    bool differs = false;
    for (int i = 0; i < operation_of(period)->outputs; i++) {
        dt_view out = cut(call, periods, &call->out[i], part);
        differs |= overwrite(&period->args.out[i], &out);
    }
    dt_status status = differs ? judge_window(call, period, part, config, error) : DT_OK;
    if (status == DT_OK && differs && call->op == DT_OP_CAST_STOCHASTIC) {
        char *start = cut(call, periods, call->out, part).data;
        return dt_fail(error, DT_ERROR_VALUE,
                       "the same input and random bits give another result, from element %" PRId64
                       " on",
                       (int64_t)(start - (char *)call->out[0].data) / dt_size(call->out[0].dtype));
    }
    return status;
}

/* Steps from one period of a part to the next, in row-major order; false ends. */
static bool next_period(region *at, const region *first, const region *part, int rank) {
    for (int axis = rank - 1; axis >= 0; axis--) {
        at->start[axis] += first->length[axis];
        int64_t left = part->start[axis] + part->length[axis] - at->start[axis];
        if (left > 0) {
            at->length[axis] = bench_least(first->length[axis], left);
            return true;
        }
        at->start[axis] = first->start[axis];
        at->length[axis] = first->length[axis];
    }
    return false;
}

dt_status bench_verify(const dt_call *call, const rule_config *config, dt_error *error) {
    rule_config resolved = config ? *config : (rule_config){0};
    if (bench_check_row_length(call, &resolved, error) != DT_OK) {
        return DT_UNSUPPORTED;
    }
    windows taken = {.periods = bench_periods_of(call)};
    const bench_periods *periods = &taken.periods;
    int last = periods->rank - 1;
    region blocks = {0};
    memcpy(blocks.length, periods->extent, sizeof blocks.length);
    region rest = blocks;
    rest.length[last] %= periods->block[last];
    rest.start[last] = blocks.length[last] -= rest.length[last];
    dt_status status = add_window(&taken, call, blocks, &resolved, error);
    status = status == DT_OK ? add_window(&taken, call, rest, &resolved, error) : status;
    rule_search search = {.list = &(call_list){taken.items, taken.count}};
    if (status == DT_OK && !resolve_choices(&search, &resolved)) {
        status = describe_first_mismatch(call, &taken, &resolved, error);
    }
    if (status == DT_OK && taken.count) {
        status = judge_generator(taken.items[0], &resolved, error);
    }
    for (size_t i = 0; i < taken.count; i++) {
        region at = taken.firsts[i];
        while (status == DT_OK &&
               next_period(&at, &taken.firsts[i], &taken.parts[i], periods->rank)) {
            status = judge_period(call, periods, taken.items[i], &at, &resolved, error);
        }
        test_call_free(taken.items[i]);
    }
    return status;
}
