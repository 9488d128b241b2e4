#include "pattern.h"

#include "base_rates.h"
#include "call_list.h"
#include "names.h"

#include <math.h>
#include <stdlib.h>

typedef struct pattern_row {
    feature_set feature;
    const char *cause;
    const char *sentence;
} pattern_row;

/* In each table the first row that matches is reported, so the narrower come first. */
static const pattern_row position_patterns[] = {
    {FEATURE_BIT(EMPTY), "empty", "Wrong only on empty operands."},
    {FEATURE_BIT(ZERO_D), "zero_d", "Wrong only with a 0-d operand."},
    {VIEW_OVERLAP, "overlap", "Wrong only where the output overlaps an input of another layout."},
    {VIEW_IN_PLACE, "in_place", "Wrong only when the output shares memory with an input."},
    {VIEW_BROADCAST, "broadcast", "Wrong only when an operand is broadcast or has a stride of 0."},
    {VIEW_REVERSED, "reversed", "Wrong only on views with a negative stride."},
    {VIEW_TRANSPOSED, "transposed", "Wrong only on transposed views."},
    {VIEW_STRIDED_OUTPUT, "strided_output", "Wrong only when the output is strided."},
    {VIEW_STRIDED, "strided", "Wrong only on strided views."},
    {VIEW_UNALIGNED, "unaligned", "Wrong only when an operand starts off a 64-byte boundary."},
    {FEATURE_BIT(HIGH_RANK), "high_rank", "Wrong only at rank 5 and above."},
    {FEATURE_BIT(SHORT_BLOCK), "short_block", "Wrong only in a last block that is short."},
    {FEATURE_BIT(OUTER_AXIS), "outer_axis", "Wrong only along an axis that is not the last."},
    {FEATURE_BIT(LONG), "long", "Wrong only in calls of 4096 elements or more."},
    {FEATURE_BIT(TAIL), "tail",
     "Wrong only in or with a tail: what is left of a row after its last whole 64 elements."},
    {0},
};

static const pattern_row value_patterns[] = {
    {FEATURE_BIT(ZERO_SIGN), "sign_of_zero", "Only the sign of a zero is wrong."},
    {FEATURE_BIT(HIGH_BITS), "high_bits", "Only the unused high bits of a byte are wrong."},
    {FEATURE_BIT(TIE), "ties", "Wrong only on exact ties, which it breaks the other way."},
    {FEATURE_BIT(NAN_LOST), "nan_lost", "Wrong only where it gives a number and NaN is expected."},
    {FEATURE_BIT(NAN_INPUT), "nan_inputs", "Wrong only where an input is NaN."},
    {FEATURE_BIT(NONFINITE_INPUT), "nonfinite_inputs", "Wrong only where an input is inf or NaN."},
    {FEATURE_BIT(SUBNORMAL), "subnormal", "Wrong only where an input or the result is subnormal."},
    {FEATURE_BIT(OVERFLOW), "overflow",
     "Wrong only where the result is at or past the end of its range."},
    {FEATURE_BIT(NEAR_TIE), "near_ties", "Wrong only within a quarter of a step of a tie."},
    {FEATURE_BIT(BLOCK_SCALE), "block_scale", "Wrong only in blocks whose scale is wrong."},
    {FEATURE_BIT(SCALAR_RANGE), "scalar_range",
     "Wrong only with a host scalar that the tensor's dtype does not hold."},
    {FEATURE_BIT(ABOVE_2_53), "above_2^53",
     "Wrong only on integers above 2^53, which f64 does not hold."},
    {FEATURE_BIT(ABOVE_2_31), "above_2^31", "Wrong only on integers from 2^31 up in magnitude."},
    {FEATURE_BIT(ABOVE_2_24), "above_2^24",
     "Wrong only on integers above 2^24, which f32 does not hold."},
    {FEATURE_BIT(ZERO_INPUT), "zero_inputs", "Wrong only where an input is zero."},
    {FEATURE_BIT(ZERO_RESULT), "zero_results", "Wrong only where zero is expected."},
    {FEATURE_BIT(NEGATIVE_INPUT), "negative_inputs", "Wrong only where an input is negative."},
    {FEATURE_BIT(ZERO_POINT), "zero_point", "Wrong only where the zero point is not 0."},
    {FEATURE_BIT(SCALAR_FIRST), "scalar_first",
     "Wrong only when the host scalar is the first operand."},
    {FEATURE_BIT(SCALAR_SECOND), "scalar_second",
     "Wrong only when the host scalar is the second operand."},
    {0},
};

static const pattern_row unwritten = {0, "not_written", "Some of the output is never written."};
static const pattern_row in_body = {
    0, "body", "The first mismatch repeats in a whole vector, but not in a call of one element."};
static const pattern_row by_position = {
    0, "position", "The first mismatch does not repeat in a dense call of that input alone."};

/* The greatest chance of a coincidence at which a pattern is still named. Where running an input
 * again has shown that its position matters, it is enough that some element lacks the feature. */
static const double UNLIKELY = 0.101, NOT_CERTAIN = 0.999;

typedef struct pattern_search {
    const rerunner *rerun;
    const rule_config *config;
    const mismatch_stats *stats;
    base_rates rates;
} pattern_search;

static const pattern_row *first_match(const pattern_row *table, const pattern_search *search,
                                      feature_set among, double most_chance) {
    for (; table->feature; table++) {
        if ((search->stats->common & among & table->feature) &&
            chance_of_sharing(&search->rates, table->feature, search->stats) <= most_chance) {
            return table;
        }
    }
    return NULL;
}

