#include "verify.h"

#include "compare.h"
#include "data.h"
#include "encoded_block.h"
#include "expect.h"
#include "expected_values.h"
#include "kernels.h"
#include "odds.h"
#include "result_dtype.h"
#include "rule_search.h"

#include <dtcheck/text.h>

#include <inttypes.h>
#include <string.h>

/* A row is an index of the main operand's first axis. */
static int64_t row_count(const dt_call *call) {
    return call->op == DT_OP_UNPACK ? call->count : call->in[0].shape[0];
}

/* The rows that share a scale or packed bytes, and so cannot be computed apart. */
static int64_t rows_per_block(const dt_call *call) {
    if (dt_operation_of(call->op)->form == DT_FORM_QPARAMS) {
        return row_count(call);
    }
    if (call->op == DT_OP_PACK || call->op == DT_OP_UNPACK) {
        return 8;
    }
    return dt_call_block_size(call) > 0 ? dt_call_block_size(call) : 1;
}

/* The rows after which every input, and so the expected output, repeats. */
static int64_t rows_per_period(const dt_call *call) {
    return call->in[0].rank > 1 ? BENCH_ROW_PERIOD : BENCH_PERIOD * rows_per_block(call);
}

/* How many of a view's own rows go with so many of the main operand's. */
static int64_t own_rows(const dt_call *call, const dt_view *view, int64_t rows) {
    if (view->shape[0] == row_count(call)) {
        return rows;
    }
    if (call->op == DT_OP_PACK || call->op == DT_OP_UNPACK) {
        dt_dtype narrow = call->op == DT_OP_PACK ? call->in[0].dtype : call->dtype;
        return (rows * dt_format_of(narrow)->bits + 7) / 8;
    }
    int64_t block = dt_call_block_size(call);
    return block > 0 ? (rows + block - 1) / block : rows;
}

static void cut(const dt_call *call, dt_view *view, int64_t first, int64_t rows) {
    if (view->rank > 0) {
        int64_t skipped = own_rows(call, view, first) * view->strides[0];
        view->data = (char *)view->data + skipped * dt_size(view->dtype);
        view->shape[0] = own_rows(call, view, rows);
    }
}

/* A part of the output. Only that of a product has more than one column. */
typedef struct region {
    int64_t row;
    int64_t rows;
    int64_t column;
    int64_t columns;
} region;

static int64_t column_count(const dt_call *call) {
    return bench_is_product(call->op) ? call->in[1].shape[1] : 1;
}

/* The columns of the second operand of a product that share a scale, where they have several. */
static int64_t columns_per_block(const dt_call *call) {
    const dt_view *scale = &call->in[3];
    bool has_blocks = call->op == DT_OP_SCALED_MATMUL && scale->rank == 2;
    return has_blocks ? column_count(call) / scale->shape[1] : 1;
}

/* Each column of the matrix stands for `block` columns of the output. */
static void cut_columns(dt_view *matrix, region part, int64_t block) {
    if (matrix->rank == 2) {
        int64_t skipped = part.column / block * matrix->strides[1];
        matrix->data = (char *)matrix->data + skipped * dt_size(matrix->dtype);
        matrix->shape[1] = part.columns / block;
    }
}

