#include "rule_faults.h"

#include "experiments.h"
#include "fatal.h"
#include "mismatch_groups.h"
#include "names.h"
#include "patterns.h"
#include "rounding_evidence.h"
#include "single_element.h"

#include <stdlib.h>
#include <string.h>

words settings_of(rule_set rules, const rule_config *config) {
    words settings = {0};
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        if (rules & rule_bit(rule)) {
            words_take(&settings, setting_in(&config->rules, rule));
        }
    }
    return settings;
}

char *cause_of_settings(rule_set rules, const rule_config *config) {
    words settings = settings_of(rules, config);
    char *cause = words_join(&settings, ",");
    words_free(&settings);
    return cause;
}

void rule_faults_free(rule_faults *faults) {
    for (int i = 0; i < faults->count; i++) {
        words_free(&faults->items[i].also);
    }
    words_free(&faults->causes);
    faults->count = 0;
}

typedef struct exact_search {
    rule_faults found;
    rule_set rules; /* of the first cause */
    rule_config passing;
    rule_set banned;
} exact_search;

/* Where a later cause differs from the first in one setting, that setting does as well. */
static void add_alternative(exact_search *search, rule_set changed, const rule_config *passing) {
    rule_set same = 0;
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        same |=
            passing->rules.value[rule] == search->passing.rules.value[rule] ? rule_bit(rule) : 0;
    }
    same &= changed & search->rules;
    for (int i = 0; i < search->found.count; i++) {
        if ((search->rules & ~same) == rule_bit(search->found.items[i].rule)) {
            words_take(&search->found.items[i].also, cause_of_settings(changed & ~same, passing));
        }
    }
}

static void add_exact_cause(rule_set changed, const rule_config *passing, void *context) {
    exact_search *search = context;
    if (changed & search->banned) {
        return;
    }
    words_take(&search->found.causes, cause_of_settings(changed, passing));
    if (search->rules) {
        add_alternative(search, changed, passing);
        return;
    }
    search->rules = changed;
    search->passing = *passing;
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        if (changed & rule_bit(rule)) {
            search->found.items[search->found.count++].rule = rule;
        }
    }
}

rule_faults find_exact_rules(rule_search *search, rule_config *config) {
    exact_search exact = {.banned = rules_without_evidence(search->list)};
    find_rule_causes(search, config, add_exact_cause, &exact);
    rule_config changed = *config;
    for (int i = 0; i < exact.found.count; i++) {
        dt_rule rule = exact.found.items[i].rule;
        changed = with_rule(changed, rule, exact.passing.rules.value[rule]);
        exact.found.items[i].config = changed;
    }
    return exact.found;
}

/* The mismatches under the rule values found so far. */
typedef struct baseline {
    const rerunner *rerun;
    const rule_config *config;
    mismatch_groups groups;
    uint16_t *group_at; /* by place: the group's number plus one, or 0 */
    int64_t count;
} baseline;

static bool add_to_baseline(const placed_mismatch *each, void *context) {
    baseline *before = context;
    before->group_at[each->place] =
        (uint16_t)(1 + add_to_group(&before->groups, each, features_of_mismatch(each)));
    before->count++;
    return true;
}

/* The ends of the range, where kernels have code of their own. */
static const feature_set edges = FEATURE_BIT(OVERFLOW) | FEATURE_BIT(SUBNORMAL) |
                                 FEATURE_BIT(ZERO_RESULT) | FEATURE_BIT(ZERO_SIGN) |
                                 FEATURE_BIT(NONFINITE_INPUT) | FEATURE_BIT(BLOCK_SCALE);

/* What one more rule value does to them. */
typedef struct trial {
    const baseline *before;
    int64_t *still_wrong;                /* by group of the baseline */
    mismatch_groups remaining, contrary; /* wrong before too; and right before */
    int64_t explained, contrary_count;
    int64_t explained_with[FEATURE_END];
    bool is_refuted; /* by more results than it could explain, so the trial was not finished */
} trial;

static bool add_to_trial(const placed_mismatch *each, void *context) {
    trial *tried = context;
    uint16_t group = tried->before->group_at[each->place];
    feature_set features = features_of_mismatch(each);
    add_to_group(group ? &tried->remaining : &tried->contrary, each, features);
    tried->contrary_count += !group;
    tried->is_refuted =
        !group && !(features & edges) && tried->contrary_count > tried->before->count;
    if (group) {
        tried->still_wrong[group - 1]++;
    }
    return !tried->is_refuted;
}

static trial run_trial(const call_list *list, const baseline *before, const rule_config *config) {
    trial tried = {.before = before,
                   .still_wrong = allocate(before->groups.count, sizeof(int64_t))};
    each_mismatch(list, config, add_to_trial, &tried);
    for (size_t i = 0; i < before->groups.count; i++) {
        const mismatch_group *group = &before->groups.items[i];
        int64_t explained = group->count - tried.still_wrong[i];
        tried.explained += explained;
        for (int bit = 0; bit < FEATURE_END; bit++) {
            tried.explained_with[bit] += group->features >> bit & 1 ? explained : 0;
        }
    }
    return tried;
}

static void trial_free(trial *tried) {
    free(tried->still_wrong);
    groups_free(&tried->remaining);
    groups_free(&tried->contrary);
}

/* The features that at least `share` of the explained mismatches have. */
static feature_set common_features(const trial *tried, double share) {
    feature_set features = 0;
    for (int bit = 0; bit < FEATURE_END; bit++) {
        features |=
            (feature_set)((double)tried->explained_with[bit] >= share * (double)tried->explained)
            << bit;
    }
    return features;
}

