/* The values that the fields of a block stand for. */
#include "blocks.h"

#include <string.h>

enum { POWER_BIAS = 128, LEAST_NORMAL_POWER = 2 };

/* `subnormals` is the one rule that touches a decoder. */
static dt_codec codec_under(dt_dtype dtype, const dt_rules *rules) {
    const dt_rules flushing = {.value[DT_RULE_SUBNORMALS] = rules->value[DT_RULE_SUBNORMALS]};
    return dt_codec_of(dtype, &flushing, false);
}

static dt_exact scale_of(const dt_block_layout *layout, uint32_t bits, const dt_rules *rules) {
    if (layout->scale_dtype == DT_F8E8M0) {
        bool flushed = /* a kernel holds the power as an f32 */
            bits < LEAST_NORMAL_POWER && (rules->value[DT_RULE_SUBNORMALS] & DT_FLUSH_INPUTS);
        return dt_exact_of(false, !flushed, (int)bits - POWER_BIAS);
    }
    const dt_codec codec = codec_under(layout->scale_dtype, rules);
    return dt_decode(bits, &codec);
}

static dt_exact integer_of(uint32_t bits, bool is_signed, int offset) {
    int64_t value = (int64_t)bits - (is_signed && bits >= 128 ? 256 : 0) - offset;
    return dt_exact_of_integer((uint64_t)value, true);
}

static dt_exact level_of(const dt_block_layout *layout, uint32_t code, const dt_codec *f32) {
    if (!layout->levels) {
        return integer_of(code, layout->signed_codes, layout->code_offset);
    }
    uint32_t word;
    memcpy(&word, &layout->levels[code], sizeof word);
    return dt_decode(word, f32);
}

dt_exact dt_block_level(const dt_block_layout *layout, uint32_t code) {
    const dt_codec f32 = dt_codec_plain(DT_F32);
    return level_of(layout, code, &f32);
}

void dt_decode_fields(const dt_block_layout *layout, const dt_block_fields *fields,
                      const dt_rules *rules, dt_exact *values) {
    const uint32_t *bits = fields->bits;
    const dt_codec f32 = dt_codec_plain(DT_F32);
    const dt_exact scale = scale_of(layout, bits[DT_FIELD_SCALE], rules);
    dt_exact minimum = scale_of(layout, bits[DT_FIELD_MINIMUM], rules);
    minimum.negative ^= layout->minimum_sign < 0;
    const int length = layout->sub_block ? layout->sub_block : layout->elements;
    for (int first = 0, sub = 0; first < layout->elements; first += length, sub++) {
        dt_exact step = scale, addend = minimum;
        if (layout->sub_block) {
            step = dt_exact_multiply(scale, integer_of(bits[DT_FIELD_SUB_SCALES + sub],
                                                       layout->signed_sub_scales,
                                                       layout->sub_scale_offset));
            addend =
                dt_exact_multiply(minimum, integer_of(bits[DT_FIELD_SUB_MINIMUMS + sub], false, 0));
        }
        for (int i = first; i < first + length; i++) {
            dt_exact product =
                dt_exact_multiply(step, level_of(layout, bits[DT_FIELD_CODES + i], &f32));
            values[i] = layout->minimum_sign ? dt_exact_add(product, addend, false) : product;
        }
    }
}

void dt_decode_block(const dt_block_layout *layout, dt_line bytes, const dt_rules *rules,
                     dt_exact *values) {
    uint8_t block[DT_MAX_BLOCK_BYTES];
    for (int i = 0; i < layout->bytes; i++) {
        block[i] = (uint8_t)*dt_line_from(bytes, i).data;
    }
    dt_block_fields fields;
    dt_block_unpack(layout, block, &fields);
    dt_decode_fields(layout, &fields, rules, values);
}

void dt_block_values(const dt_block_layout *layout, const dt_block_fields *fields,
                     const dt_rules *rules, float *values) {
    rules = rules ? rules : &dt_plain_rules;
    const dt_codec f32 = codec_under(DT_F32, rules);
    dt_exact exact[DT_MAX_BLOCK_ELEMENTS] = {{0}};
    dt_decode_fields(layout, fields, rules, exact);
    for (int i = 0; i < layout->elements; i++) {
        uint32_t word = (uint32_t)dt_round(exact[i], &f32);
        memcpy(&values[i], &word, sizeof word);
    }
}
