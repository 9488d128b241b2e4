/* The steps in which derivatives are written. Each runs an operation of the table. */
#ifndef DTCHECK_TENSOR_FORMULA_H
#define DTCHECK_TENSOR_FORMULA_H

#include "object.h"

/* Enough for the sum over every broadcast axis, after the longest formula. */
enum { MAX_TEMPORARIES = DT_MAX_RANK + 64 };

/* Owns the temporaries of one formula. After a failure every step does nothing and gives no tensor,
 * so that a formula can read as one expression. */
typedef struct formula {
    dt_status status;
    dt_error *error;
    dt_dtype work;   /* f32 or f64: a formula rounds to a narrower dtype once, at its end */
    dt_dtype result; /* of the operation */
    dt_device device;
    int count;
    dt_tensor *temporaries[MAX_TEMPORARIES];
} formula;

typedef dt_operand term;

static inline term keep(formula *f, dt_tensor *tensor) {
    f->temporaries[f->count++] = tensor;
    return dt_of(tensor);
}

static inline term run(formula *f, const dt_call *call, term a, term b, term c) {
    dt_rules rules = {.default_float = f->work};
    dt_tensor *result = NULL;
    if (f->status == DT_OK) {
        f->status =
            dt_evaluate(call, (term[DT_MAX_INPUTS]){a, b, c}, &rules, f->device, &result, f->error);
    }
    return keep(f, result);
}

static inline term ternary(formula *f, dt_op op, term a, term b, term c) {
    dt_call call = dt_call_of(op);
    return run(f, &call, a, b, c);
}

static inline term binary(formula *f, dt_op op, term a, term b) {
    return ternary(f, op, a, b, b);
}

static inline term unary(formula *f, dt_op op, term x) {
    return binary(f, op, x, x);
}

static inline term times(formula *f, term a, term b) {
    return binary(f, DT_OP_MULTIPLY, a, b);
}

static inline term over(formula *f, term a, term b) {
    return binary(f, DT_OP_DIVIDE, a, b);
}

static inline term plus(formula *f, term a, term b) {
    return binary(f, DT_OP_ADD, a, b);
}

static inline term minus(formula *f, term a, term b) {
    return binary(f, DT_OP_SUBTRACT, a, b);
}

static inline term negated(formula *f, term x) {
    return unary(f, DT_OP_NEGATIVE, x);
}

static inline term scaled(formula *f, double factor, term x) {
    return times(f, dt_of_float(factor), x);
}

static inline term choose(formula *f, term condition, term a, term b) {
    return ternary(f, DT_OP_WHERE, condition, a, b);
}

static inline term reduce(formula *f, dt_op op, term x, int32_t axis) {
    dt_call call = dt_call_of(op);
    call.axis = axis;
    return run(f, &call, x, x, x);
}

static inline term copy_as(formula *f, term x, dt_dtype dtype) {
    dt_call call = dt_call_of(DT_OP_CAST);
    call.dtype = dtype;
    return run(f, &call, x, x, x);
}

static inline term cast(formula *f, term x, dt_dtype dtype) {
    return x.tensor && x.tensor->view.dtype == dtype ? x : copy_as(f, x, dtype);
}

/* An operand as the operation saw it, in the working dtype. */
static inline term operand(formula *f, const dt_origin *origin, int input) {
    return cast(f, cast(f, origin->inputs[input], f->result), f->work);
}

/* The data of `x` under the shape and strides of `layout`. */
static inline term arranged(formula *f, term x, dt_view layout) {
    dt_tensor *result = NULL;
    if (f->status == DT_OK) {
        layout.data = x.tensor->view.data;
        layout.dtype = x.tensor->view.dtype;
        f->status = dt_new_alias(x.tensor, &layout, &result, f->error);
    }
    return keep(f, result);
}

/* Repeats the row-major result of a reduction along the axis that it took from `input`. */
static inline term spread(formula *f, term reduced, const dt_view *input, int32_t reduced_axis) {
    dt_view layout = *input;
    int64_t stride = 1;
    for (int axis = input->rank - 1; axis >= 0; axis--) {
        bool kept = reduced_axis != DT_NO_AXIS && axis != reduced_axis;
        layout.strides[axis] = kept ? stride : 0;
        stride *= kept ? input->shape[axis] : 1;
    }
    return arranged(f, reduced, layout);
}

static inline double row_length(const dt_view *view, int32_t axis) {
    return (double)(axis == DT_NO_AXIS ? dt_view_count(view) : view->shape[axis]);
}

static inline term no_derivative(formula *f, dt_op op, term g) {
    f->status = dt_fail(f->error, DT_UNSUPPORTED, "%s has no derivative; detach its operands",
                        dt_operation_of(op)->name);
    return g;
}

/* The gradient of an input, given the result's, still in the shape that it was broadcast to. */
term dt_function_derivative(formula *f, const dt_origin *origin, term g, int input);
term dt_row_derivative(formula *f, const dt_origin *origin, term g, int input);

#endif
