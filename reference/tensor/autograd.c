/* Records how tensors were made, and walks that graph backward. */
#include "object.h"

dt_status dt_tensor_require_grad(dt_tensor *tensor, dt_error *error) {
    DT_TRY(dt_need_tensor(tensor, error));
    if (!dt_is(tensor->view.dtype, DT_KIND_FLOAT)) {
        return dt_fail(error, DT_ERROR_DTYPE,
                       "%s has no gradients; cast the tensor to f16, bf16, f32 or f64 first",
                       dt_name(tensor->view.dtype));
    }
    tensor->tracked = tensor->wants_grad = true;
    return DT_OK;
}

dt_tensor *dt_tensor_grad(const dt_tensor *tensor) {
    return tensor ? tensor->grad : NULL;
}

void dt_tensor_clear_grad(dt_tensor *tensor) {
    if (tensor) {
        dt_tensor_release(tensor->grad);
        tensor->grad = NULL;
    }
}

dt_status dt_tensor_detach(dt_tensor *tensor, dt_tensor **result, dt_error *error) {
    DT_TRY(dt_begin(tensor, result, error));
    return dt_new_alias(tensor, &tensor->view, result, error);
}

static dt_tensor *tracked_input(const dt_origin *origin, int input) {
    dt_tensor *tensor = origin->inputs[input].tensor;
    return tensor && tensor->tracked ? tensor : NULL;
}

dt_status dt_track(dt_tensor *result, const dt_origin *origin, dt_error *error) {
    dt_dtype dtype = result->view.dtype;
    bool flows = false;
    for (int input = 0; input < DT_INPUTS_END; input++) {
        flows = flows || tracked_input(origin, input);
    }
    if (!flows || dt_is(dtype, DT_KIND_BOOL | DT_INTEGERS)) {
        return DT_OK;
    }
    /* To stop tracking here would leave a gradient silently short of one term. */
    if (!dt_is(dtype, DT_KIND_FLOAT)) {
        return dt_fail(
            error, DT_ERROR_DTYPE,
            "%s would carry a gradient into %s, which has none; detach the operand first",
            dt_operation_of(origin->op)->name, dt_name(dtype));
    }
    result->tracked = true;
    result->origin = *origin;
    for (int input = 0; input < DT_INPUTS_END; input++) {
        dt_tensor_retain(origin->inputs[input].tensor);
    }
    return DT_OK;
}

/* Lists, through `next`, every tracked tensor that `loss` comes from, and counts the uses of each.
 */
static void list_graph(dt_tensor *loss) {
    dt_tensor *last = loss;
    loss->next = NULL;
    for (dt_tensor *tensor = loss; tensor; tensor = tensor->next) {
        for (int index = 0; index < DT_INPUTS_END; index++) {
            dt_tensor *input = tracked_input(&tensor->origin, index);
            if (input && input->consumers++ == 0) {
                input->next = NULL;
                last = last->next = input;
            }
        }
    }
}

static dt_status add_incoming(dt_tensor *tensor, dt_tensor *term, dt_error *error) {
    if (!tensor->incoming) {
        tensor->incoming = dt_tensor_retain(term);
        return DT_OK;
    }
    dt_call add = dt_call_of(DT_OP_ADD);
    dt_operand terms[DT_MAX_INPUTS] = {dt_of(tensor->incoming), dt_of(term)};
    dt_status status = dt_evaluate(&add, terms, NULL, tensor->device, &tensor->incoming, error);
    dt_tensor_release(terms[0].tensor);
    return status;
}

/* Hands a complete gradient on to the inputs, and lists those that it completes as ready. */
static dt_status pass_on(dt_tensor *tensor, dt_tensor **ready, dt_error *error) {
    for (int index = 0; index < DT_INPUTS_END; index++) {
        dt_tensor *input = tracked_input(&tensor->origin, index), *term = NULL;
        if (!input) {
            continue;
        }
        DT_TRY(dt_input_gradient(tensor, tensor->incoming, index, &term, error));
        dt_status status = add_incoming(input, term, error);
        dt_tensor_release(term);
        DT_TRY(status);
        if (--input->consumers == 0) {
            input->next_ready = *ready;
            *ready = input;
        }
    }
    return DT_OK;
}

/* Leaves, in `incoming`, the new gradient of each tensor that wants one. */
static dt_status propagate(dt_tensor *loss, dt_error *error) {
    dt_spec spec = {.rank = loss->view.rank, .dtype = loss->view.dtype, .device = loss->device};
    for (int axis = 0; axis < spec.rank; axis++) {
        spec.shape[axis] = 1;
    }
    DT_TRY(dt_tensor_from(&spec, DT_F64, &(double){1}, 1, &loss->incoming, error));
    loss->next_ready = NULL;
    for (dt_tensor *ready = loss; ready;) {
        dt_tensor *tensor = ready;
        ready = tensor->next_ready;
        DT_TRY(pass_on(tensor, &ready, error));
        if (!tensor->wants_grad) {
            dt_tensor_release(tensor->incoming);
            tensor->incoming = NULL;
        } else if (tensor->grad) {
            DT_TRY(add_incoming(tensor, tensor->grad, error));
        }
    }
    return DT_OK;
}

dt_status dt_tensor_backward(dt_tensor *loss, dt_error *error) {
    DT_TRY(dt_need_tensor(loss, error));
    if (dt_view_count(&loss->view) != 1) {
        return dt_fail(error, DT_ERROR_SHAPE, "the loss has %lld elements; reduce it to one first",
                       (long long)dt_view_count(&loss->view));
    }
    if (!loss->tracked) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "no gradient flows from this loss; call dt_tensor_require_grad on a float "
                       "tensor before using it");
    }
    list_graph(loss);
    dt_status status = propagate(loss, error);
    for (dt_tensor *tensor = loss; tensor; tensor = tensor->next) {
        if (status == DT_OK && tensor->wants_grad) {
            dt_tensor_clear_grad(tensor);
            tensor->grad = dt_tensor_retain(tensor->incoming);
        }
        dt_tensor_release(tensor->incoming);
        tensor->incoming = NULL;
        tensor->consumers = 0;
    }
    return status;
}
