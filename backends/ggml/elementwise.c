/* Casts, functions of one operand, arithmetic and `clip`. */
#include "operations.h"

typedef tensor *unary_function(graph_context *context, tensor *x);
typedef tensor *binary_function(graph_context *context, tensor *a, tensor *b);

static const struct {
    unary_function *function;
    bool lacks_bf16;
} unary[DT_OP_END] = {
    [DT_OP_ABS] = {ggml_abs, false},         [DT_OP_NEGATIVE] = {ggml_neg, false},
    [DT_OP_SIGN] = {ggml_sgn, false},        [DT_OP_FLOOR] = {ggml_floor, false},
    [DT_OP_CEIL] = {ggml_ceil, false},       [DT_OP_TRUNC] = {ggml_trunc, false},
    [DT_OP_ROUND] = {ggml_round, false},     [DT_OP_SQUARE] = {ggml_sqr, false},
    [DT_OP_SQRT] = {ggml_sqrt, false},       [DT_OP_EXP] = {ggml_exp, false},
    [DT_OP_EXPM1] = {ggml_expm1, false},     [DT_OP_LOG] = {ggml_log, false},
    [DT_OP_SIN] = {ggml_sin, false},         [DT_OP_COS] = {ggml_cos, false},
    [DT_OP_TANH] = {ggml_tanh, false},       [DT_OP_RELU] = {ggml_relu, false},
    [DT_OP_SIGMOID] = {ggml_sigmoid, false}, [DT_OP_SOFTPLUS] = {ggml_softplus, false},
    [DT_OP_SILU] = {ggml_silu, true},        [DT_OP_GELU] = {ggml_gelu_erf, true},
    [DT_OP_GELU_TANH] = {ggml_gelu, true},
};

static binary_function *const binary[DT_OP_END] = {[DT_OP_ADD] = ggml_add,
                                                   [DT_OP_SUBTRACT] = ggml_sub,
                                                   [DT_OP_MULTIPLY] = ggml_mul,
                                                   [DT_OP_DIVIDE] = ggml_div};

static void cast(graph_context *context, const dt_call *call) {
    rows shape = last_rows(&call->out[0]);
    compute_output(ggml_cast(context, input_rows(0, shape), type_of(call->dtype)), shape);
}

static void apply_unary(graph_context *context, const dt_call *call) {
    rows shape = last_rows(&call->out[0]);
    compute_output(unary[call->op].function(context, input_rows(0, shape)), shape);
}

static void apply_binary(graph_context *context, const dt_call *call) {
    rows shape = last_rows(&call->out[0]);
    compute_output(binary[call->op](context, input_rows(0, shape), input_rows(1, shape)), shape);
}

/* ggml broadcasts the second operand, which may be f32 beside any float. */
static void apply_with_scalar(graph_context *context, const dt_call *call) {
    rows shape = last_rows(&call->out[0]);
    int side = call->in[0].flags ? 0 : 1;
    tensor *x = input_rows(!side, shape);
    float value = scalar_of(&call->in[side]);
    if (call->op == DT_OP_MULTIPLY && x->type == GGML_TYPE_F32) {
        compute_output(ggml_scale(context, x, value), shape);
        return;
    }
    tensor *scalar = tensor_from(&value, GGML_TYPE_F32, 1, 1);
    if (side == 1 || call->op == DT_OP_ADD || call->op == DT_OP_MULTIPLY) {
        compute_output(binary[call->op](context, x, scalar), shape);
    } else if (x->type == GGML_TYPE_F32) {
        compute_output(binary[call->op](context, ggml_repeat(context, scalar, x), x), shape);
    } else {
        decline("ggml takes an f32 operand only after a narrower one");
    }
}

static float one_bound(const dt_call *call, int input) {
    const dt_view *view = &call->in[input];
    if (view->flags) {
        return scalar_of(view);
    }
    const char *bounds = read_input(input);
    size_t size = (size_t)dt_size(view->dtype);
    if (memcmp(bounds, bounds + size, (size_t)(dt_view_count(view) - 1) * size) != 0) {
        decline("ggml_clamp has one pair of bounds");
    }
    return view->dtype == DT_F32 ? *(const float *)bounds
                                 : ggml_fp16_to_fp32(*(const ggml_fp16_t *)bounds);
}

/* Before version 1, ggml_clamp works in place. */
static void clip(graph_context *context, const dt_call *call) {
    rows shape = last_rows(&call->out[0]);
    float low = one_bound(call, 1), high = one_bound(call, 2);
    compute_output(ggml_clamp(context, ggml_dup(context, input_rows(0, shape)), low, high), shape);
}

static bool can_cast(dt_dtype from, dt_dtype to) {
    if (type_of(from) == NO_TYPE || type_of(to) == NO_TYPE) {
        return false;
    }
    return from == to || (from != DT_I32 && to != DT_I32) || from == DT_F32 || to == DT_F32;
}

/* The dtype of all tensor operands, beside which there may be real scalars; else DT_NO_DTYPE. */
static dt_dtype only_dtype(const dt_call *call) {
    dt_dtype dtype = DT_NO_DTYPE;
    for (const dt_view *in = call->in; in < call->in + dt_operation_of(call->op)->inputs; in++) {
        if (in->flags ? in->dtype == DT_C128 : dtype && in->dtype != dtype) {
            return DT_NO_DTYPE;
        }
        dtype = in->flags ? dtype : in->dtype;
    }
    return dtype;
}

job_function *elementwise_job(const dt_call *call) {
    dt_dtype dtype = only_dtype(call);
    if (call->op == DT_OP_CAST) {
        return can_cast(dtype, call->dtype) ? cast : NULL;
    }
    if (!is_float(dtype)) {
        return NULL;
    }
    if (call->op == DT_OP_CLIP) {
        return dtype != DT_BF16 && !call->in[0].flags ? clip : NULL;
    }
    if (binary[call->op]) {
        return call->in[0].flags || call->in[1].flags ? apply_with_scalar : apply_binary;
    }
    return unary[call->op].function && !(unary[call->op].lacks_bf16 && dtype == DT_BF16)
               ? apply_unary
               : NULL;
}
