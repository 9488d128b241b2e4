#include "tally.h"

#include "compare.h"
#include "element.h"
#include "exact_results.h"
#include "fatal.h"
#include "own_function.h"
#include "single_element.h"
#include "words.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

tally *new_tally(dt_op op, dt_dtype dtype, const rule_config *config) {
    tally *totals = allocate(1, sizeof *totals);
    totals->op = op;
    totals->dtype = dtype;
    totals->result_dtype = op == DT_OP_OWN ? own_result_dtype() : dtype;
    totals->config = *config;
    totals->right_sample.stride = totals->wrong_sample.stride = 1;
    return totals;
}

/* The bits of a narrow dtype are the first bytes of a word, as on any little-endian machine. */
static test_call *add_call_of(const tally *totals, const point *points, int64_t count,
                              call_list *list) {
    const size_t size = (size_t)dt_size(totals->dtype);
    char *operands = reallocate(NULL, (size_t)count, 2 * size);
    dt_call args = dt_call_of(totals->op);
    for (int input = 0; input < dt_operation_of(totals->op)->inputs; input++) {
        args.in[input] = dt_dense_view(element_at(operands, totals->dtype, input * count),
                                       totals->dtype, 1, &count);
        for (int64_t i = 0; i < count; i++) {
            memcpy(element_at(args.in[input].data, totals->dtype, i), &points[i].inputs[input],
                   size);
        }
    }
    test_call *call = add_from_reference(list, &args);
    free(operands);
    dt_error error;
    if (allocate_outputs(call, &error) != DT_OK) {
        fatal("%s", error.message);
    }
    for (int64_t i = 0; i < count; i++) {
        memcpy(element_at(call->args.out[0].data, totals->result_dtype, i), &points[i].result,
               (size_t)dt_size(totals->result_dtype));
    }
    return call;
}

static void add_to_sample(even_sample *sample, const point *each) {
    sample->due -= each->weight;
    if (sample->due >= 0) {
        return;
    }
    if (sample->count == SAMPLE_SIZE) {
        for (size_t i = 0; i < SAMPLE_SIZE / 2; i++) {
            sample->items[i] = sample->items[2 * i];
        }
        sample->count = SAMPLE_SIZE / 2;
        sample->stride *= 2;
    }
    sample->items[sample->count++] = *each;
    sample->due = sample->stride - 1 + (sample->due + 1) % sample->stride;
}

static double first_input(const tally *totals, const point *each) {
    return part_value(totals->dtype, each->inputs, 0);
}

static void add_to_bin(tally *totals, const point *each, bool passes) {
    double input = first_input(totals, each);
    wrong_bin *bin = &totals->bins[isnan(input) ? NAN_BIN : error_bin_of(input)];
    bin->checked += each->weight;
    if (passes) {
        return;
    }
    if (!bin->wrong || input < first_input(totals, &bin->lowest)) {
        bin->lowest = *each;
    }
    if (!bin->wrong || input > first_input(totals, &bin->highest)) {
        bin->highest = *each;
    }
    bin->wrong += each->weight;
}

/* Multiplies by the weight what one element has added to a count. Returns whether it added. */
static bool weigh(int64_t *count, int64_t before, int64_t weight) {
    bool added = *count != before;
    *count += added ? weight - 1 : 0;
    return added;
}

static judgement add_point(tally *totals, element_ref at, const point *each) {
    error_stats *errors = &totals->errors;
    const int64_t measured = errors->measured, correctly_rounded = errors->correctly_rounded;
    const int64_t not_finite = errors->not_finite;
    const double max_ulp = errors->max_ulp, bound_used = errors->bound_used;
    single_element room;
    test_call *alone = isolate_element(&room, at);
    judgement found = {.passes = values_pass(alone, &totals->config, NULL, NULL)};
    measure_errors(errors, alone, &totals->config, true);
    found.is_measured = weigh(&errors->measured, measured, each->weight);
    found.is_correctly_rounded = weigh(&errors->correctly_rounded, correctly_rounded, each->weight);
    found.is_not_finite = weigh(&errors->not_finite, not_finite, each->weight);

    totals->checked += each->weight;
    totals->wrong += found.passes ? 0 : each->weight;
    totals->worst[0] = errors->max_ulp > max_ulp ? *each : totals->worst[0];
    totals->worst[1] = errors->bound_used > bound_used ? *each : totals->worst[1];
    if (found.passes && (classify(totals->result_dtype, &each->result) & IS_SUBNORMAL)) {
        totals->kept_subnormal = *each;
    }
    add_to_sample(found.passes ? &totals->right_sample : &totals->wrong_sample, each);
    add_to_bin(totals, each, found.passes);
    return found;
}

