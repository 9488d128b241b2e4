#include "narrowing.h"

#include "cast_view.h"
#include "element.h"
#include "fatal.h"

#include <dtcheck/compute.h>

/* The input that is a 0-d tensor beside one of a higher rank; -1 if there is no such pair. */
static int zero_d_input(const dt_call *call) {
    const dt_view *in = call->in;
    bool pair = dt_operation_of(call->op)->inputs == 2 && !in[0].flags && !in[1].flags &&
                (in[0].rank == 0) != (in[1].rank == 0);
    return pair ? in[1].rank == 0 : -1;
}

/* A bool result does not show the dtype that its operands were brought to, but their sum does. */
static bool add_narrows(const call_list *list, const dt_call *like, int zero_d) {
    for (size_t i = 0; i < list->count; i++) {
        const test_call *call = list->items[i];
        const dt_call *add = &call->args;
        if (add->op == DT_OP_ADD && call->status == DT_OK && zero_d_input(add) == zero_d &&
            add->in[0].dtype == like->in[0].dtype && add->in[1].dtype == like->in[1].dtype) {
            dt_dtype given = add->out[0].dtype;
            return given == add->in[!zero_d].dtype && given != call->expected[0].dtype;
        }
    }
    return false;
}

/* Allows the elements that equal those in `recomputed`. The call's own marks stay, since there the
 * mark would allow an error too. */
static void allow_recomputed(test_call *call) {
    const dt_view *out = &call->args.out[0];
    expectation *expected = &call->expected[0];
    int64_t count = dt_view_count(out);
    if (!expected->marks) {
        expected->marks = allocate((size_t)count, sizeof(mark_set));
    }
    for (int64_t i = 0; i < count; i++) {
        if (same_element(out->dtype, element_at(out->data, out->dtype, i),
                         element_at(call->recomputed[0], out->dtype, i), false)) {
            expected->marks[i] |= MARK_OPEN;
        }
    }
}

static void allow_operand_narrowed(test_call *call, int zero_d, const dt_rules *rules) {
    uint64_t narrowed[2];
    dt_call args = call->args;
    args.in[zero_d] = dt_dense_view(narrowed, args.in[!zero_d].dtype, 0, NULL);
    args.out[0].data = call->recomputed[0];
    if (cast_view(call->args.in[zero_d], args.in[zero_d], rules, NULL) == DT_OK &&
        dt_compute(&args, rules, NULL) == DT_OK) {
        allow_recomputed(call);
    }
}

static void allow_result_narrowed(test_call *call, const dt_rules *rules) {
    dt_view wide = call->args.out[0], narrow = wide;
    wide.dtype = call->expected[0].dtype;
    wide.data = call->expected[0].values;
    narrow.data = call->recomputed[0];
    if (cast_view(wide, narrow, rules, NULL) == DT_OK) {
        allow_recomputed(call);
    }
}

static void allow_in_call(const call_list *list, test_call *call, int zero_d,
                          const rule_config *config) {
    dt_dtype tensor = call->args.in[!zero_d].dtype, given = call->args.out[0].dtype;
    bool floats = dt_is(tensor, DT_FLOATS | DT_KIND_COMPLEX);
    bool either_order = false;
    if (call->expected[0].dtype == DT_BOOL) {
        /* A declared promotion settles a comparison, unless f32 may stand in for the dtype. */
        bool settled = (config->declared & DT_BY(PROMOTION)) && floats && dt_size(tensor) >= 4 &&
                       operation_of(call)->gives == DT_GIVES_COMPARISON;
        either_order = given == DT_BOOL && !settled && add_narrows(list, &call->args, zero_d);
    } else {
        either_order = floats && given == tensor && !(config->declared & DT_BY(SCALAR_PRECISION));
    }
    if (either_order) {
        allow_operand_narrowed(call, zero_d, &config->rules);
        allow_result_narrowed(call, &config->rules);
    }
}

void allow_narrowing(const call_list *list, const rule_config *config) {
    for (size_t i = 0; i < list->count; i++) {
        test_call *call = list->items[i];
        int zero_d = zero_d_input(&call->args);
        if (call->added_later && zero_d >= 0 && call->status == DT_OK && call->expected[0].values) {
            allow_in_call(list, call, zero_d, config);
        }
    }
}
