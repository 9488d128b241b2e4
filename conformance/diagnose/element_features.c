#include "element_features.h"

#include "block_samples.h"
#include "element.h"
#include "enlargement.h"
#include "operands.h"

#include <dtcheck/compute.h>
#include <math.h>
#include <string.h>

enum { HIGH_RANK = 5, LARGE_ERROR = 16 };

static feature_set when(bool holds, feature which) {
    return holds ? UINT64_C(1) << which : 0;
}

/* Leaves out conditions, scales and zero points. */
static unsigned classify_inputs(element_ref at) {
    if (at.call->enlargement) {
        element_ref source = source_element(at);
        source_result *known = &at.call->enlargement->source->results[source.index];
        if (!known->has_input_classes) {
            /* Nearly all of these sums have both, so they would tell nothing. */
            known->input_classes = classify_inputs(source) & ~(IS_ZERO | IS_NEGATIVE);
            known->has_input_classes = true;
        }
        return known->input_classes;
    }
    unsigned classes = 0;
    for (int i = 0; i < operation_of(at.call)->inputs; i++) {
        terms all = dt_role_of(at.call->args.op, i) == DT_ROLE_VALUE ? terms_of(at, i) : (terms){0};
        for (int64_t k = 0; k < all.count; k++) {
            classes |= classify(all.dtype, term_at(&all, k));
        }
    }
    return at.call->args.op == DT_OP_BLOCK_MATMUL ? classes & ~(IS_ZERO | IS_NEGATIVE) : classes;
}

static bool is_past_whole(int64_t position, int64_t length, int64_t unit) {
    return position >= length - length % unit;
}

static bool in_tail(element_ref at) {
    const dt_view *out = &at.call->args.out[at.output];
    int form = operation_of(at.call)->form;
    if (has_many_terms(at.call->args.op)) {
        return terms_of(at, 0).count % WIDEST_VECTOR != 0;
    }
    if (keeps_rows(at.call->args.op) && results_per_row(at.call) % WIDEST_VECTOR != 0) {
        return true;
    }
    if (form == DT_FORM_PACK) {
        const dt_view *in = &at.call->args.in[0];
        int64_t body = dt_view_count(in) / WIDEST_VECTOR * WIDEST_VECTOR;
        return at.index * 8 >= body * dt_format_of(in->dtype)->bits;
    }
    int64_t count = dt_view_count(out), row = out->rank ? out->shape[out->rank - 1] : 1;
    int unit = converts_blocks(at.call->args.op) ? BLOCKS_AT_ONCE * results_per_block(at.call)
                                                 : WIDEST_VECTOR;
    return is_past_whole(at.index, count, unit) || is_past_whole(at.index % row, row, unit);
}

static bool in_short_block(element_ref at) {
    const dt_call *call = &at.call->args;
    const dt_view *out = &call->out[at.output];
    int64_t block = dt_call_block_size(call);
    if (!block) {
        return false;
    }
    int64_t position = at.index / out->strides[call->axis] % out->shape[call->axis];
    return is_past_whole(at.output ? position * block : position, call->in[0].shape[call->axis],
                         block);
}

static feature_set features_of_position(element_ref at) {
    const dt_call *call = &at.call->args;
    feature_set features = at.call->views | (at.call->views & VIEW_OVERLAP ? VIEW_IN_PLACE : 0);
    for (int i = 0; i < (is_per_element(call->op) ? operation_of(at.call)->inputs : 1); i++) {
        const dt_view *in = &call->in[i];
        features |= when(in->rank == 0 && !in->flags, FEATURE_ZERO_D) |
                    when(in->rank >= HIGH_RANK, FEATURE_HIGH_RANK) |
                    when(dt_view_count(in) == 0, FEATURE_EMPTY) |
                    when(dt_view_count(in) >= LONG_CALL, FEATURE_LONG);
    }
    return features | when(in_tail(at), FEATURE_TAIL) |
           when(at.call->enlargement, FEATURE_ENLARGED) |
           when(in_short_block(at), FEATURE_SHORT_BLOCK) |
           when(call->axis != DT_NO_AXIS && call->axis < call->in[0].rank - 1, FEATURE_OUTER_AXIS);
}

