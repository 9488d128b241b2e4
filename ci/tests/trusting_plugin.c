/* A backend that trusts its header: whatever it is asked, it takes for a call that the header's
 * tables allow. It runs nothing, and says so in its own words. */
#include <dtcheck/plugin.h>

#include <stdlib.h>

static dt_status supports(const dt_call *call, dt_error *error) {
    const dt_operation *operation = dt_operation_of(call->op);
    bool has_target = operation->gives == DT_GIVES_REQUESTED || operation->form == DT_FORM_QPARAMS;
    bool is_cast = operation->form == DT_FORM_CAST;
    if (!dt_op_takes(call->op, call->in[0].dtype) ||
        (has_target &&
         !(is_cast ? dt_size(call->dtype) : dt_op_has_codes(call->op, call->dtype)))) {
        abort();
    }
    return dt_fail(error, DT_UNSUPPORTED, "it was asked");
}

const dt_backend *dt_backend_entry(uint32_t abi_version) {
    static dt_backend table = {
        .size = sizeof table, .name = "trusting", .supports = supports, .run = supports};
    table.abi_version = abi_version;
    return &table;
}
