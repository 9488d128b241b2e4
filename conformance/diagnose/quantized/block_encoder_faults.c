/* What a faulty encoder of a block format may do, where the right one is a simple rule. */
#include "block_faults.h"

#include <math.h>

static bool passes(const block_sample *sample, const dt_block_fields *found, int field) {
    return field_passes(sample->layout, &sample->fields, found, field);
}

static bool has_right_scales(const block_sample *sample) {
    return passes(sample, &sample->found, DT_FIELD_SCALE) &&
           passes(sample, &sample->found, DT_FIELD_MINIMUM);
}

static double value_of(const block_sample *sample, const dt_block_fields *fields, int field) {
    return block_scale_value(sample->layout, fields->bits[field]);
}

/* An input stands at the level (x - minimum) / scale. */
typedef struct mapping {
    double scale, minimum;
    double lowest, highest; /* of the levels */
    double slack;           /* a few rounding errors of f32, in levels */
} mapping;

static double greatest_input(const block_sample *sample, double sign) {
    double greatest = -INFINITY;
    for (int i = 0; i < sample->layout->elements; i++) {
        greatest = fmax(greatest, sign * sample->x[i]);
    }
    return greatest;
}

/* With the scale and the minimum as they are before they are rounded. */
static mapping mapping_of(const block_sample *sample) {
    const dt_block_layout *layout = sample->layout;
    mapping map = {.scale = value_of(sample, &sample->fields, DT_FIELD_SCALE)};
    for (uint32_t code = 0, end = count_codes(layout); code < end; code++) {
        map.lowest = fmin(map.lowest, level_of_code(layout, code));
        map.highest = fmax(map.highest, level_of_code(layout, code));
    }
    map.slack = 0x1p-22 * (map.highest - map.lowest);
    if (layout->minimum_sign) {
        map.minimum = -greatest_input(sample, -1);
        map.scale = (greatest_input(sample, 1) - map.minimum) / map.highest;
    } else if (layout->code_offset) {
        map.scale = extreme_input(sample) / map.lowest;
    } else if (layout->signed_codes) {
        map.scale = fabs(extreme_input(sample)) / map.highest;
    }
    return map;
}

static double ratio_of(const block_sample *sample, const mapping *map, int element) {
    return (sample->x[element] - map->minimum) / map->scale;
}

static double level_at(const block_sample *sample, const dt_block_fields *fields, int element) {
    return level_of_code(sample->layout, fields->bits[DT_FIELD_CODES + element]);
}

/* How far the input is from the midpoint of its expected level and the one that was found. */
static double distance_from_tie(const block_sample *sample, const mapping *map,
                                const dt_block_fields *found, int element) {
    float midpoint =
        (float)(level_at(sample, &sample->fields, element) + level_at(sample, found, element)) / 2;
    return fabs(ratio_of(sample, map, element) - midpoint);
}

/* The fault may have hidden which value of a choice the backend follows, so ties are let pass. */
static bool has_right_codes(const block_sample *sample, const dt_block_fields *found) {
    const mapping map = mapping_of(sample);
    for (int i = 0; i < sample->layout->elements; i++) {
        if (!passes(sample, found, DT_FIELD_CODES + i) &&
            !(distance_from_tie(sample, &map, found, i) <= map.slack)) {
            return false;
        }
    }
    return true;
}

static bool scale_wraps(const block_sample *sample, int unused) {
    enum { LEAST_WRAPPED = 200 }; /* the least f32 wraps to 232 */
    (void)unused;
    return sample->layout->scale_dtype == DT_F8E8M0 && sample->fields.bits[DT_FIELD_SCALE] == 0 &&
           sample->found.bits[DT_FIELD_SCALE] >= LEAST_WRAPPED && extreme_input(sample) != 0;
}

static bool has_nibble_order(const block_sample *sample, int order) {
    dt_block_layout layout;
    dt_block_fields found;
    if (!has_right_scales(sample) || !reorder_nibbles(sample->layout, order, &layout)) {
        return false;
    }
    dt_block_unpack(&layout, sample->bytes, &found);
    return has_right_codes(sample, &found);
}

static bool has_twos_complement(const block_sample *sample, int unused) {
    (void)unused;
    dt_block_fields found = sample->found;
    for (int i = 0; i < sample->layout->elements; i++) {
        found.bits[DT_FIELD_CODES + i] ^= (uint32_t)sample->layout->code_offset;
    }
    return sample->layout->code_offset && has_right_scales(sample) &&
           has_right_codes(sample, &found);
}

