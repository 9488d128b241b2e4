#include "value_faults.h"

#include "block_product_faults.h"
#include "block_results.h"
#include "causes.h"
#include "class_tally.h"
#include "experiments.h"
#include "fatal.h"
#include "former_cause.h"
#include "input_intervals.h"
#include "method_search.h"
#include "mismatch_stats.h"
#include "mx_faults.h"
#include "names.h"
#include "pattern_search.h"
#include "qparams_faults.h"
#include "rounding_evidence.h"
#include "scale_faults.h"
#include "size_limits.h"

#include <stdlib.h>
#include <string.h>

enum { SAMPLES_OF_A_CALL = 8192, MOST_CLASSES = 96 };

/* The mismatches that the rule values leave. Their features are those under these values, so that a
 * zero which is both flushed and of the wrong sign shows as the latter. */
typedef struct leftover {
    uint8_t *places; /* as repeat_calls leaves them */
    uint16_t *group_at;
    mismatch_groups groups;
    base_rates rates;
    scale_fault of_scales;
    method_faults of_method; /* the groups do not count these; `at` may be NULL */
} leftover;

static const rule_config *config_with(const rule_faults *rules, const rule_config *config) {
    return rules->count ? &rules->items[rules->count - 1].config : config;
}

static bool add_to_leftover(const placed_mismatch *each, void *context) {
    leftover *left = context;
    if (left->places[each->place]) {
        bool misreads = left->of_scales.named && left->of_scales.in_call[each->call];
        feature_set features =
            misreads ? FEATURE_BIT(MISREAD_SCALE)
                     : features_of_mismatch(each) | features_of_repeats(left->places[each->place]);
        left->group_at[each->place] = (uint16_t)add_to_group(&left->groups, each, features);
    }
    return true;
}

static leftover find_leftover(const rerunner *rerun, const call_list *list,
                              const function_points *points, const rule_config *config,
                              const rule_faults *rules) {
    size_t count = (size_t)count_places(list);
    const rule_config *followed = config_with(rules, config);
    leftover left = {.places = map_mismatches(list, followed),
                     .group_at = allocate(count, sizeof(uint16_t))};
    if (!memchr(left.places, TO_TEST, count)) {
        return left;
    }
    uint8_t *wrong = rules->count ? map_mismatches(list, config) : NULL;
    for (size_t i = 0; wrong && i < count; i++) {
        left.places[i] &= wrong[i];
    }
    free(wrong);
    left.of_scales = find_scale_fault(list, followed, left.places);
    repeat_calls(rerun, list, followed, left.places);
    if (list->items[0]->args.op == DT_OP_BLOCK_MATMUL) {
        left.of_scales = find_block_product_fault(list, left.places);
    }
    each_mismatch(list, followed, add_to_leftover, &left);
    for (size_t i = 0; i < left.groups.count; i++) {
        mismatch_group *group = &left.groups.items[i];
        group->pattern = group->features & FEATURE_BIT(MISREAD_SCALE) ? left.of_scales.named : NULL;
    }
    assign_mx_patterns(&left.groups);
    move_samples(rerun, followed, &left.groups);
    if (has_method_search(&list->items[0]->args)) {
        left.of_method =
            find_method_faults(list, points, followed, left.places, left.group_at, &left.groups);
    }
    left.rates = measure_base_rates(list, SAMPLES_OF_A_CALL);
    assign_patterns(&left.groups, &left.rates, rerun);
    return left;
}

static void leftover_free(leftover *left) {
    free(left->places);
    free(left->group_at);
    groups_free(&left->groups);
    scale_fault_free(&left->of_scales);
    method_faults_free(&left->of_method);
}

static int64_t count_unexplained(const leftover *left) {
    int64_t count = 0;
    for (size_t i = 0; i < left->groups.count; i++) {
        count += is_specific(left->groups.items[i].pattern) ? 0 : left->groups.items[i].count;
    }
    return count;
}

/* Whether the mismatches that a rule value explains may just as well belong to a pattern that has
 * to be named anyway. Within a bound, a value explains any error that is small enough. */
