#include "signature.h"

#include <inttypes.h>

static dt_status check_input(const dt_call *call, int index, dt_error *error) {
    const dt_view *view = dt_call_input(call, index);
    int role = dt_role_of(call->op, index);
    if (dt_size(view->dtype) == 0) {
        return dt_fail(error, DT_ERROR_DTYPE, "%s: input %d has the unknown dtype id %d",
                       dt_call_name(call), index, view->dtype);
    }
    if (role == DT_ROLE_CONDITION && view->dtype != DT_BOOL) {
        return dt_fail(error, DT_ERROR_DTYPE, "%s: the condition is %s; cast it to bool",
                       dt_call_name(call), dt_name(view->dtype));
    }
    if (role == DT_ROLE_BLOCKS && view->dtype != DT_U8) {
        return dt_fail(error, DT_ERROR_DTYPE, "%s: the blocks are %s; give their bytes, as u8",
                       dt_call_name(call), dt_name(view->dtype));
    }
    if (role == DT_ROLE_VALUE && !dt_op_takes(call->op, view->dtype)) {
        return dt_fail(error, DT_ERROR_DTYPE, "%s does not take %s; %s it first",
                       dt_call_name(call), dt_name(view->dtype),
                       dt_is(view->dtype, DT_KIND_QUANTIZED) ? "dequantize" : "cast");
    }
    if ((view->flags & DT_HOST_SCALAR) && view->rank != 0) {
        return dt_fail(error, DT_ERROR_SHAPE, "%s: input %d is a host scalar, so must have rank 0",
                       dt_call_name(call), index);
    }
    return dt_outline_check_size(call, view->rank, view->shape, view->dtype, error);
}

static dt_status check_requested_dtype(const dt_call *call, dt_error *error) {
    const dt_operation *operation = dt_operation_of(call->op);
    if (operation->gives != DT_GIVES_REQUESTED && operation->form != DT_FORM_QPARAMS) {
        return DT_OK;
    }
    if (dt_size(call->dtype) == 0) {
        return dt_fail(error, DT_ERROR_DTYPE, "%s needs a target dtype, and id %d is not one",
                       operation->name, call->dtype);
    }
    if (!dt_op_takes_target(call->op, call->dtype)) {
        return dt_fail(error, DT_ERROR_DTYPE, "%s cannot target %s; %s", operation->name,
                       dt_name(call->dtype),
                       operation->form == DT_FORM_CAST         ? "use quantize"
                       : operation->form == DT_FORM_STOCHASTIC ? "use a float of 16 bits or fewer"
                       : dt_op_is_product(call->op)            ? "use f32, bf16 or f16"
                                                    : "docs/quantization.md lists the code dtypes");
    }
    return DT_OK;
}

static dt_status check_axis(const dt_call *call, dt_error *error) {
    if (call->axis == DT_NO_AXIS) {
        return dt_fail(error, DT_ERROR_SHAPE, "%s needs the axis that its %s lie along",
                       dt_call_name(call),
                       dt_operation_of(call->op)->form == DT_FORM_ALONG_AXIS ? "rows" : "blocks");
    }
    if (call->axis < 0 || call->axis >= call->in[0].rank) {
        return dt_fail(error, DT_ERROR_SHAPE, "%s: shape %s has no axis %d; axes count from 0",
                       dt_call_name(call),
                       dt_shape_text_of(call->in[0].rank, call->in[0].shape).text, call->axis);
    }
    return DT_OK;
}

