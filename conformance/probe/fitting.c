#include "fitting.h"

#include <stdlib.h>

/* One is odd, and a backend may decline it. */
static const int64_t check_lengths[CHECKS] = {75, 224, 1056, 4384};

enum { FITTED_SAMPLES = 64, PLAIN_SAMPLES = 12 };

void free_state(probe_state *state) {
    samples_free(&state->fitted);
    for (int i = 0; i < CHECKS; i++) {
        samples_free(&state->checks[i]);
    }
}

bool is_affordable(const probe_site *site, int64_t length, bool to_scan) {
    enum { MOST_TERMS = 1 << 25, MOST_CALLS = 256 };
    int64_t results = site->m * site->n;
    return results * length <= MOST_TERMS && (!to_scan || length <= MOST_CALLS * results);
}

bool add_random(probe_state *state, random_sums sums, sample_set *samples) {
    const precision *seen = &state->result.seen;
    sums.bits = seen->kept == seen->visible && seen->kept < F32_BITS ? F32_BITS : seen->kept;
    sums.seed = ++state->seed;
    operand_traits traits = state->result.operands;
    traits.narrow_range |= seen->may_be_narrow &&
                           seen->kept == dt_format_of(state->backend.site.result)->mantissa_bits;
    return sample_random_sums(&state->backend, &traits, sums, samples);
}

static void run_checks(probe_state *state) {
    for (int i = 0; !state->has_checks && i < CHECKS; i++) {
        if (is_affordable(&state->backend.site, check_lengths[i], false)) {
            add_random(state, (random_sums){check_lengths[i], CHECK_SAMPLES, .cancel = true},
                       &state->checks[i]);
        }
    }
    state->has_checks = true;
}

/* Returns how many checks fail, and gives the shortest. It stops at `enough`. */
static size_t count_failed_checks(probe_state *state, const hypothesis *tried, size_t enough,
                                  int64_t *shortest) {
    run_checks(state);
    size_t failed = 0;
    *shortest = 0;
    for (int i = 0; i < CHECKS && failed < enough; i++) {
        if (count_misses(&state->checks[i], tried, 0) && !failed++) {
            *shortest = check_lengths[i];
        }
    }
    return failed;
}

/* Other lengths tell layouts apart, so one arithmetic that fits is enough for each. */
static bool keep_if_exact(const hypothesis *tried, void *context) {
    probe_state *state = context;
    int64_t shortest = 0;
    size_t failed = count_misses(&state->fitted, tried, 0)
                        ? SIZE_MAX
                        : count_failed_checks(state, tried, state->fewest, &shortest);
    if (failed < state->fewest) {
        state->fewest = failed;
        state->result.best = *tried;
        state->result.fit = failed ? FITS_SOME_LENGTHS : FITS_ALL;
        state->result.failing_length = shortest;
    }
    return failed == SIZE_MAX;
}

static bool keep_if_nearer(const hypothesis *tried, void *context) {
    probe_state *state = context;
    size_t misses = count_clear_misses(&state->fitted, tried, state->fewest - 1);
    if (misses < state->fewest) {
        state->fewest = misses;
        state->result.best = *tried;
        state->result.fit = FITS_MOST_RESULTS;
    }
    return state->fewest > 0;
}

static void try_layouts(probe_state *state, const layouts *all, hypothesis start, bool thorough,
                        hypothesis_visitor *visit) {
    for (size_t i = 0; state->fewest > 0 && i < all->count; i++) {
        start.model = all->items[i];
        if (state->known) {
            start.rules = state->known->rules;
            start.model.fraction_bits = state->known->model.fraction_bits;
            start.model.rounding = state->known->model.rounding;
            start.model.cuts = state->known->model.cuts;
            keep_if_exact(&start, state);
            continue;
        }
        each_arithmetic(&state->backend.site, state->result.seen, start, thorough, visit, state);
    }
}

/* The hypothesis that fits is tried on sums that had no part in choosing it. If they refute it,
 * they join the others and the search starts again. */
static bool fit_exactly(probe_state *state, const layouts *all, const hypothesis *exact) {
    enum { MOST_SEARCHES = 3 };
    probe_result *result = &state->result;
    for (int i = 0; i < MOST_SEARCHES; i++) {
        result->fit = FITS_NOTHING;
        state->fewest = SIZE_MAX;
        try_layouts(state, all, *exact, false, keep_if_exact);
        if (result->fit == FITS_NOTHING && !state->known) {
            try_layouts(state, all, *exact, true, keep_if_exact);
        }
        if (result->fit == FITS_NOTHING ||
            !add_random(state, (random_sums){result->length, FRESH_SAMPLES, .cancel = true},
                        &state->fitted)) {
            break;
        }
        if (count_misses(&state->fitted, &result->best, 0) == 0) {
            return true;
        }
    }
    result->fit = FITS_NOTHING;
    result->best = *exact;
    return false;
}

