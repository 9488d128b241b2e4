/* A backend of a few f32 functions of the C library, on dense operands. Its options take the bits
 * of an input. All but the first three act on the blocks of a sweep alone.
 *
 *   from, to     the results of these inputs and those between are `off` steps too large
 *   unwritten    the result of this input is left as it was
 *   declines     a call that starts here or later is declined
 *   errs         or gives an error
 *   rounds_up    or returns with that rounding mode */
#include <dtcheck/plugin.h>

#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FROM, TO, OFF, UNWRITTEN, DECLINES, ERRS, ROUNDS_UP, OPTIONS, SWEEP_BLOCK = 1 << 16 };

static int64_t option[OPTIONS] = {INT64_MAX, -1, 1, -1, INT64_MAX, INT64_MAX, INT64_MAX};

static float (*const functions[DT_OP_END])(float) = {[DT_OP_EXP] = expf,
                                                     [DT_OP_LOG] = logf,
                                                     [DT_OP_SIN] = sinf,
                                                     [DT_OP_TANH] = tanhf,
                                                     [DT_OP_SQRT] = sqrtf};

static dt_status open_backend(const char *const *options, dt_error *error) {
    static const char *const names[OPTIONS] = {
        "from=", "to=", "off=", "unwritten=", "declines=", "errs=", "rounds_up="};
    for (; *options; options++) {
        int at = 0;
        while (at < OPTIONS && strncmp(*options, names[at], strlen(names[at])) != 0) {
            at++;
        }
        if (at == OPTIONS) {
            return dt_fail(error, DT_ERROR_VALUE, "there is no option %s", *options);
        }
        option[at] = strtoll(*options + strlen(names[at]), NULL, 0);
    }
    return DT_OK;
}

static dt_status supports(const dt_call *call, __attribute__((unused)) dt_error *error) {
    bool has_it = functions[call->op] || call->op == DT_OP_RECIPROCAL;
    return has_it && call->in[0].dtype == DT_F32 ? DT_OK : DT_UNSUPPORTED;
}

static void compute(dt_op op, const float *x, float *y, int64_t first, int64_t end) {
    if (op == DT_OP_RECIPROCAL) {
        for (int64_t i = first; i < end; i++) {
            y[i] = 1 / x[i];
        }
        return;
    }
    for (int64_t i = first; i < end; i++) {
        y[i] = functions[op](x[i]);
    }
}

static dt_status run(const dt_call *call, dt_error *error) {
    if (!dt_view_is_dense(&call->in[0]) || !dt_view_is_dense(&call->out[0])) {
        return dt_fail(error, DT_UNSUPPORTED, "it takes dense operands");
    }
    const uint32_t *x = call->in[0].data;
    uint32_t *y = call->out[0].data;
    int64_t count = dt_view_count(&call->out[0]);
    int64_t start = count == SWEEP_BLOCK && x[count - 1] - x[0] == count - 1 ? (int64_t)x[0] : -1;
    if (start >= option[DECLINES] || start >= option[ERRS]) {
        return dt_fail(error, start >= option[ERRS] ? DT_ERROR_INTERNAL : DT_UNSUPPORTED,
                       "not so far");
    }
    int64_t gap = option[UNWRITTEN] - start;
    gap = start >= 0 && gap >= 0 && gap < count ? gap : count;
    compute(call->op, call->in[0].data, call->out[0].data, 0, gap);
    compute(call->op, call->in[0].data, call->out[0].data, gap + 1, count);
    bool may_be_wrong = start < 0 || (start <= option[TO] && start + count > option[FROM]);
    for (int64_t i = 0; may_be_wrong && i < count; i++) {
        y[i] += x[i] >= option[FROM] && x[i] <= option[TO] ? (uint32_t)option[OFF] : 0;
    }
    if (start >= option[ROUNDS_UP]) {
        fesetround(FE_UPWARD);
    }
    return DT_OK;
}

const dt_backend *dt_backend_entry(__attribute__((unused)) uint32_t abi_version) {
    static const dt_backend backend = {.abi_version = DT_ABI_VERSION,
                                       .size = sizeof backend,
                                       .name = "the C library",
                                       .supports = supports,
                                       .run = run,
                                       .open = open_backend};
    return &backend;
}