static bool is_outside_range(const dt_view *scalar, dt_dtype dtype) {
    if (!scalar->flags || !dt_is(scalar->dtype, DT_INTEGERS) || !dt_is(dtype, DT_INTEGERS)) {
        return false;
    }
    uint64_t bits;
    memcpy(&bits, scalar->data, sizeof bits);
    bool negative = classify(scalar->dtype, &bits) & IS_NEGATIVE;
    bool is_signed = dt_is(dtype, DT_KIND_SIGNED);
    int digits = dt_format_of(dtype)->bits - is_signed;
    return (negative && !is_signed) || (digits < 64 && (negative ? ~bits : bits) >> digits);
}

feature_set granularity_of(const dt_call *call) {
    const dt_view *of_a = &call->in[2], *of_b = &call->in[3];
    return of_b->dtype == DT_F8E8M0                         ? FEATURE_BIT(MX_SCALES)
           : scales_vary_along_k(call)                      ? FEATURE_BIT(BLOCK_SCALES)
           : dt_view_count(of_a) * dt_view_count(of_b) == 1 ? FEATURE_BIT(TENSOR_SCALES)
                                                            : FEATURE_BIT(ROW_SCALES);
}

static bool has_nan_scale(element_ref at) {
    for (int input = 2; input < 4; input++) {
        terms scales = terms_of(at, input);
        for (int64_t i = 0; i < scales.count; i++) {
            if (classify(scales.dtype, term_at(&scales, i)) & IS_NAN) {
                return true;
            }
        }
    }
    return false;
}

static feature_set features_of_parameters(element_ref at) {
    const dt_call *call = &at.call->args;
    if (call->op == DT_OP_SCALED_MATMUL) {
        return granularity_of(call) | when(has_nan_scale(at), FEATURE_NAN_SCALE);
    }
    if (converts_blocks(call->op)) {
        return 0;
    }
    int zero_point = dt_input_with_role(call->op, DT_ROLE_ZERO_POINT);
    if (zero_point >= 0) {
        return when(!(classify(DT_I32, input_of(at, zero_point)) & IS_ZERO), FEATURE_ZERO_POINT) |
               when(classify(call->in[1].dtype, input_of(at, 1)) & IS_SUBNORMAL, FEATURE_SUBNORMAL);
    }
    const dt_view *a = &call->in[dt_input_with_role(call->op, DT_ROLE_VALUE)], *b = a + 1;
    return when(a->flags, FEATURE_SCALAR_FIRST) | when(b->flags, FEATURE_SCALAR_SECOND) |
           when(is_outside_range(a, b->dtype) || is_outside_range(b, a->dtype),
                FEATURE_SCALAR_RANGE);
}

int64_t block_of(element_ref at) {
    return at.output ? at.index : scale_index(at);
}

/* Whether the scale of an MX block is the least, 2^-127. */
static bool has_tiny_scale(element_ref at) {
    int form = operation_of(at.call)->form;
    const uint8_t *scales = form == DT_FORM_MX_QUANTIZE     ? at.call->expected[1].values
                            : form == DT_FORM_MX_DEQUANTIZE ? at.call->args.in[1].data
                                                            : NULL;
    return scales && scales[block_of(at)] == 0;
}

/* A format without inf overflows to NaN, and an unsigned one ends at zero. */
static bool is_at_end_of_range(dt_dtype dtype, unsigned result, unsigned inputs) {
    const dt_format *part = dt_format_of(dt_format_of(dtype)->part);
    unsigned ends = IS_INF | IS_EXTREME | (has_inf_code(part) ? 0 : IS_NAN);
    ends |= part->kind == DT_KIND_UNSIGNED && (inputs & IS_NEGATIVE) ? IS_ZERO : 0;
    return (result & ends) && !(inputs & IS_NAN);
}

