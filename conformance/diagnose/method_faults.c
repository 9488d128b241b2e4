#include "method_faults.h"

#include "element.h"
#include "words.h"

#include <math.h>
#include <stdlib.h>

static const pattern patterns[METHOD_FAULT_END] = {
    [OTHER_FUNCTION] = {0, "other_function", "It computes something else."},
    [GELU_FORM] = {0, "gelu_form", "It computes another form of gelu."},
    [NARROWER_FLOAT] = {0, "narrower_float", "It computes in a narrower float than its dtype."},
    [NARROW_INTERMEDIATE] = {0, "narrow_intermediate",
                             "The error is that of an intermediate in a narrow dtype."},
    [RANGE_REDUCTION] = {0, "range_reduction",
                         "It loses accuracy as it reduces an argument to a small range."},
    [EARLY_OVERFLOW] = {0, "early_overflow", "It overflows where the result is in range."},
    [MISSING_OVERFLOW] = {0, "missing_overflow",
                          "It does not overflow where the result is out of range."},
    [EARLY_UNDERFLOW] = {0, "early_underflow", "It underflows where the result is in range."},
    [EARLY_SATURATION] = {0, "early_saturation",
                          "Past some input its result stays the same, as if clamped."},
    [CANCELLATION] =
        {0, "cancellation",
         "It cancels near zero: a small result has the absolute error of a large one."},
    [LOW_ACCURACY] = {0, "low_accuracy", "It approximates the result too coarsely."},
    [SPECIAL_VALUE] = {0, "special_value", "It gets a special value wrong."},
    [NO_MAX_SUBTRACTION] = {0, "no_max_subtraction",
                            "It does not subtract the row's maximum before it takes exp."},
    [MASK_GIVES_NAN] = {0, "mask_gives_nan",
                        "It gives NaN in rows that have -inf, which should have the weight 0."},
    [ONE_PASS_VARIANCE] = {0, "one_pass_variance",
                           "The variance is wrong where the mean is far above the spread, as "
                           "mean(x*x) - mean(x)^2 is."},
    [SAMPLE_VARIANCE] = {0, "sample_variance", "It divides by n - 1 instead of n."},
    [MISSING_EPSILON] = {0, "missing_epsilon", "It leaves out epsilon."},
    [MISPLACED_EPSILON] = {0, "misplaced_epsilon", "It does not add epsilon to the mean square."},
    [WRONG_EPSILON] = {0, "wrong_epsilon", "It uses an epsilon of its own."},
    [DOUBLE_ROUNDING] = {0, "double_rounding", "It rounds twice."},
    [SIGN_OF_DIVISOR] = {0, "sign_of_divisor",
                         "Its result has the sign of the divisor, as that of `remainder` does."},
    [SIGN_OF_NAN] = {0, "sign_of_nan", "It ignores the sign of a NaN."},
    [LAST_EXTREME] = {0, "last_extreme", "Of equal extremes it gives the last, not the first."},
    [LATER_EXTREME] = {0, "later_extreme", "Of equal extremes it does not always give the first."},
    [NARROW_INDEX] = {0, "narrow_index", "It keeps the index in a dtype that does not hold it."},
    [WRONG_BIAS] = {0, "wrong_bias", "It has the wrong exponent bias."},
    [ZERO_SCALE] = {0, "qparams_zero=zero",
                    "It gives all-zero input the scale 0, so quantizing that input divides 0 by 0 "
                    "and makes NaN codes or garbage; use any positive scale, such as 1."},
    [INVALID_ZERO_RANGE] = {0, "zero_inputs",
                            "It gives all-zero input a scale that is NaN, inf or negative, or a "
                            "zero point that is no code."},
    [OWN_ZERO_SCALE] =
        {0, "qparams_zero=positive",
         "It gives all-zero input a scale or zero point of its own, which is valid."},
    [SCALE_FLOOR] = {0, "scale_floor",
                     "It raises a tiny scale to a floor, so small inputs use few of the codes."},
    [ROUNDED_LIMIT] = {0, "rounded_limit",
                       "It clamps to a limit that was rounded up, so the greatest codes wrap "
                       "around to the least."},
    [NIBBLE_ORDER] = {0, "nibble_order", "The nibbles of its codes are in the wrong order."},
    [MISSING_OFFSET] = {0, "missing_offset",
                        "It leaves out the offset that a field is stored with."},
    [READ_AS_UNSIGNED] = {0, "read_as_unsigned", "It reads a signed field as unsigned."},
    [NEIGHBOUR_SCALE] =
        {0, "neighbour_scale",
         "It decodes a block with the scale of another: the one beside it, or the first."},
    [WRONG_TABLE] = {0, "level_table", "It has another table of levels."},
    [MOVED_THRESHOLDS] = {0, "moved_thresholds",
                          "Its codes are wrong only near the midpoint of two levels, and farther "
                          "from it than a tie or a rounding error of f32. It has another table of "
                          "levels or of midpoints, or works in a narrower float."},
    [WRAPPED_POWER] =
        {0, "scale_wraps",
         "The scale byte of a tiny block wraps around to a huge power of two, where it should stop "
         "at 0. The block loses its values, and OCP MX reads the byte 255 as NaN."},
    [ZERO_BLOCK] = {0, "zero_block", "It gives a block of zeros a wrong scale or minimum."},
    [WRONG_TIES] = {0, "ties",
                    "Its codes are wrong only at a tie between two levels, or within a rounding "
                    "error of f32 of one."},
    [TRUNCATED_CODES] = {0, "truncated_codes",
                         "It truncates to a code instead of rounding to the nearest."},
    [UNCLAMPED_CODE] = {0, "unclamped_code",
                        "It does not clamp its codes, so an element near the negative of the "
                        "extreme wraps around to code 0."},
    [STORED_SCALE] =
        {0, "codes_from_rounded_scale",
         "It takes the reciprocal of the scale after rounding that to f16, and not before."},
    [TIED_EXTREMES] = {0, "tied_extremes",
                       "Where the largest magnitude comes with both signs, it does not take the "
                       "first for the scale."},
    [EXTREME_SIGN] = {0, "extreme_sign",
                      "It mistakes the sign of the element that sets the scale."},
    [SCALE_ROUNDING] = {0, "scale_rounding",
                        "The scale or the minimum is one step of f16 off, and the codes are right. "
                        "Both are rounded once from f32, to nearest even."},
    [WRONG_SCALE] = {0, "block_scale", "The scale of a block is wrong."},
    [WRONG_MINIMUM] = {0, "block_minimum", "The minimum of a block is wrong."},
    [WRONG_SUB_SCALE] = {0, "sub_block_scale",
                         "The codes are right, and the scales of sub-blocks are wrong."},
    [WRONG_SUB_MINIMUM] =
        {0, "sub_block_minimum",
         "The codes and the scales are right, and the minimums of sub-blocks are wrong."},
    [WRONG_HIGH_BITS] = {0, "code_high_bits",
                         "The high bits of the codes, which lie apart, are wrong. Their low bits "
                         "and the scales are right."},
    [WRONG_CODES] = {0, "block_codes", "The scales are right, and the codes are wrong."},
    [SUBNORMAL_SCALE] = {0, "subnormal_scale",
                         "Wrong only in blocks whose scale or minimum is subnormal or zero."},
    [NONFINITE_SCALE] = {0, "nonfinite_scale",
                         "Wrong only in blocks whose scale or minimum is inf or NaN; or in mxfp4, "
                         "the byte 255, which is a number there."},
    [LAST_BLOCKS] = {0, "tail",
                     "Wrong only in the last blocks of a row: they are right once the row is "
                     "padded to a multiple of 8 blocks."},
};

