/* `values` cases: the calls of the pack, on dense operands. */
#include "checks.h"

#include "observations.h"

static bool is_promotion(const outcome *result) {
    return starts_with(result->id, "promote/");
}

static bool skip_without_result_dtype(const check_context *context, outcome *result) {
    if (!is_promotion(result) || context->exec.backend->result_dtype) {
        return false;
    }
    result->status = CASE_SKIPPED;
    result->reason = copy_text("the backend's table has no result_dtype");
    return true;
}

void check_values(check_context *context, outcome *result) {
    if (skip_without_result_dtype(context, result)) {
        return;
    }
    call_list list = {0};
    load_values(context, result->id, &list);
    run_and_decide(context, &list, result);
    if (is_promotion(result)) {
        observe_dtypes(&list, result);
    }
    call_list_free(&list);
}

void check_support(check_context *context, outcome *result) {
    if (skip_without_result_dtype(context, result)) {
        return;
    }
    call_list values = {0};
    load_values(context, result->id, &values);
    backend_has(context, &values.items[0]->args, result);
    call_list_free(&values);
}
