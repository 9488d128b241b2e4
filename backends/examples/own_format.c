/* A backend that decodes any signed `finite` or `fnuz` format of up to 8 bits to f32, from the
 * description in the call. docs/own-formats.md has the file of formats.
 *
 *   cc -O2 -shared -fPIC -I "$(dtcheck --prefix)/include" own_format.c -o own_format.so -lm
 *   dtcheck run --formats chip.yaml --backend ./own_format.so cast/chip8 */
#include <dtcheck/plugin.h>

#include <math.h>

static float decode(const dt_description *format, unsigned code) {
    unsigned sign_bit = 1U << (format->bits - 1), one = 1U << format->mantissa_bits;
    if (format->specials == DT_FNUZ && code == sign_bit) {
        return NAN;
    }
    int field = (int)(code % sign_bit / one);
    double size = ldexp(code % one + (field ? one : 0),
                        (field ? field : 1) - format->bias - format->mantissa_bits);
    return (float)(code & sign_bit ? -size : size);
}

static dt_status supports(const dt_call *call, dt_error *error) {
    dt_status status = dt_call_check(call, error);
    if (status != DT_OK) {
        return status;
    }
    const dt_description *format = dt_call_description(call, call->in[0].dtype);
    bool known = format && format->size == 1 && format->has_sign &&
                 (format->specials == DT_FINITE || format->specials == DT_FNUZ);
    return known && call->op == DT_OP_CAST && call->dtype == DT_F32
               ? DT_OK
               : dt_fail(error, DT_UNSUPPORTED, "not in the example");
}

static dt_status run(const dt_call *call, dt_error *error) {
    const dt_view *y = &call->out[0], *x = &call->in[0];
    if (dt_views_collide(y, x)) {
        return dt_fail(error, DT_UNSUPPORTED, "the output overlaps the input");
    }
    const dt_description *format = dt_call_description(call, x->dtype);
    for (int64_t i = 0, count = dt_view_count(y); i < count; i++) {
        *(float *)dt_view_at(y, y, i) = decode(format, *(uint8_t *)dt_view_at(x, y, i));
    }
    return DT_OK;
}

const dt_backend *dt_backend_entry(uint32_t abi_version) {
    static const dt_backend backend = {
        .size = sizeof backend,
        .abi_version = DT_ABI_VERSION,
        .name = "own_format",
        .version = "1.0",
        .supports = supports,
        .run = run,
    };
    return abi_version == DT_ABI_VERSION ? &backend : NULL;
}
