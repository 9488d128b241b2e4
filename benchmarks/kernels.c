#include "kernels.h"

#include "layouts.h"
#include "products.h"

#include <dtcheck/compute.h>

#include <string.h>

enum { QUANTIZATION_BLOCK = 32 };

static const char *const defaults[] = {
    "cast/f32/f16",
    "cast/f16/f32",
    "cast/f32/bf16",
    "cast/bf16/f32",
    "cast/f32/f8e4m3fn",
    "cast/f8e4m3fn/f32",
    "cast/bf16/f8e4m3fn",
    "cast/f32/f8e5m2",
    "cast/f64/f32",
    "cast/f64/f16",
    "cast/f16/bf16",
    "cast/f32/i32",
    "cast/f32/i8",
    "cast/u8/f32",
    "cast/i64/f32",
    "add/f32/f32",
    "add/f16/f16",
    "add/bf16/bf16",
    "add/f8e4m3fn/f8e4m3fn",
    "multiply/f32/f32",
    "multiply/f16/f16",
    "multiply/bf16/bf16",
    "multiply/f8e4m3fn/f8e4m3fn",
    "sum/f32",
    "sum/f16",
    "sum/bf16",
    "sum/f8e4m3fn",
    "quantize/f32/qint8",
    "dequantize/qint8",
    "block_quantize/f32/q8_0",
    "block_dequantize/q4_k",
    "matmul/u8/i8",
};

static const struct {
    const char *id;
    int shape;
    int scales;
} default_variants[] = {
    {"matmul/f32/f32", BENCH_SQUARE, BENCH_TENSOR},
    {"matmul/f32/f32", BENCH_VECTOR_NK, BENCH_TENSOR},
    {"matmul/bf16/bf16", BENCH_VECTOR_NK, BENCH_TENSOR},
    {"scaled_matmul/f8e4m3fn/f8e4m3fn/bf16", BENCH_SQUARE_NK, BENCH_ROW},
    {"scaled_matmul/bf16/i4/bf16", BENCH_VECTOR_NK, BENCH_GROUP},
    {"block_matmul/q4_k/f32", BENCH_VECTOR, BENCH_TENSOR},
};

static bool is_listed(const bench_kernel *kernel, bool in_any_variant) {
    for (size_t i = 0; i < sizeof defaults / sizeof *defaults; i++) {
        if (strcmp(defaults[i], kernel->id) == 0) {
            return in_any_variant || kernel->shape == BENCH_SQUARE;
        }
    }
    for (size_t i = 0; i < sizeof default_variants / sizeof *default_variants; i++) {
        bool is_same = kernel->shape == default_variants[i].shape &&
                       kernel->scales == default_variants[i].scales;
        if (strcmp(default_variants[i].id, kernel->id) == 0 && (in_any_variant || is_same)) {
            return true;
        }
    }
    return false;
}

bool bench_is_default(const bench_kernel *kernel) {
    return is_listed(kernel, true);
}

bool bench_is_default_variant(const bench_kernel *kernel) {
    return is_listed(kernel, false);
}

static bool is_byte_integer(dt_dtype dtype) {
    return dtype == DT_I8 || dtype == DT_U8;
}

/* Whether an id of the operation may name these dtypes. */
static bool is_named(dt_op op, dt_dtype first, dt_dtype second) {
    const dt_operation *operation = dt_operation_of(op);
    if (!(op == DT_OP_UNPACK ? dt_op_has_codes(op, first) : dt_op_takes(op, first))) {
        return false;
    }
    switch (operation->form) {
    case DT_FORM_CAST:
    case DT_FORM_SCALED_MATMUL:
        return dt_op_takes(op, second);
    case DT_FORM_STOCHASTIC:
        return dt_op_takes_target(op, second) &&
               dt_format_of(second)->mantissa_bits < dt_format_of(first)->mantissa_bits;
    case DT_FORM_ELEMENTWISE:
        if (second == BENCH_SCALAR) {
            return operation->inputs == 2 || op == DT_OP_CLIP;
        }
        return second == (operation->inputs == 2 ? first : DT_NO_DTYPE);
    case DT_FORM_MATMUL:
        return second == first || (is_byte_integer(first) && is_byte_integer(second));
    case DT_FORM_QUANTIZE:
    case DT_FORM_QPARAMS:
    case DT_FORM_MX_QUANTIZE:
    case DT_FORM_NVFP4_QUANTIZE:
        return dt_op_has_codes(op, second);
    default:
        return second == DT_NO_DTYPE;
    }
}

static bool is_blocked_affine(dt_op op) {
    return op == DT_OP_QUANTIZE_BLOCKED || op == DT_OP_DEQUANTIZE_BLOCKED;
}

