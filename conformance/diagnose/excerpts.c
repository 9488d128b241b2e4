#include "excerpts.h"

#include "block_samples.h"
#include "call_list.h"
#include "element_features.h"
#include "expect.h"
#include "fatal.h"
#include "operands.h"

#include <dtcheck/compute.h>
#include <dtcheck/text.h>
#include <string.h>

static int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t round_up(int64_t count, int64_t unit) {
    return (count + unit - 1) / unit * unit;
}

/* The element keeps its lane, and the vector before its own. */
static element_ref add_pointwise_excerpt(call_list *list, element_ref at, int64_t before,
                                         bool padded) {
    int64_t first = at.index < WIDEST_VECTOR ? 0 : (at.index / WIDEST_VECTOR - 1) * WIDEST_VECTOR;
    int64_t own = smaller(dt_view_count(&at.call->args.out[0]) - first, (int64_t)2 * WIDEST_VECTOR);
    int64_t count = before + (padded ? round_up(own, WIDEST_VECTOR) : own);
    test_call *excerpt = add_like(list, at.call, 1, &count);
    for (int64_t i = 0; i < count; i++) {
        copy_elements(excerpt, i, at.call, first + (i < before ? i : i - before) % own, 1);
    }
    return (element_ref){excerpt, 0, before + at.index - first};
}

element_ref add_later_excerpt(call_list *list, element_ref at) {
    return add_pointwise_excerpt(list, at, WIDEST_VECTOR, false);
}

/* A part of a tensor, which may go on past its end. */
typedef struct window {
    int64_t first[DT_MAX_RANK], length[DT_MAX_RANK];
} window;

/* A call that is not pointwise, and where one element of its output lies in its first input. */
typedef struct source {
    dt_call args; /* borrows its data; a batch of products is cut down to the element's */
    element_ref at;
    int64_t position[DT_MAX_RANK];
    int terms_axis; /* the axis along which terms are combined, or -1 */
} source;

static void find_position(const dt_view *view, int64_t index, int64_t *position) {
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        position[axis] = index % view->shape[axis];
        index /= view->shape[axis];
    }
}

static source find_source(element_ref at) {
    source from = {at.call->args, at, {0}, -1};
    dt_view *x = &from.args.in[0];
    const dt_view *out = &from.args.out[at.output];
    int form = operation_of(at.call)->form;
    int64_t count = dt_view_count(x);
    *x = x->rank ? *x : dt_dense_view(x->data, x->dtype, 1, &count);
    if (dt_op_is_product(from.args.op)) {
        terms row = terms_of(at, 0), column = terms_of(at, 1);
        int64_t m = out->shape[out->rank - 2], n = out->shape[out->rank - 1], k = row.count;
        from.position[0] = at.index / n % m;
        *x = dt_dense_view(element_at(row.first, row.dtype, -from.position[0] * k), row.dtype, 2,
                           (int64_t[]){m, k});
        from.args.in[1] = dt_dense_view(element_at(column.first, column.dtype, -(at.index % n)),
                                        column.dtype, 2, (int64_t[]){k, n});
        from.terms_axis = 1;
    } else if (has_many_terms(from.args.op)) {
        *x = from.args.axis == DT_NO_AXIS ? dt_dense_view(x->data, x->dtype, 1, &count) : *x;
        from.terms_axis = from.args.axis == DT_NO_AXIS ? 0 : from.args.axis;
        dt_view rest = *x;
        rest.shape[from.terms_axis] = 1;
        find_position(&rest, at.index, from.position);
    } else if (keeps_rows(from.args.op)) {
        from.terms_axis = from.args.axis == DT_NO_AXIS ? x->rank - 1 : from.args.axis;
        find_position(out, at.index, from.position);
    } else if (form == DT_FORM_PACK) {
        *x = dt_dense_view(x->data, x->dtype, 1, &count);
        int bits = dt_format_of(x->dtype)->bits;
        from.position[0] = bits ? at.index * 8 / bits : 0;
    } else {
        find_position(out, at.index, from.position);
        if (at.output) {
            from.position[from.args.axis] *= dt_call_block_size(&from.args);
        }
    }
    return from;
}

/* The tensor that a window is measured in. */
static const dt_view *extent_of(const source *from) {
    return from->args.op == DT_OP_UNPACK ? &from->args.out[0] : &from->args.in[0];
}

/* The blocks that a part of operand 0 or 1 of a `scaled_matmul` lies in. */
static window window_of_scale(const dt_call *args, window part, int operand) {
    for (int axis = 0; axis < 2; axis++) {
        int64_t span = dt_scale_span(args, operand, axis);
        bool varies = args->in[2 + operand].shape[axis] > 1;
        part.first[axis] = varies ? part.first[axis] / span : 0;
        part.length[axis] = varies ? (part.length[axis] + span - 1) / span : 1;
    }
    return part;
}

