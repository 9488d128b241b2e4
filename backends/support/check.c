/* Decides whether a call is one that a backend can run as it stands. */
#include "support.h"

#include "shapes.h"

static const char *op_name(const dt_call *call) {
    return dt_operation_of(call->op)->name;
}

/* Inlined, its tests for every role would be worked out before the loop over the inputs. */
static __attribute__((noinline)) bool takes_input(const dt_call *call, int role, dt_dtype dtype) {
    dt_op op = call->op;
    switch (role) {
    case DT_ROLE_VALUE:
        return dt_op_takes(op, dtype);
    case DT_ROLE_CONDITION:
        return dtype == DT_BOOL;
    case DT_ROLE_SCALE:
        return dt_op_takes_scale(op, dtype);
    case DT_ROLE_ZERO_POINT:
        return dtype == DT_I32;
    case DT_ROLE_TENSOR_SCALE:
        return dtype == DT_F32;
    case DT_ROLE_WEIGHT:
    case DT_ROLE_BIAS:
        return dtype == call->in[0].dtype;
    case DT_ROLE_EPSILON:
        return dtype == DT_F64;
    case DT_ROLE_BLOCKS:
        return dtype == DT_U8;
    case DT_ROLE_RANDOM_BITS:
        return dtype == DT_U32;
    default:
        return false;
    }
}

dt_status dt_support_knows(const dt_call *call, dt_error *error) {
    dt_status status = dt_call_check(call, error);
    if (status == DT_OK && DT_CALL_HAS(call, descriptions) && call->descriptions[0].dtype) {
        return dt_fail(error, DT_UNSUPPORTED, "this backend has no kernel for %s of %.31s",
                       op_name(call), call->descriptions[0].name);
    }
    return status;
}

dt_status dt_support_takes(const dt_call *call, dt_error *error) {
    dt_status status = dt_support_knows(call, error);
    if (status != DT_OK) {
        return status;
    }
    const dt_operation *operation = dt_operation_of(call->op);
    if (operation->form == 0) {
        return dt_fail(error, DT_UNSUPPORTED, "operation %d is newer than this backend", call->op);
    }
    for (int input = 0; input < operation->inputs; input++) {
        dt_dtype dtype = dt_call_input(call, input)->dtype;
        if (!takes_input(call, dt_role_of(call->op, input), dtype)) {
            return dt_fail(error, DT_UNSUPPORTED, "%s does not take %s as input %d; cast it first",
                           operation->name, dt_name(dtype), input);
        }
    }
    if (dt_op_has_blocks(call->op) && dt_block_of(dt_call_block_format(call))->elements == 0) {
        return dt_fail(error, DT_UNSUPPORTED, "this backend has no block format %d",
                       dt_call_block_format(call));
    }
    bool has_dtype = operation->gives == DT_GIVES_REQUESTED || operation->form == DT_FORM_QPARAMS;
    if (has_dtype && !dt_op_takes_target(call->op, call->dtype)) {
        return dt_fail(error, DT_UNSUPPORTED, "%s does not give %s; ask for another dtype",
                       operation->name, dt_name(call->dtype));
    }
    return DT_OK;
}

static __attribute__((noinline)) bool gives_dtype(const dt_call *call, int output) {
    const dt_operation *operation = dt_operation_of(call->op);
    dt_dtype dtype = call->out[output].dtype;
    if (output == 1) {
        return dtype == (operation->form == DT_FORM_QPARAMS       ? DT_I32
                         : operation->form == DT_FORM_MX_QUANTIZE ? DT_F8E8M0
                                                                  : DT_F8E4M3FN);
    }
    switch (operation->gives) {
    case DT_GIVES_REQUESTED:
        return dtype == call->dtype;
    case DT_GIVES_COMPARISON:
    case DT_GIVES_TRUTH:
        return dtype == DT_BOOL;
    case DT_GIVES_F32:
        return dtype == dt_call_float_result(call);
    case DT_GIVES_BYTES:
        return dtype == DT_U8;
    case DT_GIVES_INDEX:
        return dtype == DT_I64;
    case DT_GIVES_FLOAT:
        return dt_op_takes(call->op, dtype) && dt_is(dtype, DT_FLOATS | DT_KIND_COMPLEX);
    case DT_GIVES_COMMON:
        return dt_op_takes(call->op, dtype);
    default:
        return dt_op_takes(call->op, dtype) && dtype != DT_BOOL;
    }
}

/* The count of bytes must fit in 63 bits, even with the empty axes left out. `*extent` gets at
 * least the bytes that a sound view spans; it is unsigned, so strides that no memory has merely
 * wrap. */
