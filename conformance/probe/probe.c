#include "probe.h"

#include "exact_values.h"
#include "layouts.h"
#include "random_sums.h"

#include <math.h>
#include <stdlib.h>

enum { F32_BITS = 23 };

/* Scans start short, and grow only where their model fails at another length. A model is then tried
 * on sums of other lengths, of which one is odd; a backend may decline that. */
enum { SCANS = 3, CHECKS = 4 };
static const int64_t scan_lengths[SCANS] = {256, 1024, 4608};
static const int64_t check_lengths[CHECKS] = {75, 224, 1056, 4384};

enum { FITTED_SAMPLES = 64, PLAIN_SAMPLES = 12, CHECK_SAMPLES = 16, FRESH_SAMPLES = 48 };

typedef struct probe_state {
    probed_backend backend;
    probe_result result;       /* at the length being scanned */
    sample_set fitted;         /* of that length */
    sample_set checks[CHECKS]; /* by length */
    bool has_checks;
    uint64_t seed;
    size_t fewest; /* failed checks, or misses, of the best hypothesis so far */
} probe_state;

/* A large call is slow, and a small one gives few results. */
static bool is_affordable(const probe_site *site, int64_t length, bool to_scan) {
    enum { MOST_TERMS = 1 << 25, MOST_CALLS = 256 };
    int64_t results = site->m * site->n;
    return results * length <= MOST_TERMS && (!to_scan || length <= MOST_CALLS * results);
}

static bool add_random(probe_state *state, random_sums sums, sample_set *samples) {
    const precision *seen = &state->result.seen;
    sums.bits = seen->kept == seen->visible && seen->kept < F32_BITS ? F32_BITS : seen->kept;
    sums.seed = ++state->seed;
    operand_traits traits = state->result.operands;
    traits.narrow_range |= seen->may_be_narrow &&
                           seen->kept == dt_format_of(state->backend.site.result)->mantissa_bits;
    return sample_random_sums(&state->backend, &traits, sums, samples);
}

static term_range range_of(const probe_state *state) {
    return usable_terms(&state->backend.site, &state->result.operands);
}

/* Of three positions, some two are added first. The small term is at one of them in one of these
 * sums. Beside a large term of the other sign it keeps a bit more, so both signs are tried. */
static bool measure_precision(probe_state *state, int64_t length) {
    const probe_site *site = &state->backend.site;
    term_range range = range_of(state);
    precision *seen = &state->result.seen;
    seen->kept = seen->visible = range.high - range.low;
    seen->may_be_narrow =
        dt_size(site->result) < dt_size(DT_F32) &&
        (state->result.operands.narrow_range || range.high <= exponents_of(site->result).highest);
    for (int i = 0; i < 4; i++) {
        three_terms sum = {length, {i / 2, length - 1, 1 - i / 2}, i % 2 ? -1 : 1};
        int bits;
        if (!scan_magnitudes(&state->backend, range, sum, &bits, &state->fitted)) {
            return false;
        }
        seen->kept = bits < seen->kept ? bits : seen->kept;
    }
    return true;
}

static bool narrows_an_operand(const probe_site *site, const dt_rules *rules) {
    dt_call call = allocate_site_call(site, 1);
    bool narrows = dt_narrowed_operand(&call, rules, 0) || dt_narrowed_operand(&call, rules, 1);
    free_site_call(&call);
    return narrows;
}

/* Finds a form of scales that the backend takes, what it does to operands, and its precision. */
static bool start_probe(probe_state *state, const dt_rules *rules) {
    probe_site *site = &state->backend.site;
    probe_result *result = &state->result;
    site->scales = SCALES_PER_TENSOR;
    while (!test_range(&state->backend, &result->operands)) {
        if (site->op != DT_OP_SCALED_MATMUL || ++site->scales == SCALE_FORM_END) {
            return false;
        }
    }
    /* A narrowed operand would look as if it were cut, and its small values flushed. */
    bool narrows = narrows_an_operand(site, rules);
    result->operands.subnormals = narrows ? DT_KEEP_SUBNORMALS : result->operands.subnormals;
    if (!measure_precision(state, scan_lengths[0]) ||
        (!narrows && !test_operand_bits(&state->backend, result->seen.kept, &result->operands))) {
        return false;
    }
    result->site = *site;
    result->fit = FITS_NOTHING;
    result->best.rules = *rules;
    result->best.rules.value[DT_RULE_SUBNORMALS] = (uint8_t)result->operands.subnormals;
    result->best.rules.value[DT_RULE_ACCUMULATE] =
        is_tf32(&result->operands) ? DT_ACCUMULATE_TF32 : DT_ACCUMULATE_WIDE;
    return true;
}

