/* `values` cases: the calls of the pack, on dense operands. */
#include "checks.h"

#include "enlarged_calls.h"
#include "narrowing.h"
#include "observations.h"
#include "probing.h"
#include "random_bits.h"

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

static void check_promotion(check_context *context, const call_list *list, outcome *result) {
    rule_config config = profile_rules(&context->declared, result->id);
    execute_calls(&context->exec, list);
    allow_narrowing(list, &config);
    decide(context, list, &config, result);
    /* The table of result dtypes is that of the first calls, so it compares with a stored one. */
    call_list tabled = {list->items, 0};
    while (tabled.count < list->count && !list->items[tabled.count]->added_later) {
        tabled.count++;
    }
    observe_dtypes(&tabled, result);
}

void check_values(check_context *context, outcome *result) {
    if (skip_without_result_dtype(context, result)) {
        return;
    }
    call_list list = {0};
    load_values(context, result->id, &list);
    if (is_promotion(result)) {
        check_promotion(context, &list, result);
    } else {
        add_enlargements(&list, &list, false);
        add_random_bit_calls(&context->exec, &list);
        rule_config config = run_and_decide(context, &list, result);
        if (context->probes_all && ends_with(result->id, "/values")) {
            probe_case(context, &list, config, result);
        }
    }
    call_list_free(&list);
}

void check_support(check_context *context, outcome *result) {
    if (skip_without_result_dtype(context, result)) {
        return;
    }
    call_list values = {0};
    load_values(context, result->id, &values);
    backend_has_case(context, &values, result);
    call_list_free(&values);
}