static bool is_sound(const dt_view *view, uint64_t *extent) {
    int64_t size = dt_size(view->dtype), bytes = size;
    uint64_t elements = 1;
    if (view->rank < 0 || view->rank > DT_MAX_RANK) {
        return false;
    }
    for (int axis = 0; axis < view->rank; axis++) {
        int64_t length = view->shape[axis];
        if (length == 0) {
            continue;
        }
        if (length < 0 || __builtin_mul_overflow(bytes, length, &bytes)) {
            return false;
        }
        uint64_t stride = (uint64_t)view->strides[axis];
        elements += (uint64_t)(length - 1) * (view->strides[axis] < 0 ? -stride : stride);
    }
    *extent = elements * (uint64_t)size;
    return true;
}

static dt_status check_axis(const dt_call *call, dt_error *error) {
    int form = dt_operation_of(call->op)->form;
    int64_t block = dt_call_block_size(call);
    if ((call->op == DT_OP_QUANTIZE_BLOCKED || call->op == DT_OP_DEQUANTIZE_BLOCKED) && block < 1) {
        return dt_fail(error, DT_ERROR_SHAPE, "%s: the block size is %lld; give 1 or more",
                       op_name(call), (long long)block);
    }
    bool optional =
        form == DT_FORM_REDUCE || form == DT_FORM_QUANTIZE || form == DT_FORM_DEQUANTIZE;
    bool has_axis =
        block > 0 || form == DT_FORM_ALONG_AXIS || (optional && call->axis != DT_NO_AXIS);
    if (has_axis && (call->axis < 0 || call->axis >= call->in[0].rank)) {
        return dt_fail(error, DT_ERROR_SHAPE,
                       "%s: bad axis; give one from 0 and below the rank, %d", op_name(call),
                       call->in[0].rank);
    }
    return DT_OK;
}

static dt_status check_whole_blocks(const dt_call *call, dt_error *error) {
    const dt_block_info *block = dt_block_of(dt_call_block_format(call));
    const dt_view *x = &call->in[0];
    bool encodes = call->op == DT_OP_BLOCK_QUANTIZE;
    int each = encodes ? block->elements : block->bytes;
    if (x->rank == 0 || each == 0 || x->shape[x->rank - 1] % each != 0) {
        return dt_fail(error, DT_ERROR_SHAPE,
                       "%s: a row of %lld is not whole blocks; a block of %s has %d %s",
                       op_name(call), x->rank ? (long long)x->shape[x->rank - 1] : 1, block->name,
                       each, encodes ? "elements" : "bytes");
    }
    return DT_OK;
}

static dt_status check_parameters(const dt_call *call, dt_error *error) {
    if (call->op == DT_OP_CAST_STOCHASTIC &&
        (dt_call_bit_count(call) < 1 || dt_call_bit_count(call) > 32)) {
        return dt_fail(error, DT_ERROR_VALUE, "%s: the bit count is %d; give 1 to 32",
                       op_name(call), dt_call_bit_count(call));
    }
    return dt_op_has_blocks(call->op) ? check_whole_blocks(call, error) : check_axis(call, error);
}

static dt_status check_product_scales(const dt_call *call, dt_error *error) {
    for (int operand = 0; call->op == DT_OP_SCALED_MATMUL && operand < 2; operand++) {
        const int64_t *lengths = call->in[operand].shape;
        const dt_view *scale = &call->in[2 + operand];
        bool divides = scale->rank == 0 || scale->rank == 2;
        for (int axis = 0; divides && axis < scale->rank; axis++) {
            divides = scale->shape[axis] ? lengths[axis] % scale->shape[axis] == 0 : !lengths[axis];
        }
        if (!divides) {
            return dt_fail(error, DT_ERROR_SHAPE,
                           "scaled_matmul: the shape of %c_scale does not divide [%lld, %lld]; "
                           "give a 0-d scale, or a 2-d one whose extents divide those",
                           "ab"[operand], (long long)lengths[0], (long long)lengths[1]);
        }
    }
    return DT_OK;
}

/* Few calls get here, so it stays out of the way of the others. */
static __attribute__((noinline)) bool collides(const dt_call *call, int output, int input) {
    const dt_view *out = &call->out[output], *in = dt_call_input(call, input);
    int form = dt_operation_of(call->op)->form;
    bool keeps_rows = form == DT_FORM_ALONG_AXIS || form == DT_FORM_NORM;
    bool in_place = dt_op_is_pointwise(call->op) || (keeps_rows && input == 0);
    return dt_views_collide(out, in) ||
           (!in_place && out->data == in->data && dt_view_count(out) > 0 && dt_view_count(in) > 0);
}

typedef struct extents {
    uint64_t in[DT_INPUTS_END], out[DT_MAX_OUTPUTS];
} extents;

static uint64_t distance(const dt_view *out, const dt_view *in) {
    uintptr_t a = (uintptr_t)out->data, b = (uintptr_t)in->data;
    return a > b ? a - b : b - a;
}

