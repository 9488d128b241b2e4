/* A backend that negates i32, and takes only calls of the very size that its header knows. */
#include <dtcheck/plugin.h>

static dt_status supports(const dt_call *call, dt_error *error) {
    (void)call;
    (void)error;
    return DT_OK;
}

static dt_status run(const dt_call *call, dt_error *error) {
    if (call->size != sizeof *call) {
        return dt_fail(error, DT_ERROR_VALUE, "a call of %u bytes", call->size);
    }
    const dt_view *y = &call->out[0];
    for (int64_t i = 0, count = dt_view_count(y); i < count; i++) {
        *(uint32_t *)dt_view_at(y, y, i) = -*(uint32_t *)dt_view_at(&call->in[0], y, i);
    }
    return DT_OK;
}

const dt_backend *dt_backend_entry(uint32_t abi_version) {
    static dt_backend table = {
        .size = sizeof table, .name = "exact", .supports = supports, .run = run};
    table.abi_version = abi_version;
    return &table;
}
