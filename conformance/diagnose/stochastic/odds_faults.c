#include "odds_faults.h"

#include "element.h"
#include "examples.h"
#include "fatal.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

void add_odds(odds_list *list, const odds *tally) {
    list->items = grow(list->items, list->count, sizeof *list->items);
    list->items[list->count++] = *tally;
}

typedef bool odds_test(const odds *tally);

static size_t count_where(const odds_list *list, odds_test *test, bool only_wrong) {
    size_t count = 0;
    for (const odds *each = list->items; each && each < list->items + list->count; each++) {
        count += !(only_wrong && odds_fit(each)) && test(each);
    }
    return count;
}

static bool holds_for_all(const odds_list *list, odds_test *test) {
    return count_where(list, test, false) == list->count;
}

bool all_odds_fit(const odds_list *list) {
    return holds_for_all(list, odds_fit);
}

static bool goes_one_way(const odds *tally) {
    return tally->is_pool || tally->away == 0 || tally->away == tally->draws;
}

static bool is_of_one_input(const odds *tally) {
    return !tally->is_pool;
}

bool is_never_random(const odds_list *list) {
    return count_where(list, is_of_one_input, true) && holds_for_all(list, goes_one_way);
}

static bool is_pinned(const odds *tally) {
    return tally->is_complete;
}

static bool is_any(const odds *tally) {
    return tally->draws;
}

static double error_of_count(const odds *tally) {
    return fabs((double)tally->away - tally->expected_away);
}

static int bit_count_of(const odds *tally) {
    return some_draw(tally)->at.call->args.bit_count;
}

/* The variants differ by one random value, so a chance may be off by that much. */
static bool fits_chance(const odds *tally, double chance) {
    double one_value = bit_count_of(tally) ? ldexp(1, -bit_count_of(tally)) : tally->slack;
    return tally->is_complete
               ? fabs((double)tally->away - chance * (double)tally->draws) <= 1
               : surprise_of(tally->draws, tally->away, chance, one_value) <= MOST_SURPRISE;
}

static bool is_inverted(const odds *tally) {
    return fits_chance(tally, 1 - tally->expected_away / (double)tally->draws);
}

static bool is_fair_coin(const odds *tally) {
    return fits_chance(tally, 0.5);
}

static bool is_within_one(const odds *tally) {
    return fits_chance(tally, tally->expected_away / (double)tally->draws);
}

/* The bits of a random value that a count needs: one fewer for each factor of two in it. */
static int bits_needed_for(double count, int bit_count) {
    for (; bit_count > 0 && fmod(count, 2) == 0; bit_count--) {
        count /= 2;
    }
    return bit_count;
}

/* Whatever the map, a result that depends on k of N bits has a count that 2^(N - k) divides. NULL
 * unless that explains each bit count that has a wrong count. */
static char *describe_unused_bits(const odds_list *list) {
    int used[33] = {0}, needed[33] = {0};
    bool is_wrong[33] = {false};
    for (const odds *each = list->items; each < list->items + list->count; each++) {
        int bits = bit_count_of(each);
        if (each->is_complete) {
            used[bits] = (int)fmax(used[bits], bits_needed_for((double)each->away, bits));
            needed[bits] = (int)fmax(needed[bits], bits_needed_for(each->expected_away, bits));
            is_wrong[bits] |= !odds_fit(each);
        }
    }
    words parts = {0};
    bool explains = true;
    for (int bits = 32; bits > 0; bits--) {
        /* Where a single input is all there is, its count may be even by chance. */
        explains = explains && (!is_wrong[bits] || used[bits] < needed[bits] || bits >= 20);
        if (is_wrong[bits] && used[bits] < needed[bits] && parts.count < 3) {
            words_take(&parts, format("%d of %d", used[bits], bits));
        }
    }
    char *joined = words_join(&parts, ", ");
    char *text = explains && parts.count
                     ? format("It uses too few of the random bits that it is given: %s.", joined)
                     : NULL;
    free(joined);
    words_free(&parts);
    return text;
}

