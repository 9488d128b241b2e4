/* Runs an operation of the table on tensors. */
#include "object.h"

static dt_view operand_view(const dt_operand *operand) {
    if (operand->tensor) {
        return operand->tensor->view;
    }
    dt_view view = dt_dense_view((void *)&operand->scalar, operand->dtype, 0, NULL);
    view.flags = DT_HOST_SCALAR;
    return view;
}

/* Leaves every result NULL unless the status is DT_OK. */
static dt_status keep_all_if_ok(dt_status status, dt_op op, dt_tensor **results) {
    for (int output = 0; output < dt_operation_of(op)->outputs; output++) {
        dt_keep_if_ok(status, &results[output]);
    }
    return status;
}

static dt_status prepare(dt_call *call, const dt_operand *inputs, const dt_rules *rules,
                         dt_error *error) {
    for (int input = 0; input < dt_operation_of(call->op)->inputs; input++) {
        dt_call_set_input(call, input, operand_view(&inputs[input]));
    }
    return dt_prepare(call, rules, error);
}

/* Allocates the outputs of a prepared call into results that are NULL, and computes them. */
static dt_status compute(dt_call *call, const dt_rules *rules, dt_device device,
                         dt_tensor **results, dt_error *error) {
    for (int output = 0; output < dt_operation_of(call->op)->outputs; output++) {
        DT_TRY(dt_new_tensor(&call->out[output], device, &results[output], error));
        call->out[output] = results[output]->view;
    }
    return dt_compute(call, rules, error);
}

dt_status dt_evaluate(const dt_call *parameters, const dt_operand *inputs, const dt_rules *rules,
                      dt_device device, dt_tensor **result, dt_error *error) {
    dt_call call = dt_call_copy(parameters);
    *result = NULL;
    DT_TRY(prepare(&call, inputs, rules, error));
    return dt_keep_if_ok(compute(&call, rules, device, result, error), result);
}

static dt_status check_inputs(dt_op op, const dt_operand *inputs, dt_device *device,
                              dt_error *error) {
    const dt_operation *operation = dt_operation_of(op);
    const dt_tensor *first = NULL;
    for (int input = 0; input < operation->inputs; input++) {
        const dt_tensor *tensor = inputs[input].tensor;
        if (!tensor && inputs[input].dtype != DT_NO_DTYPE) {
            continue;
        }
        DT_TRY(dt_need_tensor(tensor, error));
        if (tensor->quantization.scale && operation->takes != DT_TAKES_CODES) {
            return dt_fail(error, DT_ERROR_DTYPE,
                           "%s does not take quantized %s codes; dequantize them first",
                           operation->name, dt_name(tensor->view.dtype));
        }
        first = first ? first : tensor;
        /* Scales and zero points are parameters, and may come from any device. */
        bool is_parameter =
            operation->form == DT_FORM_QUANTIZE || operation->form == DT_FORM_DEQUANTIZE;
        if (tensor->device != first->device && !is_parameter) {
            return dt_fail(error, DT_ERROR_DEVICE,
                           "%s has operands on %s and %s; move one with dt_tensor_to_device",
                           operation->name, dt_device_name(first->device),
                           dt_device_name(tensor->device));
        }
    }
    *device = first ? first->device : DT_DEVICE_CPU;
    return DT_OK;
}

/* Has the result remember its scale and zero point, or the inputs that gradients flow to. */
static dt_status remember(dt_tensor *result, const dt_call *call, const dt_operand *inputs,
                          dt_error *error) {
    const dt_operation *operation = dt_operation_of(call->op);
    if (operation->form == DT_FORM_QUANTIZE) {
        return dt_carry_quantization(result, call, inputs, error);
    }
    if (!dt_op_is_pointwise(call->op) && !dt_op_has_rows(call->op) && !dt_op_is_product(call->op)) {
        return DT_OK;
    }
    dt_origin origin = {.op = call->op, .axis = call->axis};
    for (int input = 0; input < operation->inputs; input++) {
        origin.inputs[input] = inputs[input];
    }
    return dt_track(result, &origin, error);
}

dt_status dt_tensor_apply(const dt_call *call, const dt_operand *inputs, dt_tensor **results,
                          dt_error *error) {
    DT_TRY(dt_clear_result(results, error));
    DT_TRY(dt_need(call, "call", error));
    if (call->size < DT_CALL_FIRST_SIZE) {
        return dt_fail(error, DT_ERROR_VALUE, "the call's size is %u; start from dt_call_of()",
                       call->size);
    }
    int outputs = dt_operation_of(call->op)->outputs;
    if (outputs == 0) {
        return dt_fail(error, DT_ERROR_VALUE, "cannot apply operation %d; use a DT_OP_ constant",
                       call->op);
    }
    for (int output = 1; output < outputs; output++) {
        results[output] = NULL;
    }
    DT_TRY(dt_need(inputs, "inputs", error));
    dt_device device = DT_DEVICE_CPU;
    dt_rules rules = dt_thread_rules();
    DT_TRY(dt_call_check(call, error));
    dt_call prepared = dt_call_copy(call);
    DT_TRY(check_inputs(call->op, inputs, &device, error));
    DT_TRY(prepare(&prepared, inputs, &rules, error));
    DT_TRY(dt_check_device(device, prepared.out[0].dtype, error));
    dt_status status = compute(&prepared, &rules, device, results, error);
    status = status ? status : remember(results[0], call, inputs, error);
    return keep_all_if_ok(status, call->op, results);
}

