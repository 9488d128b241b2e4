#include "operands.h"

bool has_many_terms(dt_op op) {
    int form = dt_operation_of(op)->form;
    return form == DT_FORM_REDUCE || form == DT_FORM_MATMUL || form == DT_FORM_QPARAMS;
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
    if (dt_op_is_pointwise(args->op) || in->rank == 0) {
        return dt_view_at(in, &args->out[at.output], at.index);
    }
    bool scaled = dt_input_with_role(args->op, DT_ROLE_SCALE) >= 0 || dt_call_block_size(args);
    if (!scaled || at.output) {
        return NULL;
    }
    bool is_value = dt_role_of(args->op, input) == DT_ROLE_VALUE;
    return element_at(in->data, in->dtype, is_value ? at.index : scale_index(at));
}

static terms factors_of(element_ref at, int input) {
    dt_view line = at.call->args.in[input];
    int inner = line.rank - 1 - input;
    terms found = {NULL, line.dtype, line.shape[inner], line.strides[inner]};
    line.shape[inner] = 1;
    found.first = dt_view_at(&line, &at.call->args.out[0], at.index);
    return found;
}

terms terms_of(element_ref at, int input) {
    const dt_call *args = &at.call->args;
    const dt_view *x = &args->in[input];
    if (operation_of(at.call)->form == DT_FORM_MATMUL) {
        return factors_of(at, input);
    }
    if (!has_many_terms(args->op)) {
        const void *one = input_of(at, input);
        return (terms){one, x->dtype, one != NULL, 1};
    }
    if (args->axis == DT_NO_AXIS) {
        return (terms){x->data, x->dtype, dt_view_count(x), 1};
    }
    int64_t inner = x->strides[args->axis], length = x->shape[args->axis];
    int64_t first = at.index / inner * inner * length + at.index % inner;
    return (terms){element_at(x->data, x->dtype, first), x->dtype, length, inner};
}
