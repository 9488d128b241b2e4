#include "shapes.h"

typedef struct shape {
    int rank;
    int64_t lengths[DT_MAX_RANK];
} shape;

static shape shape_of(const dt_view *view) {
    shape result = {view->rank, {0}};
    for (int axis = 0; axis < view->rank; axis++) {
        result.lengths[axis] = view->shape[axis];
    }
    return result;
}

static bool has_shape(const dt_view *view, const shape *wanted) {
    bool same = view->rank == wanted->rank;
    for (int axis = 0; same && axis < view->rank; axis++) {
        same = view->shape[axis] == wanted->lengths[axis];
    }
    return same;
}

/* Whether all but the last `skipped` axes of `view` broadcast to those of `whole`. */
static bool broadcasts(const dt_view *view, const dt_view *whole, int skipped) {
    bool fits = view->rank <= whole->rank;
    for (int axis = 0; fits && axis < view->rank - skipped; axis++) {
        int64_t length = view->shape[axis];
        fits = length == 1 || length == whole->shape[axis + whole->rank - view->rank];
    }
    return fits;
}

static bool fits_pointwise(const dt_call *call) {
    bool fits = true;
    for (int input = 0; input < dt_operation_of(call->op)->inputs; input++) {
        fits = fits && broadcasts(dt_call_input(call, input), &call->out[0], 0);
    }
    return fits;
}

static bool fits_reduction(const dt_call *call) {
    shape kept = {0, {0}};
    for (int axis = 0; call->axis != DT_NO_AXIS && axis < call->in[0].rank; axis++) {
        if (axis != call->axis) {
            kept.lengths[kept.rank++] = call->in[0].shape[axis];
        }
    }
    return has_shape(&call->out[0], &kept);
}

/* The output is shaped as x. A norm's epsilon is 0-d, and its other inputs are as long as a row. */
static bool fits_rows(const dt_call *call) {
    shape data = shape_of(&call->in[0]);
    bool fits = data.rank > 0 && has_shape(&call->out[0], &data);
    for (int input = 1; fits && input < dt_operation_of(call->op)->inputs; input++) {
        shape wanted = {dt_role_of(call->op, input) != DT_ROLE_EPSILON,
                        {data.lengths[data.rank - 1]}};
        fits = has_shape(dt_call_input(call, input), &wanted);
    }
    return fits;
}

static bool fits_matmul(const dt_view *a, const dt_view *b, const dt_view *y) {
    return a->rank >= 2 && b->rank >= 2 && broadcasts(a, y, 2) && broadcasts(b, y, 2) &&
           a->shape[a->rank - 1] == b->shape[b->rank - 2] &&
           a->shape[a->rank - 2] == y->shape[y->rank - 2] &&
           b->shape[b->rank - 1] == y->shape[y->rank - 1];
}

static bool fits_scaled(const dt_call *call) {
    int form = dt_operation_of(call->op)->form;
    int64_t block = dt_call_block_size(call);
    shape data = shape_of(&call->in[0]), scales = {0, {0}};
    if (block > 0) {
        int64_t length = data.lengths[call->axis];
        scales = data;
        scales.lengths[call->axis] = length / block + (length % block != 0);
    } else if (call->axis != DT_NO_AXIS) {
        scales.lengths[scales.rank++] = data.lengths[call->axis];
    }
    int tensor_scale = dt_input_with_role(call->op, DT_ROLE_TENSOR_SCALE);
    bool has_zero_points = form == DT_FORM_QUANTIZE || form == DT_FORM_DEQUANTIZE;
    return has_shape(&call->out[0], &data) &&
           has_shape(dt_operation_of(call->op)->outputs == 2 ? &call->out[1] : &call->in[1],
                     &scales) &&
           (!has_zero_points || has_shape(&call->in[2], &scales)) &&
           (tensor_scale < 0 || call->in[tensor_scale].rank == 0);
}

/* The first input's rows are whole blocks. */
static bool fits_blocks(const dt_call *call) {
    const dt_block_info *block = dt_block_of(dt_call_block_format(call));
    const dt_view *x = &call->in[1], *y = &call->out[0];
    bool encodes = call->op == DT_OP_BLOCK_QUANTIZE;
    shape other = shape_of(&call->in[0]);
    int64_t *last = &other.lengths[other.rank - 1];
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): dt_support_takes has checked the format */
    if (__builtin_mul_overflow(*last / (encodes ? block->elements : block->bytes),
                               encodes ? block->bytes : block->elements, last)) {
        return false;
    }
    if (call->op != DT_OP_BLOCK_MATMUL) {
        return has_shape(y, &other);
    }
    return other.rank == 2 && x->rank == 2 && x->shape[0] == *last &&
           has_shape(y, &(shape){2, {other.lengths[0], x->shape[1]}});
}

static bool fits_random_bits(const dt_call *call) {
    shape data = shape_of(&call->in[0]);
    return has_shape(&call->in[1], &data) && has_shape(&call->out[0], &data);
}

static int64_t packed_bytes(const dt_view *elements) {
    int64_t count = dt_view_count(elements), bits = dt_format_of(elements->dtype)->bits;
    return count / 8 * bits + (count % 8 * bits + 7) / 8;
}

bool dt_support_shapes_fit(const dt_call *call) {
    const dt_view *x = &call->in[0], *y = &call->out[0];
    switch (dt_operation_of(call->op)->form) {
    case DT_FORM_CAST:
    case DT_FORM_ELEMENTWISE:
        return fits_pointwise(call);
    case DT_FORM_REDUCE:
        return fits_reduction(call);
    case DT_FORM_ALONG_AXIS:
    case DT_FORM_NORM:
        return fits_rows(call);
    case DT_FORM_MATMUL:
        return fits_matmul(x, &call->in[1], y);
    case DT_FORM_SCALED_MATMUL:
        return x->rank == 2 && call->in[1].rank == 2 && y->rank == 2 &&
               fits_matmul(x, &call->in[1], y);
    case DT_FORM_QPARAMS:
        return y->rank == 0 && call->out[1].rank == 0;
    case DT_FORM_PACK:
        return y->rank == 1 && y->shape[0] == packed_bytes(x);
    case DT_FORM_UNPACK:
        return x->rank == 1 && y->rank == 1 && y->shape[0] == call->count &&
               x->shape[0] >= packed_bytes(y);
    case DT_FORM_QUANTIZE:
    case DT_FORM_DEQUANTIZE:
    case DT_FORM_MX_QUANTIZE:
    case DT_FORM_MX_DEQUANTIZE:
    case DT_FORM_NVFP4:
    case DT_FORM_NVFP4_QUANTIZE:
        return fits_scaled(call);
    case DT_FORM_BLOCK_ENCODE:
    case DT_FORM_BLOCK_DECODE:
    case DT_FORM_BLOCK_MATMUL:
        return fits_blocks(call);
    case DT_FORM_STOCHASTIC:
        return fits_random_bits(call);
    default:
        return false;
    }
}