enum { CUT, CENTRED, RAISED, FORMS, MOST_MODEL_BITS = 12 };

/* The surprise of all the counts if the fraction is first rounded to that many bits; inf if one of
 * them does not fit. */
static double surprise_with_bits(const odds_list *list, int bits, int form) {
    double total = 0;
    for (const odds *each = list->items; each < list->items + list->count; each++) {
        double steps = ldexp(some_draw(each)->fraction, bits);
        double kept = form == CUT ? floor(steps) : form == RAISED ? ceil(steps) : round(steps);
        double other = form == CENTRED ? ceil(steps - 0.5) : kept; /* a tie may go either way */
        double surprise = fmin(surprise_of(each->draws, each->away, ldexp(kept, -bits), 0),
                               surprise_of(each->draws, each->away, ldexp(other, -bits), 0));
        total += each->is_pool ? 0 : surprise > MOST_SURPRISE ? INFINITY : surprise;
    }
    return total;
}

/* For counts that are samples, and so show no factors. NULL if no count of bits fits. */
static char *describe_coarse_odds(const odds_list *list) {
    static const char *const forms[FORMS] = {"cut", "rounded", "rounded up"};
    double least = INFINITY;
    int best = 0;
    for (int model = FORMS; model < FORMS * (MOST_MODEL_BITS + 1); model++) {
        double surprise = surprise_with_bits(list, model / FORMS, model % FORMS);
        best = surprise < least ? model : best;
        least = fmin(least, surprise);
    }
    return best && count_where(list, is_of_one_input, true) && !count_where(list, is_pinned, true)
               ? format("It uses too few random bits, %d: its odds are those of the fraction %s to "
                        "a multiple of 2^-%d.",
                        best / FORMS, forms[best % FORMS], best / FORMS)
               : NULL;
}

static bool is_negative(const odds *tally) {
    return tally->place != IN_TAIL && some_draw(tally)->negative;
}

static bool is_positive(const odds *tally) {
    return tally->place != IN_TAIL && !some_draw(tally)->negative;
}

static bool is_subnormal(const odds *tally) {
    return tally->place != IN_TAIL && some_draw(tally)->subnormal;
}

static bool is_in_tail(const odds *tally) {
    return tally->place == IN_TAIL;
}

static bool is_in_view(const odds *tally) {
    return tally->place == IN_VIEW;
}

static bool is_at_top(const odds *tally) {
    const draw *one = some_draw(tally);
    return !tally->is_pool && (classify(dtype_at(one->at), &one->toward) & IS_EXTREME);
}

static const struct scope {
    odds_test *holds;
    const char *cause, *where;
} scopes[] = {
    {is_at_top, "biased_overflow", "above the largest finite number"},
    {is_in_tail, "biased_tail", "in the last few elements of a call"},
    {is_in_view, "biased_view", "in calls whose operands are not dense"},
    {is_subnormal, "biased_subnormal", "for results in the subnormal range"},
    {is_negative, "biased_negative", "for negative values"},
    {is_positive, "biased_positive", "for positive values"},
};

void rename_class(fault_class *fault, const char *cause, char *explanation) {
    free(fault->cause);
    free(fault->explanation);
    fault->cause = copy_text(cause);
    fault->explanation = explanation;
}

/* The pools of tails have all signs and ranges, so they may be wrong beside any scope. */
static bool name_scope(const odds_list *list, fault_class *fault) {
    size_t wrong = count_where(list, is_any, true), tails = count_where(list, is_in_tail, true);
    for (const struct scope *each = scopes; each < scopes + sizeof scopes / sizeof *each; each++) {
        size_t within = count_where(list, each->holds, true);
        if (within && (within == wrong || within + tails == wrong) &&
            !holds_for_all(list, each->holds)) {
            rename_class(
                fault, each->cause,
                format("It rounds away from zero with the wrong odds, only %s.", each->where));
            return true;
        }
    }
    return false;
}