/* The fewest terms that are whole blocks of both scales, and a multiple of `unit`. */
static int64_t in_whole_blocks(const dt_call *args, int64_t unit) {
    for (int operand = 0; args->op == DT_OP_SCALED_MATMUL && operand < 2; operand++) {
        int64_t span = dt_scale_span(args, operand, 1 - operand), step = unit;
        while (span < args->in[0].shape[1] && unit % span) {
            unit += step;
        }
    }
    return unit;
}

/* The part of an input that goes with a window. */
static window window_of_input(const source *from, window part, int input) {
    const dt_call *args = &from->args;
    int64_t block = dt_call_block_size(args);
    if (args->op == DT_OP_UNPACK) {
        int bits = dt_format_of(args->dtype)->bits;
        return (window){{part.first[0] * bits / 8}, {(part.length[0] * bits + 7) / 8}};
    }
    if (input == 0 || args->in[input].rank == 0) {
        return part;
    }
    if (dt_op_is_product(args->op)) {
        window of_b = {{part.first[1], 0}, {part.length[1], args->in[1].shape[1]}};
        return input == 1 ? of_b : window_of_scale(args, input == 2 ? part : of_b, input - 2);
    }
    if (!block) {
        int axis = keeps_rows(args->op) ? from->terms_axis : args->axis;
        return (window){{part.first[axis]}, {part.length[axis]}};
    }
    part.first[args->axis] /= block;
    part.length[args->axis] = (part.length[args->axis] + block - 1) / block;
    return part;
}

typedef enum padding { WITH_ZEROS, WITH_ONES, WITH_ITSELF } padding;

/* A dense copy, which is padded past the tensor's end. */
static dt_view copy_window(const dt_view *view, const window *part, padding pad) {
    dt_view copy = dt_dense_view(NULL, view->dtype, view->rank, part->length);
    size_t size = (size_t)dt_size(view->dtype);
    copy.flags = view->flags;
    copy.data = allocate((size_t)dt_view_count(&copy), size);
    for (int64_t i = 0, count = dt_view_count(&copy); i < count; i++) {
        int64_t position[DT_MAX_RANK], offset = 0;
        find_position(&copy, i, position);
        bool inside = true;
        for (int axis = 0; axis < view->rank; axis++) {
            inside = inside && part->first[axis] + position[axis] < view->shape[axis];
            offset +=
                (part->first[axis] + position[axis]) % view->shape[axis] * view->strides[axis];
        }
        void *element = element_at(copy.data, copy.dtype, i);
        if (inside || pad == WITH_ITSELF) {
            memcpy(element, element_at(view->data, view->dtype, offset), size);
        } else if (pad == WITH_ONES) {
            dt_parse_element(view->dtype, "1", element, NULL);
        }
    }
    return copy;
}

static int64_t index_in_window(const source *from, const window *part, const dt_call *made) {
    const dt_view *extent = extent_of(from);
    int form = dt_operation_of(made->op)->form;
    if (form == DT_FORM_PACK) {
        return from->at.index - part->first[0] * dt_format_of(extent->dtype)->bits / 8;
    }
    int64_t index = 0;
    for (int axis = 0; axis < extent->rank; axis++) {
        int64_t unit = from->at.output && axis == made->axis ? dt_call_block_size(made) : 1;
        if (axis == from->terms_axis && keeps_rows(made->op)) {
            /* A part of the row that lacks the element gives its own last one. */
            int64_t along = from->position[axis] - part->first[axis], last = part->length[axis] - 1;
            index = index * part->length[axis] + (along < 0 ? last : smaller(along, last));
        } else if (axis != from->terms_axis && unit) {
            index = index * ((part->length[axis] + unit - 1) / unit) +
                    (from->position[axis] - part->first[axis]) / unit;
        }
    }
    int64_t columns = dt_op_is_product(made->op) ? made->in[1].shape[1] : 1;
    return index * columns + from->at.index % columns;
}

static element_ref add_window(call_list *list, const source *from, const window *part) {
    test_call *made = add_call(list);
    const dt_operation *operation = dt_operation_of(from->args.op);
    /* A zero leaves a sum or a block's scale as it is, but may change a maximum. */
    int kind = operation->accuracy.kind;
    bool zeros_are_neutral =
        from->terms_axis < 0 || kind == DT_ACCURACY_SUM || kind == DT_ACCURACY_MEAN;
    made->args = from->args;
    made->args.count = made->args.op == DT_OP_UNPACK ? part->length[0] : made->args.count;
    for (int i = 0; i < operation->inputs; i++) {
        window own = window_of_input(from, *part, i);
        bool repeats = !zeros_are_neutral || dt_role_of(from->args.op, i) != DT_ROLE_VALUE;
        padding pad = kind == DT_ACCURACY_PRODUCT ? WITH_ONES : repeats ? WITH_ITSELF : WITH_ZEROS;
        made->args.in[i] = copy_window(&from->args.in[i], &own, pad);
    }
    memset(made->args.out, 0, sizeof made->args.out);
    if (dt_prepare(&made->args, NULL, NULL) != DT_OK ||
        expect_from_reference(made, NULL) != DT_OK) {
        drop_last_call(list);
        return (element_ref){0};
    }
    return (element_ref){made, from->at.output, index_in_window(from, part, &made->args)};
}

