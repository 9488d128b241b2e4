/* The derivatives of casts, arithmetic, reductions and views, and where to find the rest. */
#include "formula.h"

#include <string.h>

static term transposed(formula *f, term matrices) {
    if (f->status != DT_OK) {
        return matrices;
    }
    const dt_view *from = &matrices.tensor->view;
    dt_view layout = *from;
    for (int row = from->rank - 2, step = 0; step < 2; step++) {
        layout.shape[row + step] = from->shape[row + 1 - step];
        layout.strides[row + step] = from->strides[row + 1 - step];
    }
    return arranged(f, matrices, layout);
}

/* The plain formulas give 0 * inf at a zero exponent and at a zero base, where the limit is 0. */
static term of_power(formula *f, term g, term base, term exponent, int input) {
    term zero = dt_of_float(0);
    if (input == 0) {
        term lower = binary(f, DT_OP_POW, base, minus(f, exponent, dt_of_float(1)));
        term slope = times(f, exponent, lower);
        return times(f, g, choose(f, binary(f, DT_OP_EQUAL, exponent, zero), zero, slope));
    }
    term slope = times(f, binary(f, DT_OP_POW, base, exponent), unary(f, DT_OP_LOG, base));
    term is_flat = binary(f, DT_OP_LOGICAL_AND, binary(f, DT_OP_EQUAL, base, zero),
                          binary(f, DT_OP_GREATER_EQUAL, exponent, zero));
    return times(f, g, choose(f, is_flat, zero, slope));
}

/* The winner takes the gradient, and a tie splits it. */
static term of_extreme(formula *f, term g, dt_op loses, term own, term other) {
    term share = choose(f, binary(f, DT_OP_EQUAL, own, other), times(f, g, dt_of_float(0.5)), g);
    return choose(f, binary(f, loses, own, other), dt_of_float(0), share);
}

/* As minimum(maximum(x, low), high). */
static term of_clip(formula *f, const dt_origin *origin, term g, int input) {
    term x = operand(f, origin, 0), low = operand(f, origin, 1), high = operand(f, origin, 2);
    term raised = binary(f, DT_OP_MAXIMUM, x, low);
    if (input == 2) {
        return of_extreme(f, g, DT_OP_GREATER, high, raised);
    }
    g = of_extreme(f, g, DT_OP_GREATER, raised, high);
    return of_extreme(f, g, DT_OP_LESS, input == 0 ? x : low, input == 0 ? low : x);
}

static term flat(formula *f, term g) {
    return choose(f, dt_of_bool(true), dt_of_float(0), g);
}

static term of_binary(formula *f, const dt_origin *origin, term g, int input) {
    term a = operand(f, origin, 0), b = operand(f, origin, 1);
    term own = input == 0 ? a : b, other = input == 0 ? b : a;
    switch (origin->op) {
    case DT_OP_MULTIPLY:
        return times(f, g, other);
    case DT_OP_DIVIDE:
        g = over(f, g, b);
        return input == 0 ? g : negated(f, times(f, g, over(f, a, b)));
    case DT_OP_REMAINDER:
        return input == 0 ? g : negated(f, times(f, g, binary(f, DT_OP_FLOOR_DIVIDE, a, b)));
    case DT_OP_FMOD:
        return input == 0 ? g : negated(f, times(f, g, binary(f, DT_OP_TRUNC_DIVIDE, a, b)));
    case DT_OP_COPYSIGN: {
        term slope =
            times(f, unary(f, DT_OP_SIGN, a), binary(f, DT_OP_COPYSIGN, dt_of_float(1), b));
        return input == 0 ? times(f, g, slope) : flat(f, g);
    }
    case DT_OP_POW:
        return of_power(f, g, a, b, input);
    case DT_OP_MINIMUM:
        return of_extreme(f, g, DT_OP_GREATER, own, other);
    case DT_OP_MAXIMUM:
        return of_extreme(f, g, DT_OP_LESS, own, other);
    default:
        other = transposed(f, other);
        return input == 0 ? binary(f, DT_OP_MATMUL, g, other) : binary(f, DT_OP_MATMUL, other, g);
    }
}

static term of_reduction(formula *f, const dt_origin *origin, term g) {
    const dt_view *input = &origin->inputs[0].tensor->view;
    int32_t axis = origin->axis;
    if (origin->op == DT_OP_SUM) {
        return spread(f, g, input, axis);
    }
    if (origin->op == DT_OP_MEAN) {
        return spread(f, over(f, g, dt_of_float(row_length(input, axis))), input, axis);
    }
    /* Equal extremes share the gradient. */
    term x = operand(f, origin, 0);
    term extreme = spread(f, reduce(f, origin->op, x, axis), input, axis);
    term wins =
        binary(f, DT_OP_LOGICAL_OR, binary(f, DT_OP_EQUAL, x, extreme), unary(f, DT_OP_ISNAN, x));
    term share = over(f, g, reduce(f, DT_OP_SUM, cast(f, wins, f->work), axis));
    return choose(f, wins, spread(f, share, input, axis), dt_of_float(0));
}