const pattern *pattern_of_method(method_fault fault) {
    if (fault != DROPPED_TAIL) {
        return &patterns[fault];
    }
    const pattern *row = position_patterns;
    while (row->feature != FEATURE_BIT(TAIL)) {
        row++;
    }
    return row;
}

void name_place(method_faults *faults, int64_t place, method_fault fault) {
    if (faults->at[place] == UNNAMED) {
        faults->at[place] = (uint8_t)fault;
        faults->found[fault] = true;
    }
}

void add_detail(method_faults *faults, method_fault fault, char *sentence) {
    if (faults->found[fault] && sentence) {
        append(&faults->details[fault], " %s", sentence);
    }
    free(sentence);
}

method_fault fault_of_epsilon(const method_faults *faults) {
    return faults->found[MISSING_EPSILON]     ? MISSING_EPSILON
           : faults->found[MISPLACED_EPSILON] ? MISPLACED_EPSILON
           : faults->found[WRONG_EPSILON]     ? WRONG_EPSILON
                                              : NO_MISMATCH;
}

bool may_look_like_flushing(const method_faults *faults) {
    return faults->found[CANCELLATION] || faults->found[EARLY_UNDERFLOW] ||
           faults->found[NARROWER_FLOAT] || faults->found[OTHER_FUNCTION] ||
           faults->found[DROPPED_TAIL] || fault_of_epsilon(faults);
}

void method_faults_free(method_faults *faults) {
    free(faults->at);
    for (int i = 0; i < METHOD_FAULT_END; i++) {
        free(faults->details[i]);
    }
    *faults = (method_faults){0};
}

double rounded_to(dt_dtype dtype, double value) {
    if (!isfinite(value)) {
        return value;
    }
    double ulp = ulp_at(dtype, value), rounded = nearbyint(value / ulp) * ulp;
    return fabs(rounded) > largest_value(dtype) ? copysign(INFINITY, value) : rounded;
}

code_limits limits_of_codes(dt_dtype dtype) {
    const dt_format *part = dt_format_of(dt_format_of(dtype)->part);
    if (part->kind & DT_FLOATS) {
        return (code_limits){-largest_value(dtype), largest_value(dtype)};
    }
    const double count = ldexp(1, part->bits),
                 lowest = part->kind == DT_KIND_SIGNED ? -count / 2 : 0;
    return (code_limits){lowest, lowest + count - 1};
}

const dt_dtype *narrower_floats(dt_dtype dtype) {
    static const dt_dtype of_f64[] = {DT_BF16, DT_F16, DT_F32, DT_NO_DTYPE};
    static const dt_dtype of_f32[] = {DT_BF16, DT_F16, DT_NO_DTYPE};
    static const dt_dtype of_f16[] = {DT_BF16, DT_NO_DTYPE};
    int bits = dt_format_of(dtype)->mantissa_bits;
    return bits > dt_format_of(DT_F32)->mantissa_bits ? of_f64
           : bits > dt_format_of(DT_F16)->mantissa_bits
               ? of_f32
               : of_f16 + (bits <= dt_format_of(DT_BF16)->mantissa_bits);
}