/* Broadcasts the first `inputs` inputs together, less the last `skipped` axes of each. */
static dt_status broadcast(const dt_call *call, int inputs, int skipped, dt_outline *result,
                           dt_error *error) {
    int rank = 0;
    for (int i = 0; i < inputs; i++) {
        rank = dt_call_input(call, i)->rank > rank ? dt_call_input(call, i)->rank : rank;
    }
    result->rank = rank;
    for (int axis = 0; axis < rank - skipped; axis++) {
        const dt_view *widest = NULL;
        result->shape[axis] = 1;
        for (int i = 0; i < inputs; i++) {
            const dt_view *view = dt_call_input(call, i);
            int own = axis - (rank - view->rank);
            if (own < 0 || view->shape[own] == 1) {
                continue;
            }
            if (widest && view->shape[own] != result->shape[axis]) {
                return dt_fail(error, DT_ERROR_SHAPE, "%s: shapes %s and %s do not broadcast",
                               dt_call_name(call),
                               dt_shape_text_of(widest->rank, widest->shape).text,
                               dt_shape_text_of(view->rank, view->shape).text);
            }
            widest = view;
            result->shape[axis] = view->shape[own];
        }
    }
    return DT_OK;
}

static dt_status outline_reduction(const dt_call *call, dt_outline *result, dt_error *error) {
    if (call->axis == DT_NO_AXIS) {
        return DT_OK;
    }
    for (int axis = 0; axis < call->in[0].rank; axis++) {
        if (axis != call->axis) {
            result->shape[result->rank++] = call->in[0].shape[axis];
        }
    }
    return check_axis(call, error);
}

/* Checks the inputs of a norm that are not values: a weight, perhaps a bias, and an epsilon. */
static dt_status check_norm(const dt_call *call, dt_error *error) {
    static const dt_outline epsilon = {DT_F64, 0, {0}};
    const dt_view *x = &call->in[0];
    if (x->rank == 0) {
        return dt_fail(error, DT_ERROR_SHAPE, "%s works along the last axis, and shape [] has none",
                       dt_call_name(call));
    }
    const dt_outline row = {x->dtype, 1, {x->shape[x->rank - 1]}};
    dt_status status = DT_OK;
    for (int i = 1; status == DT_OK && i < dt_operation_of(call->op)->inputs; i++) {
        int role = dt_role_of(call->op, i);
        status = role == DT_ROLE_EPSILON
                     ? dt_outline_match(call, "epsilon", &call->in[i], &epsilon, error)
                     : dt_outline_match(call, role == DT_ROLE_WEIGHT ? "weight" : "bias",
                                        &call->in[i], &row, error);
    }
    return status;
}

static dt_status outline_matmul(const dt_call *call, dt_outline *result, dt_error *error) {
    const dt_view *a = &call->in[0], *b = &call->in[1];
    if (a->rank < 2 || b->rank < 2 || a->shape[a->rank - 1] != b->shape[b->rank - 2]) {
        return dt_fail(error, DT_ERROR_SHAPE,
                       "matmul: shapes %s and %s do not fit [..., m, k] and [..., k, n]",
                       dt_shape_text_of(a->rank, a->shape).text,
                       dt_shape_text_of(b->rank, b->shape).text);
    }
    dt_status status = broadcast(call, 2, 2, result, error);
    result->shape[result->rank - 2] = a->shape[a->rank - 2];
    result->shape[result->rank - 1] = b->shape[b->rank - 1];
    return status;
}

static dt_status check_product_scale(const dt_call *call, int operand, dt_error *error) {
    const dt_view *x = &call->in[operand], *scale = &call->in[2 + operand];
    const char name = "ab"[operand];
    if (!dt_op_takes_scale(call->op, scale->dtype)) {
        return dt_fail(error, DT_ERROR_DTYPE,
                       "scaled_matmul: %c_scale is %s; use f32, f16, bf16, f8e8m0 or f8e4m3fn",
                       name, dt_name(scale->dtype));
    }
    bool divides = scale->rank == 0 || scale->rank == 2;
    for (int axis = 0; divides && axis < scale->rank; axis++) {
        divides = scale->shape[axis] ? x->shape[axis] % scale->shape[axis] == 0 : !x->shape[axis];
    }
    if (!divides) {
        return dt_fail(error, DT_ERROR_SHAPE,
                       "scaled_matmul: %c_scale has shape %s, which does not divide %c's shape %s; "
                       "give a 0-d scale, or a 2-d one whose extents divide those",
                       name, dt_shape_text_of(scale->rank, scale->shape).text, name,
                       dt_shape_text_of(x->rank, x->shape).text);
    }
    return DT_OK;
}

