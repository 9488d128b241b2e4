#include "probing.h"

#include "element.h"
#include "mismatch_stats.h"
#include "names.h"

#include <stdlib.h>

static void run_probe_calls(void *given, const call_list *calls) {
    check_context *context = given;
    context->report_probing();
    execute_calls(&context->exec, calls);
}

prober *prober_of(check_context *context) {
    context->probes.runner = (call_runner){run_probe_calls, context};
    return context->probe_died ? NULL : &context->probes;
}

static bool find_site(const call_list *list, probe_site *site) {
    for (size_t i = 0; i < list->count; i++) {
        const test_call *call = list->items[i];
        if (call->status == DT_OK && call->args.op != DT_OP_MEAN &&
            site_of_call(&call->args, site)) {
            return true;
        }
    }
    return false;
}

static rule_config with_setting(rule_config config, const char *setting) {
    dt_rule rule;
    dt_rules read = {0};
    return read_setting(setting, &rule, &read, NULL) == DT_OK ? with_rule_of(config, rule, &read)
                                                              : config;
}

/* A declared `subnormals` is pinned, and the kernels of the case's calls may not follow it. */
static void drop_contradicted_settings(const call_list *list, const rule_config *config,
                                       words *settings) {
    words kept = {0};
    for (size_t i = 0; i < settings->count; i++) {
        rule_config tried = with_setting(*config, settings->items[i]);
        if (!starts_with(settings->items[i], "subnormals=") ||
            count_mismatches(list, &tried).count <= count_mismatches(list, config).count) {
            words_add(&kept, settings->items[i]);
        }
    }
    words_free(settings);
    *settings = kept;
}

static bool adds_unsigned_floats(const call_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        const dt_call *call = &list->items[i]->args;
        const dt_dtype dtype = call->in[0].dtype;
        if (list->items[i]->status == DT_OK &&
            (call->op == DT_OP_SUM || dt_op_is_product(call->op)) && dt_is(dtype, DT_FLOATS) &&
            !has_sign_bit(dt_format_of(dtype))) {
            return true;
        }
    }
    return false;
}

static void add_not_probed(outcome *result, const char *explanation) {
    accumulations_add(&result->accumulation,
                      &(accumulation){.fit = copy_text("not_probed"),
                                      .summary = copy_text("not probed"),
                                      .explanation = copy_text(explanation)});
}

void probe_case(check_context *context, const call_list *list, rule_config config,
                outcome *result) {
    probe_site site;
    if (!find_site(list, &site)) {
        if (adds_unsigned_floats(list)) {
            add_not_probed(result, "It was not probed, as the probe needs terms of both signs.");
        }
        return;
    }
    if (context->probe_died) {
        add_not_probed(result, "It crashed or hung in one of the probe's calls.");
        return;
    }
    for (size_t i = 0; i < result->class_count; i++) {
        config = with_setting(config, result->classes[i].cause);
    }
    probe_usual_sites(prober_of(context), &site, &config.rules, &result->accumulation);
    for (size_t i = 0; i < result->accumulation.count; i++) {
        drop_contradicted_settings(list, &config, &result->accumulation.items[i].settings);
    }
}
