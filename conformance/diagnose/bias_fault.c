#include "bias_fault.h"

#include "described_formats.h"
#include "element.h"
#include "expected_values.h"
#include "fatal.h"
#include "redescribe.h"
#include "result_dtype.h"
#include "words.h"

#include <dtcheck/compute.h>
#include <stdlib.h>

enum { NEAR_BIASES = 8, LEAST_FOLLOWING = 2 };

typedef struct bias_search {
    const call_list *list;
    const rule_config *config;
    method_faults *faults;
    dt_description right; /* of the format in question */
    int e8m0_rounding;
    dt_description best;
    int64_t best_lead; /* of the results that follow it over those that do not */
} bias_search;

typedef struct support {
    int64_t following, contrary;
} support;

static bool involves(const dt_call *call, dt_dtype dtype) {
    bool found = call->out[0].dtype == dtype;
    for (int i = 0; i < dt_operation_of(call->op)->inputs; i++) {
        found = found || call->in[i].dtype == dtype;
    }
    return found;
}

static dt_dtype next_described(const dt_call *call, dt_dtype after) {
    dt_dtype dtype = dt_next_dtype(after < DT_DTYPE_END ? DT_DTYPE_END - 1 : after);
    while (dtype && !involves(call, dtype)) {
        dtype = dt_next_dtype(dtype);
    }
    return dtype;
}

bool has_described_format(const dt_call *call) {
    return next_described(call, DT_NO_DTYPE);
}

/* The backend may also round in another way, or overflow in another. A step of rounding must not
 * be mistaken for the whole difference. */
static bool follows(dt_dtype dtype, const void *actual, const void *given, const void *expected) {
    const unsigned past_range = IS_NAN | IS_INF | IS_EXTREME;
    return same_element(dtype, actual, given, true) ||
           ((classify(dtype, actual) & past_range) && (classify(dtype, given) & past_range)) ||
           (ulp_distance(dtype, actual, given) <= 1 && ulp_distance(dtype, given, expected) > 2);
}

static void compare_output(const bias_search *search, element_ref at, const void *outputs,
                           const void *right, int64_t start, bool names, support *count) {
    const expectation *stored = &at.call->expected[at.output];
    const dt_dtype dtype = dtype_at(at);
    const mark_set open = open_marks(search->config);
    for (int64_t end = dt_view_count(&at.call->args.out[at.output]); at.index < end; at.index++) {
        const int64_t place = start + place_in_call(at);
        const method_fault known = search->faults->at[place];
        const void *given = element_at(outputs, dtype, at.index);
        const void *expected = element_at(right, dtype, at.index);
        if (known > UNNAMED || (stored->marks && (stored->marks[at.index] & open)) ||
            same_element(dtype, given, expected, false)) {
            continue;
        }
        const bool fits = follows(dtype, actual_at(at), given, expected);
        count->following += fits && known == UNNAMED;
        count->contrary += !fits;
        if (names && fits) {
            name_place(search->faults, place, WRONG_BIAS);
        }
    }
}

static void compare_call(const bias_search *search, const dt_description *tried, test_call *call,
                         int64_t start, bool names, support *count) {
    const expected_values right = expected_under(call, search->config);
    /* As there, these two only widen a bound. */
    dt_rules rules = search->config->rules;
    rules.value[DT_RULE_ACCUMULATE] = DT_ACCUMULATE_WIDE;
    rules.value[DT_RULE_ACCUMULATOR] = DT_ACCUMULATOR_EXACT;
    rules.value[DT_RULE_E8M0_ROUNDING] = (uint8_t)search->e8m0_rounding;
    dt_call args = call->args;
    const int outputs = operation_of(call)->outputs;
    for (int i = 0; i < outputs; i++) {
        args.out[i].data = allocate(bytes_of(&args.out[i]) + 1, 1);
    }
    bool computed = right.of[0] && dt_redescribe(tried) && dt_compute(&args, &rules, NULL) == DT_OK;
    /* Results are compared as codes, and classed as the format that was tried has them. */
    for (int i = 0; i < outputs; i++) {
        if (computed) {
            compare_output(search, (element_ref){call, i, 0}, args.out[i].data, right.of[i], start,
                           names, count);
        }
        free(args.out[i].data);
    }
    dt_redescribe(&search->right);
}

