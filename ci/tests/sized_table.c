/* A backend that negates i32, whose table is TABLE_SIZE bytes long and ends at a guard page. */
#include "guarded_call.h"

static dt_status supports(const dt_call *call, dt_error *error) {
    bool has = call->op == DT_OP_NEGATIVE && call->in[0].dtype == DT_I32;
    return has ? DT_OK : dt_fail(error, DT_UNSUPPORTED, "only negative/i32");
}

static dt_status run(const dt_call *call, dt_error *error) {
    (void)error;
    const dt_view *y = &call->out[0];
    for (int64_t i = 0, count = dt_view_count(y); i < count; i++) {
        *(uint32_t *)dt_view_at(y, y, i) = -*(uint32_t *)dt_view_at(&call->in[0], y, i);
    }
    return DT_OK;
}

const dt_backend *dt_backend_entry(uint32_t abi_version) {
    struct {
        dt_backend table;
        unsigned char later[512];
    } longest = {.table = {.size = TABLE_SIZE,
                           .abi_version = abi_version,
                           .name = "sized",
                           .supports = supports,
                           .run = run,
                           .evidence = DT_EMULATED}};
    memset(longest.later, 0xa5, sizeof longest.later);
    return before_guard_page(&longest, TABLE_SIZE);
}
