/* What a faulty decoder of a block format may do. */
#include "block_faults.h"

#include <math.h>

/* Whether the actual values are those of other fields, or of another layout. */
static bool decodes_as(const block_sample *sample, const dt_block_layout *layout,
                       const dt_block_fields *fields) {
    float values[DT_MAX_BLOCK_ELEMENTS];
    dt_block_values(layout, fields, sample->rules, values);
    for (int i = 0; i < layout->elements; i++) {
        if (isfinite(values[i]) ? values[i] != sample->actual[i] : isfinite(sample->actual[i])) {
            return false;
        }
    }
    return true;
}

static const uint8_t *bytes_of_block(const block_sample *sample, int64_t block) {
    return element_at(sample->call->args.in[0].data, DT_U8, block * sample->layout->bytes);
}

static bool has_nibble_order(const block_sample *sample, int order) {
    dt_block_layout layout;
    dt_block_fields fields;
    if (!reorder_nibbles(sample->layout, order, &layout)) {
        return false;
    }
    dt_block_unpack(&layout, bytes_of_block(sample, sample->block), &fields);
    return decodes_as(sample, &layout, &fields);
}

enum {
    NO_CODE_OFFSET,
    NO_SUB_SCALE_OFFSET,
    TWOS_COMPLEMENT,
    UNSIGNED_CODES,
    UNSIGNED_SUB_SCALES,
    UNSIGNED_SCALE,
    NO_MINIMUM,
    NEGATED_MINIMUM,
    DOUBLED_POWER
};

/* Returns whether the format has what is changed. */
static bool change_meaning(dt_block_layout *layout, dt_block_fields *fields, int change) {
    const dt_block_layout given = *layout;
    switch (change) {
    case NO_CODE_OFFSET:
        layout->code_offset = 0;
        return given.code_offset;
    case NO_SUB_SCALE_OFFSET:
        layout->sub_scale_offset = 0;
        return given.sub_scale_offset;
    case TWOS_COMPLEMENT:
        for (int i = 0; i < layout->elements; i++) {
            fields->bits[DT_FIELD_CODES + i] ^= (uint32_t)given.code_offset;
        }
        return given.code_offset;
    case UNSIGNED_CODES:
        layout->signed_codes = false;
        return given.signed_codes;
    case UNSIGNED_SUB_SCALES:
        layout->signed_sub_scales = false;
        return given.signed_sub_scales;
    case UNSIGNED_SCALE:
        fields->bits[DT_FIELD_SCALE] &= given.scale_dtype == DT_F32 ? INT32_MAX : INT16_MAX;
        fields->bits[DT_FIELD_MINIMUM] &= INT16_MAX;
        return given.scale_dtype != DT_F8E8M0;
    case DOUBLED_POWER:
        fields->bits[DT_FIELD_SCALE]++;
        return given.scale_dtype == DT_F8E8M0;
    default:
        layout->minimum_sign = change == NO_MINIMUM ? 0 : -given.minimum_sign;
        return given.minimum_sign;
    }
}

static bool has_meaning(const block_sample *sample, int change) {
    dt_block_layout layout = *sample->layout;
    dt_block_fields fields = sample->fields;
    return change_meaning(&layout, &fields, change) && decodes_as(sample, &layout, &fields);
}

/* The blocks on either side in the row or in the call, and the first of each. */
static bool has_scale_of_neighbour(const block_sample *sample, int unused) {
    (void)unused;
    const dt_view *in = &sample->call->args.in[0];
    const int64_t all = dt_view_count(in) / sample->layout->bytes, block = sample->block;
    const int64_t row = in->shape[in->rank - 1] / sample->layout->bytes, start = block / row * row;
    const int64_t others[] = {(block + 1) % all,
                              (block + all - 1) % all,
                              start + (block + 1) % row,
                              start + (block + row - 1) % row,
                              start,
                              0};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        dt_block_fields fields = sample->fields, theirs;
        dt_block_unpack(sample->layout, bytes_of_block(sample, others[i]), &theirs);
        for (int field = DT_FIELD_SCALE; field <= DT_FIELD_MINIMUM; field++) {
            fields.bits[field] = theirs.bits[field];
            if (decodes_as(sample, sample->layout, &fields)) {
                return true;
            }
        }
    }
    return false;
}

