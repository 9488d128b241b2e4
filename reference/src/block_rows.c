/* `block_dequantize` and `block_quantize`: rows of whole blocks, with any strides. */
#include "blocks.h"
#include "cursor.h"
#include "forms.h"
#include "signature.h"

static dt_block_encoder *const encoders[DT_BLOCK_FORMAT_END] = {
    [DT_BLOCK_Q4_0] = dt_encode_centred,
    [DT_BLOCK_Q4_1] = dt_encode_from_minimum,
    [DT_BLOCK_Q5_0] = dt_encode_centred,
    [DT_BLOCK_Q5_1] = dt_encode_from_minimum,
    [DT_BLOCK_Q8_0] = dt_encode_q8_0,
    [DT_BLOCK_Q2_K] = dt_encode_with_minimums,
    [DT_BLOCK_Q3_K] = dt_encode_signed_sub_blocks,
    [DT_BLOCK_Q4_K] = dt_encode_with_minimums,
    [DT_BLOCK_Q5_K] = dt_encode_with_minimums,
    [DT_BLOCK_Q6_K] = dt_encode_signed_sub_blocks,
    [DT_BLOCK_IQ4_NL] = dt_encode_iq4_nl,
    [DT_BLOCK_MXFP4] = dt_encode_mxfp4,
    [DT_BLOCK_NF4] = dt_encode_nf4,
};

/* Gets lines that start at one block of the input and of the output. */
typedef void block_function(dt_block_format format, dt_line in, dt_line out, const dt_rules *rules);

static void decode(dt_block_format format, dt_line in, dt_line out, const dt_rules *rules) {
    const dt_block_layout *layout = dt_block_layout_of(format);
    const dt_rules flushing = {.value[DT_RULE_SUBNORMALS] = rules->value[DT_RULE_SUBNORMALS]};
    const dt_codec f32 = dt_codec_of(DT_F32, &flushing, false);
    dt_exact values[DT_MAX_BLOCK_ELEMENTS];
    dt_decode_block(layout, in, rules, values);
    for (int first = 0; first < layout->elements; first += DT_CHUNK) {
        int count = (int)dt_piece_length(layout->elements, first, DT_CHUNK);
        dt_chunk chunk;
        dt_round_values(&f32, values + first, chunk.part[0], count);
        dt_chunk_store(&chunk, dt_line_from(out, first), count);
    }
}

static void encode(dt_block_format format, dt_line in, dt_line out, const dt_rules *rules) {
    const dt_block_layout *layout = dt_block_layout_of(format);
    const dt_decoder decoder = dt_decoder_of(in.dtype, rules);
    dt_exact x[DT_MAX_BLOCK_ELEMENTS];
    for (int first = 0; first < layout->elements; first += DT_CHUNK) {
        int count = (int)dt_piece_length(layout->elements, first, DT_CHUNK);
        dt_decode_line(&decoder, dt_line_from(in, first), x + first, count);
    }
    dt_block_fields fields = {{0}};
    uint8_t bytes[DT_MAX_BLOCK_BYTES];
    encoders[format](layout, x, rules, &fields);
    dt_block_pack(layout, &fields, bytes);
    for (int i = 0; i < layout->bytes; i++) {
        *dt_line_from(out, i).data = (char)bytes[i];
    }
}

static void for_each_block(const dt_call *call, int in_length, int out_length,
                           block_function *function, const dt_rules *rules) {
    const dt_view *in = &call->in[0], *out = &call->out[0];
    if (dt_view_count(in) == 0) {
        return;
    }
    const int axis = in->rank - 1;
    dt_line from = dt_line_along(in, axis), to = dt_line_along(out, axis);
    const dt_view in_rows = dt_view_slice(in, axis, 0, 1),
                  out_rows = dt_view_slice(out, axis, 0, 1);
    dt_cursor cursor;
    dt_cursor_start(&cursor, 2, (const dt_view *[]){&out_rows, &in_rows});
    while (dt_cursor_next(&cursor)) {
        for (int row = 0; row < cursor.count; row++) {
            to.data = dt_line_from(cursor.lines[0], row).data;
            from.data = dt_line_from(cursor.lines[1], row).data;
            for (int64_t block = 0; block * in_length < in->shape[axis]; block++) {
                function(call->block_format, dt_line_from(from, block * in_length),
                         dt_line_from(to, block * out_length), rules);
            }
        }
    }
}

dt_status dt_compute_block_dequantize(const dt_call *call, const dt_rules *rules, dt_error *error) {
    (void)error;
    const dt_block_info *block = dt_block_of(call->block_format);
    for_each_block(call, block->bytes, block->elements, decode, rules);
    return DT_OK;
}

dt_status dt_compute_block_quantize(const dt_call *call, const dt_rules *rules, dt_error *error) {
    const dt_block_info *block = dt_block_of(call->block_format);
    if (!encoders[call->block_format]) {
        return dt_fail(error, DT_UNSUPPORTED, "the reference has no encoder for %s", block->name);
    }
    for_each_block(call, block->elements, block->bytes, encode, rules);
    return DT_OK;
}
