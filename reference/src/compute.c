/* Checks a call, makes its outputs safe to write, and hands it to the arithmetic of its operation.
 */
#include "accumulator.h"
#include "chunk.h"
#include "forms.h"
#include "kernel.h"
#include "signature.h"

#include <dtcheck/compute.h>
#include <dtcheck/promotion.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Elementwise operations are not listed: each has rows among the kernels. */
static dt_form_function *const functions[DT_OP_END] = {
    [DT_OP_CAST] = dt_compute_cast,
    [DT_OP_SATURATE_CAST] = dt_compute_cast,
    [DT_OP_CAST_STOCHASTIC] = dt_compute_cast_stochastic,
    [DT_OP_SUM] = dt_compute_reduction,
    [DT_OP_MEAN] = dt_compute_reduction,
    [DT_OP_MAX] = dt_compute_reduction,
    [DT_OP_MIN] = dt_compute_reduction,
    [DT_OP_MATMUL] = dt_compute_matmul,
    [DT_OP_QUANTIZE] = dt_compute_quantize,
    [DT_OP_DEQUANTIZE] = dt_compute_dequantize,
    [DT_OP_QUANTIZE_BLOCKED] = dt_compute_quantize,
    [DT_OP_DEQUANTIZE_BLOCKED] = dt_compute_dequantize,
    [DT_OP_CHOOSE_QPARAMS] = dt_compute_qparams,
    [DT_OP_MX_QUANTIZE] = dt_compute_mx_quantize,
    [DT_OP_MX_DEQUANTIZE] = dt_compute_mx_dequantize,
    [DT_OP_NVFP4_QUANTIZE] = dt_compute_nvfp4_quantize,
    [DT_OP_NVFP4_DEQUANTIZE] = dt_compute_nvfp4_dequantize,
    [DT_OP_BLOCK_DEQUANTIZE] = dt_compute_block_dequantize,
    [DT_OP_BLOCK_QUANTIZE] = dt_compute_block_quantize,
    [DT_OP_PACK] = dt_compute_pack,
    [DT_OP_UNPACK] = dt_compute_unpack,
    [DT_OP_SCALED_MATMUL] = dt_compute_scaled_matmul,
    [DT_OP_BLOCK_MATMUL] = dt_compute_block_matmul,
    [DT_OP_ARGMAX] = dt_compute_reduction,
    [DT_OP_ARGMIN] = dt_compute_reduction,
    [DT_OP_CUMULATIVE_SUM] = dt_compute_cumulative_sum,
    [DT_OP_PROD] = dt_compute_reduction,
    [DT_OP_SOFTMAX] = dt_compute_rows,
    [DT_OP_LOG_SOFTMAX] = dt_compute_rows,
    [DT_OP_LOGSUMEXP] = dt_compute_rows,
    [DT_OP_VAR] = dt_compute_rows,
    [DT_OP_RMS_NORM] = dt_compute_rows,
    [DT_OP_LAYER_NORM] = dt_compute_rows,
};

/* NULL if the reference has no arithmetic for the operation, in any dtype. */
static dt_form_function *function_of(dt_op op) {
    int form = dt_operation_of(op)->form;
    if (form != DT_FORM_ELEMENTWISE) {
        return form ? functions[op] : NULL;
    }
    bool exists = dt_kernel_exists(op, DT_F32) || dt_kernel_exists(op, DT_I32) ||
                  dt_kernel_exists(op, DT_C64);
    return exists ? dt_compute_elementwise : NULL;
}

static dt_status refuse_operation(const dt_call *call, dt_error *error) {
    return dt_fail(error, DT_UNSUPPORTED, "the reference has no arithmetic for %s",
                   dt_call_name(call));
}

