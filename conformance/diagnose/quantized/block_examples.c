#include "block_examples.h"

#include "block_samples.h"
#include "call_text.h"

#include <dtcheck/text.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static void append_scale(char **text, const char *name, const dt_block_layout *layout,
                         uint32_t bits) {
    char *scale = describe_block_scale(layout, bits);
    append(text, "%s %s", name, scale);
    free(scale);
}

static void append_scales(char **text, const dt_block_layout *layout,
                          const dt_block_fields *fields) {
    append_scale(text, "the scale", layout, fields->bits[DT_FIELD_SCALE]);
    if (layout->minimum_sign) {
        append_scale(text, " and the minimum", layout, fields->bits[DT_FIELD_MINIMUM]);
    }
}

/* Such as "bits 4-7 of byte 9", for each part of a field. */
static void append_place(char **text, const dt_block_layout *layout, int field) {
    const char *joint = "";
    for (const dt_block_part *part = layout->parts; part->count; part++) {
        if (field < part->first || field >= part->first + part->count) {
            continue;
        }
        int bit = dt_block_part_bit(part, field - part->first);
        append(text, "%s", joint);
        if (part->width == 1) {
            append(text, "bit %d of ", bit % 8);
        } else if (part->width < 8) {
            append(text, "bits %d-%d of ", bit % 8, bit % 8 + part->width - 1);
        }
        append(text, "byte %d", bit / 8);
        joint = " and ";
    }
}

static float value_with_code(const block_sample *sample, int element, uint32_t code) {
    dt_block_fields fields = sample->fields;
    float values[DT_MAX_BLOCK_ELEMENTS];
    fields.bits[DT_FIELD_CODES + element] = code;
    dt_block_values(sample->layout, &fields, NULL, values);
    return values[element];
}

static char *describe_code(const dt_block_layout *layout, uint32_t code) {
    if (layout->signed_codes) {
        return format("code %g", level_of_code(layout, code));
    }
    return layout->levels || layout->code_offset
               ? format("code %" PRIu32 " (level %.9g)", code, level_of_code(layout, code))
               : format("code %" PRIu32, code);
}

static void describe_decoded(const block_sample *sample, int element, example *shown) {
    const dt_block_layout *layout = sample->layout;
    const float actual = sample->actual[element];
    char *code = describe_code(layout, sample->fields.bits[DT_FIELD_CODES + element]);
    append(&code, " in ");
    append_place(&code, layout, DT_FIELD_CODES + element);
    words_take(&shown->inputs, code);
    append_scales(&shown->context, layout, &sample->fields);
    if (layout->sub_block) {
        element_terms terms = terms_of_element(layout, &sample->fields, element);
        append(&shown->context, "; sub-block %d has the scale %g", element / layout->sub_block,
               terms.sub_scale);
        if (layout->minimum_sign) {
            append(&shown->context, " and the minimum %g", terms.sub_minimum);
        }
    }
    for (uint32_t other = 0; isnormal(actual) && other < count_codes(layout); other++) {
        if (value_with_code(sample, element, other) == actual) {
            code = describe_code(layout, other);
            append(&shown->context, "; the actual value is that of %s", code);
            free(code);
            break;
        }
    }
}

/* The first field that is wrong and has bits in the byte. */
static int wrong_field_in(const block_sample *sample, int byte) {
    for (const dt_block_part *part = sample->layout->parts; part->count; part++) {
        for (int i = 0; i < part->count; i++) {
            int bit = dt_block_part_bit(part, i), field = part->first + i;
            uint32_t differing =
                (sample->fields.bits[field] ^ sample->found.bits[field]) >> part->position &
                UINT32_MAX >> (32 - part->width);
            if (byte >= bit / 8 && 8 * byte < bit + part->width && differing &&
                !field_passes(sample->layout, &sample->fields, &sample->found, field)) {
                return field;
            }
        }
    }
    return DT_FIELD_SCALE;
}

