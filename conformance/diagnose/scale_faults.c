#include "scale_faults.h"

#include "call_list.h"
#include "dense_copy.h"
#include "fatal.h"
#include "mismatch_groups.h"
#include "rounding_evidence.h"
#include "scale_misreadings.h"
#include "words.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { OF_A = 1, OF_B = 2, OF_BOTH = OF_A | OF_B };

typedef struct hypothesis {
    const misreading *how;
    unsigned operands;
} hypothesis;

/* A few rows and columns of a call's output, which take in its first mismatch if it has one. */
typedef struct sample {
    const test_call *call; /* NULL if it has no terms or no results */
    int64_t first[2], count[2];
    feature_set granularity;
    bool fails;
} sample;

static sample sample_of(const test_call *call, const uint8_t *wrong) {
    static const int64_t most[] = {2, 8};
    const int64_t *shape = call->args.out[0].shape, places = count_places_of_call(call);
    int64_t index = 0;
    while (index < places && !wrong[index]) {
        index++;
    }
    if (!places || !call->args.in[0].shape[1]) {
        return (sample){0};
    }
    sample made = {call, .granularity = granularity_of(&call->args), .fails = index < places};
    /* The last results have the scales that are furthest from the first. */
    index = made.fails ? index : places - 1;
    for (int axis = 0; axis < 2; axis++) {
        int64_t line = axis ? index % shape[1] : index / shape[1];
        made.count[axis] = shape[axis] < most[axis] ? shape[axis] : most[axis];
        made.first[axis] =
            line + made.count[axis] < shape[axis] ? line : shape[axis] - made.count[axis];
    }
    return made;
}

enum { CHANGED = 1, OUT_OF_RANGE = 2 };

/* Gives `args` the sample's part of an operand, with f32 scales that the caller frees. Returns
 * what the hypothesis does to any of them. */
static unsigned take_operand(dt_call *args, const sample *part, hypothesis tried, int operand) {
    scale_ref at = {&part->call->args, operand, 0, 0};
    dt_view *values = &args->in[operand], *scales = &args->in[2 + operand];
    values->data =
        element_at(values->data, values->dtype, part->first[operand] * values->strides[operand]);
    values->shape[operand] = part->count[operand];

    int64_t shape[2];
    shape[operand] = part->count[operand];
    shape[1 - operand] = count_blocks(at);
    float *read = allocate((size_t)(shape[0] * shape[1]), sizeof *read);
    *scales = dt_dense_view(read, DT_F32, 2, shape);
    unsigned effects = 0;
    for (int64_t i = 0; i < shape[0] * shape[1]; i++) {
        at.line = part->first[operand] + (operand ? i % shape[1] : i / shape[1]);
        at.block = operand ? i / shape[1] : i % shape[1];
        double scale = given_scale(at),
               taken = tried.operands >> operand & 1 ? tried.how->read(at) : scale;
        bool changed = taken != scale && !(isnan(taken) && isnan(scale));
        bool fits = !(fabs(taken) > FLT_MAX || (taken != 0 && fabs(taken) < FLT_MIN));
        read[i] = (float)(fits ? taken : scale);
        effects |= !changed ? 0 : fits ? CHANGED : OUT_OF_RANGE;
    }
    return effects;
}

/* A scale that leaves the range of f32 may give any result. */
typedef enum evidence { NO_EVIDENCE, ANY_RESULT, FOR, AGAINST } evidence;

static evidence test_on(const sample *part, hypothesis tried, const rule_config *config) {
    dt_call args = part->call->args;
    const dt_view actual = args.out[0];
    memset(args.out, 0, sizeof args.out);
    unsigned effects = take_operand(&args, part, tried, 0);
    effects |= take_operand(&args, part, tried, 1);
    evidence found = (effects & OUT_OF_RANGE) && part->fails ? ANY_RESULT : NO_EVIDENCE;
    /* A fault of the last rounding looks like a rounded scale, but needs no such scale. */
    if (!effects && part->fails && tried.how->named == &scale_patterns[SCALES_ROUNDED]) {
        found = AGAINST;
    }
    if (effects == CHANGED) {
        call_list again = {0};
        test_call *made = add_from_reference(&again, &args);
        if (allocate_outputs(made, NULL) != DT_OK) {
            fatal(OUT_OF_MEMORY);
        }
        dt_view results = actual;
        results.data = element_at(actual.data, actual.dtype,
                                  part->first[0] * actual.shape[1] + part->first[1]);
        memcpy(results.shape, part->count, sizeof part->count);
        gather(&results, made->args.out[0].data);
        found = !values_pass(made, config, NULL, NULL) ? AGAINST : part->fails ? FOR : NO_EVIDENCE;
        call_list_free(&again);
    }
    free(args.in[2].data);
    free(args.in[3].data);
    return found;
}

/* A backend has a kernel for each granularity, so each is decided alone. Marks the calls that the
 * hypothesis explains, and counts them. A few may contradict it, as where a scale is 0 or NaN. */