static void name_odds(const odds_list *list, fault_class *fault) {
    bool takes_bits = bit_count_of(list->items);
    char *few_bits = NULL;
    if (is_never_random(list)) {
        rename_class(fault, takes_bits ? "ignores_random_bits" : "not_random",
                     copy_text(takes_bits ? "It ignores the random bits: each input has one result."
                                          : "Each input has one result, in every call."));
    } else if (holds_for_all(list, is_inverted)) {
        rename_class(
            fault, "inverted_odds",
            copy_text("It rounds away from zero as often as it should round toward zero."));
    } else if (holds_for_all(list, is_fair_coin)) {
        rename_class(fault, "biased",
                     copy_text("It picks each neighbour half the time, whatever the fraction."));
    } else if ((few_bits = describe_unused_bits(list)) || (few_bits = describe_coarse_odds(list))) {
        rename_class(fault, "too_few_random_bits", few_bits);
    } else if (name_scope(list, fault)) {
        return;
    } else if (takes_bits && holds_for_all(list, is_within_one)) {
        rename_class(fault, "count_off_by_one",
                     copy_text("The count of random values that round away is off by one: no one "
                               "of the variants a, b and c gives all of its counts."));
    } else {
        rename_class(fault, "biased", copy_text("It rounds away from zero with the wrong odds."));
    }
}

/* One of the results that went the way that was taken too often. */
static example example_of(const odds *tally) {
    bool too_many = (double)tally->away > tally->expected_away;
    const draw *one = &tally->first[too_many];
    shown_mismatch shown = {
        .found = {.at = one->at, .expected = {too_many ? one->toward : one->away}}};
    example made = describe_mismatch(&shown);
    free(made.context);
    made.context =
        format("%s %.9g of an ulp past the neighbour toward zero; %" PRId64 " of %s%" PRId64
               " %s round away, where %s%.*f should",
               tally->is_pool ? "among results about" : "it is", one->fraction, tally->away,
               tally->is_complete ? "all " : "", tally->draws,
               tally->is_complete ? "random values" : "draws", tally->is_complete ? "" : "about ",
               !tally->is_complete, tally->expected_away);
    return made;
}

/* A pinned count says most, and a pool least. */
static double weight_of(const odds *tally) {
    return error_of_count(tally) / (double)tally->draws + 2 * tally->is_complete - tally->is_pool;
}

fault_class class_of_odds(const odds_list *list) {
    fault_class fault = {.worst_ulps = 1, .varies = !bit_count_of(list->items)};
    const odds *worst[MAX_EXAMPLES] = {0};
    for (const odds *each = list->items; each < list->items + list->count; each++) {
        const odds *placed = odds_fit(each) ? NULL : each;
        fault.wrong += placed ? (int64_t)ceil(error_of_count(each)) : 0;
        for (int i = 0; placed && i < MAX_EXAMPLES; i++) {
            if (!worst[i] || weight_of(placed) > weight_of(worst[i])) {
                const odds *moved = worst[i];
                worst[i] = placed;
                placed = moved;
            }
        }
    }
    for (int i = 0; i < MAX_EXAMPLES && worst[i]; i++) {
        fault.examples.items[fault.examples.count++] = example_of(worst[i]);
    }
    name_odds(list, &fault);
    return fault;
}

void add_odds_class(outcome *result, const fault_class *fault) {
    for (int i = 0; i < fault->examples.count && result->examples.count < MAX_EXAMPLES; i++) {
        const example *from = &fault->examples.items[i];
        example *to = &result->examples.items[result->examples.count++];
        *to = (example){{0},
                        copy_text(from->expected),
                        copy_text(from->actual),
                        copy_text(from->where),
                        copy_text(from->context)};
        for (size_t j = 0; j < from->inputs.count; j++) {
            words_add(&to->inputs, from->inputs.items[j]);
        }
    }
    result->wrong += fault->wrong;
    outcome_add_class(result, fault);
}
