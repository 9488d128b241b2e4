#include "layouts.h"

#include <math.h>

/* A reduction's row is as long as a wide layer's. */
enum { ROW = 4096, SHORT_ROW = 16, FEATURE_CHANNELS = 64, IMAGE_CHANNELS = 3 };

#define FORM(name) (1u << DT_FORM_##name)
enum {
    POINTWISE = FORM(CAST) | FORM(STOCHASTIC) | FORM(ELEMENTWISE),
    AFFINE = FORM(QUANTIZE) | FORM(DEQUANTIZE),
    ON_AN_AXIS = FORM(REDUCE) | FORM(ALONG_AXIS),
    ON_ROWS = ON_AN_AXIS | FORM(NORM),
    BLOCK_FORMATS = FORM(BLOCK_ENCODE) | FORM(BLOCK_DECODE)
};

static const struct layout {
    const char *name;
    unsigned forms;
    int least_rank; /* of given extents */
    int most_rank;
    const char *scope;
} layouts[BENCH_LAYOUTS] = {
    [BENCH_DENSE] = {"dense", ~0u, 1, BENCH_MAX_RANK, "every operation"},
    [BENCH_TRANSPOSED] = {"transposed", POINTWISE | AFFINE | FORM(NORM), 2, BENCH_MAX_RANK,
                          "casts, elementwise operations, norms, quantize and dequantize, on 2 or "
                          "more axes; for a product, give a --shape that ends in _nk"},
    [BENCH_PERMUTED] = {"permuted", POINTWISE, 4, 4,
                        "casts and elementwise operations, on 4 axes (NxHxWxC)"},
    [BENCH_INTERLEAVED] = {"interleaved", POINTWISE, 3, 3,
                           "casts and elementwise operations, on 3 axes (CxHxW)"},
    [BENCH_STRIDED] = {"strided", POINTWISE | AFFINE | ON_ROWS, 1, BENCH_MAX_RANK,
                       "casts, elementwise operations, operations on rows, quantize and "
                       "dequantize"},
    [BENCH_BROADCAST_ROW] = {"broadcast_row", FORM(ELEMENTWISE) | AFFINE, 2, BENCH_MAX_RANK,
                             "elementwise operations of two or more tensors, and quantize and "
                             "dequantize without blocks, on 2 or more axes"},
    [BENCH_BROADCAST_COLUMN] = {"broadcast_column", FORM(ELEMENTWISE) | AFFINE, 2, BENCH_MAX_RANK,
                                "elementwise operations of two or more tensors, on 2 or more axes, "
                                "and quantize and dequantize without blocks, on 2"},
    [BENCH_FIRST_AXIS] = {"first_axis", ON_AN_AXIS, 2, BENCH_MAX_RANK,
                          "reductions, scans and softmaxes, on 2 or more axes"},
    [BENCH_MIDDLE_AXIS] = {"middle_axis", ON_AN_AXIS, 3, BENCH_MAX_RANK,
                           "reductions, scans and softmaxes, on 3 or more axes"},
    [BENCH_ALL_AXES] = {"all_axes", FORM(REDUCE), 1, BENCH_MAX_RANK, "reductions"},
    [BENCH_SHORT_ROWS] = {"short_rows", ON_ROWS, 0, 0,
                          "reductions, scans, softmaxes and norms, with no extents given"},
};

const char *bench_layout_name(int layout) {
    return layout < BENCH_LAYOUTS ? layouts[layout].name : NULL;
}

const char *bench_layout_scope(int layout) {
    return layouts[layout].scope;
}

static bool has_form(dt_op op, unsigned forms) {
    return forms >> dt_operation_of(op)->form & 1;
}

static bool can_broadcast(const bench_kernel *kernel) {
    if (has_form(kernel->op, AFFINE)) {
        return (kernel->op == DT_OP_QUANTIZE || kernel->op == DT_OP_DEQUANTIZE) &&
               (kernel->layout == BENCH_BROADCAST_ROW || kernel->rank <= 2);
    }
    return dt_operation_of(kernel->op)->inputs > 1 && kernel->second != BENCH_SCALAR;
}

bool bench_has_layout(const bench_kernel *kernel) {
    const struct layout *layout = &layouts[kernel->layout];
    bool broadcasts =
        kernel->layout == BENCH_BROADCAST_ROW || kernel->layout == BENCH_BROADCAST_COLUMN;
    return has_form(kernel->op, layout->forms) && (!broadcasts || can_broadcast(kernel)) &&
           (kernel->rank == 0 ||
            (kernel->rank >= layout->least_rank && kernel->rank <= layout->most_rank));
}

