#include "rounding.h"

#include <dtcheck/traits.h>

#include <string.h>

const dt_rules dt_plain_rules = {{0}, DT_NO_DTYPE};

static void place_specials(dt_codec *codec, const dt_format *format) {
    int magnitude_bits = format->exponent_bits + format->mantissa_bits;
    uint64_t all_ones = (UINT64_C(1) << magnitude_bits) - 1;
    uint64_t least_normal = UINT64_C(1) << format->mantissa_bits;
    codec->magnitude_mask = all_ones;
    codec->sign = format->bits > magnitude_bits ? all_ones + 1 : 0;
    codec->has_inf = format->specials == DT_IEEE || format->specials == DT_P3109;
    codec->lone_nan = codec->sign && (format->specials == DT_FNUZ || format->specials == DT_P3109);
    switch (format->specials) {
    case DT_IEEE:
        codec->largest = all_ones - least_normal;
        codec->nan = (codec->largest + 1) | least_normal >> 1;
        break;
    case DT_FINITE:
        codec->largest = all_ones;
        codec->nan = 0;
        break;
    default:
        codec->nan = all_ones + codec->lone_nan;
        codec->largest = codec->nan - 1 - codec->has_inf;
    }
    codec->infinite = codec->largest + (format->specials != DT_FINITE);
}

static void place_overflow(dt_codec *codec, int f8_overflow) {
    for (int negative = 0; negative < 2; negative++) {
        bool truncates = codec->has_zero && codec->direction.threshold[negative] == UINT64_MAX;
        bool clamps = truncates || f8_overflow != DT_F8_NONFINITE;
        codec->overflow[negative] = clamps ? codec->largest : codec->infinite;
    }
    if (f8_overflow == DT_F8_SATURATE) {
        codec->infinite = codec->largest;
    }
}

static int rounding_of(const dt_format *format, const dt_rules *rules) {
    static const int of_powers[] = {[DT_E8M0_NEAREST] = DT_TIES_AWAY,
                                    [DT_E8M0_UP] = DT_ROUND_UP,
                                    [DT_E8M0_DOWN] = DT_ROUND_DOWN};
    return format->kind == DT_KIND_SCALE ? of_powers[rules->value[DT_RULE_E8M0_ROUNDING]]
                                         : rules->value[DT_RULE_ROUNDING];
}

static dt_codec make_codec(const dt_format *format, const dt_rules *rules, int overflow) {
    uint64_t least_normal = UINT64_C(1) << format->mantissa_bits;
    int flush = rules->value[DT_RULE_SUBNORMALS];
    dt_codec codec;
    codec.mantissa_bits = format->mantissa_bits;
    codec.has_zero = format->kind != DT_KIND_SCALE;
    codec.min_exponent = codec.has_zero - format->bias;
    codec.least_read = flush & DT_FLUSH_INPUTS ? least_normal : 1;
    codec.least_written = flush & DT_FLUSH_OUTPUTS ? least_normal : 1;
    codec.direction = *dt_direction_of(rounding_of(format, rules));
    place_specials(&codec, format);
    codec.signed_zero = !codec.lone_nan;
    codec.negative = codec.nan;
    place_overflow(&codec, overflow);
    return codec;
}

dt_codec dt_codec_of(dt_dtype dtype, const dt_rules *rules, bool saturate) {
    const dt_format *format = dt_format_of(dt_format_of(dtype)->part);
    int overflow =
        format->kind == DT_KIND_SMALL_FLOAT ? rules->value[DT_RULE_F8_OVERFLOW] : DT_F8_NONFINITE;
    dt_codec codec = make_codec(format, rules, saturate ? DT_F8_SATURATE : overflow);
    codec.negative = saturate ? 0 : codec.negative;
    return codec;
}

dt_codec dt_codec_unrounded(dt_dtype dtype, const dt_rules *rules) {
    return make_codec(dt_format_of(dt_format_of(dtype)->part), rules, DT_F8_NONFINITE);
}

dt_dtype dt_step_dtype(dt_dtype dtype) {
    bool is_wide = dt_is_described(dtype) ? !dt_dtype_holds(DT_F32, dtype) : dtype == DT_F64;
    return is_wide ? DT_F64 : DT_F32;
}

uint64_t dt_round_unsigned(dt_exact value, const dt_codec *to) {
    if (value.kind == DT_EXACT_NAN) {
        return to->nan;
    }
    if (value.kind == DT_EXACT_ZERO) {
        return to->has_zero ? 0 : to->negative;
    }
    if (value.negative) {
        return to->negative;
    }
    if (value.kind == DT_EXACT_INF) {
        return to->infinite;
    }
    uint64_t code = dt_round_magnitude(value, to);
    if (!to->has_zero) {
        /* With no code spent on zero, each is one lower, and what rounds to zero takes the least.
         */
        code -= code != 0;
    } else if (code < to->least_written) {
        code = 0;
    }
    return code > to->largest ? to->overflow[0] : code;
}

dt_exact dt_rounded(dt_exact value, const dt_codec *to) {
    return dt_decode(dt_round(value, to), to);
}

double dt_exact_to_double(dt_exact value, const dt_codec *f64) {
    uint64_t code = dt_round(value, f64);
    double result;
    memcpy(&result, &code, sizeof result);
    return result;
}

dt_exact dt_exact_of_double(double value, const dt_codec *f64) {
    uint64_t code;
    memcpy(&code, &value, sizeof code);
    return dt_decode(code, f64);
}
