/* ggml's quantized types. Where dtcheck has codes and scales apart, the host moves their bits into
 * ggml's blocks or out of them. Zeros fill a row up to whole blocks. */
#include "operations.h"

/* A block has its scales, and then the codes of each scale's group. The low halves of a group's
 * bytes are its first 4-bit codes, and the high halves are the rest. */
typedef struct block_layout {
    enum ggml_type type;
    int groups, group_length, scale_bytes, code_bits;
} block_layout;

static const block_layout mxfp4 = {GGML_TYPE_MXFP4, 1, 32, 1, 4};
static const block_layout nvfp4 = {GGML_TYPE_NVFP4, 4, 16, 1, 4};
static const block_layout q4_0 = {GGML_TYPE_Q4_0, 1, 32, 2, 4};
static const block_layout q8_0 = {GGML_TYPE_Q8_0, 1, 32, 2, 8};

/* The rows of a call as blocks on the host. */
typedef struct block_rows {
    const block_layout *layout;
    rows elements;
    int64_t padded; /* the length of a row */
    uint8_t *bytes;
} block_rows;

static block_rows rows_for(const block_layout *layout, const dt_call *call) {
    rows elements = rows_along(&call->in[0], call->axis);
    int64_t block = ggml_blck_size(layout->type);
    return (block_rows){layout, elements, (elements.length + block - 1) / block * block, NULL};
}

static uint8_t *block_at(const block_rows *all, int64_t row, int64_t place) {
    const block_layout *layout = all->layout;
    return all->bytes + (row * all->padded + place) / (layout->groups * layout->group_length) *
                            (int64_t)ggml_type_size(layout->type);
}

static uint8_t *scale_at(const block_rows *all, int64_t row, int64_t place) {
    const block_layout *layout = all->layout;
    return block_at(all, row, place) +
           place / layout->group_length % layout->groups * layout->scale_bytes;
}

static uint8_t *code_at(const block_rows *all, int64_t row, int64_t place, int *shift) {
    const block_layout *layout = all->layout;
    int group_bytes = layout->group_length * layout->code_bits / 8;
    int within = (int)(place % layout->group_length);
    *shift = within / group_bytes * 4;
    return block_at(all, row, place) + layout->groups * layout->scale_bytes +
           place / layout->group_length % layout->groups * group_bytes + within % group_bytes;
}

static tensor *decoded(graph_context *context, tensor *blocks) {
    tensor *values = ggml_cast(context, blocks, GGML_TYPE_F32);
    if (ggml_backend_supports_op(device_backend, values) || blocks->ne[1] > INT32_MAX) {
        return values;
    }
    /* A GPU decodes more types as it looks up embeddings. */
    int32_t *every_row = host_bytes(blocks->ne[1] * (int64_t)sizeof *every_row);
    for (int32_t row = 0; row < blocks->ne[1]; row++) {
        every_row[row] = row;
    }
    return ggml_get_rows(context, blocks, tensor_from(every_row, GGML_TYPE_I32, blocks->ne[1], 1));
}

static void block_dequantize(graph_context *context, const dt_call *call) {
    compute_output(decoded(context, input_blocks(0, block_type(call))), last_rows(&call->out[0]));
}

static void block_quantize(graph_context *context, const dt_call *call) {
    rows shape = last_rows(&call->in[0]);
    compute_output(ggml_cast(context, input_rows(0, shape), block_type(call)), shape);
}

/* Makes the blocks of the first input, whose codes get the bits of `flip` inverted. */
static tensor *joined(block_rows *all, const dt_call *call, const uint8_t *scales, uint8_t flip) {
    const block_layout *layout = all->layout;
    const uint8_t *codes = read_input(0);
    rows scale_rows = rows_along(&call->in[1], call->axis);
    int64_t span = call->op == DT_OP_DEQUANTIZE_BLOCKED ? call->block_size : layout->group_length;
    all->bytes =
        host_bytes(all->elements.count * (int64_t)ggml_row_size(layout->type, all->padded));
    for (int64_t row = 0; row < all->elements.count; row++) {
        for (int64_t place = 0; place < all->elements.length; place++) {
            int shift;
            uint8_t *byte = code_at(all, row, place, &shift);
            int code = (codes[index_in(all->elements, row, place)] ^ flip);
            *byte |= (uint8_t)((code & ((1 << layout->code_bits) - 1)) << shift);
            int64_t scale = index_in(scale_rows, row, place / span);
            memcpy(scale_at(all, row, place), scales + scale * layout->scale_bytes,
                   (size_t)layout->scale_bytes);
        }
    }
    return tensor_from(all->bytes, layout->type, all->padded, all->elements.count);
}

/* Copies between a tensor's own order and padded rows. */
static void *moved(const block_rows *all, const char *from, size_t size, bool to_rows) {
    char *to = host_bytes(all->elements.count * all->padded * (int64_t)size);
    for (int64_t row = 0; row < all->elements.count; row++) {
        for (int64_t place = 0; place < all->elements.length; place++) {
            int64_t own = index_in(all->elements, row, place), padded = row * all->padded + place;
            memcpy(to + (to_rows ? padded : own) * size, from + (to_rows ? own : padded) * size,
                   size);
        }
    }
    return to;
}

static void write_values(const block_rows *all, tensor *values) {
    write_output(0, moved(all, compute_on_host(values), ggml_element_size(values), false));
}