static dt_status check_collisions(const dt_call *call, const extents *bytes, dt_error *error) {
    const dt_operation *operation = dt_operation_of(call->op);
    for (int output = 0; output < operation->outputs; output++) {
        const dt_view *out = &call->out[output];
        for (int input = 0; input < operation->inputs; input++) {
            const dt_view *in = dt_call_input(call, input);
            /* Most views are too far apart to meet, which spares them the exact test. */
            bool near = distance(out, in) < bytes->out[output] + bytes->in[input];
            if (near && collides(call, output, input)) {
                return dt_fail(error, DT_ERROR_VALUE,
                               "%s: output %d overlaps input %d; copy the input first",
                               operation->name, output, input);
            }
        }
    }
    return DT_OK;
}

dt_status dt_support_check(const dt_call *call, dt_error *error) {
    dt_status status = dt_support_takes(call, error);
    if (status != DT_OK) {
        return status;
    }
    const dt_operation *operation = dt_operation_of(call->op);
    bool sound = true;
    extents bytes = {{0}, {0}};
    for (int input = 0; input < operation->inputs; input++) {
        sound = sound && is_sound(dt_call_input(call, input), &bytes.in[input]);
    }
    for (int output = 0; output < operation->outputs; output++) {
        if (!gives_dtype(call, output)) {
            return dt_fail(error, DT_ERROR_DTYPE,
                           "%s cannot write %s; give output %d its own dtype", operation->name,
                           dt_name(call->out[output].dtype), output);
        }
        sound = sound && is_sound(&call->out[output], &bytes.out[output]);
    }
    if (!sound) {
        return dt_fail(error, DT_ERROR_SHAPE,
                       "%s: a view has a bad rank or length, or 2^63 bytes; check its shape",
                       operation->name);
    }
    status = dt_op_is_pointwise(call->op) ? DT_OK : check_parameters(call, error);
    if (status == DT_OK && !dt_support_shapes_fit(call)) {
        return dt_fail(error, DT_ERROR_SHAPE,
                       "%s: the shapes do not fit together; see the forms in dtcheck/plugin.h",
                       operation->name);
    }
    status = status == DT_OK ? check_collisions(call, &bytes, error) : status;
    return status == DT_OK ? check_product_scales(call, error) : status;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type */
/* Defines whether every word of a view, read as a signed integer, is within a range. */
#define DEFINE_WITHIN(name, type)                                                                  \
    static bool name(const dt_view *view, type least, type greatest) {                             \
        typedef type __attribute__((may_alias)) word;                                              \
        dt_loop loop;                                                                              \
        dt_loop_plan(&loop, &view, 1);                                                             \
        int outside = 0;                                                                           \
        for (int64_t start = 0; start < loop.count; start += loop.shape[0]) {                      \
            const word *row = (const word *)loop.data[0] + dt_loop_offset(&loop, 0, start);        \
            for (int64_t i = 0; i < loop.shape[0]; i++) {                                          \
                type value = row[i * loop.strides[0][0]];                                          \
                outside |= (value < least) | (value > greatest);                                   \
            }                                                                                      \
        }                                                                                          \
        return !outside;                                                                           \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
DEFINE_WITHIN(words_within, int32_t)
DEFINE_WITHIN(halves_within, int16_t)

/* By their bits, which are in order, so that a mode that flushes subnormals has no say. */
static bool are_finite_and_positive(const dt_view *scales) {
    return scales->dtype == DT_F32
               ? words_within(scales, 1, 0x7f7fffff)
               : halves_within(scales, 1, scales->dtype == DT_F16 ? 0x7bff : 0x7f7f);
}

dt_status dt_support_check_scales(const dt_call *call, dt_error *error) {
    int form = dt_operation_of(call->op)->form;
    if (form != DT_FORM_QUANTIZE && form != DT_FORM_DEQUANTIZE && form != DT_FORM_NVFP4_QUANTIZE) {
        return DT_OK;
    }
    if (!are_finite_and_positive(&call->in[1])) {
        return dt_fail(error, DT_ERROR_VALUE, "%s: a scale is not finite and positive; replace it",
                       op_name(call));
    }
    if (form == DT_FORM_NVFP4_QUANTIZE) {
        return DT_OK;
    }
    dt_dtype codes = form == DT_FORM_QUANTIZE ? call->dtype : call->in[0].dtype;
    bool floats = dt_is(codes, DT_FLOATS);
    int32_t least = floats ? 0 : (int32_t)dt_support_least(codes);
    int32_t greatest = floats ? 0 : (int32_t)dt_support_greatest(codes);
    if (!words_within(&call->in[2], least, greatest)) {
        return dt_fail(error, DT_ERROR_VALUE, "%s: a zero point is bad for %s; give %d to %d",
                       op_name(call), dt_name(codes), least, greatest);
    }
    return DT_OK;
}