static dt_status outline_scaled_matmul(const dt_call *call, dt_outline *result, dt_error *error) {
    const dt_view *a = &call->in[0], *b = &call->in[1];
    if (a->rank != 2 || b->rank != 2 || a->shape[1] != b->shape[0]) {
        return dt_fail(
            error, DT_ERROR_SHAPE, "scaled_matmul: shapes %s and %s do not fit [m, k] and [k, n]",
            dt_shape_text_of(a->rank, a->shape).text, dt_shape_text_of(b->rank, b->shape).text);
    }
    *result = (dt_outline){call->dtype, 2, {a->shape[0], b->shape[1]}};
    dt_status status = check_product_scale(call, 0, error);
    return status == DT_OK ? check_product_scale(call, 1, error) : status;
}

/* The scales that go with the first input: one, one for each position of the axis, or one a block.
 */
static dt_status outline_scales(const dt_call *call, dt_dtype dtype, dt_outline *scales,
                                dt_error *error) {
    bool blocked = call->op != DT_OP_QUANTIZE && call->op != DT_OP_DEQUANTIZE;
    *scales = (dt_outline){dtype, 0, {0}};
    if (!blocked && call->axis == DT_NO_AXIS) {
        return DT_OK;
    }
    dt_status status = check_axis(call, error);
    if (status != DT_OK) {
        return status;
    }
    int64_t length = call->in[0].shape[call->axis], block = dt_call_block_size(call);
    if (!blocked) {
        *scales = (dt_outline){dtype, 1, {length}};
        return DT_OK;
    }
    if (block < 1) {
        return dt_fail(error, DT_ERROR_SHAPE, "%s: the block size is %" PRId64 "; give 1 or more",
                       dt_call_name(call), block);
    }
    *scales = dt_outline_like(&call->in[0], dtype);
    scales->shape[call->axis] = length / block + (length % block != 0);
    return DT_OK;
}

/* Checks the inputs that are not values: scales of `dtype`, zero points and a tensor scale. */
static dt_status check_scales(const dt_call *call, dt_dtype dtype, dt_error *error) {
    static const dt_outline tensor_scale = {DT_F32, 0, {0}};
    dt_outline scales;
    dt_status status = outline_scales(call, dtype, &scales, error);
    for (int i = 0; status == DT_OK && i < dt_operation_of(call->op)->inputs; i++) {
        const dt_view *view = dt_call_input(call, i);
        int role = dt_role_of(call->op, i);
        scales.dtype = role == DT_ROLE_ZERO_POINT ? DT_I32 : dtype;
        if (role == DT_ROLE_SCALE) {
            status = dt_outline_match(call, "scale", view, &scales, error);
        } else if (role == DT_ROLE_ZERO_POINT) {
            status = dt_outline_match(call, "zero point", view, &scales, error);
        } else if (role == DT_ROLE_TENSOR_SCALE) {
            status = dt_outline_match(call, "tensor scale", view, &tensor_scale, error);
        }
    }
    return status;
}

static dt_status check_affine_scales(const dt_call *call, dt_error *error) {
    dt_dtype dtype = call->in[1].dtype;
    if (!dt_op_takes_scale(call->op, dtype)) {
        return dt_fail(error, DT_ERROR_DTYPE, "%s: the scale is %s; use f32, f16 or bf16",
                       dt_call_name(call), dt_name(dtype));
    }
    return check_scales(call, dtype, error);
}

static int64_t packed_bytes(int64_t count, dt_dtype dtype) {
    int bits = dt_format_of(dtype)->bits;
    return count / 8 * bits + (count % 8 * bits + 7) / 8;
}

