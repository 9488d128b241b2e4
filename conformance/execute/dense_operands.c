#include "dense_operands.h"

#include "execute.h"
#include "views.h"

dt_view broadcast_input(const dt_call *call, int input) {
    const dt_view *in = &call->in[input];
    dt_view whole = call->out[0];
    bool matmul = dt_operation_of(call->op)->form == DT_FORM_MATMUL && in->rank >= 2;
    if (in->flags || in->rank > whole.rank || !(matmul || dt_op_is_pointwise(call->op))) {
        return *in;
    }
    for (int back = 1; matmul && back <= 2; back++) {
        whole.shape[whole.rank - back] = in->shape[in->rank - back];
    }
    return expanded(in, &whole);
}

dt_view with_dense_strides(dt_view view) {
    int64_t stride = 1;
    for (int axis = view.rank - 1; axis >= 0; axis--) {
        view.strides[axis] = stride;
        stride *= view.shape[axis];
    }
    return view;
}

dt_call with_dense_views(const dt_call *call) {
    dt_call dense = *call;
    for (int slot = 0; slot < OPERAND_SLOTS; slot++) {
        dt_view *view = view_in_slot(&dense, slot);
        if (slot_is_used(call, slot) && !view->flags) {
            *view = with_dense_strides(slot < DT_MAX_INPUTS ? broadcast_input(call, slot) : *view);
        }
    }
    return dense;
}

bool needs_dense_copy(const dt_call *call) {
    dt_call views = *call;
    for (int slot = 0; slot < OPERAND_SLOTS; slot++) {
        dt_view view =
            slot < DT_MAX_INPUTS ? broadcast_input(call, slot) : *view_in_slot(&views, slot);
        if (slot_is_used(call, slot) && dt_view_count(&view) && !dt_view_is_dense(&view)) {
            return true;
        }
    }
    return false;
}

bool has_layout(const test_call *call) {
    unsigned placements = call->place_out;
    for (int i = 0; i < operation_of(call)->inputs; i++) {
        placements |= call->place_in[i];
    }
    return placements & ~(unsigned)PLACE_DENSELY;
}