feature_set features_of_inputs(element_ref at, const void *expected) {
    if (at.call->args.op == DT_OP_BLOCK_QUANTIZE) { /* a byte of a block is no number */
        return features_of_position(at);
    }
    dt_dtype dtype = dtype_at(at);
    unsigned inputs = classify_inputs(at), result = classify(dtype, expected),
             either = inputs | result;
    /* A result that rounds to zero, or up to the least normal number, may have been subnormal. */
    bool tiny =
        (result & (IS_ZERO | IS_LEAST_NORMAL)) && (classify(dtype, actual_at(at)) & IS_SUBNORMAL);
    return features_of_position(at) | features_of_parameters(at) |
           when(inputs & IS_NAN, FEATURE_NAN_INPUT) |
           when(inputs & (IS_NAN | IS_INF), FEATURE_NONFINITE_INPUT) |
           when(tiny || (either & IS_SUBNORMAL), FEATURE_SUBNORMAL) |
           when(is_at_end_of_range(dtype, result, inputs), FEATURE_OVERFLOW) |
           when(either & IS_ABOVE_2_53, FEATURE_ABOVE_2_53) |
           when(either & IS_ABOVE_2_31, FEATURE_ABOVE_2_31) |
           when(either & IS_ABOVE_2_24, FEATURE_ABOVE_2_24) |
           when(inputs & IS_ZERO, FEATURE_ZERO_INPUT) |
           when((result & IS_ZERO) && dtype != DT_BOOL, FEATURE_ZERO_RESULT) |
           when(inputs & IS_NEGATIVE, FEATURE_NEGATIVE_INPUT) |
           when(has_tiny_scale(at), FEATURE_TINY_SCALE) |
           when((result & IS_ZERO) && (result & IS_NEGATIVE), FEATURE_NEGATIVE_ZERO_RESULT) |
           when(result & IS_NAN, FEATURE_NAN_RESULT);
}

static bool is_unwritten(element_ref at) {
    const uint8_t *actual = actual_at(at);
    size_t size = (size_t)dt_size(dtype_at(at));
    if (at.call->initial) {
        return memcmp(actual, element_at(at.call->initial, dtype_at(at), at.index), size) == 0;
    }
    return !at.call->from_file && actual[0] == POISON && memcmp(actual, actual + 1, size - 1) == 0;
}

/* Exact where the result is pinned. */
static double scaled_sum(element_ref at) {
    if (at.call->enlargement) {
        element_ref source = source_element(at);
        source_result *known = &at.call->enlargement->source->results[source.index];
        known->sum = known->has_sum ? known->sum : scaled_sum(source);
        known->has_sum = true;
        return known->sum;
    }
    terms row = terms_of(at, 0), column = terms_of(at, 1);
    double sum = 0;
    for (int64_t k = 0; k < row.count; k++) {
        sum += term_value(&row, k, 0) * term_value(&column, k, 0);
    }
    return sum;
}

/* The number that an operation rounds, where it has just one; else NaN. */
static double unrounded(element_ref at) {
    const dt_call *call = &at.call->args;
    int form = operation_of(at.call)->form;
    if (form == DT_FORM_SCALED_MATMUL) {
        return scaled_sum(at);
    }
    if (form == DT_FORM_MX_QUANTIZE && at.output == 0) {
        double scale =
            dt_to_double(DT_F8E8M0, element_at(call->out[1].data, DT_F8E8M0, block_of(at)));
        double unit = dt_is(call->dtype, DT_INTEGERS) ? 1.0 / 64 : 1;
        return dt_to_double(call->in[0].dtype, input_of(at, 0)) / scale / unit;
    }
    bool to_float = form == DT_FORM_CAST && dt_is(call->dtype, DT_FLOATS);
    if (!to_float && call->op != DT_OP_ROUND && form != DT_FORM_QUANTIZE) {
        return NAN;
    }
    double x = part_value(call->in[0].dtype, input_of(at, 0), 0);
    if (form != DT_FORM_QUANTIZE) {
        return x;
    }
    float quotient = (float)x / (float)dt_to_double(call->in[1].dtype, input_of(at, 1));
    return quotient + dt_to_double(DT_I32, input_of(at, 2));
}

