/* Finding the rule values under which all of a backend's output passes. This one search serves
 * choices, declared departures and diagnosis. */
#ifndef DTCHECK_RULE_SEARCH_H
#define DTCHECK_RULE_SEARCH_H

#include "test_call.h"

enum { MOST_SEARCH_SAMPLES = 64 };

/* Start one with `list` alone. There is nothing to free. */
typedef struct rule_search {
    const call_list *list;
    element_ref samples[MOST_SEARCH_SAMPLES]; /* elements that have failed under some rules */
    size_t sample_count;                      /* ever found; the oldest are overwritten */
    test_call *last_to_fail;                  /* likewise, where an element cannot run alone */
} rule_search;

/* The choices that the config leaves to the backend. */
rule_set free_choices(const call_list *list, const rule_config *config);

/* Whether every dtype and value passes under some value of each free choice. If so, `*config` gets
 * those values. */
bool resolve_choices(rule_search *search, rule_config *config);

/* The declared departures without which the output would not pass. */
rule_set departures_in_effect(rule_search *search, const rule_config *resolved);

/* The rules whose other values may be a cause. */
rule_set candidate_rules(const call_list *list, const rule_config *config);

/* Gets the rules that were changed, and the config that passes with them. */
typedef void cause_visitor(rule_set changed, const rule_config *passing, void *context);

/* Visits each smallest set, of one or two, of other rule values under which the output passes.
 * Returns whether there was any. If so, `*config` gets the choices that go with the first. */
bool find_rule_causes(rule_search *search, rule_config *config, cause_visitor *visit,
                      void *context);

#endif