/* A blocked kernel with an f16 or bf16 scale, whose source or result has that dtype too. */
static bool is_named_with_scale(const bench_kernel *kernel) {
    bool quantizes = kernel->op == DT_OP_QUANTIZE_BLOCKED;
    return kernel->result != DT_F32 &&
           kernel->result == (quantizes ? kernel->first : kernel->second) &&
           dt_op_has_codes(kernel->op, quantizes ? kernel->second : kernel->first);
}

_Static_assert(DT_F16 + 1 == DT_BF16 && DT_BF16 + 1 == DT_F32, "the results of scaled_matmul");

/* Steps to the next (op, first, second, result, format). */
static bool advance(bench_kernel *kernel) {
    if (kernel->format != DT_NO_BLOCK_FORMAT && ++kernel->format < DT_BLOCK_FORMAT_END) {
        return true;
    }
    if (kernel->result == DT_NO_DTYPE && is_blocked_affine(kernel->op)) {
        kernel->result = DT_F16;
        return true;
    }
    if (kernel->result == DT_F16 || kernel->result == DT_BF16) {
        kernel->result++;
        return true;
    }
    if (++kernel->second == DT_DTYPE_END) {
        kernel->second = BENCH_SCALAR;
        if (++kernel->first == DT_DTYPE_END) {
            kernel->first = DT_NO_DTYPE;
            kernel->op++;
        }
    }
    kernel->result = kernel->op == DT_OP_SCALED_MATMUL ? DT_F16 : DT_NO_DTYPE;
    kernel->format = DT_NO_BLOCK_FORMAT + dt_op_has_blocks(kernel->op);
    return kernel->op < DT_OP_END;
}

static void add_to_id(bench_kernel *kernel, const char *name) {
    size_t length = strlen(kernel->id);
    snprintf(kernel->id + length, sizeof kernel->id - length, "/%s", name);
}

/* A format stands in the place of the operand that has it. */
static void write_id(bench_kernel *kernel) {
    snprintf(kernel->id, sizeof kernel->id, "%s", dt_operation_of(kernel->op)->name);
    if (dt_role_of(kernel->op, 0) == DT_ROLE_BLOCKS) {
        add_to_id(kernel, dt_block_of(kernel->format)->name);
    }
    if (kernel->op != DT_OP_BLOCK_DEQUANTIZE) {
        add_to_id(kernel, dt_name(kernel->first));
    }
    if (kernel->second != DT_NO_DTYPE) {
        add_to_id(kernel, kernel->second == BENCH_SCALAR ? "scalar" : dt_name(kernel->second));
    }
    if (kernel->result != DT_NO_DTYPE) {
        add_to_id(kernel, dt_name(kernel->result));
    }
    if (kernel->op == DT_OP_BLOCK_QUANTIZE) {
        add_to_id(kernel, dt_block_of(kernel->format)->name);
    }
}

bool bench_next_kernel(bench_kernel *kernel) {
    while (advance(kernel)) {
        if (is_blocked_affine(kernel->op) && kernel->result != DT_NO_DTYPE
                ? is_named_with_scale(kernel)
                : is_named(kernel->op, kernel->first, kernel->second)) {
            write_id(kernel);
            return true;
        }
    }
    return false;
}

static dt_view single(dt_dtype dtype) {
    return dt_dense_view(NULL, dtype, 0, NULL);
}

static dt_view vector(dt_dtype dtype, int64_t length) {
    return dt_dense_view(NULL, dtype, 1, &length);
}

static dt_view shaped_as(const dt_view *x, dt_dtype dtype) {
    return dt_dense_view(NULL, dtype, x->rank, x->shape);
}

/* One element for each block along the last axis of `x`. */
static dt_view per_block(const dt_view *x, dt_dtype dtype, int64_t block) {
    dt_view blocks = *x;
    blocks.shape[x->rank - 1] = (x->shape[x->rank - 1] + block - 1) / block;
    return shaped_as(&blocks, dtype);
}

typedef enum scalar_use { OPERAND, LOW_LIMIT, EPSILON, I2_OPERAND, SCALAR_USES } scalar_use;

static const struct scalars {
    uint8_t truth;
    int64_t integer;
    double real;
} scalar_values[SCALAR_USES] = {{1, 3, 1.7}, {0, 1, -1.7}, {.real = 1e-5}, {.integer = 1}};

/* What a backend is given, and might write to. */
static struct scalars scalars[SCALAR_USES];

/* A scalar of the tensor's own kind, which leaves its dtype as it is. dt_prepare reads the value to
 * see that it fits, so this one has data from the start. */
