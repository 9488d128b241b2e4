/* `layout` cases: known answers, at many lengths and in many kinds of view. */
#include "checks.h"

#include "layout_calls.h"
#include "result_dtype.h"

/* Adds the `values` calls that show the backend's choices, so that it must make the same ones here.
 * They borrow from `values`. */
static void add_choice_calls(call_list *list, const call_list *values) {
    for (size_t i = 0; i < values->count; i++) {
        const test_call *call = values->items[i];
        bool shows = (call->marks & rules_that_are(DT_CHOICE)) ||
                     (i == 0 && (rules_of_call(&call->args) & DT_BY(INT_MATMUL)));
        if (shows && !(call->marks & open_marks(&(rule_config){0}))) {
            add_variant(list, call);
        }
    }
}

void check_layout(check_context *context, outcome *result) {
    call_list values = {0}, list = {0};
    load_values(context, result->id, &values);
    dt_call first = values.items[0]->args;
    if (backend_has(context, &first, result)) {
        if (dt_op_is_pointwise(first.op)) {
            add_pointwise_layouts(&list, pointwise_source(context, &values));
        }
        size_t packed = list.count;
        load_case(context, result->id, &list);
        add_rearrangements(&list, packed);
        if (list.count == 0) {
            abort_for_missing_calls(context);
        }
        add_choice_calls(&list, &values);
        run_and_decide(context, &list, result);
    }
    call_list_free(&list);
    call_list_free(&values);
}