static void fit_nearly(probe_state *state, const layouts *all, const hypothesis *exact) {
    enum { FEWEST_INEXACT = 16 };
    size_t inexact = count_misses(&state->fitted, exact, state->fitted.count);
    state->fewest = inexact / 4 + 1;
    /* Without a scan, a block of about the right length would come near enough. */
    bool has_scanned = state->result.seen.kept < state->result.seen.visible;
    if (inexact >= FEWEST_INEXACT && has_scanned && !state->known) {
        try_layouts(state, all, *exact, false, keep_if_nearer);
    }
}

static bool fits_all(probe_state *state, hypothesis tried) {
    int64_t shortest;
    return count_misses(&state->fitted, &tried, 0) == 0 &&
           count_failed_checks(state, &tried, 1, &shortest) == 0;
}

static unsigned find_unsure_keys(probe_state *state) {
    const hypothesis *best = &state->result.best;
    hypothesis finer = *best, longer = *best, rounded = *best, cut = *best, ordered = *best;
    ordered.model.order = DT_ORDER_PAIRWISE;
    finer.model.fraction_bits++;
    longer.model.block *= 2;
    rounded.model.rounding = !best->model.rounding;
    cut.model.cuts = best->model.cuts == DT_CUTS_TERMS ? DT_CUTS_SUM : DT_CUTS_TERMS;
    /* More bits than the running sum's dtype has, and its rounding, act on terms alone. */
    bool cuts_terms = best->model.cuts == DT_CUTS_TERMS;
    bool is_narrow = best->rules.value[DT_RULE_ACCUMULATE] == DT_ACCUMULATE_NARROW;
    bool is_plain = best->model.order == DT_ORDER_SEQUENTIAL && !best->model.f8_as_f16;
    bool is_full = is_narrow || best->model.fraction_bits == F32_BITS;
    return ((cuts_terms || !is_full) && fits_all(state, finer) ? UNSURE_BITS : 0) |
           (is_plain && fits_all(state, longer) ? UNSURE_BLOCK : 0) |
           ((cuts_terms || !is_narrow) && fits_all(state, rounded) ? UNSURE_ROUNDING : 0) |
           (fits_all(state, cut) ? UNSURE_CUTS : 0) |
           (!best->model.order && fits_all(state, ordered) ? UNSURE_ORDER : 0);
}

void fit_layouts(probe_state *state, const layouts *all, const hypothesis *exact) {
    probe_result *result = &state->result;
    random_sums cancelling = {result->length, FITTED_SAMPLES, .cancel = true};
    random_sums plain = {result->length, PLAIN_SAMPLES, .cancel = false};
    if (!add_random(state, cancelling, &state->fitted) ||
        !add_random(state, plain, &state->fitted)) {
        return;
    }
    if (!fit_exactly(state, all, exact)) {
        fit_nearly(state, all, exact);
    } else if (result->fit == FITS_ALL) {
        result->unsure = find_unsure_keys(state);
    }
}

static bool has_many_inexact(sample_set *samples, const hypothesis *exact) {
    return count_misses(samples, exact, samples->count / 4) > samples->count / 4;
}

/* A few errors of a loop that rounds may cancel by chance, and those of one that truncates do not.
 */
bool errs_as_f32(sample_set *samples, const hypothesis *exact) {
    enum { BY_CHANCE = 4 };
    hypothesis loop = {exact->rules,
                       .model = {.block = 1, .fraction_bits = F32_BITS, .cuts = DT_CUTS_SUM}};
    loop.model.rounding =
        has_many_inexact(samples, exact) ? DT_CUT_NEAREST_EVEN : DT_CUT_TOWARD_ZERO;
    return total_error(samples, NULL) <= BY_CHANCE * total_error(samples, &loop);
}

/* Where few results are inexact, some model would fit them by chance. So a model is sought only at
 * a length at which many are, and only if f32 does not explain them. */
void fit_without_scans(probe_state *state, const hypothesis *exact) {
    enum { WIDE_RANGE = 26 };
    probe_result *result = &state->result;
    add_random(state, (random_sums){result->length, PLAIN_SAMPLES, .cancel = false},
               &state->fitted);
    state->fewest = SIZE_MAX;
    keep_if_exact(exact, state);
    /* In a wide range, only a block as long as the scan can have hidden the loss. */
    if (result->fit == FITS_ALL || result->seen.visible >= WIDE_RANGE) {
        return;
    }
    run_checks(state);
    result->fit = FITS_MANY;
    for (int i = 0; i < CHECKS; i++) {
        if (errs_as_f32(&state->checks[i], exact)) {
            continue;
        }
        result->fit = FITS_NOTHING;
        if (has_many_inexact(&state->checks[i], exact)) {
            layouts usual = usual_layouts();
            result->length = check_lengths[i];
            fit_layouts(state, &usual, exact);
            free(usual.items);
            return;
        }
    }
}
