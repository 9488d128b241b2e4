/* The encoders that are simple rules. Every step is rounded to f32, as in ggml. */
#include "blocks.h"

/* Of the rules that every cast has, only `subnormals` touches an encoder. */
static dt_codec codec_under(dt_dtype dtype, const dt_rules *rules) {
    int flush = rules->value[DT_RULE_SUBNORMALS] & DT_FLUSH_OUTPUTS;
    return dt_codec_of(dtype, &(dt_rules){.value[DT_RULE_SUBNORMALS] = (uint8_t)flush}, false);
}

static dt_exact integer(int value) {
    return dt_exact_of_integer((uint64_t)(int64_t)value, true);
}

static dt_exact quotient(dt_exact a, dt_exact b, const dt_codec *f32) {
    return dt_rounded(dt_exact_divide(a, b), f32);
}

/* a / b, or 0 if b is 0. */
static dt_exact factor_of(dt_exact a, dt_exact b, const dt_codec *f32) {
    return b.kind == DT_EXACT_ZERO ? dt_exact_zero(false) : quotient(a, b, f32);
}

static dt_exact multiply_add(dt_exact a, dt_exact b, dt_exact c, const dt_rules *rules,
                             const dt_codec *f32) {
    dt_exact product = dt_exact_multiply(a, b);
    if (rules->value[DT_RULE_BLOCK_FMA] == DT_BLOCK_UNFUSED) {
        product = dt_rounded(product, f32);
    }
    return dt_rounded(dt_exact_add(product, c, false), f32);
}

/* Rounded to an integer and clamped. NaN gives 0. */
static uint32_t code_of(dt_exact value, int rounding, int low, int high) {
    value = dt_round_to_whole(value, rounding);
    if (value.kind == DT_EXACT_ZERO || value.kind == DT_EXACT_NAN) {
        return 0;
    }
    bool is_large = value.kind == DT_EXACT_INF || value.exponent > 8;
    int magnitude = is_large ? 512 : (int)(value.significand >> (63 - value.exponent));
    int code = value.negative ? -magnitude : magnitude;
    return (uint8_t)(code < low ? low : code > high ? high : code);
}

/* The first element of the largest magnitude, with its sign. A NaN is passed over. */
static dt_exact extreme_of(const dt_block_layout *layout, const dt_exact *x) {
    dt_exact extreme = dt_exact_zero(false);
    for (int i = 0; i < layout->elements; i++) {
        extreme = x[i].kind != DT_EXACT_NAN && dt_exact_smaller(extreme, x[i]) ? x[i] : extreme;
    }
    return extreme;
}

static uint32_t stored(const dt_block_layout *layout, dt_exact scale, const dt_rules *rules) {
    const dt_codec codec = codec_under(layout->scale_dtype, rules);
    return (uint32_t)dt_round(scale, &codec);
}

void dt_encode_centred(const dt_block_layout *layout, const dt_exact *x, const dt_rules *rules,
                       dt_block_fields *fields) {
    const dt_codec f32 = codec_under(DT_F32, rules);
    const int offset = layout->code_offset;
    const dt_exact scale = quotient(extreme_of(layout, x), integer(-offset), &f32);
    const dt_exact factor = factor_of(integer(1), scale, &f32);
    const dt_exact addend = dt_exact_of(false, 2 * (uint64_t)offset + 1, -1);
    fields->bits[DT_FIELD_SCALE] = stored(layout, scale, rules);
    for (int i = 0; i < layout->elements; i++) {
        dt_exact sum = multiply_add(x[i], factor, addend, rules, &f32);
        fields->bits[DT_FIELD_CODES + i] = code_of(sum, DT_TOWARD_ZERO, 0, 2 * offset - 1);
    }
}

void dt_encode_from_minimum(const dt_block_layout *layout, const dt_exact *x, const dt_rules *rules,
                            dt_block_fields *fields) {
    const dt_codec f32 = codec_under(DT_F32, rules);
    const int top = dt_block_field_values(layout, DT_FIELD_CODES) - 1;
    dt_exact low = x[0], high = x[0];
    for (int i = 1; i < layout->elements; i++) {
        low = dt_exact_extreme(low, x[i], false);
        high = dt_exact_extreme(high, x[i], true);
    }
    const dt_exact range = dt_rounded(dt_exact_add(high, dt_exact_negate(low), false), &f32);
    const dt_exact scale = quotient(range, integer(top), &f32);
    const dt_exact factor = factor_of(integer(1), scale, &f32);
    fields->bits[DT_FIELD_SCALE] = stored(layout, scale, rules);
    fields->bits[DT_FIELD_MINIMUM] = stored(layout, low, rules);
    for (int i = 0; i < layout->elements; i++) {
        dt_exact above = dt_rounded(dt_exact_add(x[i], dt_exact_negate(low), false), &f32);
        dt_exact sum = multiply_add(above, factor, dt_exact_of(false, 1, -1), rules, &f32);
        fields->bits[DT_FIELD_CODES + i] = code_of(sum, DT_TOWARD_ZERO, 0, top);
    }
}

