/* Predicates and limits, worked out from the dtype table. */
#include "../src/chunk.h"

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
    return dt_is(dtype, DT_KIND_SIGNED | DT_KIND_COMPLEX) ||
           (dt_is(dtype, DT_FLOATS) && dt_codec_plain(dtype).sign);
}

bool dt_is_numeric(dt_dtype dtype) {
    return dt_is(dtype, DT_UNQUANTIZED & ~DT_KIND_BOOL);
}

dt_dtype dt_component_type(dt_dtype dtype) {
    return dt_is_complex(dtype) ? dt_format_of(dtype)->part : DT_NO_DTYPE;
}

void dt_default_value(dt_dtype dtype, void *element) {
    if (element && dt_is(dtype, DT_KIND_SCALE)) {
        const dt_codec clamped = dt_codec_of(dtype, &dt_plain_rules, true);
        dt_word_store(dtype, element, dt_round(dt_exact_of(false, 1, 0), &clamped));
    } else if (element) {
        memset(element, 0, dt_size(dtype));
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
    const dt_codec codec = dt_codec_plain(format->dtype), f64 = dt_codec_plain(DT_F64);
    double largest = dt_exact_to_double(dt_decode(codec.largest, &codec), &f64);
    double epsilon = ldexp(1, -format->mantissa_bits), least_normal = ldexp(1, codec.min_exponent);
    return (dt_limits){.lowest = codec.sign       ? -largest
                                 : codec.has_zero ? 0
                                                  : least_normal,
                       .largest = largest,
                       .least_positive = least_normal * epsilon,
                       .least_normal = least_normal,
                       .epsilon = epsilon,
                       .digits = format->mantissa_bits + 1,
                       .has_inf = codec.has_inf,
                       .has_nan = format->specials != DT_FINITE,
                       .has_negative_zero = codec.sign && codec.signed_zero};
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