/* An overflow counts as the step after the largest finite value. */
static double midpoint(dt_dtype dtype, const void *a, const void *b, double *gap) {
    dt_dtype part = dt_format_of(dtype)->part;
    double x = part_value(dtype, a, 0), y = part_value(dtype, b, 0);
    if (isfinite(x) != isfinite(y) && ((classify(dtype, a) | classify(dtype, b)) & IS_EXTREME)) {
        x = isfinite(x) ? x : y;
        y = x + ldexp(copysign(1, x), ilogb(x) - dt_format_of(part)->mantissa_bits);
    }
    *gap = fabs(x - y);
    return (x + y) / 2;
}

static feature_set features_of_rounding(element_ref at, const void *expected) {
    const dt_call *call = &at.call->args;
    /* A sum that is far off may happen to lie halfway between the two results. */
    if (has_many_terms(call->op) && ulp_distance(dtype_at(at), actual_at(at), expected) > 1) {
        return 0;
    }
    double x = unrounded(at), gap = 0;
    if (!isfinite(x)) {
        return 0;
    }
    double distance = fabs(x - midpoint(call->out[0].dtype, actual_at(at), expected, &gap));
    bool is_exact = !(classify_inputs(at) & IS_ABOVE_2_53); /* or x is itself rounded */
    return when(distance == 0 && gap > 0 && is_exact, FEATURE_TIE) |
           when(distance < gap / 4, FEATURE_NEAR_TIE);
}

static bool has_wrong_scale(element_ref at, const uint8_t *expected_scales) {
    const uint8_t *scales = at.call->args.out[1].data;
    const mark_set *marks = at.call->expected[1].marks;
    int64_t block = block_of(at);
    return scales[block] != expected_scales[block] &&
           (at.output || !marks || !(marks[block] & MARK_OPEN));
}

double error_of(const mismatch *found) {
    dt_dtype dtype = dtype_at(found->at);
    const void *actual = actual_at(found->at);
    if (dtype == DT_BOOL) {
        return 1;
    }
    if (found->at.call->args.op == DT_OP_BLOCK_QUANTIZE) {
        return 0;
    }
    bool finite =
        !((classify(dtype, actual) | classify(dtype, found->expected)) & (IS_NAN | IS_INF));
    if (finite || same_element(dtype, actual, found->expected, true)) {
        return finite ? ulp_distance(dtype, actual, found->expected) : 0;
    }
    return INFINITY;
}

feature_set features_of_error(const mismatch *found, const void *expected_scales) {
    element_ref at = found->at;
    const void *expected = found->expected;
    dt_dtype dtype = dtype_at(at);
    const uint8_t *actual = actual_at(at);
    uint64_t stray = stray_bits(dtype, actual);
    double ulps = ulp_distance(dtype, actual, expected);
    return when(ulps <= 1, FEATURE_SMALL_ERROR) | when(ulps > LARGE_ERROR, FEATURE_LARGE_ERROR) |
           when(is_unwritten(at), FEATURE_UNWRITTEN) |
           when(same_element(dtype, actual, expected, true), FEATURE_ZERO_SIGN) |
           when(stray && (stored_bits(dtype, actual) ^ stray) == stored_bits(dtype, expected),
                FEATURE_HIGH_BITS) |
           when(classify(dtype, expected) & ~classify(dtype, actual) & IS_NAN, FEATURE_NAN_LOST) |
           when(expected_scales && has_wrong_scale(at, expected_scales), FEATURE_BLOCK_SCALE) |
           features_of_rounding(at, expected);
}