/* A constant says nothing of the fields: a scale of zero would fit it, or one code. */
static bool varies(const block_sample *sample) {
    for (int i = 1; i < sample->layout->elements; i++) {
        if (sample->actual[i] != sample->actual[0]) {
            return true;
        }
    }
    return false;
}

static double product_of(element_terms terms) {
    return terms.scale * terms.sub_scale * terms.level;
}

static double size_of(element_terms terms) {
    return fabs(product_of(terms)) + fabs(terms.minimum * terms.sub_minimum);
}

/* Which factors of the elements may have any value, as long as it is the same for them all. */
enum { ANY_SCALE = 1, ANY_MINIMUM = 2, IN_SUB_BLOCKS = 4 };

/* Takes from `values` their projection on `weights`. */
static void project_out(double *values, const double *weights, int count) {
    double across = 0, along = 0;
    for (int i = 0; i < count; i++) {
        across += weights[i] * values[i];
        along += weights[i] * weights[i];
    }
    for (int i = 0; along > 0 && i < count; i++) {
        values[i] -= across / along * weights[i];
    }
}

/* Fits the free factors by least squares, and asks that only rounding errors be left. */
static bool fits_factors(const block_sample *sample, int first, int count, int free) {
    double of_scale[DT_MAX_BLOCK_ELEMENTS] = {0}, of_minimum[DT_MAX_BLOCK_ELEMENTS] = {0};
    double errors[DT_MAX_BLOCK_ELEMENTS], largest = 0;
    for (int i = 0; i < count; i++) {
        element_terms terms = terms_of_element(sample->layout, &sample->fields, first + i);
        double sub_scale = free & IN_SUB_BLOCKS ? 1 : terms.sub_scale;
        double sub_minimum = free & IN_SUB_BLOCKS ? 1 : terms.sub_minimum;
        of_scale[i] = free & ANY_SCALE ? sub_scale * terms.level : 0;
        of_minimum[i] = free & ANY_MINIMUM ? sub_minimum : 0;
        errors[i] = (double)sample->actual[first + i] - sample->expected[first + i];
        largest = fmax(largest, size_of(terms) + fabs(errors[i]));
    }
    project_out(of_scale, of_minimum, count);
    project_out(errors, of_minimum, count);
    project_out(errors, of_scale, count);
    bool fits = isfinite(largest);
    for (int i = 0; fits && i < count; i++) {
        fits = fabs(errors[i]) <= 0x1p-22 * largest;
    }
    return fits;
}

static bool has_other_factor(const block_sample *sample, int free) {
    const dt_block_layout *layout = sample->layout;
    int length = free & IN_SUB_BLOCKS ? layout->sub_block : layout->elements;
    bool fits = length && varies(sample) && (layout->minimum_sign || !(free & ANY_MINIMUM));
    for (int first = 0; fits && first < layout->elements; first += length) {
        fits = fits_factors(sample, first, length, free);
    }
    return fits;
}

enum { ANY_BITS, HIGH_BITS_ONLY };

static bool has_other_codes(const block_sample *sample, int bits) {
    const dt_block_layout *layout = sample->layout;
    const uint32_t end = count_codes(layout);
    const uint32_t step = bits == HIGH_BITS_ONLY ? 1U << low_code_part(layout)->width : 1;
    for (int i = 0; i < layout->elements; i++) {
        element_terms terms = terms_of_element(layout, &sample->fields, i);
        bool fits = sample->actual[i] == sample->expected[i];
        for (uint32_t code = sample->fields.bits[DT_FIELD_CODES + i] % step; !fits && code < end;
             code += step) {
            terms.level = level_of_code(layout, code);
            fits =
                (float)(product_of(terms) + terms.minimum * terms.sub_minimum) == sample->actual[i];
        }
        if (!fits) {
            return false;
        }
    }
    return varies(sample);
}