static bool is_coincidence(const dt_call *call, const rule_fault *fault, bool is_only_rule,
                           const leftover *left) {
    const dt_op op = call->op;
    /* Another bias moves the ends of the range, which looks like flushing or saturating. */
    if (left->of_method.found[WRONG_BIAS]) {
        return true;
    }
    if (op == DT_OP_CHOOSE_QPARAMS &&
        is_qparams_coincidence(fault->rule, call->dtype, &left->of_method)) {
        return true;
    }
    int64_t unexplained = 0;
    bool only_widens = fault->rule == DT_RULE_ACCUMULATE;
    if (fault->rule == DT_RULE_SUBNORMALS &&
        (is_function_or_row(op) || may_look_like_flushing(&left->of_method))) {
        for (size_t i = 0; i < left->groups.count; i++) {
            unexplained += left->groups.items[i].count;
        }
        return fault->has_exceptions || may_look_like_flushing(&left->of_method) ||
               unexplained > left->rates.elements / 2;
    }
    /* A tiny block decodes to zeros under a scale that has wrapped, as it does when flushed. */
    if (fault->rule == DT_RULE_SUBNORMALS && has_wrapped_mx_scale(&left->groups)) {
        return true;
    }
    if (converts_blocks(op)) { /* whose faults give zeros, or any scale for them, by chance */
        return fault->has_exceptions || left->of_method.under_tiny_scales ||
               left->of_method.found[WRONG_SCALE] || count_unexplained(left) > 0;
    }
    /* The kernel of some sizes more likely has one fault, some of whose errors fit a rule value. */
    if (fault->needs_size && only_widens && !is_only_rule) {
        return true;
    }
    for (size_t i = 0; i < left->groups.count; i++) {
        const mismatch_group *group = &left->groups.items[i];
        if (fault->needs_size && (group->features & FEATURE_BIT(ENLARGED))) {
            return true;
        }
        bool bounded = operation_of(group->samples[0].at.call)->accuracy.kind > DT_ACCURACY_ROUNDED;
        /* Few sums are subnormal, so a fault that gives zeros may well hit them all. */
        bool is_telling = fault->rule == DT_RULE_SUBNORMALS && !left->rates.many_terms;
        only_widens = only_widens || (bounded && !is_telling);
        if (group->pattern->feature & fault->features &
            (only_widens ? UINT64_MAX : ~POSITION_FEATURES)) {
            return true;
        }
    }
    return count_unexplained(left) > (only_widens ? 0 : left->rates.elements / 2);
}

static leftover find_rules_and_leftover(const rerunner *rerun, const call_list *list,
                                        const function_points *points, const rule_config *config,
                                        rule_faults *rules) {
    for (rule_set banned = unlikely_rules(list, config);;) {
        *rules = find_partial_rules(rerun, list, config, banned);
        leftover left = find_leftover(rerun, list, points, config, rules);
        rule_set doubtful = 0;
        for (int i = 0; i < rules->count; i++) {
            doubtful |=
                is_coincidence(&list->items[0]->args, &rules->items[i], rules->count == 1, &left)
                    ? rule_bit(rules->items[i].rule)
                    : 0;
        }
        if (!doubtful) {
            return left;
        }
        banned |= doubtful;
        leftover_free(&left);
        rule_faults_free(rules);
    }
}

typedef struct split {
    const rule_faults *rules;
    const leftover *left;
    uint8_t *wrong_under[MOST_RULE_FAULTS];
    /* The rule faults come first. The patterns follow in the order of their tables. */
    const pattern *patterns[MOST_CLASSES];
    class_tally tallies[MOST_CLASSES];
    int count;
    const function_points *points;
    uint8_t *class_of_place; /* plus one, or 0 */
} split;

/* NO_MISMATCH unless the pattern is that of a method fault that was found. */
static method_fault method_of(const leftover *left, const pattern *named) {
    for (method_fault fault = FIRST_METHOD_FAULT; fault < METHOD_FAULT_END; fault++) {
        if (left->of_method.found[fault] && pattern_of_method(fault) == named) {
            return fault;
        }
    }
    return NO_MISMATCH;
}

static void add_pattern(split *classes, const pattern *named) {
    const mismatch_groups *groups = &classes->left->groups;
    bool is_used = method_of(classes->left, named);
    for (size_t i = 0; i < groups->count && !is_used; i++) {
        is_used = groups->items[i].pattern == named;
    }
    for (int i = 0; i < classes->count; i++) {
        is_used = is_used && classes->patterns[i] != named;
    }
    if (is_used) {
        classes->patterns[classes->count++] = named;
    }
}

