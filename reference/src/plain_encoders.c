/* The plain encoders of the bounded formats, as docs/encoders.md defines them. */
#include "blocks.h"
#include "cursor.h"
#include "forms.h"
#include "scaling.h"

static dt_exact integer(int value) {
    return dt_exact_of_integer((uint64_t)(int64_t)value, true);
}

/* a / b in f32, or 0 if b is 0. */
static dt_exact ratio(dt_exact a, dt_exact b, const dt_codec *f32) {
    return b.kind == DT_EXACT_ZERO ? dt_exact_zero(false) : dt_rounded(dt_exact_divide(a, b), f32);
}

static int nearest_within(dt_exact value, int low, int high) {
    dt_int128 whole = dt_exact_truncate(dt_round_to_whole(value, DT_NEAREST_EVEN));
    return whole < low ? low : whole > high ? high : (int)whole;
}

/* The first of the largest magnitude, with its sign; +0 if all are zeros. */
static dt_exact extreme_of(const dt_exact *x, int count) {
    dt_exact extreme = dt_exact_zero(false);
    for (int i = 0; i < count; i++) {
        extreme = dt_exact_smaller(extreme, x[i]) ? x[i] : extreme;
    }
    return extreme;
}

/* A block with NaN or inf is encoded as zeros. */
static const dt_exact *finite_or_zeros(const dt_exact *x, int count) {
    static const dt_exact zeros[DT_MAX_BLOCK_ELEMENTS];
    return dt_exact_is_number(extreme_of(x, count)) ? x : zeros;
}

/* Stores the extreme of the values over `top` as an f16, and returns what it stored. */
static dt_exact store_scale(const dt_exact *values, int count, int top, uint32_t *bits) {
    const dt_codec f32 = dt_codec_plain(DT_F32), f16 = dt_codec_of(DT_F16, &dt_plain_rules, true);
    dt_exact extreme = extreme_of(values, count);
    *bits = extreme.kind ? (uint32_t)dt_round(ratio(extreme, integer(top), &f32), &f16) : 0;
    return dt_decode(*bits, &f16);
}

void dt_encode_with_minimums(const dt_block_layout *layout, const dt_exact *x,
                             const dt_rules *rules, dt_block_fields *fields) {
    (void)rules;
    const dt_codec f32 = dt_codec_plain(DT_F32);
    const int size = layout->sub_block, count = layout->elements / size;
    const int top_code = dt_block_field_values(layout, DT_FIELD_CODES) - 1;
    const int top = dt_block_field_values(layout, DT_FIELD_SUB_SCALES) - 1;
    dt_exact steps[DT_MAX_SUB_BLOCKS] = {{0}}, depths[DT_MAX_SUB_BLOCKS] = {{0}};
    x = finite_or_zeros(x, layout->elements);
    for (int sub = 0; sub < count; sub++) {
        dt_exact low = dt_exact_zero(false), high = low;
        for (int i = sub * size; i < (sub + 1) * size; i++) {
            low = dt_exact_extreme(low, x[i], false);
            high = dt_exact_extreme(high, x[i], true);
        }
        depths[sub] = dt_exact_signed(low, false);
        dt_exact range = dt_rounded(dt_exact_add(high, depths[sub], false), &f32);
        steps[sub] = ratio(range, integer(top_code), &f32);
    }
    uint32_t *bits = fields->bits;
    const dt_exact scale = store_scale(steps, count, top, &bits[DT_FIELD_SCALE]);
    const dt_exact minimum = store_scale(depths, count, top, &bits[DT_FIELD_MINIMUM]);
    for (int sub = 0; sub < count; sub++) {
        int sub_scale = nearest_within(ratio(steps[sub], scale, &f32), 0, top);
        int sub_minimum = nearest_within(ratio(depths[sub], minimum, &f32), 0, top);
        bits[DT_FIELD_SUB_SCALES + sub] = (uint32_t)sub_scale;
        bits[DT_FIELD_SUB_MINIMUMS + sub] = (uint32_t)sub_minimum;
        dt_exact step = dt_exact_multiply(scale, integer(sub_scale));
        dt_exact depth = dt_exact_multiply(minimum, integer(sub_minimum));
        for (int i = sub * size; i < (sub + 1) * size; i++) {
            dt_exact above = dt_rounded(dt_exact_add(x[i], depth, false), &f32);
            bits[DT_FIELD_CODES + i] =
                (uint32_t)nearest_within(ratio(above, step, &f32), 0, top_code);
        }
    }
}

