#include "mx_faults.h"

#include "element.h"

#include <math.h>

const pattern mx_patterns[] = {
    [MX_SCALE_WRAPS] = {FEATURE_BIT(WRAPPED_SCALE), "scale_wraps",
                        "The scale of a tiny block wraps around to NaN or a huge power of two, "
                        "where its exponent should stop at -127. The block then decodes to NaN, or "
                        "loses its values."},
    [MX_HALVED] = {FEATURE_BIT(HALVED_BLOCK), "halved",
                   "Blocks at the least scale decode to half their values: it stores the scale "
                   "2^-127, but divides the elements by 2^-126, the least normal f32."},
    [MX_ROUNDED_LOGARITHM] = {FEATURE_BIT(ROUNDED_LOGARITHM), "rounded_logarithm",
                              "The scale is twice too large where a block's greatest magnitude is "
                              "just below a power of two: log2f rounds up to a whole number there. "
                              "Take the exponent from the bits."},
    {0},
};

/* Whether no value of the dtype is nearer to x than the element. A tie may go either way. */
static bool is_nearest(dt_dtype dtype, const uint8_t *element, double x) {
    const dt_format *format = dt_format_of(dtype);
    double value = part_value(dtype, element, 0);
    if ((classify(dtype, element) & IS_EXTREME) && x / value > 1) {
        return true;
    }
    return fabs(value - x) <= (format->kind & DT_INTEGERS ? 1 : ulp_at(dtype, x)) / 2;
}

static bool is_halved(const dt_call *call, int64_t block) {
    const dt_view *x = &call->in[0], *elements = &call->out[0];
    int64_t inner = x->strides[call->axis], length = x->shape[call->axis];
    int64_t blocks = call->out[1].shape[call->axis], first = block / inner % blocks * DT_MX_BLOCK;
    int64_t row = block / inner / blocks * length * inner + block % inner;
    double factor = ldexp(elements->dtype == DT_I8 ? 64 : 1, 126);
    for (int64_t i = first; i < first + DT_MX_BLOCK && i < length; i++) {
        double value = part_value(x->dtype, element_at(x->data, x->dtype, row + i * inner), 0);
        if (!is_nearest(elements->dtype,
                        element_at(elements->data, elements->dtype, row + i * inner),
                        value * factor)) {
            return false;
        }
    }
    return true;
}

double greatest_in_block(element_ref at) {
    const dt_call *call = &at.call->args;
    const dt_view *x = &call->in[0];
    int64_t inner = x->strides[call->axis], length = x->shape[call->axis];
    int64_t blocks = call->out[1].shape[call->axis], block = block_of(at);
    int64_t row = block / inner / blocks * length * inner + block % inner;
    int64_t first = block / inner % blocks * DT_MX_BLOCK;
    double greatest = 0;
    for (int64_t i = first; i < first + DT_MX_BLOCK && i < length; i++) {
        double size = fabs(part_value(x->dtype, element_at(x->data, x->dtype, row + i * inner), 0));
        greatest = isnan(greatest) || size <= greatest ? greatest : size;
    }
    return greatest;
}

static bool logarithm_rounds_up(double greatest) {
    int above;
    return isfinite(greatest) && frexp(greatest, &above) > 0.5 &&
           (float)log2(greatest) == (float)above;
}

feature_set features_of_mx_block(const placed_mismatch *each) {
    enum { LEAST_WRAPPED = 200 }; /* the least f32, under the greatest emax, wraps to 219 */
    const dt_call *call = &each->found->at.call->args;
    int64_t block = block_of(each->found->at);
    uint8_t actual = ((const uint8_t *)call->out[1].data)[block];
    uint8_t expected = ((const uint8_t *)each->expected_scales)[block];
    if (actual == expected + 1 && logarithm_rounds_up(greatest_in_block(each->found->at))) {
        return FEATURE_BIT(ROUNDED_LOGARITHM);
    }
    if (expected != 0) {
        return 0;
    }
    if (actual >= LEAST_WRAPPED) {
        const mark_set *marks = each->found->at.call->expected[1].marks;
        return marks && (marks[block] & MARK_OPEN) ? 0 : FEATURE_BIT(WRAPPED_SCALE);
    }
    return actual == 0 && is_halved(call, block) ? FEATURE_BIT(HALVED_BLOCK) : 0;
}

/* Half of a value may round to zero, but so does one that is flushed. And a lost sign of zero or a
 * tie is as near to half of a small value as to all of it. */
static bool shows_halving(const mismatch_group *group) {
    const feature_set others = FEATURE_BIT(ZERO_SIGN) | FEATURE_BIT(TIE);
    for (int i = 0; i < group->sample_count && !(group->features & others); i++) {
        element_ref at = group->samples[i].at;
        if (!(classify(dtype_at(at), actual_at(at)) & (IS_ZERO | IS_SUBNORMAL))) {
            return true;
        }
    }
    return false;
}

/* A scale that is too large everywhere is so below a power of two as well. */
static bool has_other_wrong_scale(feature_set features) {
    return (features & FEATURE_BIT(BLOCK_SCALE)) &&
           !(features & (FEATURE_BIT(ROUNDED_LOGARITHM) | FEATURE_BIT(WRAPPED_SCALE)));
}

static bool fits_rounded_logarithm(const placed_mismatch *each, void *context) {
    bool *fits = context;
    const feature_set features = features_of_mismatch(each);
    const bool is_refuted = has_other_wrong_scale(features);
    *fits = !is_refuted && (*fits || (features & FEATURE_BIT(ROUNDED_LOGARITHM)));
    return !is_refuted;
}

bool rounds_mx_logarithm(const call_list *list, const rule_config *config) {
    bool fits = false;
    if (list->items[0]->args.op == DT_OP_MX_QUANTIZE) {
        each_mismatch(list, config, fits_rounded_logarithm, &fits);
    }
    return fits;
}

bool has_wrapped_mx_scale(const mismatch_groups *groups) {
    feature_set features = 0;
    for (size_t i = 0; i < groups->count; i++) {
        features |= groups->items[i].features;
    }
    return features & FEATURE_BIT(WRAPPED_SCALE);
}

void assign_mx_patterns(mismatch_groups *groups) {
    bool halves = false, has_other_scales = false;
    for (size_t i = 0; i < groups->count; i++) {
        has_other_scales |= has_other_wrong_scale(groups->items[i].features);
        halves |= (groups->items[i].features & FEATURE_BIT(HALVED_BLOCK)) &&
                  shows_halving(&groups->items[i]);
    }
    for (size_t i = 0; i < groups->count; i++) {
        mismatch_group *group = &groups->items[i];
        if (group->features & FEATURE_BIT(WRAPPED_SCALE)) {
            group->pattern = &mx_patterns[MX_SCALE_WRAPS];
        } else if (halves && (group->features & FEATURE_BIT(HALVED_BLOCK))) {
            group->pattern = &mx_patterns[MX_HALVED];
        } else if (!has_other_scales && (group->features & FEATURE_BIT(ROUNDED_LOGARITHM))) {
            group->pattern = &mx_patterns[MX_ROUNDED_LOGARITHM];
        }
    }
}
