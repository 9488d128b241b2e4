/* OCP MX and NVFP4. */
#include "cursor.h"
#include "forms.h"
#include "scaling.h"

/* MX's integer code q stands for q / 2^6, and stops short of -128. */
enum { INTEGER_FRACTION_BITS = 6, INTEGER_LIMIT = 127 };

static dt_exact largest_element(dt_dtype dtype) {
    if (dtype == DT_I8) {
        return dt_exact_of(false, INTEGER_LIMIT, -INTEGER_FRACTION_BITS);
    }
    dt_codec codec = dt_codec_plain(dtype);
    return dt_decode(codec.largest, &codec);
}

/* The scale of a block, before it is clamped to the range of f8e8m0. */
static dt_exact scale_of(const dt_exact *block, int count, dt_exact largest, int mx_scale) {
    dt_exact amax = block[0];
    for (int i = 1; i < count; i++) {
        amax = dt_exact_smaller(amax, block[i]) ? block[i] : amax;
    }
    if (amax.kind != DT_EXACT_FINITE) {
        return amax.kind == DT_EXACT_ZERO ? amax : dt_exact_nan();
    }
    /* An exponent is the floor of a logarithm; the significands tell if the ceiling is above it. */
    bool above = (mx_scale == DT_MX_CEIL && amax.significand > DT_TOP_BIT) ||
                 (mx_scale == DT_MX_RCEIL && amax.significand > largest.significand);
    return dt_exact_of(false, 1, amax.exponent + above - largest.exponent);
}

static void write_scales(const dt_call *call, const dt_rules *rules) {
    const dt_view *x = &call->in[0], *scales = &call->out[1];
    const dt_decoder decoder = dt_decoder_of(x->dtype, rules);
    const dt_codec clamped = dt_codec_of(DT_F8E8M0, &dt_plain_rules, true);
    const dt_exact largest = largest_element(call->dtype);
    const int64_t length = x->shape[call->axis];
    dt_line line = dt_line_along(x, call->axis);
    for (int64_t start = 0; start < length; start += DT_MX_BLOCK) {
        int count = (int)dt_piece_length(length, start, DT_MX_BLOCK);
        dt_view results = dt_view_slice(scales, call->axis, start / DT_MX_BLOCK, 1);
        dt_view firsts = dt_view_slice(x, call->axis, start, 1);
        dt_cursor cursor;
        dt_cursor_start(&cursor, 2, (const dt_view *[]){&results, &firsts});
        while (dt_cursor_next(&cursor)) {
            dt_chunk chunk;
            for (int i = 0; i < cursor.count; i++) {
                dt_exact block[DT_MX_BLOCK];
                line.data = dt_line_from(cursor.lines[1], i).data;
                dt_decode_line(&decoder, line, block, count);
                dt_exact scale = scale_of(block, count, largest, rules->value[DT_RULE_MX_SCALE]);
                chunk.part[0][i] = dt_round(scale, &clamped);
            }
            dt_chunk_store(&chunk, cursor.lines[0], cursor.count);
        }
    }
}

static uint64_t to_float_element(dt_exact x, dt_exact scale, dt_exact unused,
                                 const dt_scaling *scaling) {
    (void)unused;
    if (scale.kind == DT_EXACT_NAN) {
        return 0;
    }
    return dt_round(dt_exact_scaled(x, -scale.exponent), &scaling->target);
}

static uint64_t to_integer_element(dt_exact x, dt_exact scale, dt_exact unused,
                                   const dt_scaling *scaling) {
    static const dt_range range = {-INTEGER_LIMIT, INTEGER_LIMIT, 8};
    (void)unused;
    if (scale.kind == DT_EXACT_NAN) {
        return 0;
    }
    dt_exact code = dt_round_to_whole(dt_exact_scaled(x, INTEGER_FRACTION_BITS - scale.exponent),
                                      scaling->rules->value[DT_RULE_ROUNDING]);
    return dt_range_clamp(dt_exact_truncate(code), &range);
}

dt_status dt_compute_mx_quantize(const dt_call *call, const dt_rules *rules, dt_error *error) {
    (void)error;
    if (dt_view_count(&call->in[0]) > 0) {
        write_scales(call, rules);
        dt_scaling_apply(call, &call->out[1], NULL,
                         call->dtype == DT_I8 ? to_integer_element : to_float_element, rules);
    }
    return DT_OK;
}

/* Three factors of at most 8, 4 and 24 bits: the product is exact. */
static uint64_t from_element(dt_exact element, dt_exact scale, dt_exact factor,
                             const dt_scaling *scaling) {
    return dt_round(dt_exact_multiply(dt_exact_multiply(element, scale), factor), &scaling->target);
}

dt_status dt_compute_mx_dequantize(const dt_call *call, const dt_rules *rules, dt_error *error) {
    (void)error;
    float unit = call->in[0].dtype == DT_I8 ? 1.0F / (1 << INTEGER_FRACTION_BITS) : 1.0F;
    dt_view factor = dt_dense_view(&unit, DT_F32, 0, NULL);
    dt_scaling_apply(call, &call->in[1], &factor, from_element, rules);
    return DT_OK;
}

/* The two NaNs of f8e4m3fn arrive as 480 and -480. */
static dt_exact unsigned_scale(dt_exact scale) {
    bool is_code_7f = !scale.negative && !dt_exact_smaller(scale, dt_exact_of(false, 480, 0));
    return is_code_7f ? dt_exact_zero(false) : dt_exact_signed(scale, false);
}

static uint64_t from_nvfp4_element(dt_exact element, dt_exact scale, dt_exact tensor_scale,
                                   const dt_scaling *scaling) {
    const uint8_t *value = scaling->rules->value;
    scale = value[DT_RULE_NVFP4_SCALE] == DT_NVFP4_UNSIGNED ? unsigned_scale(scale) : scale;
    if (value[DT_RULE_NVFP4_ORDER] == DT_NVFP4_ELEMENT_FIRST) {
        return from_element(element, scale, tensor_scale, scaling);
    }
    bool scales_first = value[DT_RULE_NVFP4_ORDER] == DT_NVFP4_SCALES_FIRST;
    dt_exact first = dt_exact_multiply(scales_first ? scale : element, tensor_scale);
    dt_exact both =
        dt_exact_multiply(dt_rounded(first, &scaling->f32), scales_first ? element : scale);
    return dt_round(both, &scaling->target);
}

dt_status dt_compute_nvfp4_dequantize(const dt_call *call, const dt_rules *rules, dt_error *error) {
    dt_status status = dt_scaling_check(call, &call->in[2], error);
    if (status == DT_OK) {
        dt_scaling_apply(call, &call->in[1], &call->in[2], from_nvfp4_element, rules);
    }
    return status;
}
