/* Casts between f32 and any signed described format with `ieee` or `fnuz` specials, and multiplies
 * in it, with the fault that the option `fault` names. It links nothing of dtcheck. */
#include <dtcheck/plugin.h>

#include <math.h>

static char fault[32];

static bool has(const char *name) {
    return strcmp(fault, name) == 0;
}

static dt_status open_backend(const char *const *options, dt_error *error) {
    return !options[0] || sscanf(options[0], "fault=%31s", fault) == 1
               ? DT_OK
               : dt_fail(error, DT_ERROR_VALUE, "the option is fault=NAME");
}

static int bias_of(const dt_description *format) {
    return has("usual_bias") ? (1 << (format->exponent_bits - 1)) - 1
                             : format->bias + has("bias_plus_one");
}

static uint32_t sign_bit(const dt_description *format) {
    return UINT32_C(1) << (format->bits - 1);
}

/* The code after the largest number. */
static uint32_t overflow_code(const dt_description *format) {
    return sign_bit(format) - (format->specials == DT_IEEE ? 1U << format->mantissa_bits : 0);
}

static double decode(const dt_description *format, uint32_t code) {
    uint32_t size = code % sign_bit(format), one = 1U << format->mantissa_bits;
    if (format->specials == DT_FNUZ ? code == sign_bit(format) && !has("nan_code")
                                    : size > overflow_code(format)) {
        return NAN;
    }
    int field = (int)(size / one);
    double value = size == overflow_code(format)
                       ? INFINITY
                       : ldexp(size % one + (field ? one : 0),
                               (field ? field : 1) - bias_of(format) - format->mantissa_bits);
    return code == size ? value : -value;
}

static double to_bf16(double value) {
    int exponent = value == 0 || !isfinite(value) ? 0 : (int)fmax(logb(value), -126);
    return ldexp(nearbyint(ldexp(value, 7 - exponent)), exponent - 7);
}

static double rounded_code(const dt_description *format, double size) {
    int least = 1 - bias_of(format), exponent = size < ldexp(1, least) ? least : ilogb(size);
    double steps = ldexp(size, format->mantissa_bits - exponent);
    steps = has("truncation") ? floor(steps) : has("ties") ? round(steps) : nearbyint(steps);
    double code = ldexp(exponent - least, format->mantissa_bits) + steps;
    return has("flushing") && code < ldexp(1, format->mantissa_bits) ? 0 : code;
}

static uint32_t encode(const dt_description *format, double value) {
    const bool is_fnuz = format->specials == DT_FNUZ;
    const uint32_t sign = signbit(value) ? sign_bit(format) : 0, past = overflow_code(format);
    if (isnan(value)) {
        return is_fnuz && !has("nan_code") ? past : sign_bit(format) - 1;
    }
    value = has("double_rounding") ? to_bf16(value) : value;
    double code = isinf(value) ? INFINITY : rounded_code(format, fabs(value));
    if (code >= past && isfinite(value) && has("overflow")) {
        code = fmod(code, past);
    }
    code = fmin(code, past - (has("truncation") && isfinite(value)));
    uint32_t result = (uint32_t)code | (is_fnuz && code == 0 ? 0 : sign);
    return has("sign_extension") && sign ? result | ~(sign_bit(format) - 1) : result;
}

static const dt_description *known_format(const dt_call *call, dt_dtype dtype) {
    static const dt_description standard = {"", 0, 8, 1, 4, 3, 7, DT_IEEE, true, true, 0};
    const dt_description *format = dt_call_description(call, dtype);
    format = format && format->bits == 8 && has("standard_format") ? &standard : format;
    bool known = format && (format->specials == DT_IEEE || format->specials == DT_FNUZ);
    return known && format->has_sign ? format : NULL;
}

static dt_status supports(const dt_call *call, dt_error *error) {
    dt_dtype from = call->in[0].dtype;
    bool casts = call->op == DT_OP_CAST && ((from == DT_F32 && known_format(call, call->dtype)) ||
                                            (call->dtype == DT_F32 && known_format(call, from)));
    bool multiplies =
        call->op == DT_OP_MULTIPLY && known_format(call, from) && call->in[1].dtype == from;
    return casts || multiplies ? DT_OK : dt_fail(error, DT_UNSUPPORTED, "not in this backend");
}

static double load(const dt_call *call, int input, int64_t index) {
    const dt_view *view = &call->in[input];
    const void *element = dt_view_at(view, &call->out[0], index);
    if (view->dtype == DT_F32) {
        return *(const float *)element;
    }
    uint32_t code = 0;
    memcpy(&code, element, (size_t)dt_element_size(view));
    return decode(known_format(call, view->dtype), code);
}

static dt_status run(const dt_call *call, dt_error *error) {
    const dt_view *y = &call->out[0];
    const bool multiplies = call->op == DT_OP_MULTIPLY;
    if (dt_views_collide(y, &call->in[0]) || (multiplies && dt_views_collide(y, &call->in[1]))) {
        return dt_fail(error, DT_UNSUPPORTED, "the output overlaps an input");
    }
    const dt_description *format = known_format(call, y->dtype);
    for (int64_t i = 0, count = has("not_written") ? 0 : dt_view_count(y); i < count; i++) {
        double value = load(call, 0, i) * (multiplies ? load(call, 1, i) : 1);
        if (!format) {
            *(float *)dt_view_at(y, y, i) =
                has("one_input") && value == 0x1.7a4p+37 ? 0 : (float)value;
            continue;
        }
        uint32_t code = encode(format, value) ^ (has("one_input") && value == 0x1.1aae3cp+0);
        memcpy(dt_view_at(y, y, i), &code, (size_t)format->size);
    }
    return DT_OK;
}

const dt_backend *dt_backend_entry(uint32_t abi_version) {
    static const dt_backend backend = {.size = sizeof backend,
                                       .abi_version = DT_ABI_VERSION,
                                       .name = "faulty_format",
                                       .supports = supports,
                                       .run = run,
                                       .open = open_backend};
    return abi_version == DT_ABI_VERSION ? &backend : NULL;
}