/* Whether a few roundings to `dtype` explain each error. bf16 stands for f16 as well. */
static bool has_rounding_errors(const block_sample *sample, int dtype) {
    for (int i = 0; i < sample->layout->elements; i++) {
        element_terms terms = terms_of_element(sample->layout, &sample->fields, i);
        terms.level = fabs(terms.level) + 2 * sample->layout->code_offset;
        double size = size_of(terms), error = fabs((double)sample->actual[i] - sample->expected[i]);
        bool fits = dtype == DT_F32 ? error <= 0x1p-22 * size
                                    : error <= 0x1p-6 * size + 0x1p-24 ||
                                          (size > 0x1p15 && !isfinite(sample->actual[i]));
        if (!fits && sample->actual[i] != sample->expected[i]) {
            return false;
        }
    }
    return true;
}

const block_hypothesis decoder_hypotheses[] = {
    NIBBLE_HYPOTHESES(has_nibble_order),
    {EXACT_FAULT, MISSING_OFFSET, has_meaning, NO_CODE_OFFSET, "It multiplies the stored code."},
    {EXACT_FAULT, MISSING_OFFSET, has_meaning, NO_SUB_SCALE_OFFSET,
     "It multiplies by the stored sub-block scale, which is 32 above its value."},
    {EXACT_FAULT, MISSING_OFFSET, has_meaning, TWOS_COMPLEMENT,
     "It reads the codes as two's complement."},
    {EXACT_FAULT, READ_AS_UNSIGNED, has_meaning, UNSIGNED_CODES, "That field is the codes."},
    {EXACT_FAULT, READ_AS_UNSIGNED, has_meaning, UNSIGNED_SUB_SCALES,
     "That field is the sub-block scales."},
    {EXACT_FAULT, READ_AS_UNSIGNED, has_meaning, UNSIGNED_SCALE, "That field is the scale."},
    {EXACT_FAULT, WRONG_MINIMUM, has_meaning, NO_MINIMUM, "It leaves the minimum out."},
    {EXACT_FAULT, WRONG_MINIMUM, has_meaning, NEGATED_MINIMUM,
     "It has the wrong sign: q4_1 and q5_1 add the minimum, and the K formats subtract it."},
    {EXACT_FAULT, WRONG_SCALE, has_meaning, DOUBLED_POWER,
     "It is doubled: the levels 0 to 12 go with 2^(e - 128), and not with 2^(e - 127)."},
    {EXACT_FAULT, NEIGHBOUR_SCALE, has_scale_of_neighbour, 0, NULL},

    {WRONG_FIELD, DOUBLE_ROUNDING, has_rounding_errors, DT_F32,
     "Each product of a block format is exact in f32, and only the last step may round."},
    {WRONG_FIELD, WRONG_SCALE, has_other_factor, ANY_SCALE,
     "The values are those of the right codes under another scale."},
    {WRONG_FIELD, WRONG_MINIMUM, has_other_factor, ANY_MINIMUM, NULL},
    {WRONG_FIELD, WRONG_SCALE, has_other_factor, ANY_SCALE | ANY_MINIMUM, "So is the minimum."},
    {WRONG_FIELD, WRONG_SUB_SCALE, has_other_factor, ANY_SCALE | IN_SUB_BLOCKS, NULL},
    {WRONG_FIELD, WRONG_SUB_MINIMUM, has_other_factor, ANY_MINIMUM | IN_SUB_BLOCKS, NULL},
    {WRONG_FIELD, WRONG_SUB_SCALE, has_other_factor, ANY_SCALE | ANY_MINIMUM | IN_SUB_BLOCKS,
     "So are their minimums."},
    {WRONG_FIELD, WRONG_HIGH_BITS, has_other_codes, HIGH_BITS_ONLY, NULL},
    {WRONG_FIELD, WRONG_CODES, has_other_codes, ANY_BITS, NULL},
    {WRONG_FIELD, NARROW_INTERMEDIATE, has_rounding_errors, DT_BF16,
     "Every step of a decoder must be in f32 or wider."},
    {0},
};
