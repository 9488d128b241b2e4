/* The derivatives of cumulative_sum, prod and the operations on rows. */
#include "formula.h"

/* A reduction of `x`, repeated so that it has the shape of `x`. */
static term per_row(formula *f, dt_op op, term x, int32_t axis) {
    term reduced = reduce(f, op, x, axis);
    return f->status == DT_OK ? spread(f, reduced, &x.tensor->view, axis) : reduced;
}

static term reversed(formula *f, term x, int32_t axis) {
    if (f->status != DT_OK || dt_view_count(&x.tensor->view) == 0) {
        return x;
    }
    dt_view view = x.tensor->view;
    view.data =
        (char *)view.data + (view.shape[axis] - 1) * view.strides[axis] * dt_size(view.dtype);
    view.strides[axis] = -view.strides[axis];
    dt_tensor *result = NULL;
    f->status = dt_new_alias(x.tensor, &view, &result, f->error);
    return keep(f, result);
}

/* For each element, the product of the rest of its row. Zeros are counted, not divided by. */
static term product_of_others(formula *f, term x, int32_t axis) {
    term is_zero = binary(f, DT_OP_EQUAL, x, dt_of_float(0));
    term zeros = cast(f, is_zero, f->work), factors = choose(f, is_zero, dt_of_float(1), x);
    term others_have_zero = binary(f, DT_OP_GREATER, per_row(f, DT_OP_SUM, zeros, axis), zeros);
    return choose(f, others_have_zero, dt_of_float(0),
                  over(f, per_row(f, DT_OP_PROD, factors, axis), factors));
}

/* softmax, over all axes too. */
static term weights_of(formula *f, term x, int32_t axis) {
    term weights = unary(f, DT_OP_EXP, minus(f, x, per_row(f, DT_OP_MAX, x, axis)));
    return over(f, weights, per_row(f, DT_OP_SUM, weights, axis));
}

static term centered(formula *f, term x, int32_t axis) {
    return minus(f, x, per_row(f, DT_OP_MEAN, x, axis));
}

/* The second pass removes the rounding error of a mean that is far above the spread. */
static term deviations(formula *f, term x, int32_t axis) {
    return centered(f, centered(f, x, axis), axis);
}

/* sqrt(mean(x^2) + epsilon). Large rows are scaled down, so that their squares cannot overflow. */
static term root_mean_square(formula *f, term x, term epsilon, int32_t axis) {
    term largest = per_row(f, DT_OP_MAX, unary(f, DT_OP_ABS, x), axis);
    term scale = binary(f, DT_OP_MAXIMUM, largest, dt_of_float(1));
    term mean = per_row(f, DT_OP_MEAN, unary(f, DT_OP_SQUARE, over(f, x, scale)), axis);
    term sum = plus(f, mean, over(f, over(f, epsilon, scale), scale));
    return times(f, scale, unary(f, DT_OP_SQRT, sum));
}

static term of_norm(formula *f, const dt_origin *origin, term g, int input) {
    int role = dt_role_of(origin->op, input);
    if (role == DT_ROLE_BIAS) {
        return g;
    }
    bool centers = origin->op == DT_OP_LAYER_NORM;
    int32_t axis = origin->inputs[0].tensor->view.rank - 1;
    term x = centers ? deviations(f, operand(f, origin, 0), axis) : operand(f, origin, 0);
    term epsilon = origin->inputs[dt_input_with_role(origin->op, DT_ROLE_EPSILON)];
    term root = root_mean_square(f, x, epsilon, axis), normal = over(f, x, root);
    if (role == DT_ROLE_WEIGHT) {
        return times(f, g, normal);
    }
    g = times(f, g, operand(f, origin, dt_input_with_role(origin->op, DT_ROLE_WEIGHT)));
    term along = times(f, g, normal);
    if (role == DT_ROLE_EPSILON) {
        return over(f, over(f, scaled(f, -0.5, along), root), root);
    }
    term through_root = times(f, normal, per_row(f, DT_OP_MEAN, along, axis));
    return over(f, minus(f, centers ? centered(f, g, axis) : g, through_root), root);
}

term dt_row_derivative(formula *f, const dt_origin *origin, term g, int input) {
    int32_t axis = origin->axis;
    if (dt_operation_of(origin->op)->form == DT_FORM_NORM) {
        return of_norm(f, origin, g, input);
    }
    if (origin->op == DT_OP_CUMULATIVE_SUM) {
        return reversed(f, reduce(f, origin->op, reversed(f, g, axis), axis), axis);
    }
    term x = operand(f, origin, 0);
    if (f->status != DT_OK) {
        return g;
    }
    const dt_view *shape = &x.tensor->view;
    switch (origin->op) {
    case DT_OP_PROD:
        return times(f, spread(f, g, shape, axis), product_of_others(f, x, axis));
    case DT_OP_SOFTMAX: {
        term y = weights_of(f, x, axis);
        return times(f, y, minus(f, g, per_row(f, DT_OP_SUM, times(f, g, y), axis)));
    }
    case DT_OP_LOG_SOFTMAX:
        return minus(f, g, times(f, weights_of(f, x, axis), per_row(f, DT_OP_SUM, g, axis)));
    case DT_OP_LOGSUMEXP:
        return times(f, spread(f, g, shape, axis), weights_of(f, x, axis));
    case DT_OP_VAR:
        g = spread(f, scaled(f, 2 / row_length(shape, axis), g), shape, axis);
        return times(f, g, deviations(f, x, axis));
    default:
        return no_derivative(f, origin->op, g);
    }
}
