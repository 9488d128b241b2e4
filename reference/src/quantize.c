/* quantize, dequantize, their blocked forms, and choose_qparams. */
#include "cursor.h"
#include "forms.h"
#include "scaling.h"
#include "signature.h"

#include <inttypes.h>

static dt_status check_zero_points(const dt_call *call, dt_dtype codes, dt_error *error) {
    const dt_range range = dt_is(codes, DT_FLOATS) ? (dt_range){0, 0, 0} : dt_range_of(codes);
    dt_cursor cursor;
    dt_cursor_start(&cursor, 1, (const dt_view *[]){&call->in[2]});
    while (dt_cursor_next(&cursor)) {
        dt_chunk chunk;
        dt_chunk_load(&chunk, cursor.lines[0], cursor.count);
        for (int i = 0; i < cursor.count; i++) {
            int64_t zero_point = (int64_t)chunk.part[0][i];
            if (!dt_range_holds(zero_point, &range)) {
                return dt_fail(error, DT_ERROR_VALUE,
                               "%s: a zero point is %" PRId64 "; %s takes %" PRId64 " to %" PRIu64,
                               dt_call_name(call), zero_point, dt_name(codes), range.min,
                               range.max);
            }
        }
    }
    return DT_OK;
}

static dt_status check_and_apply(const dt_call *call, dt_dtype codes, dt_scaling_function *function,
                                 const dt_rules *rules, dt_error *error) {
    dt_status status = dt_scaling_check(call, &call->in[1], error);
    if (status == DT_OK) {
        status = check_zero_points(call, codes, error);
    }
    if (status == DT_OK) {
        dt_scaling_apply(call, &call->in[1], &call->in[2], function, rules);
    }
    return status;
}

static dt_exact quotient_of(dt_exact x, dt_exact scale, const dt_scaling *scaling) {
    if (scaling->rules->value[DT_RULE_QUANTIZE_PRECISION] == DT_QUANTIZE_IN_SCALE) {
        x = dt_rounded(x, &scaling->step);
    }
    if (scaling->rules->value[DT_RULE_QUANTIZE] != DT_QUANTIZE_RECIPROCAL) {
        return dt_rounded(dt_exact_divide(x, scale), &scaling->step);
    }
    dt_exact reciprocal = dt_exact_divide(dt_exact_of(false, 1, 0), scale);
    return dt_rounded(dt_exact_multiply(x, dt_rounded(reciprocal, &scaling->step)), &scaling->step);
}

static uint64_t to_integer_code(dt_exact x, dt_exact scale, dt_exact zero_point,
                                const dt_scaling *scaling) {
    dt_exact steps = quotient_of(x, scale, scaling);
    dt_int128 offset = dt_exact_truncate(zero_point);
    if (scaling->rules->value[DT_RULE_QUANTIZE] == DT_QUANTIZE_ZERO_POINT_FIRST &&
        steps.kind != DT_EXACT_NAN) {
        steps = dt_rounded(dt_exact_add(steps, zero_point, false), &scaling->step);
        offset = 0;
    }
    steps = dt_round_to_whole(steps, scaling->rules->value[DT_RULE_ROUNDING]);
    return dt_range_clamp(dt_exact_truncate(steps) + offset, &scaling->range);
}

static uint64_t to_float_code(dt_exact x, dt_exact scale, dt_exact zero_point,
                              const dt_scaling *scaling) {
    (void)zero_point;
    return dt_round(quotient_of(x, scale, scaling), &scaling->target);
}

/* ONNX adds the zero point to an f4 code's quotient, which turns -0 into +0. */
static uint64_t to_f4_code(dt_exact x, dt_exact scale, dt_exact zero_point,
                           const dt_scaling *scaling) {
    (void)zero_point;
    dt_exact quotient = quotient_of(x, scale, scaling);
    return quotient.kind == DT_EXACT_ZERO ? 0 : dt_round(quotient, &scaling->target);
}

static uint64_t from_code(dt_exact code, dt_exact scale, dt_exact zero_point,
                          const dt_scaling *scaling) {
    dt_exact steps = dt_exact_add(code, dt_exact_negate(zero_point), false);
    int precision = scaling->rules->value[DT_RULE_DEQUANTIZE_PRECISION];
    if (precision == DT_DEQUANTIZE_IN_RESULT) {
        steps = dt_rounded(steps, &scaling->step);
        scale = dt_rounded(scale, &scaling->step);
    }
    dt_exact product = dt_exact_multiply(steps, scale);
    if (precision == DT_DEQUANTIZE_IN_F32) {
        product = dt_rounded(product, &scaling->f32);
    }
    return dt_round(product, &scaling->target);
}