static support compare_format(const bias_search *search, const dt_description *tried, bool names) {
    enum { ENOUGH_AGAINST = 64 };
    support count = {0};
    int64_t start = 0;
    for (size_t i = 0; i < search->list->count; i++) {
        test_call *call = search->list->items[i];
        /* A large product is too slow to compute again, and goes with the small ones. */
        if (call->enlargement) {
            for (int64_t at = 0, end = names ? count_places_of_call(call) : 0; at < end; at++) {
                name_place(search->faults, start + at, WRONG_BIAS);
            }
        } else if (count_places_of_call(call) &&
                   call->args.out[0].dtype == call->expected[0].dtype) {
            compare_call(search, tried, call, start, names, &count);
        }
        if (!names && count.contrary > count.following + ENOUGH_AGAINST) {
            break;
        }
        start += count_places_of_call(call);
    }
    return count;
}

static void try_format(bias_search *search, int bias, int specials) {
    dt_description tried = search->right;
    tried.bias = bias;
    tried.specials = specials;
    const support count =
        bias == search->right.bias ? (support){0} : compare_format(search, &tried, false);
    const int64_t lead = count.following - count.contrary;
    if (count.following >= LEAST_FOLLOWING && count.following >= 4 * count.contrary &&
        lead > search->best_lead) {
        search->best = tried;
        search->best_lead = lead;
    }
}

/* A kernel that was written for a standard format has its bias, and may have its specials too. */
static void try_formats(bias_search *search) {
    static const int all_specials[] = {DT_IEEE, DT_NAN_ONLY, DT_FNUZ, DT_FINITE, DT_P3109};
    const dt_description *right = &search->right;
    for (int bias = right->bias - NEAR_BIASES; bias <= right->bias + NEAR_BIASES; bias++) {
        try_format(search, bias, right->specials);
    }
    const int half = 1 << (right->exponent_bits - 1);
    for (int bias = half - 1; bias <= half; bias++) {
        try_format(search, bias, right->specials);
        for (size_t i = 0; i < sizeof all_specials / sizeof *all_specials; i++) {
            if (all_specials[i] != right->specials) {
                try_format(search, bias, all_specials[i]);
            }
        }
    }
}

static char *describe_best(const bias_search *search) {
    const dt_description *best = &search->best;
    char *text = format("Its results are those of %s with a bias of %d, not %d", best->name,
                        best->bias, search->right.bias);
    if (best->specials != search->right.specials) {
        append(&text, ", and with specials: %s", specials_name(best->specials));
    }
    dt_redescribe(best);
    if (dt_builtin_twin(best->dtype) != best->dtype) {
        append(&text, ", which is %s", dt_name(dt_builtin_twin(best->dtype)));
    }
    dt_redescribe(&search->right);
    append(&text, ".");
    return text;
}

static bool find_under(const call_list *list, const rule_config *config, method_faults *faults) {
    const dt_call *first = &list->items[0]->args;
    bias_search found = {0};
    for (dt_dtype dtype = DT_NO_DTYPE; (dtype = next_described(first, dtype));) {
        /* That choice was fitted to results that are a step off, so any value may be the true one.
         */
        const int fitted = config->rules.value[DT_RULE_E8M0_ROUNDING];
        for (int value = 0; value < dt_rule_of(DT_RULE_E8M0_ROUNDING)->value_count; value++) {
            bias_search search = {list,   config,
                                  faults, *dt_description_of(dtype),
                                  value,  .best_lead = found.best_lead};
            if (value == fitted || dt_is(first->out[0].dtype, DT_KIND_SCALE)) {
                try_formats(&search);
            }
            found = search.best_lead > found.best_lead ? search : found;
        }
    }
    if (found.best_lead) {
        compare_format(&found, &found.best, true);
        add_detail(faults, WRONG_BIAS, describe_best(&found));
    }
    return found.best_lead;
}

void find_bias_fault(const call_list *list, const rule_config *config, method_faults *faults) {
    /* Where most codes are subnormal, flushing may have been fitted to what the bias does. */
    if (!find_under(list, config, faults) && config->rules.value[DT_RULE_SUBNORMALS]) {
        rule_config keeping = *config;
        keeping.rules.value[DT_RULE_SUBNORMALS] = 0;
        find_under(list, &keeping, faults);
    }
}
