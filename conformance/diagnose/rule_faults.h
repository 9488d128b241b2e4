/* Finding the rule values that a backend follows in place of those of its profile. */
#ifndef DTCHECK_RULE_FAULTS_H
#define DTCHECK_RULE_FAULTS_H

#include "element_features.h"
#include "rerunner.h"
#include "rule_search.h"
#include "words.h"

enum { MOST_RULE_FAULTS = 4 };

typedef struct rule_fault {
    dt_rule rule;
    rule_config config;   /* with this value, and those before it */
    feature_set features; /* that nearly all the mismatches which it explains have */
    bool has_exceptions;  /* some results are not what this value gives */
    bool needs_size;      /* all that it explains are in enlarged calls */
    words also;           /* settings that do as well */
} rule_fault;

typedef struct rule_faults {
    rule_fault items[MOST_RULE_FAULTS];
    int count;
    words causes; /* where they reproduce all of the output: their cause, and any that is as good */
} rule_faults;

/* The values of `rules`, each as "RULE=VALUE"; and the same joined by commas. */
words settings_of(rule_set rules, const rule_config *config);
char *cause_of_settings(rule_set rules, const rule_config *config);

/* One or two values that reproduce all of the output, if there are any. If so, `*config` gets the
 * choices that go with them. */
rule_faults find_exact_rules(rule_search *search, rule_config *config);

/* Values of rules other than `banned`, which each explain some of the mismatches, and which the
 * output contradicts only where another fault may be at work. `rerun` may be NULL. */
rule_faults find_partial_rules(const rerunner *rerun, const call_list *list,
                               const rule_config *config, rule_set banned);

void rule_faults_free(rule_faults *faults);

#endif
