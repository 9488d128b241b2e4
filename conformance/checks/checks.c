#include "checks.h"

#include "accuracy_verdict.h"
#include "backend_query.h"
#include "pack_calls.h"
#include "probing.h"
#include "verdict.h"
#include "worst_call.h"

#include <stdlib.h>
#include <string.h>

void load_case(check_context *context, const char *id, call_list *list) {
    dt_error error;
    if (load_calls(list, &context->source, id, &error) != DT_OK) {
        context->abort_run(error.message);
    }
}

void abort_for_missing_calls(const check_context *context) {
    dt_error error;
    pack_damaged(&context->source.calls, "a case lacks the calls that it needs", &error);
    context->abort_run(error.message);
}

void load_values(check_context *context, const char *id, call_list *list) {
    char *values = format("%.*s/values", (int)(strrchr(id, '/') - id), id);
    load_case(context, values, list);
    free(values);
    while (list->count && list->items[list->count - 1]->sweep_only && !ends_with(id, "/sweep")) {
        drop_last_call(list);
    }
    if (list->count == 0) {
        abort_for_missing_calls(context);
    }
}

test_call *pointwise_source(check_context *context, const call_list *values) {
    test_call *first = values->items[0];
    bool fit = first->expected[0].values && dt_view_count(&first->args.out[0]) > 0;
    for (int i = 0; i < operation_of(first)->inputs; i++) {
        fit = fit && first->args.in[i].rank == 1 &&
              first->args.in[i].shape[0] == first->args.out[0].shape[0];
    }
    if (!fit) {
        abort_for_missing_calls(context);
    }
    return first;
}

bool backend_has(check_context *context, dt_call *call, outcome *result) {
    dt_error error;
    dt_status status = ask_backend(context->exec.backend, call, &error);
    if (cause_of_bug(status)) {
        outcome_fail(result, cause_of_bug(status), copy_text(error.message));
        return false;
    }
    if (status != DT_UNSUPPORTED) {
        return true;
    }
    result->status = CASE_SKIPPED;
    result->reason = copy_text(error.message);
    return false;
}

bool backend_has_case(check_context *context, const call_list *values, outcome *result) {
    dt_call asked = values->items[0]->args;
    announce_call(&context->exec, &asked, values->items[0]->expected);
    /* The calls of a `scaled_matmul` differ in their scales, and a backend may take only some. */
    bool varies = asked.op == DT_OP_SCALED_MATMUL || support_varies_by_call(asked.op);
    for (size_t i = 0; varies && i < values->count; i++) {
        dt_call other = values->items[i]->args;
        dt_error error;
        if (ask_backend(context->exec.backend, &other, &error) == DT_OK) {
            return true;
        }
    }
    return backend_has(context, &asked, result);
}

static void run_again(void *exec, const call_list *calls) {
    execute_calls(exec, calls);
}

void decide(check_context *context, const call_list *list, rule_config *config, outcome *result) {
    decide_case(&(rerunner){run_again, &context->exec, context->exec.backend->set_threads,
                            prober_of(context)},
                list, config, result);
    if (context->probes_all) {
        find_bound_met(list, config, result);
    }
    keep_worst_call(list, config, result);
}

rule_config run_and_decide(check_context *context, const call_list *list, outcome *result) {
    rule_config config = profile_rules(&context->declared, result->id);
    execute_calls(&context->exec, list);
    decide(context, list, &config, result);
    return config;
}

void check_case(check_context *context, outcome *result) {
    context->exec.made_dense = false;
    (ends_with(result->id, "/layout")  ? check_layout
     : ends_with(result->id, "/sweep") ? check_sweep
     : ends_with(result->id, "/huge")  ? check_huge
                                       : check_values)(context, result);
    if (context->exec.made_dense && result->status != CASE_SKIPPED) {
        result->layouts_unchecked = true;
        words_add(&result->unchecked, LAYOUTS_UNCHECKED);
    }
}