static char *describe_encoded_field(const dt_block_layout *layout, const dt_block_fields *fields,
                                    int field) {
    char *text = NULL;
    if (field < DT_FIELD_CODES) {
        append_scale(&text, field == DT_FIELD_SCALE ? "scale" : "minimum", layout,
                     fields->bits[field]);
        return text;
    }
    float values[DT_MAX_BLOCK_ELEMENTS];
    dt_block_values(layout, fields, NULL, values);
    text = describe_code(layout, fields->bits[field]);
    append(&text, ", which decodes to %s",
           dt_value_text(DT_F32, &values[field - DT_FIELD_CODES]).text);
    return text;
}

static void describe_encoded(const block_sample *sample, int field, example *shown) {
    const dt_block_layout *layout = sample->layout;
    const dt_view *x = &sample->call->args.in[0];
    int lowest = 0, highest = 0, extreme = 0;
    for (int i = 0; i < layout->elements; i++) {
        lowest = sample->x[i] < sample->x[lowest] ? i : lowest;
        highest = sample->x[i] > sample->x[highest] ? i : highest;
        extreme = fabs(sample->x[i]) > fabs(sample->x[extreme]) ? i : extreme;
    }
    int element = field >= DT_FIELD_CODES     ? field - DT_FIELD_CODES
                  : field == DT_FIELD_MINIMUM ? lowest
                                              : extreme;
    const char *first = element_at(x->data, x->dtype, sample->block * layout->elements);
    words_add(&shown->inputs, dt_element_text(x->dtype, element_at(first, x->dtype, element)).text);
    shown->expected = describe_encoded_field(layout, &sample->fields, field);
    shown->actual = describe_encoded_field(layout, &sample->found, field);
    append(&shown->context, "inputs from %s",
           dt_value_text(x->dtype, element_at(first, x->dtype, lowest)).text);
    append(&shown->context, " to %s, and ",
           dt_value_text(x->dtype, element_at(first, x->dtype, highest)).text);
    append_scales(&shown->context, layout, &sample->found);
}

example describe_block_mismatch(const shown_mismatch *kept) {
    const element_ref at = kept->found.at;
    const int place = (int)(at.index % results_per_block(at.call));
    block_sample sample;
    take_block(&sample, at.call, at.index / results_per_block(at.call), kept->expected_block, NULL);
    example shown = {.context = format("block %" PRId64 " has ", sample.block)};
    int field = DT_FIELD_CODES + place;
    if (is_encoder(at.call)) {
        /* Under a wrong scale, that is what to show, whichever byte was found first. */
        field = !field_passes(sample.layout, &sample.fields, &sample.found, DT_FIELD_MINIMUM)
                    ? DT_FIELD_MINIMUM
                : !field_passes(sample.layout, &sample.fields, &sample.found, DT_FIELD_SCALE)
                    ? DT_FIELD_SCALE
                    : wrong_field_in(&sample, place);
        describe_encoded(&sample, field, &shown);
    } else {
        shown.expected = copy_text(dt_element_text(DT_F32, kept->found.expected).text);
        shown.actual = copy_text(dt_element_text(DT_F32, actual_at(at)).text);
        describe_decoded(&sample, place, &shown);
    }
    shown.where = field >= DT_FIELD_CODES ? format("element %d", field - DT_FIELD_CODES)
                                          : copy_text(field ? "the minimum" : "the scale");
    append(&shown.where, " of block %" PRId64 " in %s", sample.block,
           describe_call(&at.call->args, at.call->views).text);
    return shown;
}

char *eval_of_block(element_ref at) {
    const dt_view *in = &at.call->args.in[0];
    const dt_block_info *info = dt_block_of(at.call->args.block_format);
    int64_t block = at.index / results_per_block(at.call);
    if (!is_encoder(at.call)) {
        char *text = format("block_dequantize %s ", info->name);
        for (int i = 0; i < info->bytes; i++) {
            append(&text, "%02x", ((const uint8_t *)in->data)[block * info->bytes + i]);
        }
        return text;
    }
    char *text = format("block_quantize %s %s", dt_name(in->dtype), info->name);
    for (int64_t i = block * info->elements; i < (block + 1) * info->elements; i++) {
        append(&text, " %s", dt_bits_text(in->dtype, element_at(in->data, in->dtype, i)).text);
    }
    return text;
}