static dt_view host_scalar(dt_dtype tensor, scalar_use use) {
    memcpy(scalars, scalar_values, sizeof scalars);
    struct scalars *own = &scalars[tensor == DT_I2 && use == OPERAND ? I2_OPERAND : use];
    dt_view view = tensor == DT_BOOL            ? dt_dense_view(&own->truth, DT_BOOL, 0, NULL)
                   : dt_is(tensor, DT_INTEGERS) ? dt_dense_view(&own->integer, DT_I64, 0, NULL)
                                                : dt_dense_view(&own->real, DT_F64, 0, NULL);
    view.flags = DT_HOST_SCALAR;
    return view;
}

bool bench_scalar_has_changed(const dt_view *input) {
    bool changed = false;
    for (int use = 0; use < SCALAR_USES && (input->flags & DT_HOST_SCALAR); use++) {
        const struct scalars *now = &scalars[use], *first = &scalar_values[use];
        changed |= now->truth != first->truth || now->integer != first->integer ||
                   now->real != first->real;
    }
    return changed;
}

static void describe_elementwise(const bench_kernel *kernel, dt_call *call) {
    for (int i = 1; i < dt_operation_of(call->op)->inputs; i++) {
        scalar_use use = call->op == DT_OP_CLIP && i == 1 ? LOW_LIMIT : OPERAND;
        call->in[i] =
            kernel->second == BENCH_SCALAR ? host_scalar(kernel->first, use) : call->in[0];
    }
    int condition = dt_input_with_role(call->op, DT_ROLE_CONDITION);
    if (condition >= 0) {
        call->in[condition] = shaped_as(call->in, DT_BOOL);
    }
}

static void describe_norm(dt_call *call) {
    for (int i = 1; i < dt_operation_of(call->op)->inputs; i++) {
        call->in[i] = dt_role_of(call->op, i) == DT_ROLE_EPSILON
                          ? host_scalar(DT_F64, EPSILON)
                          : vector(call->in[0].dtype, call->in[0].shape[call->in[0].rank - 1]);
    }
}

static void describe_scales(const bench_kernel *kernel, dt_call *call) {
    dt_dtype scale = kernel->result == DT_NO_DTYPE ? DT_F32 : kernel->result;
    call->dtype =
        dt_operation_of(call->op)->form == DT_FORM_QUANTIZE ? kernel->second : DT_NO_DTYPE;
    if (is_blocked_affine(call->op)) {
        call->axis = call->in[0].rank - 1;
        call->block_size = QUANTIZATION_BLOCK;
        call->in[1] = per_block(call->in, scale, QUANTIZATION_BLOCK);
        call->in[2] = per_block(call->in, DT_I32, QUANTIZATION_BLOCK);
    } else {
        call->in[1] = single(scale);
        call->in[2] = single(DT_I32);
    }
}

static void describe_blocks(dt_call *call) {
    const dt_block_info *block = dt_block_of(call->block_format);
    int64_t *row = &call->in[0].shape[call->in[0].rank - 1];
    *row = bench_blocks_in(*row, block->elements) *
           (call->op == DT_OP_BLOCK_QUANTIZE ? block->elements : block->bytes);
    call->in[0] = shaped_as(call->in, call->in[0].dtype);
}

/* Gives a call that has its first input the others, and its parameters. */
static void describe_rest(const bench_kernel *kernel, dt_call *call) {
    int last_axis = call->in[0].rank - 1;
    switch (dt_operation_of(kernel->op)->form) {
    case DT_FORM_ELEMENTWISE:
        describe_elementwise(kernel, call);
        break;
    case DT_FORM_STOCHASTIC: /* with the bits that PTX takes */
        call->in[1] = shaped_as(call->in, DT_U32);
        call->dtype = kernel->second;
        call->bit_count = kernel->second == DT_F16 ? 13 : 16;
        break;
    case DT_FORM_REDUCE:
    case DT_FORM_ALONG_AXIS:
        call->axis = last_axis;
        break;
    case DT_FORM_NORM:
        describe_norm(call);
        break;
    case DT_FORM_BLOCK_ENCODE:
    case DT_FORM_BLOCK_DECODE:
        describe_blocks(call);
        break;
    case DT_FORM_QUANTIZE:
    case DT_FORM_DEQUANTIZE:
        describe_scales(kernel, call);
        break;
    case DT_FORM_MX_QUANTIZE:
        call->dtype = kernel->second;
        call->axis = last_axis;
        break;
    case DT_FORM_NVFP4_QUANTIZE:
        call->in[1] = single(DT_F32);
        call->dtype = kernel->second;
        call->axis = last_axis;
        break;
    case DT_FORM_MX_DEQUANTIZE:
        call->in[1] = per_block(call->in, DT_F8E8M0, DT_MX_BLOCK);
        call->axis = last_axis;
        break;
    case DT_FORM_NVFP4:
        call->in[1] = per_block(call->in, DT_F8E4M3FN, DT_NVFP4_BLOCK);
        call->in[2] = single(DT_F32);
        call->axis = last_axis;
        break;
    case DT_FORM_UNPACK:
        call->dtype = kernel->first;
        call->count = dt_view_count(call->in);
        call->in[0] = vector(DT_U8, (call->count * dt_format_of(kernel->first)->bits + 7) / 8);
        break;
    default:
        call->dtype = kernel->second;
    }
}

