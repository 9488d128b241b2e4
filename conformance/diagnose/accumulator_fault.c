#include "accumulator_fault.h"

#include "compare.h"
#include "describe.h"
#include "mismatch_stats.h"
#include "names.h"

#include <math.h>
#include <stdlib.h>

/* A probe is quickest at a few hundred results a call. */
static double distance_from_usual(const probe_site *site) {
    return site->op == DT_OP_SUM ? site->axis : fabs(log2((double)(site->m * site->n) / 256));
}

/* The best site among those of the calls that fail. */
static bool find_failing_site(const call_list *list, const rule_config *config, probe_site *best) {
    bool found = false;
    for (size_t i = 0; i < list->count; i++) {
        probe_site site;
        if (site_of_call(&list->items[i]->args, &site) &&
            (!found || distance_from_usual(&site) < distance_from_usual(best)) &&
            !values_pass(list->items[i], config, NULL, NULL)) {
            *best = site;
            found = true;
        }
    }
    return found;
}

/* A running sum of the result's dtype is `accumulate: narrow`. In f32 only truncation is a fault.
 */
static bool is_a_cause(const probe_result *result) {
    return is_declarable(result) &&
           result->best.rules.value[DT_RULE_ACCUMULATE] != DT_ACCUMULATE_NARROW &&
           (keeps_few_bits(result) || result->best.model.rounding == DT_CUT_TOWARD_ZERO);
}

/* The default of `cuts` covers what the other values lose, and without that key one fault has one
 * cause in all dtypes, whether or not they can show it. */
static rule_config with_model(const rule_config *config, dt_accumulator model) {
    dt_rules rules = {0};
    model.cuts = DT_CUTS_TERMS;
    dt_set_accumulator(&rules, &model, NULL);
    return with_rule_of(*config, DT_RULE_ACCUMULATOR, &rules);
}

/* A backend may have another kernel for the calls that the first model leaves. Returns whether a
 * model explains any mismatch. `note` may be NULL. */
static bool find_model(prober *probes, const call_list *list, const rule_config *config,
                       rule_config *best, char **note) {
    enum { MOST_SITES = 2 };
    probe_site site;
    bool found = false;
    *best = *config;
    for (int i = 0; i < MOST_SITES && find_failing_site(list, best, &site); i++) {
        probe_result result = probe_failure(probes, &site, &config->rules);
        if (note && !found && result.fit == FITS_NOTHING && keeps_few_bits(&result)) {
            *note = format("No accumulator model fits, but it keeps only %d fraction bits.",
                           result.seen.kept);
        }
        if (!is_a_cause(&result)) {
            break;
        }
        rule_config tried = with_model(config, result.best.model);
        int64_t left = count_mismatches(list, &tried).count;
        if (left && left >= count_mismatches(list, best).count) {
            break;
        }
        *best = tried;
        found = true;
        if (!left) {
            break;
        }
    }
    return found;
}

static bool has_value(const rule_faults *rules, dt_rule rule, int value) {
    for (int i = 0; i < rules->count; i++) {
        if (rules->items[i].rule == rule && rules->items[i].config.rules.value[rule] == value) {
            return true;
        }
    }
    return false;
}

/* Within its bound, `accumulate` explains any error that is small enough. */
static bool only_widens(const rule_faults *rules) {
    return has_value(rules, DT_RULE_ACCUMULATE, DT_ACCUMULATE_NARROW) ||
           has_value(rules, DT_RULE_ACCUMULATE, DT_ACCUMULATE_TF32);
}

/* The values that reproduce all of the output together with the model. They may be none. */
static bool find_rest(const call_list *list, rule_config *modelled, rule_faults *rest) {
    rule_search search = {.list = list};
    if (resolve_choices(&search, modelled)) {
        return true;
    }
    *rest = find_exact_rules(&search, modelled);
    if (has_value(rest, DT_RULE_ACCUMULATE, DT_ACCUMULATE_NARROW)) {
        rule_faults_free(rest);
    }
    return rest->count;
}

static void put_model_first(const rule_config *modelled, rule_faults *rest) {
    if (rest->count == MOST_RULE_FAULTS) {
        words_free(&rest->items[--rest->count].also);
    }
    memmove(rest->items + 1, rest->items, (size_t)rest->count++ * sizeof *rest->items);
    rest->items[0] = (rule_fault){.rule = DT_RULE_ACCUMULATOR, .config = *modelled};
}

/* The accumulator is the last rule, so it ends each cause. */
static void add_to_causes(const rule_config *modelled, words *causes) {
    char *setting = setting_in(&modelled->rules, DT_RULE_ACCUMULATOR);
    for (size_t i = 0; i < causes->count; i++) {
        append(&causes->items[i], ",%s", setting);
    }
    if (causes->count == 0) {
        words_add(causes, setting);
    }
    free(setting);
}

char *add_accumulator_fault(const rerunner *rerun, const call_list *list, rule_config *config,
                            rule_faults *rules) {
    rule_config modelled;
    char *note = NULL;
    if (!rerun || !rerun->probes || (rules->count && !only_widens(rules))) {
        return NULL;
    }
    if (!find_model(rerun->probes, list, config, &modelled, rules->count ? NULL : &note)) {
        return note;
    }
    rule_faults rest = {0};
    if (find_rest(list, &modelled, &rest)) {
        add_to_causes(&modelled, &rest.causes);
    } else if (has_value(rules, DT_RULE_ACCUMULATE, DT_ACCUMULATE_TF32)) {
        return NULL; /* which the probe has not refuted, as it has a narrow running sum */
    } else {
        rest = find_partial_rules(rerun, list, &modelled, DT_BY(ACCUMULATE));
    }
    put_model_first(&modelled, &rest);
    rule_faults_free(rules);
    *rules = rest;
    rule_set declared = config->declared;
    *config = with_rule_of(modelled, DT_RULE_ACCUMULATOR, &config->rules);
    config->declared = declared;
    return NULL;
}