static int64_t count_with(const mismatch_groups *groups, feature_set feature) {
    int64_t count = 0;
    for (size_t i = 0; i < groups->count; i++) {
        count += groups->items[i].features & feature ? groups->items[i].count : 0;
    }
    return count;
}

/* A result may be right by the profile and wrong by the rule value at the edges; and where another
 * fault is at work, and gave it by chance. */
static bool contradicts(const trial *tried) {
    feature_set excused = edges;
    const pattern *tables[] = {position_patterns, value_patterns};
    for (int i = 0; i < 2 && tried->contrary_count <= tried->explained / 4; i++) {
        for (const pattern *row = tables[i]; row->feature; row++) {
            int64_t remaining = count_with(&tried->remaining, row->feature);
            excused |= remaining >= count_with(&tried->contrary, row->feature) ? row->feature : 0;
        }
    }
    excused &= ~common_features(tried, 0.75) & ~FEATURE_BIT(NEAR_TIE);
    return count_with(&tried->contrary, excused) < tried->contrary_count;
}

/* Recomputing a case is slow, so a value must first explain one of the samples. */
static bool explains_a_sample(const mismatch_groups *groups, const rule_config *config) {
    for (size_t i = 0; i < groups->count; i++) {
        for (int j = 0; j < groups->items[i].sample_count; j++) {
            element_ref at = groups->items[i].samples[j].at;
            single_element alone;
            if (!is_per_element(at.call->args.op) ||
                values_pass(isolate_element(&alone, at), config, NULL, NULL)) {
                return true;
            }
        }
    }
    return false;
}

/* A fault of some places only, such as garbage in a tail, agrees with a rule value here and there.
 * So run the groups that the value explains most of, and go by the first few. */
static bool holds_in_any_place(const trial *tried, const rule_config *config) {
    enum { VOTES = 3 };
    const baseline *before = tried->before;
    int votes = 0, in_favour = 0;
    for (int64_t least = tried->explained / 2; before->rerun && !votes; least /= 4) {
        for (size_t i = 0; i < before->groups.count && votes < VOTES; i++) {
            const mismatch_group *group = &before->groups.items[i];
            for (int j = 0; group->count - tried->still_wrong[i] > least && j < group->sample_count;
                 j++) {
                element_ref at = group->samples[j].at;
                single_element alone;
                if (is_per_element(at.call->args.op) &&
                    values_pass(isolate_element(&alone, at), config, NULL, NULL)) {
                    votes++;
                    in_favour += is_wrong_in_any_place(before->rerun, before->config, at);
                }
            }
        }
        if (least == 0) {
            break;
        }
    }
    return 2 * in_favour >= votes;
}

typedef struct best_value {
    rule_fault fault;
    int64_t explained, contrary;
} best_value;

static void try_value(const call_list *list, const baseline *before, rule_config config,
                      dt_rule rule, best_value *best) {
    enum { TOO_FEW = 3 }; /* some rounding explains any one error of an ulp */
    if (!explains_a_sample(&before->groups, &config)) {
        return;
    }
    trial tried = run_trial(list, before, &config);
    bool complete = tried.explained == before->count && !tried.contrary_count;
    bool fits = !tried.is_refuted && (tried.explained > TOO_FEW || complete) &&
                !contradicts(&tried) &&
                (tried.contrary_count <= tried.explained || rule == DT_RULE_ROUNDING) &&
                holds_in_any_place(&tried, &config);
    if (fits && tried.explained == best->explained && tried.contrary_count == best->contrary) {
        words_take(&best->fault.also, setting_text(rule, config.rules.value[rule]));
    } else if (fits &&
               (tried.explained > best->explained ||
                (tried.explained == best->explained && tried.contrary_count < best->contrary))) {
        words_free(&best->fault.also);
        *best = (best_value){{rule,
                              config,
                              common_features(&tried, 0.9),
                              tried.contrary_count > 0,
                              tried.explained_with[FEATURE_ENLARGED] == tried.explained,
                              {0}},
                             tried.explained,
                             tried.contrary_count};
    }
    trial_free(&tried);
}

rule_faults find_partial_rules(const rerunner *rerun, const call_list *list,
                               const rule_config *config, rule_set banned) {
    rule_faults found = {0};
    rule_set rules =
        candidate_rules(list, config) & ~DT_BY(PROMOTION) & ~DT_BY(MATMUL_RESULT) & ~banned;
    for (bool more = true; more && found.count < MOST_RULE_FAULTS;) {
        baseline before = {.rerun = rerun,
                           .config = config,
                           .group_at = allocate((size_t)count_places(list), sizeof(uint16_t))};
        each_mismatch(list, config, add_to_baseline, &before);
        best_value best = {0};
        for (dt_rule rule = 0; before.count && rule < DT_RULE_END; rule++) {
            for (int value = 0; (rules & rule_bit(rule)) && value < dt_rule_of(rule)->value_count;
                 value++) {
                if (value != config->rules.value[rule] && is_searched(rule, value)) {
                    try_value(list, &before, with_rule(*config, rule, value), rule, &best);
                }
            }
        }
        more = best.explained > 0;
        if (more) {
            found.items[found.count] = best.fault;
            config = &found.items[found.count++].config;
            rules &= ~rule_bit(best.fault.rule);
        }
        groups_free(&before.groups);
        free(before.group_at);
    }
    return found;
}