/* Returns how many checks fail, and gives the shortest. It stops at `enough`. */
static size_t count_failed_checks(probe_state *state, const hypothesis *tried, size_t enough,
                                  int64_t *shortest) {
    for (int i = 0; !state->has_checks && i < CHECKS; i++) {
        if (is_affordable(&state->backend.site, check_lengths[i], false)) {
            add_random(state, (random_sums){check_lengths[i], CHECK_SAMPLES, .cancel = true},
                       &state->checks[i]);
        }
    }
    state->has_checks = true;
    size_t failed = 0;
    *shortest = 0;
    for (int i = 0; i < CHECKS && failed < enough; i++) {
        if (count_misses(&state->checks[i], tried, 0) && !failed++) {
            *shortest = check_lengths[i];
        }
    }
    return failed;
}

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
    return state->fewest > 0;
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

static void try_layouts(probe_state *state, const layouts *all, hypothesis start, bool exactly) {
    bool going = true;
    for (size_t i = 0; going && i < all->count; i++) {
        start.model = all->items[i];
        going = each_arithmetic(&state->backend.site, state->result.seen, start, exactly,
                                exactly ? keep_if_exact : keep_if_nearer, state);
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
        if (result->seen.kept < result->seen.visible || keep_if_exact(exact, state)) {
            try_layouts(state, all, *exact, true);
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
    if (inexact >= FEWEST_INEXACT) {
        try_layouts(state, all, *exact, false);
    }
}

/* Terms that align to more bits than the sum keeps show only where the pair cancels in their own
 * block. In a block of two, the running sum is the first of the pair. */
static bool sample_alignment(probe_state *state, const layouts *all) {
    int64_t length = state->result.length;
    int bits;
    bool ran = scan_magnitudes(&state->backend, range_of(state),
                               (three_terms){length, {0, 1, 2}, 1}, &bits, &state->fitted);
    for (size_t i = 0; i < all->count; i++) {
        int64_t next = 2 * (int64_t)(all->items[i].lanes ? all->items[i].lanes : 1);
        if (all->items[i].block == 2 && next + 1 < length) {
            three_terms sum = {length, {0, next, next + 1}, 1};
            return ran &&
                   scan_magnitudes(&state->backend, range_of(state), sum, &bits, &state->fitted);
        }
    }
    return ran;
}

/* Partial sums of few bits add up exactly in f32, whatever their order, and it takes four of them
 * to have two orders. */
static bool sample_order_of_total(probe_state *state, const layouts *all) {
    enum { MULTIPLE = 32 }; /* of a length that any backend takes */
    int64_t interval = all->items[0].promote_every;
    int64_t length = (4 * interval + MULTIPLE - 1) / MULTIPLE * MULTIPLE;
    if (interval == 0 || !is_affordable(&state->backend.site, length, false)) {
        return true;
    }
    int bits;
    three_terms sum = {length, {2 * interval, 3 * interval, 0}, 1};
    return scan_magnitudes(&state->backend, range_of(state), sum, &bits, &state->fitted);
}

/* Terms that lie `gap` bits apart, or as far as the dtypes allow. */
static term_range range_with_gap(const probe_state *state, int gap) {
    term_range range = range_of(state);
    gap = clamped(gap, 1, range.high - range.low);
    int high = clamped(exponents_of(state->backend.site.result).highest + gap, range.low + gap,
                       range.high);
    return (term_range){high - gap, high};
}

/* Against f32, the small term is also too small for the few more bits to which matrix units align.
 */
static bool scan_layouts(probe_state *state, hypothesis start, layouts *found) {
    enum { MARGIN = 3, UNIT_MARGIN = 11 };
    precision seen = state->result.seen;
    if (seen.kept == seen.visible) {
        *found = usual_layouts();
        return true;
    }
    int total_bits = state->backend.site.result == DT_F64 ? DT_MAX_FRACTION_BITS : F32_BITS;
    const term_range ranges[] = {
        range_with_gap(state, seen.kept + (seen.kept == F32_BITS ? UNIT_MARGIN : MARGIN)),
        range_with_gap(state, total_bits + MARGIN)};
    start.model.fraction_bits = (uint8_t)clamped(seen.kept, 1, DT_MAX_FRACTION_BITS);
    return find_layouts(&state->backend, ranges, state->result.length, &start, found) &&
           (!found->count ||
            (sample_alignment(state, found) && sample_order_of_total(state, found)));
}

/* The one block that all the layouts have, or 0. */
static uint16_t common_block(const layouts *all) {
    for (size_t i = 1; i < all->count; i++) {
        if (all->items[i].block != all->items[0].block) {
            return 0;
        }
    }
    return all->count ? all->items[0].block : 0;
}

/* The precision is measured, and `fitted` has its samples. */
static void fit_at_length(probe_state *state, int64_t length, dt_rules rules) {
    probe_result *result = &state->result;
    precision seen = result->seen;
    hypothesis exact = {rules, .in_f64 = seen.kept > F32_BITS && seen.kept < seen.visible &&
                                         result->site.result != DT_F64};
    result->length = length;
    result->best = exact;
    result->fit = FITS_NOTHING;
    layouts all = {0};
    if (seen.kept > 0 && scan_layouts(state, exact, &all) && all.count &&
        add_random(state, (random_sums){length, FITTED_SAMPLES, .cancel = true}, &state->fitted) &&
        add_random(state, (random_sums){length, PLAIN_SAMPLES, .cancel = false}, &state->fitted) &&
        !fit_exactly(state, &all, &exact)) {
        result->best.model.block = seen.kept < seen.visible ? common_block(&all) : 0;
        fit_nearly(state, &all, &exact);
    }
    if (result->fit == FITS_NOTHING && result->best.model.block < 2) {
        result->best.model.lanes = (uint16_t)all.lanes;
    }
    free(all.items);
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
    bool is_full = is_narrow || best->model.fraction_bits == F32_BITS;
    return ((cuts_terms || !is_full) && fits_all(state, finer) ? UNSURE_BITS : 0) |
           (best->model.order == DT_ORDER_SEQUENTIAL && fits_all(state, longer) ? UNSURE_BLOCK
                                                                                : 0) |
           ((cuts_terms || !is_narrow) && fits_all(state, rounded) ? UNSURE_ROUNDING : 0) |
           (fits_all(state, cut) ? UNSURE_CUTS : 0) |
           (!best->model.order && fits_all(state, ordered) ? UNSURE_ORDER : 0);
}

static bool is_repeatable(probe_state *state) {
    sample_set runs[2] = {0};
    uint64_t seed = state->seed;
    for (int i = 0; i < 2; i++) {
        state->seed = seed;
        add_random(state, (random_sums){scan_lengths[0], CHECK_SAMPLES, .cancel = true}, &runs[i]);
    }
    bool same = true;
    for (size_t i = 0; i < runs[0].count && i < runs[1].count; i++) {
        double first = runs[0].items[i]->actual, second = runs[1].items[i]->actual;
        same = same && (first == second || (isnan(first) && isnan(second)));
    }
    samples_free(&runs[0]);
    samples_free(&runs[1]);
    return same;
}

/* An order that changes may spare a small term by chance, so the fewest bits of several count. */
static void measure_again(probe_state *state, precision *seen) {
    enum { TIMES = 3 };
    for (int i = 0; i < TIMES && measure_precision(state, scan_lengths[0]); i++) {
        seen->kept = state->result.seen.kept < seen->kept ? state->result.seen.kept : seen->kept;
    }
}

static void free_state(probe_state *state) {
    samples_free(&state->fitted);
    for (int i = 0; i < CHECKS; i++) {
        samples_free(&state->checks[i]);
    }
}

probe_result probe_precision(call_runner runner, const probe_site *site, const dt_rules *rules) {
    probe_state state = {{runner, *site}, .result.site = *site};
    start_probe(&state, rules);
    free_state(&state);
    return state.result;
}

probe_result probe_site_fully(call_runner runner, const probe_site *site, const dt_rules *rules) {
    probe_state state = {{runner, *site}, .result.site = *site};
    bool going = start_probe(&state, rules);
    probe_result best = state.result;
    const dt_rules beside = best.best.rules;
    for (int i = 0; going; i++) {
        fit_at_length(&state, scan_lengths[i], beside);
        if (state.result.fit == FITS_ALL && state.result.best.model.block) {
            state.result.unsure = find_unsure_keys(&state);
        }
        if (i == 0 || state.result.fit >= best.fit) {
            best = state.result;
        }
        samples_free(&state.fitted);
        going = state.result.fit == FITS_SOME_LENGTHS && i + 1 < SCANS &&
                (i == 0 || state.result.failing_length > scan_lengths[i]) &&
                is_affordable(site, scan_lengths[i + 1], true) &&
                measure_precision(&state, scan_lengths[i + 1]);
    }
    best.varies = best.fit == FITS_NOTHING && !is_repeatable(&state);
    if (best.varies) {
        best.best.model = (dt_accumulator){0};
        measure_again(&state, &best.seen);
    }
    free_state(&state);
    return best;
}

bool holds_at(call_runner runner, const probe_result *result, const probe_site *site) {
    enum { SHORT_LENGTH = 160 }; /* which is past the usual promotion */
    probe_state state = {{runner, *site}, *result, .seed = UINT32_MAX / 2};
    state.backend.site.scales = result->site.scales;
    int64_t length = site->op == DT_OP_SUM ? result->length : SHORT_LENGTH;
    add_random(&state, (random_sums){length, FRESH_SAMPLES, .cancel = true}, &state.fitted);
    size_t allowed = result->fit == FITS_MOST_RESULTS ? FRESH_SAMPLES / 4 : 0;
    bool holds = result->fit > FITS_NOTHING &&
                 (allowed ? count_clear_misses : count_misses)(&state.fitted, &result->best,
                                                               allowed) <= allowed;
    free_state(&state);
    return holds;
}