static dt_status outline_unpack(const dt_call *call, dt_outline *result, dt_error *error) {
    const dt_view *bytes = &call->in[0];
    if (call->count < 0 || bytes->rank != 1 ||
        bytes->shape[0] < packed_bytes(call->count, call->dtype)) {
        return dt_fail(error, DT_ERROR_SHAPE,
                       "unpack: cannot read %" PRId64 " elements of %s from bytes of shape %s",
                       call->count, dt_name(call->dtype),
                       dt_shape_text_of(bytes->rank, bytes->shape).text);
    }
    *result = (dt_outline){call->dtype, 1, {call->count}};
    return DT_OK;
}

/* The last axis of the first input, as bytes if it is elements and as elements if it is bytes. */
static dt_status outline_blocks(const dt_call *call, dt_outline *result, dt_error *error) {
    const dt_block_info *block = dt_block_of(dt_call_block_format(call));
    const dt_view *x = &call->in[0];
    if (block->elements == 0) {
        return dt_fail(error, DT_ERROR_VALUE,
                       "%s: unknown block format id %d; ids run from 1 to %d", dt_call_name(call),
                       dt_call_block_format(call), DT_BLOCK_FORMAT_END - 1);
    }
    bool encodes = call->op == DT_OP_BLOCK_QUANTIZE;
    int from = encodes ? block->elements : block->bytes,
        to = encodes ? block->bytes : block->elements;
    if (x->rank == 0 || x->shape[x->rank - 1] % from != 0) {
        return dt_fail(error, DT_ERROR_SHAPE,
                       "%s: the rows of shape %s are not whole blocks; a block of %s has %d %s",
                       dt_call_name(call), dt_shape_text_of(x->rank, x->shape).text, block->name,
                       from, encodes ? "elements" : "bytes");
    }
    *result = dt_outline_like(x, encodes ? DT_U8 : DT_F32);
    int64_t *length = &result->shape[x->rank - 1];
    if (__builtin_mul_overflow(*length / from, to, length)) {
        return dt_fail(error, DT_ERROR_SHAPE, "%s: shape %s has too many blocks",
                       dt_call_name(call), dt_shape_text_of(x->rank, x->shape).text);
    }
    return DT_OK;
}

static dt_status outline_block_matmul(const dt_call *call, dt_outline *result, dt_error *error) {
    const dt_view *x = &call->in[1];
    dt_status status = outline_blocks(call, result, error);
    if (status == DT_OK && (result->rank != 2 || x->rank != 2 || result->shape[1] != x->shape[0])) {
        return dt_fail(
            error, DT_ERROR_SHAPE,
            "block_matmul: the weights decode to shape %s and x has %s, which do not fit "
            "[m, k] and [k, n]",
            dt_shape_text_of(result->rank, result->shape).text,
            dt_shape_text_of(x->rank, x->shape).text);
    }
    result->shape[1] = x->shape[1];
    return status;
}

static dt_status check_random_bits(const dt_call *call, dt_error *error) {
    if (dt_call_bit_count(call) < 1 || dt_call_bit_count(call) > 32) {
        return dt_fail(error, DT_ERROR_VALUE, "%s: the bit count is %d; give 1 to 32",
                       dt_call_name(call), dt_call_bit_count(call));
    }
    const dt_outline like_x = dt_outline_like(&call->in[0], DT_U32);
    return dt_outline_match(call, "array of random bits", &call->in[1], &like_x, error);
}