void dt_encode_signed_sub_blocks(const dt_block_layout *layout, const dt_exact *x,
                                 const dt_rules *rules, dt_block_fields *fields) {
    (void)rules;
    const dt_codec f32 = dt_codec_plain(DT_F32);
    const int size = layout->sub_block, count = layout->elements / size;
    const int offset = layout->code_offset;
    const int top = dt_block_field_values(layout, DT_FIELD_SUB_SCALES) / 2;
    dt_exact steps[DT_MAX_SUB_BLOCKS] = {{0}};
    x = finite_or_zeros(x, layout->elements);
    for (int sub = 0; sub < count; sub++) {
        steps[sub] = ratio(extreme_of(&x[(ptrdiff_t)sub * size], size), integer(-offset), &f32);
    }
    const dt_exact scale = store_scale(steps, count, -top, &fields->bits[DT_FIELD_SCALE]);
    for (int sub = 0; sub < count; sub++) {
        int sub_scale = nearest_within(ratio(steps[sub], scale, &f32), -top, top - 1);
        fields->bits[DT_FIELD_SUB_SCALES + sub] = (uint8_t)(sub_scale + layout->sub_scale_offset);
        dt_exact step = dt_exact_multiply(scale, integer(sub_scale));
        for (int i = sub * size; i < (sub + 1) * size; i++) {
            int level = nearest_within(ratio(x[i], step, &f32), -offset, offset - 1);
            fields->bits[DT_FIELD_CODES + i] = (uint32_t)(level + offset);
        }
    }
}

void dt_encode_iq4_nl(const dt_block_layout *layout, const dt_exact *x, const dt_rules *rules,
                      dt_block_fields *fields) {
    enum { MIDPOINTS = 15, LOWEST = -127 };
    (void)rules;
    const dt_codec f32 = dt_codec_plain(DT_F32);
    dt_exact midpoints[MIDPOINTS];
    for (uint32_t code = 0; code < MIDPOINTS; code++) {
        midpoints[code] = dt_exact_scaled(
            dt_exact_add(dt_block_level(layout, code), dt_block_level(layout, code + 1), false),
            -1);
    }
    x = finite_or_zeros(x, layout->elements);
    const dt_exact scale = store_scale(x, layout->elements, LOWEST, &fields->bits[DT_FIELD_SCALE]);
    for (int i = 0; i < layout->elements; i++) {
        dt_exact level = ratio(x[i], scale, &f32);
        uint32_t code = 0;
        while (code < MIDPOINTS && dt_exact_below(midpoints[code], level)) {
            code++;
        }
        fields->bits[DT_FIELD_CODES + i] = code;
    }
}

typedef struct nvfp4_encoder {
    dt_decoder source;
    dt_codec f32, element, scale;
    dt_exact tensor_scale;
} nvfp4_encoder;

/* Returns the code of the block's scale. */
static uint64_t encode_nvfp4_block(const nvfp4_encoder *with, dt_line from, dt_line to, int count) {
    enum { TOP_ELEMENT = 6 };
    dt_exact values[DT_NVFP4_BLOCK];
    dt_decode_line(&with->source, from, values, count);
    const dt_exact *x = finite_or_zeros(values, count);
    dt_exact amax = dt_exact_signed(extreme_of(x, count), false);
    dt_exact wanted = ratio(amax, integer(TOP_ELEMENT), &with->f32);
    uint64_t scale = dt_round(ratio(wanted, with->tensor_scale, &with->f32), &with->scale);
    dt_exact step = dt_exact_multiply(dt_decode(scale, &with->scale), with->tensor_scale);
    step = dt_rounded(step, &with->f32);
    dt_chunk chunk;
    for (int i = 0; i < count; i++) {
        chunk.part[0][i] = dt_round(ratio(x[i], step, &with->f32), &with->element);
    }
    dt_chunk_store(&chunk, to, count);
    return scale;
}

dt_status dt_compute_nvfp4_quantize(const dt_call *call, const dt_rules *rules, dt_error *error) {
    const dt_view *x = &call->in[0], *elements = &call->out[0];
    dt_status status = dt_scaling_check(call, &call->in[1], error);
    if (status != DT_OK || dt_view_count(x) == 0) {
        return status;
    }
    nvfp4_encoder with = {.source = dt_decoder_of(x->dtype, rules),
                          .f32 = dt_codec_plain(DT_F32),
                          .element = dt_codec_plain(DT_F4E2M1),
                          .scale = dt_codec_of(DT_F8E4M3FN, &dt_plain_rules, true)};
    with.tensor_scale = dt_decode(dt_word_load(DT_F32, call->in[1].data), &with.f32);
    dt_codec_follow_f4_zero(&with.element, DT_F4E2M1, rules);
    const int axis = call->axis;
    dt_line from = dt_line_along(x, axis), to = dt_line_along(elements, axis);
    for (int64_t start = 0; start < x->shape[axis]; start += DT_NVFP4_BLOCK) {
        int count = (int)dt_piece_length(x->shape[axis], start, DT_NVFP4_BLOCK);
        const dt_view firsts[] = {dt_view_slice(&call->out[1], axis, start / DT_NVFP4_BLOCK, 1),
                                  dt_view_slice(x, axis, start, 1),
                                  dt_view_slice(elements, axis, start, 1)};
        dt_cursor cursor;
        dt_cursor_start(&cursor, 3, (const dt_view *[]){firsts, firsts + 1, firsts + 2});
        while (dt_cursor_next(&cursor)) {
            dt_chunk scales;
            for (int i = 0; i < cursor.count; i++) {
                from.data = dt_line_from(cursor.lines[1], i).data;
                to.data = dt_line_from(cursor.lines[2], i).data;
                scales.part[0][i] = encode_nvfp4_block(&with, from, to, count);
            }
            dt_chunk_store(&scales, cursor.lines[0], cursor.count);
        }
    }
    return DT_OK;
}