/* Puts each element of the gradient where the window took it from, among zeros. */
static term of_window(formula *f, const dt_origin *origin, term g) {
    dt_view layout = origin->inputs[0].tensor->view;
    layout.dtype = f->work;
    dt_tensor *whole = NULL;
    f->status = f->status ? f->status : dt_new_tensor(&layout, f->device, &whole, f->error);
    if (f->status == DT_OK) {
        memset(whole->view.data, 0, dt_view_count(&layout) * dt_size(f->work));
        dt_view window = g.tensor->view;
        window.data = (char *)whole->view.data + origin->offset * dt_size(f->work);
        memcpy(window.strides, origin->strides, sizeof window.strides);
        dt_copy_elements(&window, &g.tensor->view);
    }
    return keep(f, whole);
}

static bool works_on_rows(dt_op op) {
    return op == DT_OP_CUMULATIVE_SUM || op == DT_OP_PROD ||
           dt_operation_of(op)->accuracy.kind == DT_ACCURACY_ROW;
}

/* The gradient of an input, still in the shape that the input was broadcast to. */
static term derivative(formula *f, const dt_origin *origin, term g, int input) {
    term zero = dt_of_float(0);
    switch (origin->op) {
    case DT_NO_OP:
        return of_window(f, origin, g);
    case DT_OP_CAST:
    case DT_OP_ADD:
        return g;
    case DT_OP_SATURATE_CAST: {
        term size = unary(f, DT_OP_ABS, cast(f, origin->inputs[0], f->work));
        term limit = dt_of_float(dt_limits_of(f->result).largest);
        return choose(f, binary(f, DT_OP_GREATER, size, limit), zero, g);
    }
    case DT_OP_SUBTRACT:
        return input == 0 ? g : negated(f, g);
    case DT_OP_NEGATIVE:
        return negated(f, g);
    case DT_OP_ABS:
        return times(f, g, unary(f, DT_OP_SIGN, operand(f, origin, 0)));
    case DT_OP_SQRT:
        return over(f, g, times(f, dt_of_float(2), unary(f, DT_OP_SQRT, operand(f, origin, 0))));
    case DT_OP_SQUARE:
        return times(f, g, scaled(f, 2, operand(f, origin, 0)));
    case DT_OP_RECIPROCAL: {
        term x = operand(f, origin, 0);
        return negated(f, over(f, over(f, g, x), x));
    }
    case DT_OP_FMA:
        return input == 2 ? g : times(f, g, operand(f, origin, 1 - input));
    case DT_OP_NEXTAFTER:
        return input == 0 ? g : flat(f, g);
    case DT_OP_RELU:
        return choose(f, binary(f, DT_OP_LESS_EQUAL, operand(f, origin, 0), zero), zero, g);
    case DT_OP_CLIP:
        return of_clip(f, origin, g, input);
    case DT_OP_WHERE:
        return choose(f, origin->inputs[0], input == 1 ? g : zero, input == 1 ? zero : g);
    case DT_OP_MULTIPLY:
    case DT_OP_DIVIDE:
    case DT_OP_REMAINDER:
    case DT_OP_FMOD:
    case DT_OP_COPYSIGN:
    case DT_OP_POW:
    case DT_OP_MINIMUM:
    case DT_OP_MAXIMUM:
    case DT_OP_MATMUL:
        return of_binary(f, origin, g, input);
    case DT_OP_SUM:
    case DT_OP_MEAN:
    case DT_OP_MAX:
    case DT_OP_MIN:
        return of_reduction(f, origin, g);
    case DT_OP_FLOOR_DIVIDE:
    case DT_OP_TRUNC_DIVIDE:
    case DT_OP_SIGN:
    case DT_OP_FLOOR:
    case DT_OP_CEIL:
    case DT_OP_TRUNC:
    case DT_OP_ROUND:
        return flat(f, g);
    default:
        return dt_op_is_function(origin->op) ? dt_function_derivative(f, origin, g, input)
               : works_on_rows(origin->op)   ? dt_row_derivative(f, origin, g, input)
                                             : no_derivative(f, origin->op, g);
    }
}

/* Undoes broadcasting. The axes that it sums are dropped, so only the count matches `input`. */
static term summed_to(formula *f, term g, const dt_view *input) {
    if (f->status != DT_OK) {
        return g;
    }
    dt_view whole = g.tensor->view;
    for (int axis = whole.rank - 1, own = input->rank - 1; axis >= 0; axis--, own--) {
        if (whole.shape[axis] != (own < 0 ? 1 : input->shape[own])) {
            g = reduce(f, DT_OP_SUM, g, axis);
        }
    }
    return g;
}

dt_status dt_input_gradient(const dt_tensor *tensor, dt_tensor *gradient, int input,
                            dt_tensor **result, dt_error *error) {
    const dt_tensor *target = tensor->origin.inputs[input].tensor;
    const dt_view *view = &target->view;
    bool wide =
        tensor->view.dtype == DT_F64 || view->dtype == DT_F64 || works_on_rows(tensor->origin.op);
    formula f = {.error = error,
                 .work = wide ? DT_F64 : DT_F32,
                 .result = tensor->view.dtype,
                 .device = target->device};
    term g = derivative(&f, &tensor->origin, cast(&f, dt_of(gradient), f.work), input);
    g = copy_as(&f, summed_to(&f, g, view), view->dtype);
    g = arranged(&f, g, dt_dense_view(NULL, view->dtype, view->rank, view->shape));
    *result = dt_tensor_retain(g.tensor);
    while (f.count > 0) {
        dt_tensor_release(f.temporaries[--f.count]);
    }
    return f.status;
}