static dt_status outline_form(const dt_call *call, dt_outline *outputs, dt_error *error) {
    const dt_view *x = &call->in[0];
    outputs[0].dtype = DT_NO_DTYPE;
    outputs[0].rank = 0;
    switch (dt_operation_of(call->op)->form) {
    case DT_FORM_CAST:
        outputs[0] = dt_outline_like(x, call->dtype);
        return DT_OK;
    case DT_FORM_ELEMENTWISE:
        return broadcast(call, dt_operation_of(call->op)->inputs, 0, outputs, error);
    case DT_FORM_REDUCE:
        if (dt_operation_of(call->op)->gives == DT_GIVES_INDEX) {
            outputs[0].dtype = DT_I64;
        }
        return outline_reduction(call, outputs, error);
    case DT_FORM_ALONG_AXIS:
        outputs[0] = dt_outline_like(x, DT_NO_DTYPE);
        return check_axis(call, error);
    case DT_FORM_NORM:
        outputs[0] = dt_outline_like(x, DT_NO_DTYPE);
        return check_norm(call, error);
    case DT_FORM_MATMUL:
        return outline_matmul(call, outputs, error);
    case DT_FORM_SCALED_MATMUL:
        return outline_scaled_matmul(call, outputs, error);
    case DT_FORM_QUANTIZE:
        outputs[0] = dt_outline_like(x, call->dtype);
        return check_affine_scales(call, error);
    case DT_FORM_DEQUANTIZE:
        outputs[0] = dt_outline_like(x, dt_call_float_result(call));
        return check_affine_scales(call, error);
    case DT_FORM_QPARAMS:
        outputs[0].dtype = DT_F32;
        outputs[1] = (dt_outline){DT_I32, 0, {0}};
        return DT_OK;
    case DT_FORM_MX_QUANTIZE:
        outputs[0] = dt_outline_like(x, call->dtype);
        return outline_scales(call, DT_F8E8M0, &outputs[1], error);
    case DT_FORM_MX_DEQUANTIZE:
        outputs[0] = dt_outline_like(x, DT_F32);
        return check_scales(call, DT_F8E8M0, error);
    case DT_FORM_NVFP4:
        outputs[0] = dt_outline_like(x, DT_F32);
        return check_scales(call, DT_F8E4M3FN, error);
    case DT_FORM_NVFP4_QUANTIZE: {
        outputs[0] = dt_outline_like(x, call->dtype);
        dt_status status = outline_scales(call, DT_F8E4M3FN, &outputs[1], error);
        return status == DT_OK ? check_scales(call, DT_F8E4M3FN, error) : status;
    }
    case DT_FORM_BLOCK_ENCODE:
    case DT_FORM_BLOCK_DECODE:
        return outline_blocks(call, outputs, error);
    case DT_FORM_BLOCK_MATMUL:
        return outline_block_matmul(call, outputs, error);
    case DT_FORM_STOCHASTIC:
        outputs[0] = dt_outline_like(x, call->dtype);
        return check_random_bits(call, error);
    case DT_FORM_PACK:
        outputs[0] = (dt_outline){DT_U8, 1, {packed_bytes(dt_view_count(x), x->dtype)}};
        return DT_OK;
    case DT_FORM_UNPACK:
        return outline_unpack(call, outputs, error);
    default:
        return dt_fail(error, DT_UNSUPPORTED, "the reference has no shapes for the form of %s",
                       dt_call_name(call));
    }
}

dt_status dt_check_size_and_op(const dt_call *call, dt_error *error) {
    if (call->size == 0) {
        return dt_fail(error, DT_ERROR_VALUE, "the call's size is 0; start from dt_call_of()");
    }
    dt_status status = dt_call_check(call, error);
    if (status == DT_OK && dt_operation_of(call->op)->form == 0) {
        return dt_fail(error, DT_ERROR_VALUE, "unknown operation id %d; ids run from 1 to %d",
                       call->op, DT_OP_END - 1);
    }
    return status;
}

dt_status dt_outline_outputs(const dt_call *call, dt_outline *outputs, dt_error *error) {
    dt_status status = check_requested_dtype(call, error);
    for (int i = 0; status == DT_OK && i < dt_operation_of(call->op)->inputs; i++) {
        status = check_input(call, i, error);
    }
    return status == DT_OK ? outline_form(call, outputs, error) : status;
}