enum { ANY_TIE, INEXACT_TIES };

/* Under a scale that is a power of two, no step before the last rounds. */
static bool is_wrong_at_ties(const block_sample *sample, int which) {
    const mapping map = mapping_of(sample);
    int exponent;
    bool is_exact = fabs(frexp(map.scale, &exponent)) == 0.5;
    for (int i = 0; which == INEXACT_TIES && is_exact && i < sample->layout->elements; i++) {
        if (!passes(sample, &sample->found, DT_FIELD_CODES + i) &&
            distance_from_tie(sample, &map, &sample->found, i) == 0) {
            return false;
        }
    }
    return has_right_scales(sample) && has_right_codes(sample, &sample->found);
}

static bool has_level_between(const dt_block_layout *layout, double a, double b) {
    for (uint32_t code = 0, end = count_codes(layout); code < end; code++) {
        double level = level_of_code(layout, code);
        if (level > fmin(a, b) && level < fmax(a, b)) {
            return true;
        }
    }
    return false;
}

enum { DOWNWARD, TOWARD_ZERO };

static bool truncates(const block_sample *sample, int direction) {
    const mapping map = mapping_of(sample);
    bool fits = has_right_scales(sample);
    for (int i = 0; fits && i < sample->layout->elements; i++) {
        double ratio = ratio_of(sample, &map, i), level = level_at(sample, &sample->found, i);
        double sign = direction == TOWARD_ZERO && ratio < 0 ? -1 : 1;
        ratio = fmax(map.lowest, ratio);
        fits = fabs(ratio - level) <= map.slack ||
               (sign * level < sign * ratio &&
                !has_level_between(sample->layout, level, ratio - sign * map.slack));
    }
    return fits;
}

enum { SCALE_ALONE, MINIMUM_TOO };

static bool uses_stored_scale(const block_sample *sample, int which) {
    mapping map = mapping_of(sample);
    map.scale = value_of(sample, &sample->fields, DT_FIELD_SCALE);
    if (which == MINIMUM_TOO) {
        map.minimum = value_of(sample, &sample->fields, DT_FIELD_MINIMUM);
    }
    bool fits = sample->layout->scale_dtype == DT_F16 && has_right_scales(sample);
    for (int i = 0; fits && i < sample->layout->elements; i++) {
        double ratio = ratio_of(sample, &map, i);
        /* Past the end of the levels, what it gives depends on whether it clamps. */
        fits = fabs(ratio - level_at(sample, &sample->found, i)) <= 0.5 + map.slack ||
               ratio < map.lowest || ratio > map.highest;
    }
    return fits;
}

/* The carry out of a low nibble may land in the high one. */
static bool leaves_code_unclamped(const block_sample *sample, int unused) {
    (void)unused;
    const mapping map = mapping_of(sample);
    const int half = sample->layout->elements / 2;
    dt_block_fields found = sample->found;
    uint32_t *codes = &found.bits[DT_FIELD_CODES];
    const uint32_t *expected = &sample->fields.bits[DT_FIELD_CODES];
    bool any = false;
    for (int i = 2 * half - 1; sample->layout->code_offset && i >= 0; i--) {
        if (codes[i] <= 1 && ratio_of(sample, &map, i) >= map.highest + 0.5 - map.slack) {
            codes[i] = expected[i];
            any = true;
            if (i < half && codes[i + half] - expected[i + half] <= 2) {
                codes[i + half] = expected[i + half];
            }
        }
    }
    return any && has_right_scales(sample) && has_right_codes(sample, &found);
}

enum { ANY_EXTREME, OF_BOTH_SIGNS };

static bool negates_scale(const block_sample *sample, int which) {
    return sample->layout->code_offset &&
           value_of(sample, &sample->found, DT_FIELD_SCALE) ==
               -value_of(sample, &sample->fields, DT_FIELD_SCALE) &&
           (which == ANY_EXTREME || greatest_input(sample, 1) == greatest_input(sample, -1));
}