/* Runs the one call in `again`, and frees it. */
static bool passes(const pattern_search *search, call_list *again) {
    search->rerun->run(search->rerun->context, again);
    test_call *only = again->items[0];
    bool passed = only->status == DT_OK && values_pass(only, search->config, NULL, NULL);
    call_list_free(again);
    return passed;
}

static bool passes_repeated(const pattern_search *search, int64_t count) {
    call_list again = {0};
    add_repeat(&again, search->stats->samples[0].at, count);
    return passes(search, &again);
}

enum { VECTOR = 64, TWO_VECTORS = 128 };

/* The first wrong input in a short call, with its own lane and neighbours, and its tail if any. */
static bool passes_in_excerpt(const pattern_search *search) {
    element_ref at = search->stats->samples[0].at;
    int64_t first = at.index < VECTOR ? 0 : (at.index / VECTOR - 1) * VECTOR;
    int64_t left = dt_view_count(&at.call->args.out[0]) - first;
    int64_t count = left < TWO_VECTORS ? left : TWO_VECTORS;
    call_list again = {0};
    test_call *excerpt = add_like(&again, at.call, 1, &count);
    for (int64_t i = 0; i < count; i++) {
        copy_elements(excerpt, i, at.call, first + i, 1);
    }
    return passes(search, &again);
}

/* Hard values may lie in a tail or a long call by chance, so first test whether the position
 * matters at all. */
static const pattern_row *position_by_experiment(const pattern_search *search) {
    if (!passes_repeated(search, TWO_VECTORS)) {
        /* A 0-d operand stays 0-d when it is repeated. */
        return passes_repeated(search, 1)
                   ? &in_body
                   : first_match(position_patterns, search, FEATURE_BIT(ZERO_D), UNLIKELY);
    }
    const feature_set length = FEATURE_BIT(LONG) | FEATURE_BIT(TAIL);
    const pattern_row *row = first_match(position_patterns, search, ~length, NOT_CERTAIN);
    if (!row && (search->stats->common & FEATURE_BIT(LONG)) && passes_in_excerpt(search)) {
        row = first_match(position_patterns, search, FEATURE_BIT(LONG), INFINITY);
    }
    row = row ? row : first_match(position_patterns, search, FEATURE_BIT(TAIL), NOT_CERTAIN);
    return row ? row : &by_position;
}

/* For an element that cannot run alone. Of two patterns, the rarer one says more. */
static const pattern_row *position_by_features(const pattern_search *search,
                                               const pattern_row *values) {
    const pattern_row *row = first_match(position_patterns, search, UINT64_MAX, UNLIKELY);
    return row && (!values || is_rarer(&search->rates, row->feature, values->feature)) ? row : NULL;
}

/* A backend may follow a rule value in one kernel and not in the next. */
static void describe_partial_rule(const call_list *list, const pattern_search *search,
                                  char **explanation) {
    enum { TOO_FEW = 8 }; /* some rounding explains any one error of an ulp */
    const mismatch_stats *stats = search->stats;
    rule_set rules = search->rates.pointwise && stats->count > TOO_FEW ? rules_of_calls(list) : 0;
    rules &= ~DT_BY(PROMOTION);
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        for (int value = 0; (rules & rule_bit(rule)) && value < dt_rule_of(rule)->value_count;
             value++) {
            rule_config tried = with_rule(*search->config, rule, value);
            if (count_passing_samples(stats, &tried) == stats->sample_count &&
                count_common_mismatches(list, search->config, &tried) == 0) {
                char *setting = setting_text(rule, value);
                append(explanation, " Every wrong result is what %s gives.", setting);
                free(setting);
                return;
            }
        }
    }
}

static void describe_size(const mismatch_stats *stats, char **explanation) {
    element_ref first = stats->samples[0].at;
    dt_dtype dtype = dtype_at(first);
    if (isfinite(stats->worst_ulps) && stats->worst_ulps > 0) {
        append(explanation, " The worst error is %.6g%s.", stats->worst_ulps,
               dt_is(dtype, DT_FLOATS | DT_KIND_COMPLEX) ? " ulp" : "");
    }
}

pattern find_pattern(const rerunner *rerun, const call_list *list, const rule_config *config,
                     const mismatch_stats *stats) {
    const pattern_search search = {rerun, config, stats, measure_base_rates(list)};
    /* In place, a result that was read back too late can be just what was there before. */
    bool written = !(stats->common & FEATURE_BIT(UNWRITTEN)) || (stats->common & VIEW_IN_PLACE);
    const pattern_row *values = first_match(value_patterns, &search, UINT64_MAX, UNLIKELY);
    const pattern_row *rows[] = {written ? NULL : &unwritten,
                                 search.rates.pointwise && rerun
                                     ? position_by_experiment(&search)
                                     : position_by_features(&search, values),
                                 values};
    pattern named = {0};
    for (size_t i = 0; i < sizeof rows / sizeof(pattern_row *); i++) {
        if (rows[i]) {
            append(&named.explanation, "%s%s", named.specific ? " " : "", rows[i]->sentence);
            named.cause = named.specific ? named.cause : rows[i]->cause;
            named.specific = true;
        }
    }
    if (!named.specific) {
        named.cause = stats->worst_ulps <= 1 ? "off_by_one" : "wrong_values";
        named.explanation = copy_text("No rule value or pattern explains all of the mismatches.");
    }
    if (written) {
        describe_partial_rule(list, &search, &named.explanation);
        describe_size(stats, &named.explanation);
    }
    return named;
}
