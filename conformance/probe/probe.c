#include "probe.h"

#include "element.h"
#include "exact_values.h"
#include "fitting.h"

#include <math.h>
#include <stdlib.h>

/* Scans start short, and grow only where their model fails at another length. */
enum { SCANS = 3 };
static const int64_t scan_lengths[SCANS] = {256, 1024, 4608};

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
        is_narrow(site->result) &&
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
static void settle_order_of_total(probe_state *state, const layouts *all, const hypothesis *exact) {
    enum { MULTIPLE = 32 }; /* of a length that any backend takes */
    const probe_result before = state->result;
    int64_t interval = before.best.model.promote_every;
    int64_t length = (4 * interval + MULTIPLE - 1) / MULTIPLE * MULTIPLE;
    three_terms sum = {length, {2 * interval, 3 * interval, 0}, 1};
    int bits;
    if (interval && (before.unsure & UNSURE_ORDER) && is_affordable(&before.site, length, false) &&
        scan_magnitudes(&state->backend, range_of(state), sum, &bits, &state->fitted)) {
        fit_layouts(state, all, exact);
        state->result = state->result.fit == FITS_ALL ? state->result : before;
    }
}

/* Terms that lie `gap` bits apart, or as far as the dtypes allow. */
static term_range range_with_gap(const probe_state *state, int gap) {
    term_range range = range_of(state);
    gap = clamped(gap, 1, range.high - range.low);
    int high = clamped(exponents_of(state->backend.site.result).highest + gap, range.low + gap,
                       range.high);
    return (term_range){high - gap, high};
}

/* The small term is just too small for the running sum, so that a kernel's f32 partial sums still
 * hold it. Against f32, it is also too small for the few more bits to which matrix units align. */
static bool scan_layouts(probe_state *state, hypothesis start, layouts *found) {
    enum { MARGIN = 3, UNIT_MARGIN = 11 };
    precision seen = state->result.seen;
    term_range range =
        range_with_gap(state, seen.kept + (seen.kept == F32_BITS ? UNIT_MARGIN : MARGIN));
    start.model.fraction_bits = (uint8_t)clamped(seen.kept, 1, DT_MAX_FRACTION_BITS);
    return find_layouts(&state->backend, range, state->result.length, &start, found) &&
           (!found->count || sample_alignment(state, found));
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
    if (seen.kept == seen.visible) {
        fit_without_scans(state, &exact);
        return;
    }
    layouts all = {0};
    if (seen.kept > 0 && scan_layouts(state, exact, &all) && all.count) {
        fit_layouts(state, &all, &exact);
        settle_order_of_total(state, &all, &exact);
    }
    if (result->fit == FITS_NOTHING) {
        result->best.model.block = common_block(&all);
        result->best.model.lanes = (uint16_t)(result->best.model.block < 2 ? all.lanes : 0);
    }
    free(all.items);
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
        if (i == 0 || state.result.fit >= best.fit) {
            best = state.result;
        }
        samples_free(&state.fitted);
        going = state.result.fit == FITS_SOME_LENGTHS && state.result.length == scan_lengths[i] &&
                i + 1 < SCANS && (i == 0 || state.result.failing_length > scan_lengths[i]) &&
                is_affordable(site, scan_lengths[i + 1], true) &&
                measure_precision(&state, scan_lengths[i + 1]);
        bool is_alike = state.result.seen.kept == best.seen.kept && best.best.model.block;
        state.known = is_alike ? &best.best : NULL;
    }
    best.varies = best.fit == FITS_NOTHING && !is_repeatable(&state);
    if (best.varies) {
        best.best.model = (dt_accumulator){0};
        measure_again(&state, &best.seen);
    }
    free_state(&state);
    return best;
}

static bool agrees(sample_set *samples, const probe_result *result) {
    switch (result->fit) {
    case FITS_MANY:
        return errs_as_f32(samples, &result->best);
    case FITS_MOST_RESULTS:
        return count_clear_misses(samples, &result->best, FRESH_SAMPLES / 4) <= FRESH_SAMPLES / 4;
    default:
        return result->fit > FITS_NOTHING && count_misses(samples, &result->best, 0) == 0;
    }
}

bool holds_at(call_runner runner, const probe_result *result, const probe_site *site) {
    enum { SHORT_LENGTH = 160 }; /* which is past the usual promotion */
    probe_state state = {{runner, *site}, *result, .seed = UINT32_MAX / 2};
    state.backend.site.scales = result->site.scales;
    int64_t length = site->op == DT_OP_SUM ? result->length : SHORT_LENGTH;
    add_random(&state, (random_sums){length, FRESH_SAMPLES, .cancel = true}, &state.fitted);
    bool holds = agrees(&state.fitted, result);
    free_state(&state);
    return holds;
}
