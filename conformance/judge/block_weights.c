#include "block_weights.h"

#include "block_results.h"
#include "bounds.h"
#include "element.h"

#include <float.h>
#include <math.h>

static int group_length(const dt_block_layout *layout) {
    return layout->sub_block ? layout->sub_block : layout->elements;
}

bool takes_sums(dt_block_format format) {
    const dt_block_layout *layout = dt_block_layout_of(format);
    return (layout->minimum_sign || layout->code_offset) && group_length(layout) == 32;
}

dt_dtype narrowed_block_dtype(const dt_call *call, const dt_rules *rules) {
    const dt_dtype dtypes[] = {[DT_OPERANDS_NARROWED] = call->in[1].dtype,
                               [DT_OPERANDS_F16] = DT_F16,
                               [DT_OPERANDS_BF16] = DT_BF16};
    dt_dtype dtype = dtypes[rules->value[DT_RULE_MATMUL_OPERANDS]];
    return dtype == DT_F32 ? DT_NO_DTYPE : dtype;
}

double nearest_in(dt_dtype dtype, double value) {
    if (!isfinite(value)) {
        return value;
    }
    double spacing = ulp_at(dtype, value), steps = fabs(value) / spacing, below = floor(steps);
    bool rises = steps - below > 0.5 || (steps - below == 0.5 && fmod(below, 2) == 1);
    double size = (below + rises) * spacing;
    return copysign(size > largest_value(dtype) ? INFINITY : size, value);
}

static double integer_of(uint32_t bits, bool is_signed, int offset) {
    return (int)(is_signed ? bits ^ 128 : bits) - (is_signed ? 128 : offset);
}

/* A kernel may round the scale, its product with a sub-scale, a level of nf4, the product with the
 * level, and the sum with the minimum. It takes an offset from the code first. */
static double narrowing_error(const dt_block_layout *layout, const weight *each, dt_dtype dtype) {
    const bool has_minimum = layout->minimum_sign, has_fine_levels = layout->scale_dtype == DT_F32;
    const int roundings = 2 + (layout->sub_block > 0) + has_minimum + has_fine_levels;
    const double terms[] = {each->value, each->constant, each->value - each->constant};
    bool is_held = true;
    for (int i = 0; i < (has_minimum ? 3 : 1); i++) {
        is_held = is_held && nearest_in(dtype, terms[i]) == terms[i];
    }
    double size = has_minimum ? each->size : fabs(each->value);
    double error = size * (pow(1 + unit_roundoff(dtype), roundings) - 1);
    return is_held                               ? 0
           : size + error > largest_value(dtype) ? INFINITY
                                                 : error + roundings * ulp_at(dtype, 0);
}

static void add_departures(const dt_call *call, const dt_rules *rules, bool has_subnormal_scale,
                           weight *items, weight_row *row) {
    const dt_block_layout *layout = dt_block_layout_of(call->block_format);
    const dt_dtype narrowed = narrowed_block_dtype(call, rules);
    const int flushing = rules->value[DT_RULE_SUBNORMALS];
    for (weight *each = items; (narrowed || flushing) && each < items + layout->elements; each++) {
        const double flushed = (flushing & DT_FLUSH_INPUTS) && has_subnormal_scale ? each->size
                               : flushing && fabs(each->value) < FLT_MIN ? fabs(each->value)
                                                                         : 0;
        each->doubt = fmax(flushed, narrowed ? narrowing_error(layout, each, narrowed) : 0);
        row->greatest = fmax(row->greatest, each->doubt);
    }
}

/* Each weight of a group is `step` times a level, plus `addend`. */
static void add_group(const dt_block_layout *layout, const uint32_t *codes, double step,
                      double addend, weight *items, weight_row *row) {
    const double constant = addend + step * integer_of(layout->signed_codes ? 128 : 0,
                                                       layout->signed_codes, layout->code_offset);
    double greatest = fabs(step), finest = 1;
    for (int i = 0; i < group_length(layout); i++) {
        const double level = layout->levels
                                 ? layout->levels[codes[i]]
                                 : integer_of(codes[i], layout->signed_codes, layout->code_offset);
        const double value = step * level + addend, size = fabs(constant) + fabs(value - constant);
        items[i] = (weight){size <= FLT_MAX ? (float)value : value, constant, size, 0};
        greatest = size > greatest ? size : greatest;
        finest = level == (int)level ? finest : fmin(finest, lowest_bit(level));
    }
    row->greatest = fmax(row->greatest, greatest > FLT_MAX ? INFINITY : greatest);
    row->unit = fmin(row->unit, fmin(lowest_bit(step) * finest, lowest_bit(addend)));
}

static void add_block(const dt_call *call, const dt_rules *rules, const uint32_t *bits,
                      weight *items, weight_row *row) {
    const dt_block_layout *layout = dt_block_layout_of(call->block_format);
    const double scale = block_scale_value(layout, bits[DT_FIELD_SCALE]);
    const double minimum = layout->minimum_sign * block_scale_value(layout, bits[DT_FIELD_MINIMUM]);
    row->has_finite_scales &= isfinite(scale + minimum) != 0;
    for (int first = 0, group = 0; first < layout->elements;
         first += group_length(layout), group++) {
        double step = scale, addend = minimum;
        if (layout->sub_block) {
            step *= integer_of(bits[DT_FIELD_SUB_SCALES + group], layout->signed_sub_scales,
                               layout->sub_scale_offset);
            addend *= bits[DT_FIELD_SUB_MINIMUMS + group];
        }
        add_group(layout, bits + DT_FIELD_CODES + first, step, addend, items + first, row);
    }
    const double least = least_normal_of(layout->scale_dtype == DT_F16 ? DT_F16 : DT_F32);
    bool is_subnormal =
        (scale != 0 && fabs(scale) < least) || (minimum != 0 && fabs(minimum) < least);
    add_departures(call, rules, is_subnormal, items, row);
}

void read_weight_row(const dt_call *call, int64_t row, const dt_rules *rules, weight_row *found) {
    const dt_block_layout *layout = dt_block_layout_of(call->block_format);
    const int64_t blocks = call->in[0].shape[1] / layout->bytes;
    *found = (weight_row){found->items, .has_finite_scales = true, .unit = INFINITY};
    for (int64_t i = 0; i < blocks; i++) {
        dt_block_fields fields;
        dt_block_unpack(layout,
                        element_at(call->in[0].data, DT_U8, (row * blocks + i) * layout->bytes),
                        &fields);
        add_block(call, rules, fields.bits, found->items + i * layout->elements, found);
    }
}