static void add_size_of_error(const tally *totals, element_ref at, judgement *found) {
    exact_result exact;
    if (found->is_measured && find_exact_result(at, &totals->config, &exact)) {
        double allowed = allowed_ulps(&exact, &totals->config.accuracy);
        found->ulps = error_in_ulps(&exact, part_value(dtype_at(at), actual_at(at), 0));
        found->bound_used = allowed > 0 ? found->ulps / allowed : 0;
    }
}

void judge_points(tally *totals, const point *points, int count, judgement *judged) {
    if (count == 0) {
        return;
    }
    call_list list = {0};
    test_call *call = add_call_of(totals, points, count, &list);
    for (element_ref at = {call, 0, 0}; at.index < count; at.index++) {
        judgement found = add_point(totals, at, &points[at.index]);
        if (judged) {
            add_size_of_error(totals, at, &found);
            judged[at.index] = found;
        }
    }
    call_list_free(&list);
}

/* In an order that mixes near and far inputs, so that no fault seems to belong to a position. */
static int compare_points(const void *one, const void *other) {
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    const point *a = one, *b = other;
    int input = a->inputs[0] == b->inputs[0];
    uint64_t x = a->inputs[input] * odd, y = b->inputs[input] * odd;
    return (x > y) - (x < y);
}

static int without_repeats(point *points, int count) {
    qsort(points, (size_t)count, sizeof *points, compare_points);
    int kept = 0;
    for (int i = 0; i < count; i++) {
        if (points[i].weight && (!kept || compare_points(&points[kept - 1], &points[i]) != 0)) {
            points[kept++] = points[i];
        }
    }
    return kept;
}

void add_sample_call(const tally *totals, call_list *list) {
    enum { LANES = 64, MOST = 2 * SAMPLE_SIZE + 3 + 2 * (ERROR_BINS + 1) + LANES };
    const even_sample *right = &totals->right_sample, *wrong = &totals->wrong_sample;
    point *points = allocate(MOST, sizeof *points), *end = points;
    memcpy(end, right->items, (size_t)right->count * sizeof *end);
    end += right->count;
    memcpy(end, wrong->items, (size_t)wrong->count * sizeof *end);
    end += wrong->count;
    *end++ = totals->worst[0];
    *end++ = totals->worst[1];
    *end++ = totals->kept_subnormal;
    for (int i = 0; i <= ERROR_BINS; i++) {
        *end++ = totals->bins[i].lowest;
        *end++ = totals->bins[i].highest;
    }
    int count = without_repeats(points, (int)(end - points));
    /* The results came from whole vectors, and a diagnosis runs them again. */
    while (right->count && count % LANES) {
        points[count] = right->items[count % right->count];
        count++;
    }
    if (count) {
        add_call_of(totals, points, count, list);
    }
    free(points);
}

/* Joins the bins from `*at` on for as long as each that has inputs has a wrong one. */
static wrong_bin next_interval(const tally *totals, int *at, bool joins_all) {
    wrong_bin joined = {0};
    for (; *at < ERROR_BINS; ++*at) {
        const wrong_bin *bin = &totals->bins[*at];
        if (bin->wrong) {
            joined.lowest = joined.wrong ? joined.lowest : bin->lowest;
            joined.highest = bin->highest;
            joined.wrong += bin->wrong;
        } else if (bin->checked && joined.wrong && !joins_all) {
            break;
        }
    }
    return joined;
}

char *describe_wrong_inputs(const tally *totals) {
    enum { MOST_INTERVALS = 4 };
    words parts = {0};
    for (int at = 0; at < ERROR_BINS;) {
        wrong_bin interval = next_interval(totals, &at, parts.count == MOST_INTERVALS - 1);
        double low = first_input(totals, &interval.lowest);
        double high = first_input(totals, &interval.highest);
        int digits = totals->dtype == DT_F64 ? 17 : 9;
        if (interval.wrong) {
            words_take(&parts, format("%" PRId64 " in [%.*g, %.*g]", interval.wrong, digits, low,
                                      digits, high));
        }
    }
    if (totals->bins[NAN_BIN].wrong) {
        words_take(&parts, format("%" PRId64 " at NaN", totals->bins[NAN_BIN].wrong));
    }
    char *joined = words_join(&parts, "; ");
    char *sentence =
        format("All wrong results, by %s: %s.",
               dt_operation_of(totals->op)->inputs > 1 ? "first input" : "input", joined);
    free(joined);
    words_free(&parts);
    return sentence;
}