static bool scales_by_greatest(const block_sample *sample, int unused) {
    (void)unused;
    double greatest = greatest_input(sample, 1), amax = fabs(extreme_input(sample));
    double found = fabs(value_of(sample, &sample->found, DT_FIELD_SCALE));
    double expected = fabs(value_of(sample, &sample->fields, DT_FIELD_SCALE));
    if (sample->layout->minimum_sign || greatest == amax || has_right_scales(sample)) {
        return false;
    }
    if (greatest <= 0) {
        return found < expected;
    }
    if (sample->layout->scale_dtype == DT_F8E8M0) {
        return found == ldexp(expected, ilogb(greatest) - ilogb(amax));
    }
    return fabs(found - expected * greatest / amax) <= 0x1p-9 * found + 0x1p-24;
}

static bool rounds_scale_otherwise(const block_sample *sample, int unused) {
    (void)unused;
    for (int field = DT_FIELD_SCALE; field <= DT_FIELD_MINIMUM; field++) {
        if (!passes(sample, &sample->found, field) &&
            sample->found.bits[field] - sample->fields.bits[field] + 1 > 2) {
            return false;
        }
    }
    return sample->layout->scale_dtype == DT_F16 && !has_right_scales(sample) &&
           has_right_codes(sample, &sample->found);
}

/* A wrong minimum gives a wrong scale, and either gives wrong codes. */
static bool is_first_wrong(const block_sample *sample, int field) {
    int first = !passes(sample, &sample->found, DT_FIELD_MINIMUM) ? DT_FIELD_MINIMUM
                : !passes(sample, &sample->found, DT_FIELD_SCALE) ? DT_FIELD_SCALE
                                                                  : DT_FIELD_CODES;
    return first == field;
}

static bool has_wrong_high_bits(const block_sample *sample, int unused) {
    (void)unused;
    const uint32_t low = (1U << low_code_part(sample->layout)->width) - 1;
    dt_block_fields found = sample->found;
    for (int i = DT_FIELD_CODES; i < DT_FIELD_CODES + sample->layout->elements; i++) {
        found.bits[i] = (found.bits[i] & low) | (sample->fields.bits[i] & ~low);
    }
    return low + 1 < count_codes(sample->layout) && has_right_scales(sample) &&
           has_right_codes(sample, &found);
}

const block_hypothesis encoder_hypotheses[] = {
    {PLAIN_IN_BLOCK, WRAPPED_POWER, scale_wraps, 0, NULL},

    {EXACT_FAULT, WRONG_TIES, is_wrong_at_ties, INEXACT_TIES,
     "None is a tie that f32 computes exactly, so it may divide by the scale, or take its steps in "
     "another order or precision."},
    {EXACT_FAULT, WRONG_TIES, is_wrong_at_ties, ANY_TIE, "It breaks exact ties the other way."},
    NIBBLE_HYPOTHESES(has_nibble_order),
    {EXACT_FAULT, MISSING_OFFSET, has_twos_complement, 0,
     "It writes the codes as two's complement."},
    {EXACT_FAULT, UNCLAMPED_CODE, leaves_code_unclamped, 0, NULL},
    {EXACT_FAULT, TRUNCATED_CODES, truncates, DOWNWARD, "It takes the level below."},
    {EXACT_FAULT, TRUNCATED_CODES, truncates, TOWARD_ZERO, "It takes the level toward zero."},
    {EXACT_FAULT, STORED_SCALE, uses_stored_scale, SCALE_ALONE, NULL},
    {EXACT_FAULT, STORED_SCALE, uses_stored_scale, MINIMUM_TOO,
     "It subtracts the rounded minimum too."},
    {EXACT_FAULT, TIED_EXTREMES, negates_scale, OF_BOTH_SIGNS, NULL},
    {EXACT_FAULT, EXTREME_SIGN, negates_scale, ANY_EXTREME,
     "It takes the largest magnitude without its sign, where that element must get code 0."},
    {EXACT_FAULT, EXTREME_SIGN, scales_by_greatest, 0,
     "It takes the greatest element, where a negative one has the largest magnitude."},
    {EXACT_FAULT, SCALE_ROUNDING, rounds_scale_otherwise, 0, NULL},

    {WRONG_FIELD, WRONG_MINIMUM, is_first_wrong, DT_FIELD_MINIMUM, NULL},
    {WRONG_FIELD, WRONG_SCALE, is_first_wrong, DT_FIELD_SCALE, NULL},
    {WRONG_FIELD, WRONG_HIGH_BITS, has_wrong_high_bits, 0, NULL},
    {WRONG_FIELD, WRONG_CODES, is_first_wrong, DT_FIELD_CODES, NULL},
    {0},
};