static dt_status check_rules(const dt_rules *rules, dt_error *error) {
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        if (rule == DT_RULE_ACCUMULATOR && rules->value[rule] == DT_ACCUMULATOR_CUSTOM) {
            dt_accumulator model = dt_stored_accumulator(rules);
            dt_status status = dt_check_accumulator(&model, error);
            if (status != DT_OK) {
                return status;
            }
        } else if (rules->value[rule] != 0 && rules->value[rule] >= dt_rule_of(rule)->value_count) {
            return dt_fail(error, DT_ERROR_VALUE, "rule %s has no value %d; they run from 0 to %d",
                           dt_rule_of(rule)->name, rules->value[rule],
                           dt_rule_of(rule)->value_count - 1);
        }
    }
    return DT_OK;
}

dt_status dt_prepare(dt_call *call, const dt_rules *rules, dt_error *error) {
    dt_outline outlines[DT_MAX_OUTPUTS];
    dt_status status = rules ? check_rules(rules, error) : DT_OK;
    if (status == DT_OK) {
        status = dt_check_size_and_op(call, error);
    }
    if (status == DT_OK) {
        status = dt_outline_outputs(call, outlines, error);
    }
    if (status == DT_OK && outlines[0].dtype == DT_NO_DTYPE) {
        status = dt_result_dtype(call, rules, &outlines[0].dtype, error);
    }
    for (int i = 0; status == DT_OK && i < dt_operation_of(call->op)->outputs; i++) {
        const dt_outline *outline = &outlines[i];
        status = dt_outline_check_size(call, outline->rank, outline->shape, outline->dtype, error);
        if (status == DT_OK) {
            call->out[i] = dt_dense_view(NULL, outline->dtype, outline->rank, outline->shape);
        }
    }
    return status;
}

/* Checks that every element has an address; and in an output, that no axis stands still. */
static dt_status check_memory(const dt_call *call, const dt_view *view, bool written,
                              dt_error *error) {
    const char *role = written ? "an output" : "an input";
    bool empty = dt_view_count(view) == 0;
    if (!view->data && !empty) {
        return dt_fail(error, DT_ERROR_VALUE, "%s: %s has elements, but its data is NULL",
                       dt_call_name(call), role);
    }
    dt_int128 span = 1;
    for (int axis = 0; axis < view->rank; axis++) {
        if (view->shape[axis] <= 1) {
            continue;
        }
        dt_int128 reach = (dt_int128)(view->shape[axis] - 1) * view->strides[axis];
        span += reach < 0 ? -reach : reach;
        if (span > INT64_MAX || span * dt_size(view->dtype) > INT64_MAX) {
            return dt_fail(error, DT_ERROR_SHAPE, "%s: the strides of %s reach past 2^63 bytes",
                           dt_call_name(call), role);
        }
        if (written && reach == 0 && !empty) {
            return dt_fail(error, DT_ERROR_SHAPE,
                           "%s: an output has stride 0 on axis %d; only inputs may repeat elements",
                           dt_call_name(call), axis);
        }
    }
    return DT_OK;
}

/* Whether an operation whose result is left to promotion can work in `dtype`. */
static bool can_give(dt_op op, dt_dtype dtype) {
    switch (dt_operation_of(op)->gives) {
    case DT_GIVES_COMPARISON:
    case DT_GIVES_TRUTH:
        return dt_is(dtype, DT_UNQUANTIZED);
    case DT_GIVES_FLOAT:
        return dt_op_takes(op, dtype) && dt_is(dtype, DT_FLOATS | DT_KIND_COMPLEX);
    default:
        return dt_op_takes(op, dtype);
    }
}