static void list_patterns(split *classes) {
    const pattern *const tables[] = {scale_patterns, block_product_patterns, mx_patterns,
                                     position_patterns, value_patterns};
    const pattern *const others[] = {&not_written,  &in_body,    &by_position,
                                     &with_threads, &at_size,    &not_repeatable,
                                     &stochastic,   &off_by_one, &wrong_values};
    classes->count = classes->rules->count;
    for (method_fault fault = FIRST_METHOD_FAULT; fault < METHOD_FAULT_END; fault++) {
        if (classes->left->of_method.found[fault]) {
            add_pattern(classes, pattern_of_method(fault));
        }
    }
    for (size_t i = 0; i < sizeof tables / sizeof(pattern *); i++) {
        for (const pattern *row = tables[i]; row->feature; row++) {
            add_pattern(classes, row);
        }
    }
    for (size_t i = 0; i < sizeof others / sizeof(pattern *); i++) {
        add_pattern(classes, others[i]);
    }
}

static int class_at(const split *classes, int64_t place) {
    int at = 0;
    if (classes->left->places[place]) {
        const leftover *left = classes->left;
        method_fault fault = left->of_method.at ? left->of_method.at[place] : UNNAMED;
        const pattern *named = fault >= FIRST_METHOD_FAULT
                                   ? pattern_of_method(fault)
                                   : left->groups.items[left->group_at[place]].pattern;
        while (classes->patterns[at] != named) {
            at++;
        }
        return at;
    }
    while (at < classes->rules->count - 1 && classes->wrong_under[at][place]) {
        at++;
    }
    return at;
}

static bool tally_in_class(const placed_mismatch *each, void *context) {
    split *classes = context;
    int at = class_at(classes, each->place);
    add_to_tally(&classes->tallies[at], each);
    if (classes->class_of_place) {
        classes->class_of_place[each->place] = (uint8_t)(at + 1);
    }
    return true;
}

/* A backend may follow a rule value in one kernel and not in the next. */
static void describe_partial_rule(const call_list *list, const rule_config *config,
                                  const split *classes, int at, char **explanation) {
    enum { TOO_FEW = 8 }; /* some rounding explains any one error of an ulp */
    const class_tally *tally = &classes->tallies[at];
    bool has_own_kernel = classes->left->rates.pointwise || tally->enlarged_count == tally->count;
    rule_set rules = has_own_kernel && tally->count > TOO_FEW ? rules_of_calls(list) : 0;
    rules &= ~DT_BY(ACCUMULATE); /* whose bound takes in any small error */
    rules &= ~DT_BY(PROMOTION) & ~rules_without_evidence(list);
    int64_t count = count_places(list);
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        for (int value = 0; (rules & rule_bit(rule)) && value < dt_rule_of(rule)->value_count;
             value++) {
            rule_config tried = with_rule(*config, rule, value);
            uint8_t *wrong = is_searched(rule, value) && samples_pass(tally, &tried)
                                 ? map_mismatches(list, &tried)
                                 : NULL;
            bool fits = wrong;
            for (int64_t i = 0; fits && i < count; i++) {
                fits = !wrong[i] || !classes->left->places[i] || class_at(classes, i) != at;
            }
            free(wrong);
            if (fits) {
                char *setting = setting_text(rule, value);
                append(explanation, " Every wrong result is what %s gives.", setting);
                free(setting);
                return;
            }
        }
    }
}

static bool changes_with_threads(const mismatch_groups *groups, const pattern *named) {
    for (size_t i = 0; i < groups->count; i++) {
        if (groups->items[i].pattern == named &&
            (groups->items[i].features & FEATURE_BIT(NEEDS_THREADS))) {
            return true;
        }
    }
    return false;
}

