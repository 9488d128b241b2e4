/* Reductions, the scan, softmax and the norms. */
#include "operations.h"

static void reduce(graph_context *context, const dt_call *call) {
    rows shape = rows_along(&call->in[0], call->axis), results = {shape.count, 1, 1};
    tensor *x = input_rows(0, shape);
    if (call->op == DT_OP_MEAN) {
        compute_output(ggml_mean(context, x), results);
    } else if (call->axis == DT_NO_AXIS || (x->type != GGML_TYPE_F32 && shape.count == 1)) {
        compute_output(ggml_sum(context, x), results);
    } else if (x->type == GGML_TYPE_F32) {
        compute_output(ggml_sum_rows(context, x), results);
    } else {
        decline("ggml_sum_rows takes f32 alone");
    }
}

static void argmax(graph_context *context, const dt_call *call) {
    rows shape = rows_along(&call->in[0], call->axis);
    if (shape.length > INT32_MAX) {
        decline("ggml_argmax gives an i32");
    }
    const int32_t *found = compute_on_host(ggml_argmax(context, input_rows(0, shape)));
    int64_t *wide = host_bytes(shape.count * (int64_t)sizeof *wide);
    for (int64_t row = 0; row < shape.count; row++) {
        wide[row] = found[row];
    }
    write_output(0, wide);
}

static void along_axis(graph_context *context, const dt_call *call) {
    rows shape = rows_along(&call->in[0], call->axis);
    tensor *x = input_rows(0, shape);
    compute_output((call->op == DT_OP_SOFTMAX ? ggml_soft_max : ggml_cumsum)(context, x), shape);
}

/* The weight and bias are nodes of their own, as in llama.cpp. A device may fuse them. */
static void norm(graph_context *context, const dt_call *call) {
    rows shape = last_rows(&call->in[0]), one_row = {1, shape.length, 1};
    bool centred = call->op == DT_OP_LAYER_NORM;
    float epsilon = scalar_of(&call->in[centred ? 3 : 2]);
    if (!(epsilon >= 0)) {
        decline("ggml takes no negative epsilon");
    }
    tensor *y = (centred ? ggml_norm : ggml_rms_norm)(context, input_rows(0, shape), epsilon);
    y = ggml_mul(context, y, input_rows(1, one_row));
    compute_output(centred ? ggml_add(context, y, input_rows(2, one_row)) : y, shape);
}

job_function *row_job(const dt_call *call) {
    static job_function *const jobs[DT_OP_END] = {
        [DT_OP_SUM] = reduce,         [DT_OP_MEAN] = reduce,
        [DT_OP_ARGMAX] = argmax,      [DT_OP_CUMULATIVE_SUM] = along_axis,
        [DT_OP_SOFTMAX] = along_axis, [DT_OP_RMS_NORM] = norm,
        [DT_OP_LAYER_NORM] = norm};
    dt_dtype dtype = call->in[0].dtype;
    return dtype == DT_F32 || (call->op == DT_OP_SUM && is_float(dtype)) ? jobs[call->op] : NULL;
}
