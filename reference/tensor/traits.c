/* Predicates and limits, worked out from the dtype table. */
#include <dtcheck/traits.h>

#include <math.h>
#include <string.h>

int dt_dtype_bits(dt_dtype dtype) {
    return dt_format_of(dtype)->bits;
}

bool dt_is_float(dt_dtype dtype) {
    return dt_is(dtype, DT_FLOATS);
}

bool dt_is_int(dt_dtype dtype) {
    return dt_is(dtype, DT_INTEGERS | DT_KIND_QUANTIZED);
}

bool dt_is_complex(dt_dtype dtype) {
    return dt_is(dtype, DT_KIND_COMPLEX);
}

bool dt_is_quantized(dt_dtype dtype) {
    return dt_is(dtype, DT_KIND_QUANTIZED);
}

bool dt_is_signed(dt_dtype dtype) {
    return dt_is(dtype, DT_KIND_SIGNED | DT_KIND_FLOAT | DT_KIND_SMALL_FLOAT | DT_KIND_COMPLEX);
}

bool dt_is_numeric(dt_dtype dtype) {
    return dt_is(dtype, DT_UNQUANTIZED & ~DT_KIND_BOOL);
}

dt_dtype dt_component_type(dt_dtype dtype) {
    return dt_is_complex(dtype) ? dt_format_of(dtype)->part : DT_NO_DTYPE;
}

void dt_default_value(dt_dtype dtype, void *element) {
    /* A scale's code is its exponent plus the bias, so the bias stands for 2^0. */
    if (element) {
        memset(element, dt_is(dtype, DT_KIND_SCALE) ? dt_format_of(dtype)->bias : 0,
               dt_size(dtype));
    }
}

uint64_t dt_dtype_hash(dt_dtype dtype) {
    /* Ids never change, and an odd multiplier spreads them with no collision. */
    return (uint64_t)dt_format_of(dtype)->dtype * UINT64_C(0x9e3779b97f4a7c15);
}

static dt_limits integer_limits(const dt_format *format) {
    bool is_signed = format->kind == DT_KIND_SIGNED;
    int digits = format->kind == DT_KIND_BOOL ? 1 : format->bits - is_signed;
    return (dt_limits){.lowest = is_signed ? -ldexp(1, digits) : 0,
                       .largest = ldexp(1, digits) - 1,
                       .least_positive = 1,
                       .least_normal = 1,
                       .epsilon = 1,
                       .digits = digits};
}

static dt_limits float_limits(const dt_format *format) {
    int specials = format->specials;
    bool is_scale = specials == DT_EXPONENT_ONLY;
    double epsilon = ldexp(1, -format->mantissa_bits);
    /* Specials take the whole top exponent, or only its last mantissa, or none of it. */
    int top = (1 << format->exponent_bits) - 1 - (specials == DT_IEEE || is_scale);
    double largest = ldexp(2 - (specials == DT_NAN_ONLY ? 2 : 1) * epsilon, top - format->bias);
    double least_normal = ldexp(1, !is_scale - format->bias);
    return (dt_limits){.lowest = is_scale ? least_normal : -largest,
                       .largest = largest,
                       .least_positive = least_normal * epsilon,
                       .least_normal = least_normal,
                       .epsilon = epsilon,
                       .digits = format->mantissa_bits + 1,
                       .has_inf = specials == DT_IEEE,
                       .has_nan = specials != DT_FINITE,
                       .has_negative_zero = specials != DT_FNUZ && !is_scale};
}

dt_limits dt_limits_of(dt_dtype dtype) {
    const dt_format *part = dt_format_of(dt_format_of(dtype)->part);
    if (part->kind == 0) {
        return (dt_limits){.digits = 0};
    }
    return part->kind & DT_FLOATS ? float_limits(part) : integer_limits(part);
}

bool dt_dtype_holds(dt_dtype wide, dt_dtype narrow) {
    if (!dt_is(wide, DT_UNQUANTIZED) || !dt_is(narrow, DT_UNQUANTIZED)) {
        return wide == narrow && dt_is_quantized(wide);
    }
    dt_limits outer = dt_limits_of(wide), inner = dt_limits_of(narrow);
    bool kinds = dt_is_complex(wide) || !dt_is_complex(narrow);
    bool specials = outer.has_inf >= inner.has_inf && outer.has_nan >= inner.has_nan;
    bool range = outer.lowest <= inner.lowest && outer.largest >= inner.largest;
    bool steps = outer.digits >= inner.digits && outer.least_positive <= inner.least_positive;
    return kinds && specials && range && steps;
}