/* For a decoder or an encoder. The window is of `rows`, and holds the element. */
static element_ref add_whole_blocks(call_list *list, element_ref at, const dt_view *rows,
                                    const window *part, int64_t index) {
    test_call *made = add_call(list);
    made->args = at.call->args;
    made->args.in[0] = copy_window(rows, part, WITH_ITSELF);
    memset(made->args.out, 0, sizeof made->args.out);
    if (dt_prepare(&made->args, NULL, NULL) != DT_OK ||
        expect_from_reference(made, NULL) != DT_OK) {
        drop_last_call(list);
        return (element_ref){0};
    }
    return (element_ref){made, 0, index};
}

static int64_t inputs_per_block(const test_call *call) {
    return is_encoder(call) ? layout_of(call)->elements : layout_of(call)->bytes;
}

static element_ref add_padded_blocks(call_list *list, element_ref at) {
    const dt_view *in = &at.call->args.in[0];
    const int last = in->rank - 1;
    int64_t row = at.call->args.out[0].shape[last];
    int64_t blocks = round_up(row / results_per_block(at.call), BLOCKS_AT_ONCE);
    window part = {{0}, {0}};
    memcpy(part.length, in->shape, sizeof part.length);
    part.length[last] = blocks * inputs_per_block(at.call);
    return add_whole_blocks(list, at, in, &part,
                            at.index / row * blocks * results_per_block(at.call) + at.index % row);
}

static element_ref add_few_blocks(call_list *list, element_ref at) {
    const dt_view *in = &at.call->args.in[0];
    const int64_t count = dt_view_count(in), inputs = BLOCKS_AT_ONCE * inputs_per_block(at.call);
    const int64_t results = (int64_t)BLOCKS_AT_ONCE * results_per_block(at.call);
    const int64_t first = at.index / results * inputs;
    const dt_view flat = dt_dense_view(in->data, in->dtype, 1, &count);
    return add_whole_blocks(list, at, &flat, &(window){{first}, {smaller(inputs, count - first)}},
                            at.index % results);
}

static bool can_be_cut(element_ref at) {
    return dt_view_count(&at.call->args.in[0]) > 0;
}

element_ref add_padded_excerpt(call_list *list, element_ref at) {
    if (is_per_element(at.call->args.op)) {
        return add_pointwise_excerpt(list, at, 0, true);
    }
    if (!can_be_cut(at)) {
        return (element_ref){0};
    }
    if (converts_blocks(at.call->args.op)) {
        return add_padded_blocks(list, at);
    }
    source from = find_source(at);
    const dt_view *extent = extent_of(&from);
    window part = {{0}, {0}};
    memcpy(part.length, extent->shape, sizeof part.length);
    int axis = from.terms_axis < 0 ? extent->rank - 1 : from.terms_axis;
    part.length[axis] = round_up(part.length[axis], in_whole_blocks(&from.args, WIDEST_VECTOR));
    return add_window(list, &from, &part);
}

element_ref add_short_excerpt(call_list *list, element_ref at, int64_t first, int64_t terms) {
    if (is_per_element(at.call->args.op)) {
        return add_pointwise_excerpt(list, at, 0, false);
    }
    if (!can_be_cut(at)) {
        return (element_ref){0};
    }
    if (converts_blocks(at.call->args.op)) {
        return add_few_blocks(list, at);
    }
    source from = find_source(at);
    const dt_view *extent = extent_of(&from);
    window part = {{0}, {0}};
    for (int axis = 0; axis < extent->rank; axis++) {
        int64_t block = axis == from.args.axis ? dt_call_block_size(&from.args) : 0;
        int64_t unit = block ? block : 1;
        unit =
            from.terms_axis < 0 && axis == extent->rank - 1 ? round_up(WIDEST_VECTOR, unit) : unit;
        unit = axis == from.terms_axis ? terms : unit;
        part.first[axis] = axis == from.terms_axis ? first : from.position[axis] / unit * unit;
        part.length[axis] = smaller(unit, extent->shape[axis] - part.first[axis]);
    }
    if (from.args.op == DT_OP_SCALED_MATMUL && scales_vary_along_k(&from.args)) {
        /* With two blocks or more, the excerpt has the same granularity. */
        int64_t block = in_whole_blocks(&from.args, 1),
                end = round_up(first + part.length[1], block);
        part.first[1] = first / block * block;
        part.length[1] = end - part.first[1] > block ? end - part.first[1] : 2 * block;
    }
    return add_window(list, &from, &part);
}
