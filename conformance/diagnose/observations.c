#include "observations.h"

#include "element.h"
#include "expected_values.h"
#include "names.h"
#include "signature.h"

#include <math.h>
#include <stdlib.h>

static mark_set marks_of(const call_list *list) {
    mark_set marks = 0;
    for (size_t i = 0; i < list->count; i++) {
        marks |= list->items[i]->status == DT_UNSUPPORTED ? 0 : list->items[i]->marks;
    }
    return marks;
}

/* int_matmul shows in the result dtype, so the pack marks no element for it. */
static bool shows_matmul_choice(const call_list *list) {
    const test_call *first = list->items[0];
    return (operation_of(first)->rules & DT_BY(INT_MATMUL)) && first->expected[0].dtype == DT_I32 &&
           first->args.in[0].dtype != DT_I32;
}

void observe_choices(const call_list *list, const rule_config *resolved, outcome *result) {
    rule_set shown = marks_of(list) | (shows_matmul_choice(list) ? DT_BY(INT_MATMUL) : 0);
    rule_set choices = rules_of_calls(list) & rules_that_are(DT_CHOICE);
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        bool needed = resolved->rules.value[rule] && !(resolved->declared & rule_bit(rule));
        if ((choices & rule_bit(rule)) && ((shown & rule_bit(rule)) || needed)) {
            words_take(&result->choices, setting_text(rule, resolved->rules.value[rule]));
        }
    }
}

/* Whether no part is zero in both elements with different signs. */
static bool zero_signs_match(dt_dtype dtype, const void *actual, const void *expected) {
    bool match = true;
    for (int part = 0; part < parts_of(dtype); part++) {
        double a = part_value(dtype, actual, part), b = part_value(dtype, expected, part);
        match = match && (a != 0 || b != 0 || !signbit(a) == !signbit(b));
    }
    return match;
}

static bool marked_elements_match(const test_call *call, mark_set mark, const rule_config *config) {
    expected_values expected = expected_under(call, config);
    bool match = expected.of[0];
    for (int output = 0; match && output < operation_of(call)->outputs; output++) {
        const dt_view *out = &call->args.out[output];
        const mark_set *marks = call->expected[output].marks;
        for (int64_t i = 0, count = dt_view_count(out); match && marks && i < count; i++) {
            /* An element that is open anyway says nothing about a rule. */
            bool counts = (marks[i] & mark) && (mark == MARK_OPEN || !(marks[i] & MARK_OPEN));
            const void *actual = element_at(out->data, out->dtype, i);
            const void *given = element_at(expected.of[output], out->dtype, i);
            /* The rounding error of a bounded element is not a sign of zero. */
            bool signs_only = mark == DT_BY(ZERO_SIGN) && (marks[i] & MARK_BOUNDED);
            match = !counts || (signs_only ? zero_signs_match(out->dtype, actual, given)
                                           : same_element(out->dtype, actual, given, false));
        }
    }
    return match;
}

/* "error", "different", or NULL where the marked elements are just what the config gives. */
static const char *difference(const call_list *list, mark_set mark, const rule_config *config) {
    const char *seen = NULL;
    for (size_t i = 0; i < list->count && !seen; i++) {
        const test_call *call = list->items[i];
        if (!(call->marks & mark) || call->status == DT_UNSUPPORTED) {
            continue;
        }
        if (call->status != DT_OK) {
            /* The reference refuses a scalar out of range too. */
            seen = call->may_refuse || (call->views & VIEW_OVERLAP) ? NULL : "error";
        } else if (!marked_elements_match(call, mark, config)) {
            seen = "different";
        }
    }
    return seen;
}

static const char *value_seen(const call_list *list, dt_rule rule, const rule_config *resolved) {
    const char *seen = NULL;
    for (int value = 0; value < dt_rule_of(rule)->value_count; value++) {
        rule_config tried = with_rule(*resolved, rule, value);
        seen = difference(list, rule_bit(rule), &tried);
        if (!seen) {
            return dt_rule_of(rule)->values[value];
        }
    }
    return seen;
}

void observe_open(const call_list *list, const rule_config *resolved, outcome *result) {
    mark_set marks = marks_of(list);
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        if (marks & rules_that_are(DT_OPEN) & rule_bit(rule)) {
            words_take(&result->open,
                       format("%s=%s", dt_rule_of(rule)->name, value_seen(list, rule, resolved)));
        }
    }
    if (marks & MARK_OPEN) {
        const char *seen = difference(list, MARK_OPEN, resolved);
        words_take(&result->open, format("other=%s", seen ? seen : "reference"));
    }
}

void observe_dtypes(const call_list *list, outcome *result) {
    for (size_t i = 0; i < list->count; i++) {
        const test_call *call = list->items[i];
        if (call->status == DT_OK || call->refused) {
            char *text =
                signature_text(&call->args, call->refused ? DT_NO_DTYPE : call->args.out[0].dtype);
            words_add_once(&result->dtypes, text);
            free(text);
        }
    }
}