dt_status dt_can_compute(const dt_call *call, const dt_rules *rules, dt_error *error) {
    dt_status status = dt_call_check(call, error);
    if (status != DT_OK) {
        return status;
    }
    const dt_operation *operation = dt_operation_of(call->op);
    if (operation->form == 0) {
        return dt_fail(error, DT_UNSUPPORTED, "unknown operation id %d", call->op);
    }
    if (!function_of(call->op)) {
        return refuse_operation(call, error);
    }
    if (operation->form != DT_FORM_ELEMENTWISE) {
        return DT_OK;
    }
    dt_call bare = dt_call_copy(call);
    for (int i = 0; i < DT_MAX_INPUTS; i++) {
        bare.in[i].data = NULL;
    }
    rules = rules ? rules : &dt_plain_rules;
    dt_dtype *result = &bare.out[0].dtype;
    /* Operands that the operation refuses are for dt_compute to report. */
    bool valid = dt_result_dtype(&bare, rules, result, NULL) == DT_OK && can_give(bare.op, *result);
    return valid ? dt_check_elementwise(&bare, rules, error) : DT_OK;
}

static dt_status check_output(const dt_call *call, const dt_view *view, const dt_outline *outline,
                              dt_error *error) {
    if (outline->dtype == DT_NO_DTYPE && !can_give(call->op, view->dtype)) {
        return dt_fail(error, DT_ERROR_DTYPE, "%s cannot give %s; dt_prepare picks a dtype",
                       dt_call_name(call), dt_name(view->dtype));
    }
    dt_status status = dt_outline_check_size(call, view->rank, view->shape, view->dtype, error);
    if (status == DT_OK) {
        status = dt_outline_match(call, "output", view, outline, error);
    }
    return status == DT_OK ? check_memory(call, view, true, error) : status;
}

static dt_status check_call(const dt_call *call, dt_error *error) {
    dt_outline outlines[DT_MAX_OUTPUTS];
    dt_status status = dt_outline_outputs(call, outlines, error);
    const dt_operation *operation = dt_operation_of(call->op);
    for (int i = 0; status == DT_OK && i < operation->inputs; i++) {
        status = check_memory(call, dt_call_input(call, i), false, error);
    }
    for (int i = 0; status == DT_OK && i < operation->outputs; i++) {
        status = check_output(call, &call->out[i], &outlines[i], error);
    }
    return status;
}

/* Whether the arithmetic needs a copy of an input. An empty one may have no address, and only
 * a pointwise operation reads each element just before it writes the same one. */
static bool is_at_risk(const dt_call *call, const dt_view *in) {
    if (dt_view_count(in) == 0) {
        return true;
    }
    for (int i = 0; i < dt_operation_of(call->op)->outputs; i++) {
        const dt_view *out = &call->out[i];
        if (dt_views_collide(out, in) || (out->data == in->data && !dt_op_is_pointwise(call->op))) {
            return true;
        }
    }
    return false;
}

/* Points the view at a copy of the bytes that it spans. The caller frees `*copy`. */
static dt_status detach(const dt_call *call, dt_view *view, char **copy, dt_error *error) {
    dt_span span = dt_view_span(view);
    int64_t bytes = span.end - span.first;
    if (bytes == 0) {
        view->data = view;
        memset(view->strides, 0, sizeof view->strides);
        return DT_OK;
    }
    *copy = malloc((size_t)bytes);
    if (!*copy) {
        return dt_fail(error, DT_ERROR_MEMORY,
                       "%s: no memory to copy the %" PRId64
                       " bytes of an input that the output overlaps; use a separate output",
                       dt_call_name(call), bytes);
    }
    memcpy(*copy, (char *)view->data + span.first, (size_t)bytes);
    view->data = *copy - span.first;
    return DT_OK;
}

static dt_status compute_from_copies(dt_form_function *function, const dt_call *call,
                                     const dt_rules *rules, dt_error *error) {
    dt_call safe = dt_call_copy(call);
    char *copies[DT_INPUTS_END] = {0};
    dt_view views[DT_INPUTS_END];
    dt_status status = DT_OK;
    for (int i = 0; status == DT_OK && i < dt_operation_of(call->op)->inputs; i++) {
        views[i] = *dt_call_input(call, i);
        if (is_at_risk(call, &views[i])) {
            status = detach(call, &views[i], &copies[i], error);
            dt_call_set_input(&safe, i, views[i]);
        }
    }
    if (status == DT_OK) {
        status = function(&safe, rules, error);
    }
    for (int i = 0; i < DT_INPUTS_END; i++) {
        free(copies[i]);
    }
    return status;
}

