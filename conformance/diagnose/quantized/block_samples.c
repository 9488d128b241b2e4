#include "block_samples.h"

#include "element.h"
#include "words.h"

#include <dtcheck/text.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

void take_block(block_sample *sample, const test_call *call, int64_t block, const void *expected,
                const dt_rules *rules) {
    const dt_block_layout *layout = layout_of(call);
    const dt_view *in = &call->args.in[0], *out = &call->args.out[0];
    const void *actual = element_at(out->data, out->dtype, block * results_per_block(call));
    *sample = (block_sample){.call = call, .block = block, .layout = layout, .rules = rules};
    if (!is_encoder(call)) {
        sample->expected = expected;
        sample->actual = actual;
        dt_block_unpack(layout, element_at(in->data, DT_U8, block * layout->bytes),
                        &sample->fields);
        return;
    }
    sample->bytes = actual;
    dt_block_unpack(layout, expected, &sample->fields);
    dt_block_unpack(layout, actual, &sample->found);
    for (int i = 0; i < layout->elements; i++) {
        const void *x = element_at(in->data, in->dtype, block * layout->elements + i);
        bool is_flushed = rules && (rules->value[DT_RULE_SUBNORMALS] & DT_FLUSH_INPUTS) &&
                          (classify(in->dtype, x) & IS_SUBNORMAL);
        sample->x[i] = is_flushed ? 0 : part_value(in->dtype, x, 0);
    }
}

char *describe_block_scale(const dt_block_layout *layout, uint32_t bits) {
    if (layout->scale_dtype == DT_F8E8M0) {
        return format("0x%02" PRIx32 " 2^%d", bits, ilogb(block_scale_value(layout, bits)));
    }
    return copy_text(dt_element_text(layout->scale_dtype, &bits).text);
}

static double integer_of(uint32_t bits, bool is_signed, int offset) {
    return (double)bits - (is_signed && bits >= 128 ? 256 : 0) - offset;
}

double level_of_code(const dt_block_layout *layout, uint32_t code) {
    return layout->levels ? layout->levels[code]
                          : integer_of(code, layout->signed_codes, layout->code_offset);
}

const dt_block_part *low_code_part(const dt_block_layout *layout) {
    const dt_block_part *part = layout->parts;
    while (part->first != DT_FIELD_CODES || part->position != 0) {
        part++;
    }
    return part;
}

uint32_t count_codes(const dt_block_layout *layout) {
    uint32_t count = 1;
    for (const dt_block_part *part = layout->parts; part->count; part++) {
        count <<= part->first == DT_FIELD_CODES ? part->width : 0;
    }
    return count;
}

element_terms terms_of_element(const dt_block_layout *layout, const dt_block_fields *fields,
                               int element) {
    const uint32_t *bits = fields->bits;
    element_terms terms = {block_scale_value(layout, bits[DT_FIELD_SCALE]), 1,
                           level_of_code(layout, bits[DT_FIELD_CODES + element]), 0, 1};
    if (layout->minimum_sign) {
        terms.minimum = layout->minimum_sign * block_scale_value(layout, bits[DT_FIELD_MINIMUM]);
    }
    if (layout->sub_block) {
        int sub = element / layout->sub_block;
        terms.sub_scale = integer_of(bits[DT_FIELD_SUB_SCALES + sub], layout->signed_sub_scales,
                                     layout->sub_scale_offset);
        terms.sub_minimum = bits[DT_FIELD_SUB_MINIMUMS + sub];
    }
    return terms;
}

double extreme_input(const block_sample *sample) {
    double extreme = 0;
    for (int i = 0; i < sample->layout->elements; i++) {
        extreme = fabs(sample->x[i]) > fabs(extreme) ? sample->x[i] : extreme;
    }
    return extreme;
}

bool reorder_nibbles(const dt_block_layout *layout, int order, dt_block_layout *reordered) {
    const dt_block_part *given = low_code_part(layout);
    *reordered = *layout;
    dt_block_part *part = &reordered->parts[given - layout->parts];
    bool high_first = order == HIGH_THEN_LOW || (order == OTHER_NIBBLE_FIRST && given->step > 0);
    part->run = order == HALVES_OF_BLOCK      ? layout->elements / 2
                : order == OTHER_NIBBLE_FIRST ? given->run
                                              : 1;
    part->shift = high_first ? 4 : 0;
    part->step = high_first ? -4 : 4;
    return given->width == 4 && memcmp(part, given, sizeof *part) != 0;
}