/* `fits` says whether the operation is of the form that the caller's function stands for. */
static dt_status apply_if(bool fits, const dt_call *call, const dt_operand *inputs,
                          dt_tensor **result, dt_error *error) {
    if (!fits) {
        DT_TRY(dt_clear_result(result, error));
        return dt_fail(error, DT_ERROR_VALUE,
                       "the operation %s takes other arguments; call dt_tensor_apply for it",
                       dt_operation_of(call->op)->name);
    }
    return dt_tensor_apply(call, inputs, result, error);
}

static bool is_elementwise(dt_op op, int inputs) {
    return dt_operation_of(op)->form == DT_FORM_ELEMENTWISE &&
           dt_operation_of(op)->inputs == inputs;
}

dt_status dt_tensor_cast(dt_tensor *x, dt_dtype dtype, dt_tensor **result, dt_error *error) {
    dt_call call = dt_call_of(DT_OP_CAST);
    call.dtype = dtype;
    return dt_tensor_apply(&call, (dt_operand[DT_MAX_INPUTS]){dt_of(x)}, result, error);
}

dt_status dt_tensor_unary(dt_op op, dt_tensor *x, dt_tensor **result, dt_error *error) {
    dt_call call = dt_call_of(op);
    return apply_if(is_elementwise(op, 1), &call, (dt_operand[DT_MAX_INPUTS]){dt_of(x)}, result,
                    error);
}

dt_status dt_tensor_binary(dt_op op, dt_operand a, dt_operand b, dt_tensor **result,
                           dt_error *error) {
    dt_call call = dt_call_of(op);
    bool fits = is_elementwise(op, 2) || op == DT_OP_MATMUL;
    return apply_if(fits, &call, (dt_operand[DT_MAX_INPUTS]){a, b}, result, error);
}

dt_status dt_tensor_ternary(dt_op op, dt_operand a, dt_operand b, dt_operand c, dt_tensor **result,
                            dt_error *error) {
    dt_call call = dt_call_of(op);
    return apply_if(is_elementwise(op, 3), &call, (dt_operand[DT_MAX_INPUTS]){a, b, c}, result,
                    error);
}

dt_status dt_tensor_where(dt_tensor *condition, dt_operand a, dt_operand b, dt_tensor **result,
                          dt_error *error) {
    dt_call call = dt_call_of(DT_OP_WHERE);
    return dt_tensor_apply(&call, (dt_operand[DT_MAX_INPUTS]){dt_of(condition), a, b}, result,
                           error);
}

dt_status dt_tensor_reduce(dt_op op, dt_tensor *x, int32_t axis, dt_tensor **result,
                           dt_error *error) {
    dt_call call = dt_call_of(op);
    call.axis = axis;
    bool fits = dt_operation_of(op)->form == DT_FORM_REDUCE;
    return apply_if(fits, &call, (dt_operand[DT_MAX_INPUTS]){dt_of(x)}, result, error);
}

dt_status dt_tensor_along_axis(dt_op op, dt_tensor *x, int32_t axis, dt_tensor **result,
                               dt_error *error) {
    dt_call call = dt_call_of(op);
    call.axis = axis;
    bool fits = dt_operation_of(op)->form == DT_FORM_ALONG_AXIS;
    return apply_if(fits, &call, (dt_operand[DT_MAX_INPUTS]){dt_of(x)}, result, error);
}

dt_status dt_tensor_rms_norm(dt_tensor *x, dt_tensor *weight, double epsilon, dt_tensor **result,
                             dt_error *error) {
    dt_call call = dt_call_of(DT_OP_RMS_NORM);
    dt_operand inputs[DT_MAX_INPUTS] = {dt_of(x), dt_of(weight), dt_of_float(epsilon)};
    return dt_tensor_apply(&call, inputs, result, error);
}

dt_status dt_tensor_layer_norm(dt_tensor *x, dt_tensor *weight, dt_tensor *bias, double epsilon,
                               dt_tensor **result, dt_error *error) {
    dt_call call = dt_call_of(DT_OP_LAYER_NORM);
    dt_operand inputs[DT_MAX_INPUTS] = {dt_of(x), dt_of(weight), dt_of(bias), dt_of_float(epsilon)};
    return dt_tensor_apply(&call, inputs, result, error);
}
