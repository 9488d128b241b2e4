/* The `reference` profile, as docs/promotion.md states it. */
#include "profile.h"

static bool keeps_to_itself(dt_dtype dtype) {
    return dt_is(dtype, DT_KIND_SMALL_FLOAT | DT_KIND_SCALE) || dt_format_of(dtype)->bits < 8 ||
           dt_is_described(dtype);
}

static dt_dtype tensors(dt_dtype a, dt_dtype b) {
    if (dt_is(a, DT_KIND_QUANTIZED) || dt_is(b, DT_KIND_QUANTIZED)) {
        return DT_REFUSED;
    }
    if (a != b && (keeps_to_itself(a) || keeps_to_itself(b))) {
        return DT_REFUSED;
    }
    return a == b ? a : dt_join_by_value(a, b);
}

static dt_dtype with_scalar(const dt_question *question, dt_dtype tensor, const dt_view *scalar) {
    if (dt_is(scalar->dtype, DT_KIND_COMPLEX)) {
        return dt_is_described(tensor) ? DT_REFUSED : dt_join_by_value(tensor, DT_C64);
    }
    dt_dtype common = dt_join_weak(tensor, scalar->dtype, DT_U8, question->default_float);
    /* Integers compare exactly, so the scalar need not fit. */
    return question->gives == DT_GIVES_COMPARISON ? common : dt_if_in_range(common, scalar);
}

static dt_dtype finish(const dt_question *question, dt_dtype common) {
    bool counts = question->gives == DT_GIVES_ARITHMETIC || question->gives == DT_GIVES_MAGNITUDE;
    if (common == DT_BOOL && counts) {
        return DT_U8;
    }
    return dt_finish_by_class(question, common, question->default_float);
}

const dt_promotion_profile dt_reference_promotion = {
    .dtypes = UINT64_MAX,
    .tensors = tensors,
    .scalar = with_scalar,
    .finish = finish,
};