static int64_t square_side(int64_t elements, int channels) {
    return (int64_t)sqrt((double)bench_blocks_in(elements, channels));
}

static int64_t cube_side(int64_t elements) {
    int64_t side = llround(cbrt((double)elements));
    return side - (side * side * side > elements);
}

dt_view bench_first_input(const bench_kernel *kernel, int64_t elements) {
    dt_dtype dtype = kernel->first;
    int64_t side = square_side(elements, 1), row = bench_least(elements, ROW);
    if (kernel->rank > 0) {
        return dt_dense_view(NULL, dtype, kernel->rank, kernel->extents);
    }
    switch (kernel->layout) {
    case BENCH_TRANSPOSED:
    case BENCH_BROADCAST_ROW:
    case BENCH_BROADCAST_COLUMN:
    case BENCH_FIRST_AXIS:
        return dt_dense_view(NULL, dtype, 2, (int64_t[]){side, side});
    case BENCH_PERMUTED:
        side = square_side(elements, FEATURE_CHANNELS);
        return dt_dense_view(NULL, dtype, 4, (int64_t[]){1, side, side, FEATURE_CHANNELS});
    case BENCH_INTERLEAVED:
        side = square_side(elements, IMAGE_CHANNELS);
        return dt_dense_view(NULL, dtype, 3, (int64_t[]){IMAGE_CHANNELS, side, side});
    case BENCH_MIDDLE_AXIS:
        side = cube_side(elements);
        return dt_dense_view(NULL, dtype, 3, (int64_t[]){side, side, side});
    case BENCH_SHORT_ROWS:
        return dt_dense_view(NULL, dtype, 2,
                             (int64_t[]){bench_blocks_in(elements, SHORT_ROW), SHORT_ROW});
    default:
        return has_form(kernel->op, ON_ROWS | BLOCK_FORMATS)
                   ? dt_dense_view(NULL, dtype, 2, (int64_t[]){elements / row, row})
                   : dt_dense_view(NULL, dtype, 1, &elements);
    }
}

/* Stores one axis at another place in the order of the axes. */
static void move_axis(dt_view *view, int axis, int place) {
    int64_t stride = 1;
    for (int at = view->rank - 1, other = view->rank - 1; at >= 0; at--) {
        other -= other == axis;
        int stored = at == place ? axis : other--;
        view->strides[stored] = stride;
        stride *= view->shape[stored];
    }
}

static void leave_gaps(dt_call *call) {
    for (int i = 0; i < dt_operation_of(call->op)->inputs; i++) {
        for (int axis = 0; axis < call->in[i].rank; axis++) {
            call->in[i].strides[axis] *= 2;
        }
    }
}

static void broadcast(dt_call *call, bool as_row) {
    int last_axis = call->in[0].rank - 1;
    if (has_form(call->op, AFFINE)) {
        call->axis = as_row ? last_axis : 0;
        for (int i = 1; i < 3; i++) {
            call->in[i] = dt_dense_view(NULL, call->in[i].dtype, 1, &call->in[0].shape[call->axis]);
        }
        return;
    }
    dt_view *last = &call->in[dt_operation_of(call->op)->inputs - 1];
    for (int axis = 0; axis <= last_axis; axis++) {
        last->shape[axis] = (axis == last_axis) == as_row ? last->shape[axis] : 1;
    }
    *last = dt_dense_view(NULL, last->dtype, last->rank, last->shape);
}

void bench_lay_out(const bench_kernel *kernel, dt_call *call) {
    dt_view *value = &call->in[dt_role_of(call->op, 0) == DT_ROLE_CONDITION];
    switch (kernel->layout) {
    case BENCH_TRANSPOSED:
        move_axis(value, value->rank - 1, value->rank - 2);
        break;
    case BENCH_PERMUTED:
        move_axis(value, 3, 1);
        break;
    case BENCH_INTERLEAVED:
        move_axis(value, 0, 2);
        break;
    case BENCH_STRIDED:
        leave_gaps(call);
        break;
    case BENCH_BROADCAST_ROW:
    case BENCH_BROADCAST_COLUMN:
        broadcast(call, kernel->layout == BENCH_BROADCAST_ROW);
        break;
    case BENCH_FIRST_AXIS:
    case BENCH_MIDDLE_AXIS:
        call->axis = kernel->layout == BENCH_MIDDLE_AXIS;
        break;
    case BENCH_ALL_AXES:
        call->axis = DT_NO_AXIS;
        break;
    default:
        break;
    }
}