static tensor *tensor_scale(const dt_call *call) {
    return input_rows(dt_input_with_role(call->op, DT_ROLE_TENSOR_SCALE), (rows){1, 1, 1});
}

/* ggml's NVFP4 has no tensor scale. It is a node of its own, as in llama.cpp. */
static void f4_dequantize(graph_context *context, const dt_call *call) {
    bool is_mx = call->op == DT_OP_MX_DEQUANTIZE;
    block_rows all = rows_for(is_mx ? &mxfp4 : &nvfp4, call);
    tensor *values = decoded(context, joined(&all, call, read_input(1), 0));
    write_values(&all, is_mx ? values : ggml_mul(context, values, tensor_scale(call)));
}

static void f4_quantize(graph_context *context, const dt_call *call) {
    bool is_mx = call->op == DT_OP_MX_QUANTIZE;
    block_rows all = rows_for(is_mx ? &mxfp4 : &nvfp4, call);
    enum ggml_type type = type_of(call->in[0].dtype);
    tensor *x = tensor_from(moved(&all, read_input(0), ggml_type_size(type), true), type,
                            all.padded, all.elements.count);
    x = is_mx ? x : ggml_div(context, as_type(context, x, GGML_TYPE_F32), tensor_scale(call));
    all.bytes = compute_on_host(ggml_cast(context, x, all.layout->type));

    uint8_t *codes = host_bytes(dt_view_count(&call->out[0]));
    uint8_t *scales = host_bytes(dt_view_count(&call->out[1]));
    rows scale_rows = rows_along(&call->out[1], call->axis);
    for (int64_t row = 0; row < all.elements.count; row++) {
        for (int64_t place = 0; place < all.elements.length; place++) {
            int shift;
            const uint8_t *byte = code_at(&all, row, place, &shift);
            codes[index_in(all.elements, row, place)] = *byte >> shift & 0xf;
            scales[index_in(scale_rows, row, place / all.layout->group_length)] =
                *scale_at(&all, row, place);
        }
    }
    write_output(0, codes);
    write_output(1, scales);
}

static const void *scales_as_f16(const dt_view *view) {
    const void *given = read_input(1);
    if (view->dtype == DT_F16) {
        return given;
    }
    ggml_fp16_t *halves = host_bytes(dt_view_count(view) * (int64_t)sizeof *halves);
    for (int64_t i = 0, count = dt_view_count(view); i < count; i++) {
        float scale = view->dtype == DT_F32 ? ((const float *)given)[i]
                                            : ggml_bf16_to_fp32(((const ggml_bf16_t *)given)[i]);
        halves[i] = ggml_fp32_to_fp16(scale);
        if (ggml_fp16_to_fp32(halves[i]) != scale) {
            decline("ggml's scales are f16");
        }
    }
    return halves;
}

/* Q4_0 has unsigned codes with the zero point 8, and Q8_0 signed ones with 0. Inverting the top bit
 * turns either kind into the other. */
static void dequantize_blocked(graph_context *context, const dt_call *call) {
    dt_dtype codes = call->in[0].dtype;
    bool is_signed = codes == DT_I4 || codes == DT_QINT8;
    block_rows all = rows_for(codes == DT_I4 || codes == DT_U4 ? &q4_0 : &q8_0, call);
    int top_bit = 1 << (all.layout->code_bits - 1);
    if (call->block_size % all.layout->group_length && call->block_size < all.elements.length) {
        decline("ggml's blocks have 32 elements");
    }
    const int32_t *zero_points = read_input(2);
    for (int64_t i = 0, count = dt_view_count(&call->in[2]); i < count; i++) {
        if (zero_points[i] != (is_signed ? 0 : top_bit)) {
            decline("ggml's zero point is the middle code");
        }
    }
    uint8_t flip = is_signed == (all.layout == &q4_0) ? (uint8_t)top_bit : 0;
    tensor *values = decoded(context, joined(&all, call, scales_as_f16(&call->in[1]), flip));
    write_values(&all, as_type(context, values, type_of(call->out[0].dtype)));
}

enum ggml_type block_type(const dt_call *call) {
    const dt_block_info *format = dt_block_of(dt_call_block_format(call));
    return format->ggml_type < 0 ? NO_TYPE : (enum ggml_type)format->ggml_type;
}

job_function *block_job(const dt_call *call) {
    dt_dtype first = call->in[0].dtype;
    switch (call->op) {
    case DT_OP_BLOCK_DEQUANTIZE:
        return block_type(call) != NO_TYPE ? block_dequantize : NULL;
    case DT_OP_BLOCK_QUANTIZE:
        return block_type(call) != NO_TYPE && is_float(first) ? block_quantize : NULL;
    case DT_OP_MX_DEQUANTIZE:
    case DT_OP_NVFP4_DEQUANTIZE:
        return first == DT_F4E2M1 ? f4_dequantize : NULL;
    case DT_OP_MX_QUANTIZE:
    case DT_OP_NVFP4_QUANTIZE:
        return is_float(first) && call->dtype == DT_F4E2M1 ? f4_quantize : NULL;
    case DT_OP_DEQUANTIZE_BLOCKED:
        return first == DT_I4 || first == DT_U4 || first == DT_QINT8 || first == DT_QUINT8
                   ? dequantize_blocked
                   : NULL;
    default:
        return NULL;
    }
}
