#include "random_bits_faults.h"

#include "call_list.h"
#include "causes.h"
#include "element.h"
#include "examples.h"
#include "names.h"
#include "odds_faults.h"

#include <stdlib.h>

enum { SAMPLE = 512 };

/* Counts the results that are one neighbour in the call, and the other in a later call that has the
 * same operands in other places. */
static int64_t count_changes(const rerunner *rerun, test_call *call, fault_class *fault) {
    enum { SHIFT = 64 };
    call_list again = {0};
    const int64_t count = SAMPLE - SHIFT;
    test_call *moved = add_cycle(&again, call, SHIFT, 1, &count);
    rerun->run(rerun->context, &again);
    neighbours found;
    bool has_run = find_neighbours(&call->args, &(dt_rules){0}, &found) && moved->status == DT_OK;
    int64_t changes = 0;
    for (int64_t i = 0; has_run && i < count; i++) {
        element_ref before = {call, 0, i + SHIFT}, after = {moved, 0, i};
        draw made;
        odds both = {0};
        if (find_draw(before, &found, &(rule_config){0}, &made)) {
            add_draw(&both, &made, 0);
            made.at = after;
            add_draw(&both, &made, 0);
        }
        if (both.draws == 2 && both.away == 1 && changes++ == 0 && !fault->examples.count) {
            shown_mismatch shown = {.found = {.at = after}};
            memcpy(shown.found.expected, actual_at(before), (size_t)dt_size(dtype_at(before)));
            fault->examples.items[fault->examples.count++] = describe_mismatch(&shown);
        }
    }
    neighbours_free(&found);
    call_list_free(&again);
    return changes;
}

char *add_own_generator_class(const rerunner *rerun, const call_list *list, outcome *result) {
    enum { MANY = 16 }; /* a generator changes about a third of the inexact results */
    if (!rerun || list->items[0]->args.op != DT_OP_CAST_STOCHASTIC) {
        return NULL;
    }
    fault_class fault = {.worst_ulps = 1, .varies = true};
    uint64_t tried = 0;
    for (size_t i = 0; i < list->count; i++) {
        test_call *call = list->items[i];
        uint64_t bit = UINT64_C(1) << call->args.bit_count;
        if (call->status == DT_OK && !(tried & bit) && !(call->views & ~VIEW_UNALIGNED) &&
            dt_view_count(&call->args.out[0]) >= SAMPLE) {
            int64_t changes = count_changes(rerun, call, &fault);
            fault.wrong += changes >= MANY ? changes : 0;
            tried |= bit;
        }
    }
    if (!fault.wrong) {
        class_free(&fault);
        return NULL;
    }
    rename_class(&fault, "own_generator",
                 copy_text("The same input and random bits give either neighbour, so it takes "
                           "random bits from elsewhere."));
    add_odds_class(result, &fault);
    return copy_text(fault.cause);
}

static bool collect(const odds *tally, void *context) {
    add_odds(context, tally);
    return true;
}

static size_t count_wrong(const odds_list *all) {
    size_t wrong = 0;
    for (size_t i = 0; i < all->count; i++) {
        wrong += !odds_fit(&all->items[i]);
    }
    return wrong;
}

void add_cast_odds_class(const call_list *list, const rule_config *given, const rule_faults *rules,
                         char **cause, outcome *result) {
    /* Under another bias a result is a neighbour only by chance, so its counts mean nothing. */
    if (list->items[0]->args.op != DT_OP_CAST_STOCHASTIC ||
        (*cause && strstr(*cause, "wrong_bias"))) {
        return;
    }
    rule_config config = rules->count ? rules->items[rules->count - 1].config : *given;
    const int followed = config.rules.value[DT_RULE_STOCHASTIC];
    config.rules.value[DT_RULE_STOCHASTIC] = given->rules.value[DT_RULE_STOCHASTIC];
    odds_list best = {0};
    bool is_declared = config.declared & DT_BY(STOCHASTIC);
    for (int value = 0; value < (is_declared ? 1 : dt_rule_of(DT_RULE_STOCHASTIC)->value_count);
         value++) {
        const rule_config tried =
            is_declared ? config : with_rule(config, DT_RULE_STOCHASTIC, value);
        odds_list all = {0};
        for (size_t i = 0; i < list->count; i++) {
            visit_cast_odds(list->items[i], &tried, collect, &all);
        }
        bool is_better = value == 0 || count_wrong(&all) < count_wrong(&best);
        free(is_better ? best.items : all.items);
        best = is_better ? all : best;
    }
    if (!all_odds_fit(&best)) {
        fault_class fault = class_of_odds(&best);
        if (followed != config.rules.value[DT_RULE_STOCHASTIC]) {
            char *setting = setting_text(DT_RULE_STOCHASTIC, followed);
            rename_class(&fault, setting, explain_rules(setting));
            free(setting);
        }
        append(cause, "%s%s", *cause ? "," : "", fault.cause);
        add_odds_class(result, &fault);
    }
    free(best.items);
}
