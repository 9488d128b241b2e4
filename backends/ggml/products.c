/* ggml_mul_mat takes weights and activations, both in rows along K. It gives an f32 row of results
 * for each row of activations. */
#include "operations.h"

/* An operand's rows along K, in their batches. */
static tensor *factor(graph_context *context, const dt_call *call, int side) {
    const dt_view *view = &call->in[side];
    rows shape = rows_along(view, view->rank - 1 - side);
    int64_t lines = view->shape[view->rank - 2 + side];
    tensor *all = input_rows(side, shape);
    return lines == shape.count
               ? all
               : ggml_reshape_3d(context, all, shape.length, lines, shape.count / lines);
}

static rows columns_of(const dt_view *view) {
    return rows_along(view, view->rank - 2);
}

/* The weights are the narrower operand, or else `b`. */
static void matmul(graph_context *context, const dt_call *call) {
    tensor *a = factor(context, call, 0), *b = factor(context, call, 1);
    if (ggml_element_size(a) < ggml_element_size(b)) {
        compute_output(ggml_mul_mat(context, a, b), columns_of(&call->out[0]));
    } else {
        compute_output(ggml_mul_mat(context, b, a), last_rows(&call->out[0]));
    }
}

static tensor *outer_scale(graph_context *context, const dt_call *call, int side) {
    const dt_view *scale = &call->in[2 + side];
    int64_t count = dt_view_count(scale), lines = call->in[side].shape[side];
    if (scale->rank && (scale->shape[!side] != 1 || (count != 1 && count != lines))) {
        decline("a scale must be per tensor, per row of a or per column of b");
    }
    rows shape = side ? (rows){1, count, 1} : (rows){count, 1, 1};
    return as_type(context, input_rows(2 + side, shape), GGML_TYPE_F32);
}

static void scaled_matmul(graph_context *context, const dt_call *call) {
    tensor *scales[] = {outer_scale(context, call, 0), outer_scale(context, call, 1)};
    tensor *y = ggml_mul_mat(context, factor(context, call, 1), factor(context, call, 0));
    y = ggml_mul(context, ggml_mul(context, y, scales[0]), scales[1]);
    compute_output(as_type(context, y, type_of(call->dtype)), last_rows(&call->out[0]));
}

static void block_matmul(graph_context *context, const dt_call *call) {
    tensor *x = as_type(context, factor(context, call, 1), GGML_TYPE_F32);
    compute_output(ggml_mul_mat(context, input_blocks(0, block_type(call)), x),
                   columns_of(&call->out[0]));
}

job_function *product_job(const dt_call *call) {
    dt_dtype a = call->in[0].dtype, b = call->in[1].dtype;
    switch (call->op) {
    case DT_OP_MATMUL:
        return is_float(a) && is_float(b) && (a == b || a == DT_F32 || b == DT_F32) ? matmul : NULL;
    case DT_OP_SCALED_MATMUL:
        return is_float(a) && a == b && is_float(call->in[2].dtype) && is_float(call->in[3].dtype)
                   ? scaled_matmul
                   : NULL;
    case DT_OP_BLOCK_MATMUL:
        return block_type(call) != NO_TYPE && is_float(b) ? block_matmul : NULL;
    default:
        return NULL;
    }
}