dt_status dt_compute_quantize(const dt_call *call, const dt_rules *rules, dt_error *error) {
    dt_scaling_function *to_code = dt_builtin_twin(call->dtype) == DT_F4E2M1 ? to_f4_code
                                   : dt_is(call->dtype, DT_FLOATS)           ? to_float_code
                                                                             : to_integer_code;
    return check_and_apply(call, call->dtype, to_code, rules, error);
}

dt_status dt_compute_dequantize(const dt_call *call, const dt_rules *rules, dt_error *error) {
    return check_and_apply(call, call->in[0].dtype, from_code, rules, error);
}

typedef struct interval {
    dt_exact low, high;
} interval;

/* The least interval that holds x and 0. */
static interval interval_of(const dt_view *x, const dt_rules *rules) {
    const dt_decoder decoder = dt_decoder_of(x->dtype, rules);
    interval result = {dt_exact_zero(false), dt_exact_zero(false)};
    dt_cursor cursor;
    dt_cursor_start(&cursor, 1, &x);
    while (dt_cursor_next(&cursor)) {
        dt_exact values[DT_CHUNK];
        dt_decode_line(&decoder, cursor.lines[0], values, cursor.count);
        for (int i = 0; i < cursor.count; i++) {
            result.low = dt_exact_extreme(result.low, values[i], false);
            result.high = dt_exact_extreme(result.high, values[i], true);
        }
    }
    return result;
}

/* How many steps of the scale the greatest magnitude is to be, in the symmetric form. */
static dt_exact symmetric_steps(dt_dtype codes, int divisor) {
    if (dt_is(codes, DT_FLOATS)) {
        const dt_codec codec = dt_codec_plain(codes);
        return dt_decode(codec.largest, &codec);
    }
    const dt_range range = dt_range_of(codes);
    if (divisor == DT_DIVISOR_127) {
        return dt_exact_of(false, range.max, 0);
    }
    return dt_exact_of(false, range.max - (uint64_t)range.min + (divisor == DT_DIVISOR_128), -1);
}

static uint64_t symmetric_zero_point(dt_dtype codes, int divisor) {
    const dt_format *part = dt_format_of(dt_format_of(codes)->part);
    bool centred = part->kind == DT_KIND_UNSIGNED && divisor != DT_DIVISOR_127;
    return centred ? UINT64_C(1) << (part->bits - 1) : 0;
}

/* `depth` is how far the input reaches below zero. */
static uint64_t affine_zero_point(dt_dtype codes, dt_exact depth, dt_exact scale) {
    const dt_codec f32 = dt_codec_plain(DT_F32);
    const dt_range range = dt_range_of(codes);
    dt_exact least_code = dt_exact_of_integer((uint64_t)range.min, true);
    dt_exact below_zero = dt_rounded(dt_exact_divide(depth, scale), &f32);
    dt_exact zero = dt_rounded(dt_exact_add(least_code, below_zero, false), &f32);
    return dt_range_clamp(dt_exact_truncate(dt_round_to_whole(zero, DT_NEAREST_EVEN)), &range);
}

dt_status dt_compute_qparams(const dt_call *call, const dt_rules *rules, dt_error *error) {
    (void)error;
    const dt_codec f32 = dt_codec_plain(DT_F32);
    const dt_range range = dt_range_of(call->dtype);
    int divisor = rules->value[DT_RULE_QPARAMS_DIVISOR], zero = rules->value[DT_RULE_QPARAMS_ZERO];
    bool symmetric = call->symmetric || dt_is(call->dtype, DT_FLOATS);
    interval x = interval_of(&call->in[0], rules);
    dt_exact depth = dt_exact_signed(x.low, false);

    dt_exact width = symmetric ? dt_exact_extreme(depth, x.high, true)
                               : dt_rounded(dt_exact_add(x.high, depth, false), &f32);
    dt_exact steps = symmetric ? symmetric_steps(call->dtype, divisor)
                               : dt_exact_of(false, range.max - (uint64_t)range.min, 0);
    dt_exact scale = dt_rounded(dt_exact_divide(width, steps), &f32);
    if (zero == DT_ZERO_SCALE_EPSILON) {
        scale = dt_exact_extreme(scale, dt_exact_of(false, 1, -f32.mantissa_bits), true);
    }
    bool stays_zero = zero == DT_ZERO_SCALE_ZERO && scale.kind == DT_EXACT_ZERO;
    if (scale.kind != DT_EXACT_FINITE) {
        scale = dt_exact_of(false, 1, 0);
        depth = dt_exact_zero(false);
    }

    dt_word_store(DT_F32, call->out[0].data, stays_zero ? 0 : dt_round(scale, &f32));
    dt_word_store(DT_I32, call->out[1].data,
                  symmetric ? symmetric_zero_point(call->dtype, divisor)
                            : affine_zero_point(call->dtype, depth, scale));
    return DT_OK;
}
