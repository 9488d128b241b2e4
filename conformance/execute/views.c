#include "views.h"

enum { VECTOR_BYTES = 64 };

dt_view with_placement(const dt_view *dense, unsigned placement) {
    dt_view view = *dense;
    view.data = NULL;
    int64_t stride = placement & PLACE_STEPPED ? 3 : 1;
    for (int i = 0; i < view.rank; i++) {
        int axis = placement & PLACE_TRANSPOSED ? i : view.rank - 1 - i;
        axis = placement & PLACE_SWAPPED && view.rank > 1 && i < 2 ? view.rank - 2 + i : axis;
        if (placement & PLACE_REPEATED_ON(axis)) {
            view.strides[axis] = 0;
            continue;
        }
        bool backward = (placement & PLACE_REVERSED) || (placement & PLACE_FLIPPED && axis == 0);
        view.strides[axis] = backward ? -stride : stride;
        stride *= view.shape[axis] > 0 ? view.shape[axis] : 1;
        stride += placement & PLACE_PADDED && i == 0 ? 5 : 0;
    }
    return view;
}

dt_view expanded(const dt_view *view, const dt_view *whole) {
    dt_view wide = dt_dense_view(view->data, view->dtype, whole->rank, whole->shape);
    for (int axis = 0; axis < wide.rank; axis++) {
        int own = axis - (whole->rank - view->rank);
        wide.strides[axis] = own >= 0 && view->shape[own] != 1 ? view->strides[own] : 0;
    }
    return wide;
}

static unsigned describe_view(const dt_view *view) {
    if (view->flags & DT_HOST_SCALAR) {
        return 0;
    }
    unsigned kinds = dt_view_is_dense(view) ? 0 : VIEW_STRIDED;
    int64_t inner = 0;
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        int64_t stride = view->strides[axis], reach = stride < 0 ? -stride : stride;
        if (view->shape[axis] > 1) {
            kinds |= stride == 0 ? VIEW_BROADCAST : stride < 0 ? VIEW_REVERSED : 0;
            kinds |= reach && reach < inner ? VIEW_TRANSPOSED : 0;
            inner = reach;
        }
    }
    return kinds | ((uintptr_t)view->data % VECTOR_BYTES ? VIEW_UNALIGNED : 0);
}

/* Whether an input is stretched along the output's axes, leaving out the last `kept`. */
static bool is_stretched(const dt_view *in, const dt_view *out, int kept) {
    for (int back = kept + 1; back <= out->rank; back++) {
        int64_t extent = back <= in->rank ? in->shape[in->rank - back] : 1;
        if (extent != out->shape[out->rank - back]) {
            return !(in->flags & DT_HOST_SCALAR);
        }
    }
    return false;
}

unsigned describe_views(const dt_call *call) {
    const dt_operation *operation = dt_operation_of(call->op);
    bool matmul = operation->form == DT_FORM_MATMUL;
    unsigned kinds = 0;
    for (int i = 0; i < operation->outputs; i++) {
        kinds |= describe_view(&call->out[i]);
    }
    kinds |= kinds & VIEW_STRIDED ? VIEW_STRIDED_OUTPUT : 0;
    for (int i = 0; i < operation->inputs; i++) {
        const dt_view *in = &call->in[i], *out = &call->out[0];
        kinds |= describe_view(in);
        if (dt_views_collide(out, in)) {
            kinds |= VIEW_OVERLAP;
        } else if (in->data == out->data) {
            kinds |= VIEW_IN_PLACE;
        }
        if ((matmul || dt_op_is_pointwise(call->op)) && is_stretched(in, out, matmul ? 2 : 0)) {
            kinds |= VIEW_BROADCAST;
        }
    }
    return kinds;
}