void dt_encode_q8_0(const dt_block_layout *layout, const dt_exact *x, const dt_rules *rules,
                    dt_block_fields *fields) {
    enum { TOP = 127 };
    const dt_codec f32 = codec_under(DT_F32, rules);
    const int variant = rules->value[DT_RULE_Q8_0_ENCODER];
    const dt_exact amax = dt_exact_signed(extreme_of(layout, x), false);
    const dt_exact scale = quotient(amax, integer(TOP), &f32);
    const dt_exact factor = variant == DT_Q8_0_X86 ? factor_of(integer(TOP), amax, &f32)
                                                   : factor_of(integer(1), scale, &f32);
    const int rounding = variant == DT_Q8_0_REFERENCE ? DT_TIES_AWAY : DT_NEAREST_EVEN;
    fields->bits[DT_FIELD_SCALE] = stored(layout, scale, rules);
    for (int i = 0; i < layout->elements; i++) {
        dt_exact product = dt_rounded(dt_exact_multiply(x[i], factor), &f32);
        fields->bits[DT_FIELD_CODES + i] = code_of(product, rounding, -TOP, TOP);
    }
}

/* The floor of the logarithm, after that has been rounded to f32.
 *
 * A number n steps of 2^-24 below 2^k has a logarithm n 2^-24 / ln 2 below k. Where that lies
 * between 2^j and 2^(j + 1) in magnitude, it rounds to k if n is at most 2^j ln 2. */
static int floor_of_rounded_log2(dt_exact amax) {
    enum { LN_2 = 45426 }; /* times 2^16 */
    int k = amax.exponent + 1, whole = k > 0 ? k - 1 : -k;
    uint64_t steps = (0 - amax.significand) >> 40;
    bool rounds_up = whole > 0 && steps << 16 <= (uint64_t)LN_2 << (31 - __builtin_clz(whole));
    return amax.exponent + rounds_up;
}

static dt_exact midpoint_above(const dt_block_layout *layout, uint32_t code) {
    dt_exact sum =
        dt_exact_add(dt_block_level(layout, code), dt_block_level(layout, code + 1), false);
    return dt_exact_scaled(sum, -1);
}

void dt_encode_mxfp4(const dt_block_layout *layout, const dt_exact *x, const dt_rules *rules,
                     dt_block_fields *fields) {
    enum { BIAS = 128, LOG_OFFSET = 125, TOP_SCALE = 252, SIGN = 8, MIDPOINTS = 7 };
    const dt_exact amax = extreme_of(layout, x);
    int scale = amax.kind == DT_EXACT_INF ? TOP_SCALE : 0;
    if (amax.kind == DT_EXACT_FINITE) {
        bool rounds = rules->value[DT_RULE_MXFP4_SCALE] == DT_MXFP4_LOG2F;
        scale = (rounds ? floor_of_rounded_log2(amax) : amax.exponent) + LOG_OFFSET;
        scale = scale < 0 ? 0 : scale;
    }
    fields->bits[DT_FIELD_SCALE] = (uint32_t)scale;
    dt_exact midpoints[MIDPOINTS];
    for (uint32_t code = 0; code < MIDPOINTS; code++) {
        midpoints[code] = dt_exact_scaled(midpoint_above(layout, code), scale - BIAS);
    }
    /* Under a scale that log2f has rounded up past the top, the last two levels overflow f32. */
    const uint32_t last = scale > TOP_SCALE ? MIDPOINTS - 2 : MIDPOINTS;
    const bool to_even = rules->value[DT_RULE_MXFP4_TIES] == DT_MXFP4_TIES_EVEN;
    for (int i = 0; i < layout->elements; i++) {
        uint32_t code = 0;
        while (code < last && x[i].kind != DT_EXACT_NAN &&
               (to_even && code % 2 ? !dt_exact_smaller(x[i], midpoints[code])
                                    : dt_exact_smaller(midpoints[code], x[i]))) {
            code++;
        }
        fields->bits[DT_FIELD_CODES + i] = code + (code && x[i].negative ? SIGN : 0);
    }
}

void dt_encode_nf4(const dt_block_layout *layout, const dt_exact *x, const dt_rules *rules,
                   dt_block_fields *fields) {
    enum { MIDPOINTS = 15 };
    const dt_codec f32 = codec_under(DT_F32, rules);
    const dt_exact amax = dt_exact_signed(extreme_of(layout, x), false);
    const dt_exact factor = factor_of(integer(1), amax, &f32);
    const bool divides = rules->value[DT_RULE_NF4_ENCODER] == DT_NF4_DIVIDE;
    fields->bits[DT_FIELD_SCALE] = stored(layout, amax, rules);
    dt_exact midpoints[MIDPOINTS];
    for (uint32_t code = 0; code < MIDPOINTS; code++) {
        midpoints[code] = dt_rounded(midpoint_above(layout, code), &f32);
    }
    for (int i = 0; i < layout->elements; i++) {
        dt_exact ratio = divides ? factor_of(x[i], amax, &f32)
                                 : dt_rounded(dt_exact_multiply(x[i], factor), &f32);
        ratio = ratio.kind == DT_EXACT_NAN ? dt_exact_zero(false) : ratio;
        uint32_t code = 0;
        while (code < MIDPOINTS && dt_exact_below(midpoints[code], ratio)) {
            code++;
        }
        fields->bits[DT_FIELD_CODES + i] = code;
    }
}