static dt_status check_all(const dt_call *call, const dt_rules *rules, dt_error *error) {
    dt_status status = rules ? check_rules(rules, error) : DT_OK;
    if (status == DT_OK) {
        status = dt_check_size_and_op(call, error);
    }
    if (status != DT_OK) {
        return status;
    }
    return function_of(call->op) ? check_call(call, error) : refuse_operation(call, error);
}

dt_status dt_multiply_add(const dt_call *call, const dt_view *addend, const dt_rules *rules,
                          dt_error *error) {
    dt_accumulator model;
    dt_status status = check_all(call, rules, error);
    status = status == DT_OK ? dt_accumulator_of(call, rules, &model, error) : status;
    if (status != DT_OK) {
        return status;
    }
    if (call->op != DT_OP_MATMUL || !model.block || !dt_is(addend->dtype, DT_FLOATS)) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "an addend needs a matmul of real floats and an accumulator, such as h100");
    }
    const dt_view *out = &call->out[0], *read[] = {&call->in[0], &call->in[1], addend};
    dt_outline outline = {DT_NO_DTYPE, out->rank, {0}};
    memcpy(outline.shape, out->shape, sizeof outline.shape);
    status = dt_outline_check_size(call, addend->rank, addend->shape, addend->dtype, error);
    status = status == DT_OK ? dt_outline_match(call, "addend", addend, &outline, error) : status;
    status = status == DT_OK ? check_memory(call, addend, false, error) : status;
    for (int i = 0; status == DT_OK && i < 3; i++) {
        if (dt_view_count(read[i]) > 0 && is_at_risk(call, read[i])) {
            return dt_fail(error, DT_ERROR_VALUE,
                           "matmul: the output overlaps an operand; use a separate output");
        }
    }
    return status == DT_OK ? dt_compute_real_product(call, addend, rules, error) : status;
}

dt_status dt_compute(const dt_call *call, const dt_rules *rules, dt_error *error) {
    dt_status status = check_all(call, rules, error);
    if (status != DT_OK) {
        return status;
    }
    dt_form_function *function = function_of(call->op);
    rules = rules ? rules : &dt_plain_rules;
    for (int i = 0; i < dt_operation_of(call->op)->inputs; i++) {
        if (is_at_risk(call, dt_call_input(call, i))) {
            return compute_from_copies(function, call, rules, error);
        }
    }
    return function(call, rules, error);
}

dt_status dt_compute_wide(const dt_call *call, dt_error *error) {
    if (dt_check_size_and_op(call, NULL) != DT_OK || call->op != DT_OP_SCALED_MATMUL ||
        call->out[0].dtype != DT_F64) {
        return dt_compute(call, NULL, error);
    }
    dt_call checked = dt_call_copy(call);
    checked.out[0].dtype = checked.dtype = DT_F32;
    dt_status status = check_call(&checked, error);
    status = status == DT_OK ? check_memory(call, &call->out[0], true, error) : status;
    return status == DT_OK
               ? compute_from_copies(dt_compute_scaled_matmul, call, &dt_plain_rules, error)
               : status;
}

double dt_to_double(dt_dtype dtype, const void *element) {
    dt_codec f64 = dt_codec_plain(DT_F64);
    if (dt_size(dtype) == 0) {
        return dt_exact_to_double(dt_exact_nan(), &f64);
    }
    dt_decoder decoder = dt_decoder_of(dtype, &dt_plain_rules);
    return dt_exact_to_double(dt_decode_word(dt_word_load(dtype, element), &decoder), &f64);
}
