#include "scale_misreadings.h"

#include "cast_view.h"
#include "element.h"

#include <math.h>

static const dt_view *scales_in(scale_ref at) {
    return &at.call->in[2 + at.operand];
}

int64_t count_blocks(scale_ref at) {
    return scales_in(at)->rank ? scales_in(at)->shape[1 - at.operand] : 1;
}

/* Where it is, with its scales in row-major order or else in column-major order. */
static int64_t index_of(scale_ref at, bool column_major) {
    const dt_view *scales = scales_in(at);
    if (scales->rank == 0) {
        return 0;
    }
    int64_t outer = at.line / dt_scale_span(at.call, at.operand, at.operand);
    return (at.operand == 1) == column_major ? outer * count_blocks(at) + at.block
                                             : at.block * scales->shape[at.operand] + outer;
}

static double value_at(scale_ref at, int64_t index) {
    const dt_view *scales = scales_in(at);
    return part_value(scales->dtype, element_at(scales->data, scales->dtype, index), 0);
}

double given_scale(scale_ref at) {
    return value_at(at, index_of(at, false));
}

static double one(scale_ref at) {
    (void)at;
    return 1;
}

static double inverse(scale_ref at) {
    return 1 / given_scale(at);
}

static double square(scale_ref at) {
    return given_scale(at) * given_scale(at);
}

static double magnitude(scale_ref at) {
    return fabs(given_scale(at));
}

static double first_along_k(scale_ref at) {
    at.block = 0;
    return given_scale(at);
}

static double first_of_all(scale_ref at) {
    return value_at(at, 0);
}

static double in_other_order(scale_ref at) {
    return value_at(at, index_of(at, true));
}

/* A kernel can take one for the other only if they have the same extents. */
static double of_other_operand(scale_ref at) {
    scale_ref other = {at.call, 1 - at.operand, 0, at.block};
    const dt_view *own = scales_in(at), *others = scales_in(other);
    if (count_blocks(other) != count_blocks(at) || dt_view_count(others) != dt_view_count(own)) {
        return given_scale(at);
    }
    other.line = at.line / dt_scale_span(at.call, at.operand, at.operand) *
                 dt_scale_span(at.call, other.operand, other.operand);
    return given_scale(other);
}

static double with_precision(scale_ref at, int precision, double (*to_integer)(double)) {
    int exponent;
    double scale = given_scale(at), fraction = frexp(fabs(scale), &exponent);
    return isfinite(scale)
               ? copysign(ldexp(to_integer(ldexp(fraction, precision)), exponent - precision),
                          scale)
               : scale;
}

static double power_above(scale_ref at) {
    return with_precision(at, 1, ceil);
}

static double power_below(scale_ref at) {
    return with_precision(at, 1, floor);
}

static double nearest_power(scale_ref at) {
    return with_precision(at, 1, nearbyint);
}

static double cut_to_bf16(scale_ref at) {
    return with_precision(at, dt_format_of(DT_BF16)->mantissa_bits + 1, floor);
}

static double cast_to(scale_ref at, dt_dtype dtype) {
    double scale = given_scale(at);
    uint64_t element;
    dt_view from = dt_dense_view(&scale, DT_F64, 0, NULL),
            to = dt_dense_view(&element, dtype, 0, NULL);
    return cast_view(from, to, NULL, NULL) == DT_OK ? part_value(dtype, &element, 0) : scale;
}

static double as_bf16(scale_ref at) {
    return cast_to(at, DT_BF16);
}

static double as_f16(scale_ref at) {
    return cast_to(at, DT_F16);
}

static double as_f8(scale_ref at) {
    return cast_to(at, DT_F8E4M3FN);
}

const misreading misreadings[] = {
    {one, &scale_patterns[SCALES_IGNORED], "taken as 1"},
    {inverse, &scale_patterns[SCALES_INVERTED], "inverted"},
    {square, &scale_patterns[SCALES_APPLIED_TWICE], "applied twice"},
    {magnitude, &scale_patterns[SCALES_UNSIGNED], "taken as positive"},
    {first_along_k, &scale_patterns[SCALES_FIRST_ONLY], "taken from the first block along K"},
    {first_of_all, &scale_patterns[SCALES_FIRST_ONLY], "taken from the first element"},
    {in_other_order, &scale_patterns[SCALES_TRANSPOSED], "read in column-major order"},
    {of_other_operand, &scale_patterns[SCALES_SWAPPED], "taken from the other operand"},
    {as_bf16, &scale_patterns[SCALES_ROUNDED], "rounded to bf16"},
    {as_f16, &scale_patterns[SCALES_ROUNDED], "rounded to f16"},
    {cut_to_bf16, &scale_patterns[SCALES_ROUNDED], "truncated to bf16"},
    {as_f8, &scale_patterns[SCALES_ROUNDED], "rounded to f8e4m3fn"},
    {power_above, &scale_patterns[SCALES_ROUNDED], "rounded up to a power of two"},
    {power_below, &scale_patterns[SCALES_ROUNDED], "rounded down to a power of two"},
    {nearest_power, &scale_patterns[SCALES_ROUNDED], "rounded to the nearest power of two"},
    {0},
};
