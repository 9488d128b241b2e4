#include "test_call.h"

#include "dense_copy.h"
#include "enlargement.h"

#include <stdlib.h>

static dt_status allocate_for(const dt_view *view, void **memory, dt_error *error) {
    size_t bytes = bytes_of(view);
    *memory = malloc(bytes ? bytes : 1);
    return *memory ? DT_OK : dt_fail(error, DT_ERROR_MEMORY, "out of memory");
}

dt_status allocate_outputs(test_call *call, dt_error *error) {
    dt_status status = DT_OK;
    for (int i = 0; status == DT_OK && i < operation_of(call)->outputs; i++) {
        dt_view *out = &call->args.out[i];
        status = allocate_for(out, &out->data, error);
        status = status == DT_OK ? allocate_for(out, &call->recomputed[i], error) : status;
    }
    return status;
}

static dt_view dense_like(const dt_view *view, void *data) {
    dt_view dense = dt_dense_view(data, view->dtype, view->rank, view->shape);
    dense.flags = view->flags;
    return dense;
}

dt_status capture_call(test_call *call, const dt_call *finished, dt_error *error) {
    const dt_operation *operation = dt_operation_of(finished->op);
    bool dense = true;
    for (int i = 0; i < operation->inputs; i++) {
        dense = dense && dt_view_is_dense(&finished->in[i]);
    }
    *call = (test_call){.args = dt_call_copy(finished), .borrows_inputs = dense};
    for (int i = 0; i < operation->inputs; i++) {
        call->args.in[i] = dense_like(&finished->in[i], dense ? finished->in[i].data : NULL);
    }
    for (int i = 0; i < operation->outputs; i++) {
        call->args.out[i] = dense_like(&finished->out[i], NULL);
    }
    dt_status status = allocate_outputs(call, error);
    for (int i = 0; status == DT_OK && i < operation->outputs; i++) {
        gather(&finished->out[i], call->args.out[i].data);
    }
    for (int i = 0; status == DT_OK && !dense && i < operation->inputs; i++) {
        dt_view *in = &call->args.in[i];
        if ((status = allocate_for(in, &in->data, error)) == DT_OK) {
            gather(&finished->in[i], in->data);
        }
    }
    return status;
}

static void free_expectation(expectation *expected) {
    free(expected->values);
    free(expected->marks);
    free(expected->exact);
    free(expected->exact_rest);
    for (int i = 0; i < MAX_RULE_VALUES; i++) {
        free(expected->bounds[i]);
    }
}

void test_call_free(test_call *call) {
    for (int i = 0; i < operation_of(call)->inputs && !call->borrows_inputs; i++) {
        free(call->args.in[i].data);
    }
    for (int i = 0; i < operation_of(call)->outputs; i++) {
        free(call->args.out[i].data);
        free(call->recomputed[i]);
        if (!call->borrows_expected) {
            free_expectation(&call->expected[i]);
        }
    }
    if (!call->borrows_expected) {
        free(call->sizes);
        source_product_free(call->as_source);
        enlargement_free(call->enlargement);
    }
    free(call->initial);
    free(call->message);
}

rule_set rules_of_calls(const call_list *list) {
    rule_set rules = 0;
    for (size_t i = 0; i < list->count; i++) {
        rules |= list->items[i]->status == DT_OK ? rules_of_call(&list->items[i]->args) : 0;
    }
    return rules;
}