static dt_status describe_on_tensor(const bench_kernel *kernel, int64_t elements, dt_call *call,
                                    dt_error *error) {
    if (kernel->rank > 1 && (kernel->op == DT_OP_PACK || kernel->op == DT_OP_UNPACK)) {
        return dt_fail(error, DT_ERROR_SHAPE, "pack and unpack take one extent");
    }
    if (kernel->rank > 0 && kernel->shape != BENCH_SQUARE) {
        return dt_fail(error, DT_ERROR_SHAPE, "_nk is for products");
    }
    int block = kernel->format ? dt_block_of(kernel->format)->elements : 1;
    if (kernel->rank > 0 && block > 1 && kernel->extents[kernel->rank - 1] % block != 0) {
        return dt_fail(error, DT_ERROR_SHAPE,
                       "the last extent must be a multiple of %d, the block of %s", block,
                       dt_block_of(kernel->format)->name);
    }
    call->in[0] = bench_first_input(kernel, elements);
    describe_rest(kernel, call);
    bench_lay_out(kernel, call);
    return DT_OK;
}

dt_status bench_describe(const bench_kernel *kernel, int64_t elements, dt_call *call,
                         dt_error *error) {
    if (!bench_has_layout(kernel)) {
        return dt_fail(error, DT_ERROR_SHAPE, "%s is for %s", bench_layout_name(kernel->layout),
                       bench_layout_scope(kernel->layout));
    }
    *call = dt_call_of(kernel->op);
    call->block_format = kernel->format;
    dt_status status = bench_is_product(kernel->op)
                           ? bench_describe_product(kernel, elements, call, error)
                           : describe_on_tensor(kernel, elements, call, error);
    return status == DT_OK ? dt_prepare(call, NULL, error) : status;
}

int64_t bench_elements(const dt_call *call) {
    switch (call->op) {
    case DT_OP_UNPACK:
        return call->count;
    case DT_OP_BLOCK_DEQUANTIZE:
        return dt_view_count(&call->out[0]);
    case DT_OP_BLOCK_MATMUL:
        return call->in[0].shape[0] * call->in[1].shape[0];
    case DT_OP_MATMUL:
    case DT_OP_SCALED_MATMUL:
        return dt_view_count(&call->in[call->in[1].shape[call->in[1].rank - 1] > 1]);
    default:
        return dt_view_count(&call->in[0]);
    }
}

int64_t bench_terms(const dt_call *call) {
    if (bench_is_product(call->op)) {
        return call->in[1].shape[call->in[1].rank - 2];
    }
    if (dt_operation_of(call->op)->form == DT_FORM_NORM) {
        return call->in[1].shape[0];
    }
    return call->axis == DT_NO_AXIS ? dt_view_count(call->in) : call->in[0].shape[call->axis];
}

int64_t bench_items(const dt_call *call) {
    return bench_is_product(call->op) ? dt_view_count(&call->out[0]) * bench_terms(call)
                                      : bench_elements(call);
}

static int64_t bytes_of(const dt_call *call, bool with_gaps) {
    const dt_operation *operation = dt_operation_of(call->op);
    int64_t bytes = 0;
    for (int i = 0; i < operation->inputs + operation->outputs; i++) {
        const dt_view *view =
            i < operation->inputs ? &call->in[i] : &call->out[i - operation->inputs];
        if (view->rank > 0) {
            bytes +=
                with_gaps ? bench_view_bytes(view) : dt_view_count(view) * dt_size(view->dtype);
        }
    }
    return bytes;
}

int64_t bench_bytes(const dt_call *call) {
    return bytes_of(call, false);
}

int64_t bench_footprint(const dt_call *call) {
    return bench_whole_pages(bytes_of(call, true)) +
           (DT_MAX_INPUTS + DT_MAX_OUTPUTS + 1) * BENCH_PAGE;
}