static int explain_granularity(const sample *samples, size_t count, feature_set granularity,
                               hypothesis tried, const rule_config *config, bool *in_call) {
    int votes[AGAINST + 1] = {0};
    for (size_t i = 0; i < count && 2 * votes[AGAINST] <= votes[FOR] + 2; i++) {
        if (samples[i].call && samples[i].granularity == granularity) {
            evidence found = test_on(&samples[i], tried, config);
            votes[found]++;
            in_call[i] = found == FOR || found == ANY_RESULT;
        }
    }
    bool holds = votes[FOR] > 2 * votes[AGAINST];
    for (size_t i = 0; i < count; i++) {
        in_call[i] = in_call[i] && (holds || samples[i].granularity != granularity);
    }
    return holds ? votes[FOR] + votes[ANY_RESULT] : 0;
}

/* Names the granularities of the fault, if the backend gets another right that it would show in. */
static char *explain(hypothesis found, const sample *samples, size_t count, const bool *in_call,
                     const rule_config *config) {
    static const char *const names[] = {"", "a_scale", "b_scale", "both scales"};
    static const char *const granularities[] = {"per tensor", "per row or column",
                                                "per block along K", "in f8e8m0"};
    char *text =
        format("The results are those of %s %s.", names[found.operands], found.how->phrase);
    feature_set affected = 0;
    for (size_t i = 0; i < count; i++) {
        affected |= in_call[i] ? samples[i].granularity : 0;
    }
    bool spares_one = false;
    for (size_t i = 0; i < count && !spares_one; i++) {
        spares_one = samples[i].call && !samples[i].fails && !(samples[i].granularity & affected) &&
                     test_on(&samples[i], found, config) == AGAINST;
    }
    words kinds = {0};
    for (int i = 0; spares_one && i <= FEATURE_MX_SCALES - FEATURE_TENSOR_SCALES; i++) {
        if (affected >> (FEATURE_TENSOR_SCALES + i) & 1) {
            words_add(&kinds, granularities[i]);
        }
    }
    if (kinds.count) {
        char *joined = words_join(&kinds, " or ");
        append(&text, " That is so only with scales %s.", joined);
        free(joined);
    }
    words_free(&kinds);
    return text;
}

scale_fault find_scale_fault(const call_list *list, const rule_config *config,
                             const uint8_t *wrong) {
    if (list->items[0]->args.op != DT_OP_SCALED_MATMUL) {
        return (scale_fault){0};
    }
    sample *samples = allocate(list->count, sizeof *samples);
    feature_set failing = 0;
    int failures = 0;
    for (size_t i = 0; i < list->count; wrong += count_places_of_call(list->items[i++])) {
        samples[i] = sample_of(list->items[i], wrong);
        failing |= samples[i].fails ? samples[i].granularity : 0;
        failures += samples[i].fails;
    }
    scale_fault fault = {0};
    hypothesis best = {0};
    int most = 0;
    for (size_t i = 0; misreadings[i / OF_BOTH].read; i++) {
        hypothesis tried = {&misreadings[i / OF_BOTH], OF_A + i % OF_BOTH};
        bool *in_call = allocate(list->count, sizeof *in_call);
        int explained = 0;
        for (feature_set left = failing; left; left &= left - 1) {
            explained +=
                explain_granularity(samples, list->count, left & -left, tried, config, in_call);
        }
        free(explained > most ? fault.in_call : in_call);
        if (explained > most) {
            most = explained;
            best = tried;
            fault.in_call = in_call;
        }
    }
    if (most) {
        fault.explains_most = 3 * most > 2 * failures;
        fault.named = best.how->named;
        fault.explanation = explain(best, samples, list->count, fault.in_call, config);
    }
    free(samples);
    return fault;
}

void scale_fault_free(scale_fault *fault) {
    free(fault->explanation);
    free(fault->in_call);
    *fault = (scale_fault){0};
}

static bool is_one_ulp_off(const placed_mismatch *each, void *all_are) {
    return *(bool *)all_are = error_of(each->found) <= 1;
}

static bool misreads_scales(const call_list *list, const rule_config *config) {
    uint8_t *wrong = map_mismatches(list, config);
    scale_fault fault = find_scale_fault(list, config, wrong);
    bool misreads = fault.explains_most;
    scale_fault_free(&fault);
    free(wrong);
    return misreads;
}

rule_set unlikely_rules(const call_list *list, const rule_config *config) {
    dt_op op = list->items[0]->args.op;
    if (op == DT_OP_SCALED_MATMUL && misreads_scales(list, config)) {
        return rules_of_calls(list);
    }
    if (op == DT_OP_BLOCK_MATMUL) { /* whose rules widen a bound */
        return rules_of_calls(list);
    }
    if (!dt_op_is_product(op)) {
        return rules_without_evidence(list);
    }
    bool all_are_near = true;
    each_mismatch(list, config, is_one_ulp_off, &all_are_near);
    return all_are_near ? DT_BY(ACCUMULATE) : 0;
}
