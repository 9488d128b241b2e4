/* One operand has the view and the rest are dense, since a kernel's test for its fast path may
 * forget just that operand. */
#include "operand_views.h"

#include "result_dtype.h"
#include "views.h"

enum { MOST_ELEMENTS = 2048 };

typedef enum view_kind {
    OFFSET,
    STEPPED,
    PADDED,
    REVERSED,
    FLIPPED,
    TRANSPOSED,
    SWAPPED,
    REPEATS_FIRST, /* from here on, strides of 0, which only an input may have */
    REPEATS_NEXT_TO_LAST,
    REPEATS_LAST,
    REPEATS_ALL,
    KIND_END
} view_kind;

static bool is_long_axis(const dt_view *view, int axis) {
    return axis >= 0 && axis < view->rank && view->shape[axis] > 1;
}

/* 0 where the shape leaves no difference from a dense view, or from an earlier kind. */
static unsigned placement_of(view_kind kind, const dt_view *view) {
    int last = view->rank - 1, long_axes = 0;
    for (int axis = 0; axis < view->rank; axis++) {
        long_axes += is_long_axis(view, axis);
    }
    bool matrix = long_axes > 1, deep = view->rank > 2 && is_long_axis(view, last - 1);
    const unsigned placements[KIND_END] = {
        [OFFSET] = PLACE_OFFSET,
        [STEPPED] = long_axes ? PLACE_STEPPED : 0,
        [PADDED] = matrix ? PLACE_PADDED : 0,
        [REVERSED] = long_axes ? PLACE_REVERSED : 0,
        [FLIPPED] = matrix && is_long_axis(view, 0) ? PLACE_FLIPPED : 0,
        [TRANSPOSED] = matrix ? PLACE_TRANSPOSED : 0,
        [SWAPPED] = deep && is_long_axis(view, last) ? PLACE_SWAPPED : 0,
        [REPEATS_FIRST] = is_long_axis(view, 0) ? PLACE_REPEATED_ON(0) : 0,
        [REPEATS_NEXT_TO_LAST] = deep ? PLACE_REPEATED_ON(last - 1) : 0,
        [REPEATS_LAST] = matrix && is_long_axis(view, last) ? PLACE_REPEATED_ON(last) : 0,
        [REPEATS_ALL] = matrix ? ~0U << 16 : 0,
    };
    return placements[kind];
}

/* The inputs, and then the outputs. */
static const dt_view *operand_at(const test_call *call, int operand) {
    int inputs = operation_of(call)->inputs;
    return operand < inputs ? &call->args.in[operand] : &call->args.out[operand - inputs];
}

static bool can_be_source(const test_call *call) {
    /* Repeating a byte would set the spare bits of a last one that is not full. */
    bool whole_bytes = call->args.count % 4 == 0;
    return dt_view_count(&call->args.in[0]) && dt_view_count(&call->args.out[0]) && whole_bytes &&
           input_elements(&call->args) <= MOST_ELEMENTS &&
           !(call->marks & open_marks(&(rule_config){0}));
}

static const test_call *best_source(const call_list *list, call_range sources, call_path path,
                                    int operand, view_kind kind) {
    const test_call *best = NULL;
    int64_t most = 0;
    for (size_t i = sources.first; i < sources.end; i++) {
        const test_call *call = list->items[i];
        const dt_view *view = operand_at(call, operand);
        /* The output counts too, so that a matmul is no mere dot product. */
        int64_t size = input_elements(&call->args) * dt_view_count(&call->args.out[0]);
        /* One that broadcasts is the last resort, since a fault would be put down to that. */
        size += describe_views(&call->args) & VIEW_BROADCAST ? 0 : INT32_MAX;
        if (size > most && path_of(&call->args) == path && can_be_source(call) &&
            placement_of(kind, view)) {
            best = call;
            most = size;
        }
    }
    return best;
}

static dt_view with_repeats(dt_view view, unsigned placement) {
    for (int axis = 0; axis < view.rank; axis++) {
        view.strides[axis] = placement & PLACE_REPEATED_ON(axis) ? 0 : view.strides[axis];
    }
    return view;
}

/* A new pairing of values could be open, so all inputs repeat, and keep the oracle's results. */
static test_call *add_repeated_elements(call_list *list, const test_call *source,
                                        unsigned placement) {
    const dt_view *in = &source->args.in[0];
    dt_view repeating = with_repeats(*in, placement);
    repeating.dtype = DT_U8; /* so that an offset in bytes is an index */
    test_call *made = add_like(list, source, in->rank, in->shape);
    for (int64_t i = 0, count = dt_view_count(in); i < count; i++) {
        int64_t index = (char *)dt_view_at(&repeating, &repeating, i) - (char *)in->data;
        copy_elements(made, i, source, index, 1);
    }
    return made;
}

/* The pack broadcasts values in many ways, but a condition only along its leading axes. */
static void add_broadcast_condition(call_list *list, dt_call args, int input, view_kind kind) {
    dt_view *condition = &args.in[input];
    condition->shape[condition->rank - 1] = 1;
    condition->rank = kind == REPEATS_ALL ? 0 : condition->rank;
    add_from_reference(list, &args);
}

static void add_repeating(call_list *list, const test_call *source, int input, view_kind kind) {
    dt_call args = source->args;
    unsigned placement = placement_of(kind, &args.in[input]);
    int role = dt_role_of(args.op, input);
    args.in[input] = with_repeats(args.in[input], placement);
    test_call *made = is_per_element(args.op) && role != DT_ROLE_CONDITION
                          ? add_repeated_elements(list, source, placement)
                          : add_from_reference(list, &args);
    made->place_in[input] = placement;
    if (role == DT_ROLE_CONDITION && kind >= REPEATS_LAST) {
        add_broadcast_condition(list, args, input, kind);
    }
    if (kind == REPEATS_FIRST) {
        /* A kernel that then merges axis 0 of the others with the next must look at their strides.
         */
        test_call *mixed = add_variant(list, made);
        for (int i = 0; i < operation_of(source)->inputs; i++) {
            mixed->place_in[i] = i == input ? placement : PLACE_SWAPPED;
        }
        mixed->place_out = PLACE_PADDED;
    }
}

static void add_view(call_list *list, const test_call *source, int operand, view_kind kind) {
    int output = operand - operation_of(source)->inputs;
    unsigned placement = placement_of(kind, operand_at(source, operand));
    if (output >= 0) {
        add_variant(list, source)->place_out =
            placement | (output ? PLACE_SECOND_OUTPUT : PLACE_FIRST_OUTPUT);
    } else if (kind < REPEATS_FIRST) {
        add_variant(list, source)->place_in[operand] = placement;
    } else {
        add_repeating(list, source, operand, kind);
    }
}

void add_operand_views(call_list *list, call_range sources) {
    const dt_operation *operation = operation_of(list->items[0]);
    for (call_path path = 0; path < PATH_END; path++) {
        for (int operand = 0; operand < operation->inputs + operation->outputs; operand++) {
            view_kind end = operand < operation->inputs ? KIND_END : REPEATS_FIRST;
            for (view_kind kind = 0; kind < end; kind++) {
                const test_call *source = best_source(list, sources, path, operand, kind);
                if (source) {
                    add_view(list, source, operand, kind);
                }
            }
        }
    }
}
