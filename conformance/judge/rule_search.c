#include "rule_search.h"

#include "compare.h"
#include "result_dtype.h"
#include "single_element.h"

static bool keep_sample(const mismatch *found, void *context) {
    rule_search *search = context;
    if (is_per_element(found->at.call->args.op)) {
        search->samples[search->sample_count++ % MOST_SEARCH_SAMPLES] = found->at;
    } else {
        search->last_to_fail = found->at.call;
    }
    return false;
}

static bool dtypes_pass(const call_list *list, const rule_config *config) {
    dt_dtype expected;
    for (size_t i = 0; i < list->count; i++) {
        if (!dtype_passes(list->items[i], config, &expected)) {
            return false;
        }
    }
    return true;
}

/* Most configs fail, and usually on the same elements. So try a few wrong elements first, and
 * recompute all only if they match. */
static bool all_pass(rule_search *search, const rule_config *config) {
    for (size_t i = 0; i < search->sample_count && i < MOST_SEARCH_SAMPLES; i++) {
        single_element alone;
        if (!values_pass(isolate_element(&alone, search->samples[i]), config, NULL, NULL)) {
            return false;
        }
    }
    if ((search->last_to_fail && !values_pass(search->last_to_fail, config, NULL, NULL)) ||
        !dtypes_pass(search->list, config)) {
        return false;
    }
    for (size_t i = 0; i < search->list->count; i++) {
        if (!values_pass(search->list->items[i], config, keep_sample, search)) {
            return false;
        }
    }
    return true;
}

rule_set free_choices(const call_list *list, const rule_config *config) {
    return rules_of_calls(list) & rules_that_are(DT_CHOICE) & ~config->declared;
}

/* Steps to the next combination of values of the varied rules. False after the last. */
static bool next_combination(dt_rules *rules, rule_set varied) {
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        if (varied & rule_bit(rule)) {
            if (++rules->value[rule] < dt_rule_of(rule)->value_count) {
                return true;
            }
            rules->value[rule] = 0;
        }
    }
    return false;
}

static void copy_values(rule_config *to, const rule_config *from, rule_set rules) {
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        if (rules & rule_bit(rule)) {
            to->rules.value[rule] = from->rules.value[rule];
        }
    }
}

bool resolve_choices(rule_search *search, rule_config *config) {
    rule_set choices = free_choices(search->list, config);
    rule_config tried = *config;
    copy_values(&tried, &(rule_config){0}, choices);
    do {
        if (all_pass(search, &tried)) {
            *config = tried;
            return true;
        }
    } while (next_combination(&tried.rules, choices));
    return false;
}

rule_set departures_in_effect(rule_search *search, const rule_config *resolved) {
    rule_set needed = 0, possible = rules_of_calls(search->list) | DT_BY(PROMOTION);
    possible &= resolved->declared & rules_that_are(DT_PINNED);
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        rule_config without = *resolved;
        without.rules.value[rule] = 0;
        without.declared &= ~rule_bit(rule);
        if ((possible & rule_bit(rule)) && resolved->rules.value[rule] &&
            !resolve_choices(search, &without)) {
            needed |= rule_bit(rule);
        }
    }
    return needed;
}

rule_set candidate_rules(const call_list *list, const rule_config *config) {
    /* A short accumulator's bound would cover any small error, so only a probe may name one. */
    rule_set of_dtypes = DT_BY(PROMOTION) | (rules_of_calls(list) & DT_BY(MATMUL_RESULT));
    rule_set rules = rules_of_calls(list) & ~of_dtypes & ~DT_BY(ACCUMULATOR);
    rules |= dtypes_pass(list, config) ? 0 : of_dtypes;
    return rules & (rules_that_are(DT_PINNED) | config->declared);
}

typedef struct cause_search {
    rule_search *search;
    rule_set candidates;
    cause_visitor *visit;
    void *context;
    bool found;
    rule_config first; /* passes, by the first of the causes */
} cause_search;

/* Tries every way to change `left` more rules, from `from` on. */
static void try_changes(cause_search *causes, rule_config config, rule_set changed, dt_rule from,
                        int left) {
    if (left == 0) {
        if (resolve_choices(causes->search, &config)) {
            causes->first = causes->found ? causes->first : config;
            causes->found = true;
            causes->visit(changed, &config, causes->context);
        }
        return;
    }
    for (dt_rule rule = from; rule < DT_RULE_END; rule++) {
        int count = causes->candidates & rule_bit(rule) ? dt_rule_of(rule)->value_count : 0;
        for (int value = 0; value < count; value++) {
            if (value != config.rules.value[rule] && is_searched(rule, value)) {
                try_changes(causes, with_rule(config, rule, value), changed | rule_bit(rule),
                            rule + 1, left - 1);
            }
        }
    }
}

bool find_rule_causes(rule_search *search, rule_config *config, cause_visitor *visit,
                      void *context) {
    cause_search causes = {.search = search,
                           .candidates = candidate_rules(search->list, config),
                           .visit = visit,
                           .context = context};
    for (int changes = 1; changes <= 2 && !causes.found; changes++) {
        try_changes(&causes, *config, 0, 0, changes);
    }
    if (causes.found) {
        copy_values(config, &causes.first, free_choices(search->list, config));
    }
    return causes.found;
}
