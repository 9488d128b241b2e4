#include "operands.h"

bool has_many_terms(dt_op op) {
    int form = dt_operation_of(op)->form;
    return form == DT_FORM_REDUCE || form == DT_FORM_QPARAMS || dt_op_is_product(op);
}

bool keeps_rows(dt_op op) {
    int form = dt_operation_of(op)->form;
    return form == DT_FORM_ALONG_AXIS || form == DT_FORM_NORM;
}

bool scales_vary_along_k(const dt_call *call) {
    const dt_view *of_a = &call->in[2], *of_b = &call->in[3];
    return (of_a->rank && of_a->shape[1] > 1) || (of_b->rank && of_b->shape[0] > 1);
}

int64_t scale_index(element_ref at) {
    const dt_call *args = &at.call->args;
    const dt_view *x = &args->in[0];
    int64_t inner = x->strides[args->axis], length = x->shape[args->axis];
    int64_t position = at.index / inner % length, outer = at.index / inner / length;
    int64_t block = dt_call_block_size(args);
    if (!block) {
        return position;
    }
    return (outer * ((length + block - 1) / block) + position / block) * inner + at.index % inner;
}

const void *input_of(element_ref at, int input) {
    const dt_call *args = &at.call->args;
    const dt_view *in = &args->in[input];
    if (is_per_element(args->op) || keeps_rows(args->op) || in->rank == 0) {
        return dt_view_at(in, &args->out[at.output], at.index);
    }
    bool scaled = dt_input_with_role(args->op, DT_ROLE_SCALE) >= 0 || dt_call_block_size(args);
    if (!scaled || at.output || dt_op_is_product(args->op)) {
        return NULL;
    }
    bool is_value = dt_role_of(args->op, input) == DT_ROLE_VALUE;
    return element_at(in->data, in->dtype, is_value ? at.index : scale_index(at));
}

/* The scales along the row of `a` (0) or the column of `b` (1) that an element comes from. */
static terms scales_of(element_ref at, int operand) {
    const dt_call *args = &at.call->args;
    const dt_view *scale = &args->in[2 + operand];
    terms found = {.first = scale->data, .dtype = scale->dtype, .count = 1};
    if (scale->rank > 0) {
        int64_t columns = args->out[0].shape[1],
                line = operand ? at.index % columns : at.index / columns;
        int64_t place = line / dt_scale_span(args, operand, operand) * scale->strides[operand];
        found.count = scale->shape[1 - operand];
        found.stride = scale->strides[1 - operand];
        found.first = found.count ? element_at(scale->data, scale->dtype, place) : NULL;
    }
    return found;
}

static terms factors_of(element_ref at, int input) {
    dt_view line = at.call->args.in[input];
    int inner = line.rank - 1 - input;
    terms found = {.dtype = line.dtype, .count = line.shape[inner], .stride = line.strides[inner]};
    line.shape[inner] = 1;
    found.first = dt_view_at(&line, &at.call->args.out[0], at.index);
    if (at.call->args.op == DT_OP_SCALED_MATMUL) {
        terms scales = scales_of(at, input);
        found.scales = scales.first;
        found.scale_dtype = scales.dtype;
        found.scale_stride = scales.stride;
        found.scale_span = dt_scale_span(&at.call->args, input, 1 - input);
    }
    return found;
}

terms terms_of(element_ref at, int input) {
    const dt_call *args = &at.call->args;
    const dt_view *x = &args->in[input];
    if (args->op == DT_OP_BLOCK_MATMUL) { /* the bytes of a row, or a column */
        return factors_of(at, input);
    }
    if (dt_op_is_product(args->op)) {
        return input < 2 ? factors_of(at, input) : scales_of(at, input - 2);
    }
    if (!has_many_terms(args->op)) {
        const void *one = input_of(at, input);
        return (terms){.first = one, .dtype = x->dtype, .count = one != NULL, .stride = 1};
    }
    if (args->axis == DT_NO_AXIS) {
        return (terms){.first = x->data, .dtype = x->dtype, .count = dt_view_count(x), .stride = 1};
    }
    int64_t inner = x->strides[args->axis], length = x->shape[args->axis];
    int64_t first = at.index / inner * inner * length + at.index % inner;
    return (terms){.first = element_at(x->data, x->dtype, first),
                   .dtype = x->dtype,
                   .count = length,
                   .stride = inner};
}

static int axis_of_rows(const dt_call *args) {
    return args->axis == DT_NO_AXIS ? args->in[0].rank - 1 : args->axis;
}

int64_t results_per_row(const test_call *call) {
    return keeps_rows(call->args.op) ? call->args.in[0].shape[axis_of_rows(&call->args)] : 1;
}

static int64_t step_in_row(const dt_call *args) {
    return keeps_rows(args->op) ? args->in[0].strides[axis_of_rows(args)] : 1;
}

int64_t place_in_row(element_ref at) {
    return at.index / step_in_row(&at.call->args) % results_per_row(at.call);
}

element_ref result_in_row(element_ref at, int64_t steps) {
    at.index += steps * step_in_row(&at.call->args);
    return at;
}

terms row_of(element_ref at) {
    if (!keeps_rows(at.call->args.op)) {
        return terms_of(at, 0);
    }
    terms row = terms_of(result_in_row(at, -place_in_row(at)), 0);
    row.count = results_per_row(at.call);
    row.stride = step_in_row(&at.call->args);
    return row;
}
