/* A backend with two operations: the cast from f32 to bf16, and f32 addition.
 *
 *   cc -O2 -shared -fPIC -I "$(dtcheck --prefix)/include" plugin.c -o example.so
 *   dtcheck run --backend ./example.so */
#include <dtcheck/plugin.h>

#include <string.h>

static uint16_t to_bf16(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    if (x != x) {
        return 0x7fc0; /* rounding could carry a NaN's payload away and leave inf */
    }
    /* Just under half an ulp, plus the last kept bit, carries when nearest-even rounds up. */
    return (uint16_t)((bits + 0x7fff + ((bits >> 16) & 1)) >> 16);
}

static bool is_f32(const dt_view *view) {
    return view->dtype == DT_F32; /* a host scalar never is */
}

static dt_status supports(const dt_call *call, dt_error *error) {
    bool cast = call->op == DT_OP_CAST && is_f32(&call->in[0]) && call->dtype == DT_BF16;
    bool add = call->op == DT_OP_ADD && is_f32(&call->in[0]) && is_f32(&call->in[1]);
    return cast || add ? dt_call_check(call, error)
                       : dt_fail(error, DT_UNSUPPORTED, "not in the example");
}

static dt_status run(const dt_call *call, dt_error *error) {
    const dt_view *y = &call->out[0], *a = &call->in[0], *b = &call->in[1];
    if (dt_views_collide(y, a) || (call->op == DT_OP_ADD && dt_views_collide(y, b))) {
        return dt_fail(error, DT_UNSUPPORTED, "the output overlaps an input");
    }
    /* dt_view_at follows strides and broadcasts. A fast kernel would test dt_view_is_dense. */
    for (int64_t i = 0, count = dt_view_count(y); i < count; i++) {
        float x = *(float *)dt_view_at(a, y, i);
        if (call->op == DT_OP_CAST) {
            *(uint16_t *)dt_view_at(y, y, i) = to_bf16(x);
        } else {
            *(float *)dt_view_at(y, y, i) = x + *(float *)dt_view_at(b, y, i);
        }
    }
    return DT_OK;
}

const dt_backend *dt_backend_entry(uint32_t abi_version) {
    static const dt_backend backend = {
        .size = sizeof backend,
        .abi_version = DT_ABI_VERSION,
        .name = "example",
        .version = "1.0",
        .supports = supports,
        .run = run,
    };
    return abi_version == DT_ABI_VERSION ? &backend : NULL;
}
