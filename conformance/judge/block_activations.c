/* Implementations of one scheme multiply by 1 / d or by 127 / amax, and take ties to even or away.
 * So they agree on each code but for one within a few roundoffs of a tie. */
#include "block_activations.h"

#include "block_weights.h"
#include "bounds.h"
#include "element.h"

#include <math.h>

enum { TOP_CODE = 127 };
/* The relative error of a scale, a scaled activation or a scaled sum: four f32 roundings. */
static const double slip = 0x1p-22;
/* Below this the scale may be subnormal in f32, and its reciprocal inf. */
static const double least_amax = 0x1p-119;

int schemes_of_choice(int block_activations, activation_scheme schemes[MOST_SCHEMES]) {
    int count = 0;
    if (block_activations == DT_ACTIVATIONS_Q8_1) {
        schemes[count++] = (activation_scheme){SUM_SPAN, true, SUM_OF_CODES};
        schemes[count++] = (activation_scheme){SUM_SPAN, true, SUM_OF_INPUTS};
    }
    if (block_activations == DT_ACTIVATIONS_Q8_K) {
        schemes[count++] = (activation_scheme){DT_MAX_BLOCK_ELEMENTS, false, NO_SUM};
    } else if (block_activations == DT_ACTIVATIONS_EXACT) {
        schemes[count++] = (activation_scheme){0};
    } else {
        schemes[count++] = (activation_scheme){SUM_SPAN, true, NO_SUM};
        schemes[count++] = (activation_scheme){SUM_SPAN, false, NO_SUM};
    }
    return count;
}

static estimate in_f16(estimate given, activation_column *column) {
    double low = nearest_in(DT_F16, given.value - given.doubt);
    double high = nearest_in(DT_F16, given.value + given.doubt);
    column->overflows |= !isfinite(low) || !isfinite(high);
    return (estimate){(low + high) / 2, (high - low) / 2};
}

static estimate code_of(estimate x, double scale) {
    double steps = fabs(x.value) / scale, doubt = x.doubt / scale + slip * steps;
    double low = floor(fmax(steps - doubt, 0) + 0.5), high = floor(steps + doubt + 0.5);
    return (estimate){copysign((low + high) / 2, x.value), (high - low) / 2};
}

/* Returns the sum that the scheme keeps. */
static estimate quantize_block(estimate *items, int64_t count, activation_scheme scheme,
                               activation_column *column) {
    double amax = 0, flushed = 0;
    bool has_nan = false;
    estimate inputs = {0}, codes = {0};
    for (int64_t i = 0; i < count; i++) {
        has_nan |= isnan(items[i].value);
        amax = fabs(items[i].value) > amax ? fabs(items[i].value) : amax;
        flushed = items[i].doubt > flushed ? items[i].doubt : flushed;
        inputs.value += items[i].value;
        inputs.doubt += items[i].doubt + SUM_SPAN * 0x1p-24 * fabs(items[i].value);
    }
    /* Any codes may come of such a block, but its scale is no greater than the usual one. */
    if (has_nan || amax < least_amax || flushed == amax) {
        double reach = 2 * amax;
        for (int64_t i = 0; i < count; i++) {
            items[i] = (estimate){0, reach};
        }
        column->unit = amax > 0 ? 0 : column->unit;
        return (estimate){0, (double)count * reach};
    }
    const double scale = amax / TOP_CODE;
    estimate stored = {scale, 0};
    stored = scheme.has_f16_scale ? in_f16((estimate){scale, slip * scale}, column) : stored;
    bool is_held = lowest_bit(scale) == scale;
    for (int64_t i = 0; i < count; i++) {
        estimate code = code_of(items[i], scale), x = items[i];
        codes = (estimate){codes.value + code.value, codes.doubt + code.doubt};
        items[i].value = code.value * stored.value;
        items[i].doubt = code.doubt * stored.value + (fabs(code.value) + code.doubt) * stored.doubt;
        is_held = is_held && items[i].value == x.value && items[i].doubt == 0;
    }
    column->unit = is_held ? column->unit : 0;
    if (scheme.sum == NO_SUM) {
        return (estimate){0};
    }
    double doubt = codes.doubt + slip * (fabs(codes.value) + codes.doubt);
    codes = (estimate){codes.value * scale, is_held ? 0 : doubt * scale};
    return in_f16(scheme.sum == SUM_OF_CODES || is_held ? codes : inputs, column);
}

static void quantize_column(int64_t length, activation_scheme scheme, activation_column *column) {
    for (int64_t first = 0; first < length; first += scheme.span) {
        const int64_t count = length - first < scheme.span ? length - first : scheme.span;
        estimate sum = quantize_block(column->items + first, count, scheme, column);
        if (scheme.sum != NO_SUM) {
            for (int64_t i = 0; i < count; i++) {
                sum.value -= column->items[first + i].value;
            }
            column->shifts[first / SUM_SPAN] = sum;
        }
    }
}

void read_activation_column(const dt_call *call, int64_t column, activation_scheme scheme,
                            dt_dtype narrowed, const dt_rules *rules, activation_column *found) {
    const dt_view *x = &call->in[1];
    const int64_t length = x->shape[0];
    const bool flushes = rules->value[DT_RULE_SUBNORMALS] & DT_FLUSH_INPUTS;
    const double least = flushes ? least_normal_of(narrowed ? narrowed : x->dtype) : 0;
    *found = (activation_column){found->items, found->shifts, .unit = INFINITY};
    for (int64_t k = 0; k < length; k++) {
        double given =
            part_value(x->dtype, element_at(x->data, x->dtype, k * x->shape[1] + column), 0);
        double value = narrowed ? nearest_in(narrowed, given) : given, bit = lowest_bit(value);
        found->items[k] = (estimate){value, fabs(value) < least ? fabs(value) : 0};
        found->has_nan |= isnan(given) != 0;
        found->overflows |= isinf(value) != 0;
        found->unit = bit < found->unit ? bit : found->unit;
    }
    for (int64_t i = 0; i < length / SUM_SPAN; i++) {
        found->shifts[i] = (estimate){0};
    }
    if (scheme.span) {
        quantize_column(length, scheme, found);
    }
    for (int64_t k = 0; k < length; k++) {
        double size = fabs(found->items[k].value) + found->items[k].doubt;
        found->count += size != 0;
        found->total += size;
    }
}
