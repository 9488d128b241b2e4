#include "verify.h"

#include "compare.h"
#include "expect.h"
#include "expected_values.h"
#include "result_dtype.h"
#include "rule_search.h"

#include <dtcheck/text.h>

#include <inttypes.h>

/* A window is a run of rows, the indices of the main operand's first axis. Windows of elements
 * start at multiples of their length, so they hold whole blocks and whole packed bytes. */
enum { WINDOW = 2048, WINDOWS = 32, MATMUL_WINDOWS = 4 };

static int64_t row_count(const dt_call *call) {
    return call->op == DT_OP_UNPACK ? call->count : call->in[0].shape[0];
}

static int64_t rows_per_window(const dt_call *call) {
    int form = dt_operation_of(call->op)->form;
    return form == DT_FORM_QPARAMS ? row_count(call) : call->in[0].rank > 1 ? 1 : WINDOW;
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

static dt_call window_at(const dt_call *call, int64_t first) {
    const dt_operation *operation = dt_operation_of(call->op);
    int64_t left = row_count(call) - first;
    int64_t rows = left < rows_per_window(call) ? left : rows_per_window(call);
    dt_call window = *call;
    for (int i = 0; i < (call->op == DT_OP_MATMUL ? 1 : operation->inputs); i++) {
        cut(call, &window.in[i], first, rows);
    }
    for (int i = 0; i < operation->outputs; i++) {
        cut(call, &window.out[i], first, rows);
    }
    window.count = call->op == DT_OP_UNPACK ? rows : 0;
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

typedef struct windows {
    test_call calls[WINDOWS];
    test_call *items[WINDOWS];
    int64_t first_rows[WINDOWS];
    size_t count;
} windows;

static dt_status capture_windows(const dt_call *call, const rule_config *config, windows *taken,
                                 dt_error *error) {
    int64_t step = rows_per_window(call), all = (row_count(call) + step - 1) / step;
    int64_t most = call->op == DT_OP_MATMUL ? MATMUL_WINDOWS : WINDOWS;
    dt_status status = DT_OK;
    for (int64_t i = 0; status == DT_OK && i < all && i < most; i++) {
        taken->first_rows[i] = step * (all <= most ? i : i * (all - 1) / (most - 1));
        dt_call window = window_at(call, taken->first_rows[i]);
        test_call *captured = taken->items[taken->count++] = &taken->calls[i];
        status = capture_call(captured, &window, error);
        status = status == DT_OK ? expect_from_reference(captured, error) : status;
        if (status == DT_OK && !expected_under(captured, config).of[0]) {
            status = dt_fail(error, DT_UNSUPPORTED, "its result of %s cannot be verified",
                             dt_name(call->out[0].dtype));
        }
    }
    return status;
}

static bool keep_first(const mismatch *found, void *first) {
    *(mismatch *)first = *found;
    return false;
}

static dt_status describe_first_mismatch(const dt_call *call, windows *taken,
                                         const rule_config *config, dt_error *error) {
    for (size_t i = 0; i < taken->count; i++) {
        mismatch first;
        if (!values_pass(taken->items[i], config, keep_first, &first)) {
            const dt_view *out = &call->out[first.at.output];
            int64_t start =
                out->rank ? own_rows(call, out, taken->first_rows[i]) * out->strides[0] : 0;
            return dt_fail(error, DT_ERROR_VALUE, "element %" PRId64 " is %s, not %s",
                           start + first.at.index,
                           dt_element_text(out->dtype, actual_at(first.at)).text,
                           dt_element_text(out->dtype, first.expected).text);
        }
    }
    return dt_fail(error, DT_ERROR_VALUE, "the result may not be %s", dt_name(call->out[0].dtype));
}

dt_status bench_verify(const dt_call *call, const rule_config *config, dt_error *error) {
    rule_config resolved = config ? *config : (rule_config){0};
    windows taken = {0};
    dt_status status = capture_windows(call, &resolved, &taken, error);
    rule_search search = {.list = &(call_list){taken.items, taken.count}};
    if (status == DT_OK && !resolve_choices(&search, &resolved)) {
        status = describe_first_mismatch(call, &taken, &resolved, error);
    }
    for (size_t i = 0; i < taken.count; i++) {
        test_call_free(taken.items[i]);
    }
    return status;
}