/* The call that computes that part alone. */
static dt_call window_at(const dt_call *call, region part) {
    const dt_operation *operation = dt_operation_of(call->op);
    dt_call window = *call;
    bool is_product = bench_is_product(call->op);
    for (int i = 0; i < operation->inputs; i++) {
        if (is_product && i % 2 == 1) {
            cut_columns(&window.in[i], part, i == 1 ? 1 : columns_per_block(call));
        } else if (operation->form != DT_FORM_NORM || i == 0) {
            cut(call, &window.in[i], part.row, part.rows);
        }
    }
    for (int i = 0; i < operation->outputs; i++) {
        cut(call, &window.out[i], part.row, part.rows);
    }
    if (is_product) {
        cut_columns(&window.out[0], part, 1);
    }
    window.count = call->op == DT_OP_UNPACK ? part.rows : 0;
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

/* What the reference computes: the first period, and a last block that is not whole. */
enum { MOST_WINDOWS = 2 };

typedef struct windows {
    test_call calls[MOST_WINDOWS];
    test_call *items[MOST_WINDOWS];
    region parts[MOST_WINDOWS];
    size_t count;
} windows;

static dt_status add_window(windows *taken, const dt_call *call, region part,
                            const rule_config *config, dt_error *error) {
    if (part.rows == 0) {
        return DT_OK;
    }
    dt_call window = window_at(call, part);
    test_call *captured = taken->items[taken->count] = &taken->calls[taken->count];
    taken->parts[taken->count++] = part;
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

static dt_status judge_window(const dt_call *call, test_call *window, region part,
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
    int64_t start = out->rank ? own_rows(call, out, part.row) * out->strides[0] : 0;
    int64_t width = column_count(&window->args);
    int64_t offset = first.at.index / width * column_count(call) + first.at.index % width;
    return dt_fail(error, DT_ERROR_VALUE, "element %" PRId64 "%s is %s, not %s",
                   start + part.column + offset, first.at.output ? " of the second output" : "",
                   dt_element_text(out->dtype, actual_at(first.at)).text,
                   dt_element_text(out->dtype, first.expected).text);
}

static dt_status describe_first_mismatch(const dt_call *call, windows *taken,
                                         const rule_config *config, dt_error *error) {
    for (size_t i = 0; i < taken->count; i++) {
        if (judge_window(call, taken->items[i], taken->parts[i], config, error) != DT_OK) {
            return DT_ERROR_VALUE;
        }
    }
    return dt_fail(error, DT_ERROR_VALUE, "the result may not be %s", dt_name(call->out[0].dtype));
}

/* Copies a vector, or each row of a matrix, over the start of the dense one. Whether it differed.
 */
static bool overwrite(const dt_view *dense, const dt_view *part) {
    int64_t size = dt_size(part->dtype), rows = part->rank == 2 ? part->shape[0] : 1;
    size_t bytes = bytes_of(part) / (size_t)rows;
    bool differs = false;
    for (int64_t row = 0; row < rows; row++) {
        char *to = (char *)dense->data + row * dense->strides[0] * size;
        const char *from = (const char *)part->data + row * part->strides[0] * size;
        if (memcmp(to, from, bytes) != 0) {
            memcpy(to, from, bytes);
            differs = true;
        }
    }
    return differs;
}

/* `period` holds outputs that have passed. Those of another period take their place, and need the
 * judge only if they differ, as they may within a bound. */
static dt_status judge_period(const dt_call *call, test_call *period, region part,
                              const rule_config *config, dt_error *error) {
    dt_call window = window_at(call, part);
    bool differs = false;
    for (int i = 0; i < operation_of(period)->outputs; i++) {
        differs |= overwrite(&period->args.out[i], &window.out[i]);
    }
    dt_status status = differs ? judge_window(call, period, part, config, error) : DT_OK;
    if (status == DT_OK && differs && call->op == DT_OP_CAST_STOCHASTIC) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "the same input and random bits give another result, from element %" PRId64
                       " on",
                       part.row);
    }
    return status;
}

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

dt_status bench_verify(const dt_call *call, const rule_config *config, dt_error *error) {
    rule_config resolved = config ? *config : (rule_config){0};
    int64_t rest = row_count(call) % rows_per_block(call), rows = row_count(call) - rest;
    int64_t columns = column_count(call), period = BENCH_COLUMN_PERIOD * columns_per_block(call);
    region first = {0, least(rows_per_period(call), rows), 0, least(period, columns)};
    region last_block = {rows, rest, 0, columns};
    windows taken = {0};
    dt_status status = add_window(&taken, call, first, &resolved, error);
    status = status == DT_OK ? add_window(&taken, call, last_block, &resolved, error) : status;
    rule_search search = {.list = &(call_list){taken.items, taken.count}};
    if (status == DT_OK && !resolve_choices(&search, &resolved)) {
        status = describe_first_mismatch(call, &taken, &resolved, error);
    }
    if (status == DT_OK && taken.count) {
        status = judge_generator(taken.items[0], &resolved, error);
    }
    for (int64_t row = 0; status == DT_OK && row < rows; row += first.rows) {
        for (int64_t column = 0; status == DT_OK && column < columns; column += first.columns) {
            region part = {row, least(first.rows, rows - row), column,
                           least(first.columns, columns - column)};
            status = judge_period(call, &taken.calls[0], part, &resolved, error);
        }
    }
    for (size_t i = 0; i < taken.count; i++) {
        test_call_free(taken.items[i]);
    }
    return status;
}