static fault_class class_of_pattern(const call_list *list, const rule_config *config,
                                    const split *classes, int at) {
    const pattern *named = classes->patterns[at];
    method_fault method = method_of(classes->left, named);
    const pattern *values =
        method ? NULL : shared_values(&classes->left->groups, &classes->left->rates, named);
    fault_class fault = class_of_tally(&classes->tallies[at], named->cause);
    fault.explanation =
        format("%s%s%s", named->sentence, values ? " " : "", values ? values->sentence : "");
    if (named == classes->left->of_scales.named) {
        append(&fault.explanation, " %s", classes->left->of_scales.explanation);
    }
    if (classes->left->of_method.details[method]) {
        append(&fault.explanation, "%s", classes->left->of_method.details[method]);
    }
    fault.varies = named == &not_repeatable || named == &stochastic;
    if (named == &stochastic) {
        words_add(&fault.also, not_repeatable.cause);
    }
    bool has_values = named != &not_written && !fault.varies;
    if (has_values && (!method || method == MISSING_OVERFLOW)) {
        describe_partial_rule(list, config_with(classes->rules, config), classes, at,
                              &fault.explanation);
    }
    if (has_values && !classes->points->items) {
        describe_worst(&classes->tallies[at], &fault.explanation);
    }
    if (named == &in_body && changes_with_threads(&classes->left->groups, named)) {
        fault.varies = true;
        append(&fault.explanation, " Which results those are changes with the thread count.");
    }
    return fault;
}

static fault_class class_of_rule(const rule_fault *followed, const class_tally *tally) {
    char *setting = setting_in(&followed->config.rules, followed->rule);
    fault_class fault = class_of_tally(tally, setting);
    fault.explanation = explain_rules(setting);
    if (followed->has_exceptions) {
        append(
            &fault.explanation,
            " Some results at the ends of the range, or under another fault, do not follow this.");
    }
    for (size_t i = 0; i < followed->also.count; i++) {
        words_add(&fault.also, followed->also.items[i]);
    }
    free(setting);
    return fault;
}

static char *joined_causes(const split *classes) {
    rule_set rules = 0;
    for (int i = 0; i < classes->rules->count; i++) {
        rules |= classes->tallies[i].count ? rule_bit(classes->rules->items[i].rule) : 0;
    }
    char *cause = rules ? cause_of_settings(rules, config_with(classes->rules, NULL)) : NULL;
    for (int i = classes->rules->count; i < classes->count; i++) {
        append(&cause, "%s%s", cause ? "," : "", classes->patterns[i]->cause);
    }
    return cause;
}

char *add_value_classes(const rerunner *rerun, const call_list *list, const rule_config *config,
                        rule_faults *rules, outcome *result) {
    function_points points = collect_points(list, config);
    leftover left = rules->count ? find_leftover(rerun, list, &points, config, rules)
                                 : find_rules_and_leftover(rerun, list, &points, config, rules);
    split *classes = allocate(1, sizeof *classes);
    classes->rules = rules;
    classes->left = &left;
    classes->points = &points;
    classes->class_of_place = points.items ? allocate((size_t)count_places(list), 1) : NULL;
    for (int i = 0; i < rules->count - 1; i++) {
        classes->wrong_under[i] = map_mismatches(list, &rules->items[i].config);
    }
    list_patterns(classes);
    each_mismatch(list, config, tally_in_class, classes);

    const class_tally *order[MOST_CLASSES];
    size_t count = order_worst_first(classes->tallies, classes->count, order);
    for (size_t i = 0; i < count; i++) {
        int at = (int)(order[i] - classes->tallies);
        fault_class fault = at < rules->count ? class_of_rule(&rules->items[at], order[i])
                                              : class_of_pattern(list, config, classes, at);
        bool by_size = order[i]->enlarged_count == order[i]->count ||
                       (at >= rules->count && classes->patterns[at]->feature == FEATURE_BIT(LONG));
        if (rerun && by_size && order[i]->enlarged_count && !fault.varies) {
            describe_sizes(rerun, at < rules->count ? config : config_with(rules, config),
                           order[i]->first_enlarged, &fault.explanation);
        }
        if (points.items) {
            describe_inputs(&points, classes->class_of_place, (uint8_t)(at + 1),
                            &fault.explanation);
        }
        add_wider_cause(&fault);
        outcome_add_class(result, &fault);
    }
    add_case_examples(order, count, result);
    char *cause = joined_causes(classes);
    for (int i = 0; i < rules->count - 1; i++) {
        free(classes->wrong_under[i]);
    }
    free(classes->class_of_place);
    free(classes);
    function_points_free(&points);
    leftover_free(&left);
    return cause;
}
