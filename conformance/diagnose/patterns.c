#include "patterns.h"

const pattern position_patterns[] = {
    {FEATURE_BIT(EMPTY), "empty", "Wrong only on empty operands."},
    {FEATURE_BIT(ZERO_D), "zero_d", "Wrong only with a 0-d operand."},
    {VIEW_OVERLAP, "overlap", "Wrong only where the output overlaps an input of another layout."},
    {VIEW_IN_PLACE, "in_place", "Wrong only when the output shares memory with an input."},
    {VIEW_BROADCAST, "broadcast", "Wrong only when an operand is broadcast or has a stride of 0."},
    {VIEW_REVERSED, "reversed", "Wrong only on views with a negative stride."},
    {VIEW_TRANSPOSED, "transposed", "Wrong only on transposed views."},
    {VIEW_STRIDED_OUTPUT, "strided_output", "Wrong only when the output is strided."},
    {VIEW_STRIDED, "strided", "Wrong only on strided views."},
    {VIEW_UNALIGNED, "unaligned", "Wrong only when an operand starts off a 64-byte boundary."},
    {FEATURE_BIT(HIGH_RANK), "high_rank", "Wrong only at rank 5 and above."},
    {FEATURE_BIT(SHORT_BLOCK), "short_block", "Wrong only in a last block that is short."},
    {FEATURE_BIT(OUTER_AXIS), "outer_axis", "Wrong only along an axis that is not the last."},
    {FEATURE_BIT(LONG), "long",
     "Wrong only in long calls or sums: the same inputs are right in short ones."},
    {FEATURE_BIT(TAIL), "tail",
     "Wrong only in or with a tail: what is left of a row after its last whole 64 elements."},
    {0},
};

const pattern value_patterns[] = {
    {FEATURE_BIT(ZERO_SIGN), "sign_of_zero", "Only the sign of a zero is wrong."},
    {FEATURE_BIT(HIGH_BITS), "high_bits", "Only the unused high bits of a byte are wrong."},
    {FEATURE_BIT(TIE), "ties", "Wrong only on exact ties, which it breaks the other way."},
    {FEATURE_BIT(NAN_LOST), "nan_lost", "Wrong only where it gives a number and NaN is expected."},
    {FEATURE_BIT(NAN_INPUT), "nan_inputs", "Wrong only where an input is NaN."},
    {FEATURE_BIT(NAN_SCALE), "nan_scales", "Wrong only where a scale is NaN."},
    {FEATURE_BIT(NONFINITE_INPUT), "nonfinite_inputs", "Wrong only where an input is inf or NaN."},
    {FEATURE_BIT(TINY_SCALE), "tiny_scale",
     "Wrong only in blocks whose scale is the least, 2^-127."},
    {FEATURE_BIT(SUBNORMAL), "subnormal", "Wrong only where an input or the result is subnormal."},
    {FEATURE_BIT(OVERFLOW), "overflow",
     "Wrong only where the result is at or past the end of its range."},
    {FEATURE_BIT(NEAR_TIE), "near_ties", "Wrong only within a quarter of a step of a tie."},
    {FEATURE_BIT(BLOCK_SCALE), "block_scale", "Wrong only in blocks whose scale is wrong."},
    {FEATURE_BIT(SCALAR_RANGE), "scalar_range",
     "Wrong only with a host scalar that the tensor's dtype does not hold."},
    {FEATURE_BIT(ABOVE_2_53), "above_2^53",
     "Wrong only on integers above 2^53, which f64 does not hold."},
    {FEATURE_BIT(ABOVE_2_31), "above_2^31", "Wrong only on integers from 2^31 up in magnitude."},
    {FEATURE_BIT(ABOVE_2_24), "above_2^24",
     "Wrong only on integers above 2^24, which f32 does not hold."},
    {FEATURE_BIT(TENSOR_SCALES), "per_tensor", "Wrong only with one scale for each operand."},
    {FEATURE_BIT(ROW_SCALES), "per_row", "Wrong only with scales per row or per column."},
    {FEATURE_BIT(BLOCK_SCALES), "per_block", "Wrong only with scales per block along K."},
    {FEATURE_BIT(MX_SCALES), "mx_scales", "Wrong only with scales in f8e8m0."},
    {FEATURE_BIT(ZERO_INPUT), "zero_inputs", "Wrong only where an input is zero."},
    {FEATURE_BIT(ZERO_RESULT), "zero_results", "Wrong only where zero is expected."},
    {FEATURE_BIT(NEGATIVE_INPUT), "negative_inputs", "Wrong only where an input is negative."},
    {FEATURE_BIT(ZERO_POINT), "zero_point", "Wrong only where the zero point is not 0."},
    {FEATURE_BIT(SCALAR_FIRST), "scalar_first",
     "Wrong only when the host scalar is the first operand."},
    {FEATURE_BIT(SCALAR_SECOND), "scalar_second",
     "Wrong only when the host scalar is the second operand."},
    {0},
};

const pattern scale_patterns[] = {
    [SCALES_IGNORED] = {FEATURE_BIT(MISREAD_SCALE), "scales_ignored", "It ignores a scale."},
    [SCALES_INVERTED] = {FEATURE_BIT(MISREAD_SCALE), "scales_inverted", "It divides by a scale."},
    [SCALES_APPLIED_TWICE] = {FEATURE_BIT(MISREAD_SCALE), "scales_applied_twice",
                              "It multiplies by the square of a scale."},
    [SCALES_UNSIGNED] = {FEATURE_BIT(MISREAD_SCALE), "scales_unsigned",
                         "It drops the sign of a scale."},
    [SCALES_FIRST_ONLY] = {FEATURE_BIT(MISREAD_SCALE), "scales_first_only",
                           "It uses one scale in place of several."},
    [SCALES_TRANSPOSED] = {FEATURE_BIT(MISREAD_SCALE), "scales_transposed",
                           "It gives scales to the wrong blocks."},
    [SCALES_SWAPPED] = {FEATURE_BIT(MISREAD_SCALE), "scales_swapped",
                        "It gives scales to the wrong operand."},
    [SCALES_ROUNDED] = {FEATURE_BIT(MISREAD_SCALE), "scales_rounded", "It rounds a scale."},
    {0},
};

const pattern not_written = {0, "not_written", "Some of the output is never written."};
const pattern in_body = {
    0, "body", "The same input is wrong in a whole vector, and right in a call of one element."};
const pattern by_position = {0, "position", "The same input is right in another place."};
const pattern at_size = {0, "size",
                         "The same rows and columns are right in a product of another size."};
const pattern with_threads = {0, "threads", "The same call is right on one thread."};
const pattern not_repeatable = {
    0, "not_repeatable",
    "It does not repeat: the same call gave another result when it ran again."};
const pattern stochastic = {0, "stochastic_rounding",
                            "It does not repeat: a result differs from call to call, between the "
                            "two neighbours of the exact value."};
const pattern off_by_one = {0, "off_by_one", "No rule value or pattern explains these mismatches."};
const pattern wrong_values = {0, "wrong_values",
                              "No rule value or pattern explains these mismatches."};
