#include "block_product_faults.h"

#include "block_product_misreadings.h"
#include "block_product_places.h"
#include "bounds.h"
#include "experiments.h"
#include "fatal.h"
#include "mismatch_groups.h"
#include "operands.h"
#include "words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ROW(cause, name, sentence) [PRODUCT_##cause] = {FEATURE_BIT(MISREAD_SCALE), name, sentence}
const pattern block_product_patterns[] = {
    ROW(DROPS_BLOCKS, "dropped_blocks", "It leaves blocks out of the sum."),
    ROW(NIBBLE_ORDER, "nibble_order", "The nibbles of its codes are in the wrong order."),
    ROW(HIGH_BITS, "code_high_bits", "The high bits of the codes, which lie apart, are wrong."),
    ROW(MISSING_OFFSET, "missing_offset", "It leaves out the offset that codes are stored with."),
    ROW(UNSIGNED, "read_as_unsigned", "It reads a signed field as unsigned."),
    ROW(MISSING_MINIMUM, "missing_minimum", "It leaves out the term of the blocks' minimums."),
    ROW(MINIMUM_SIGN, "minimum_sign", "The term of the blocks' minimums has the wrong sign."),
    ROW(NEIGHBOUR_SCALE, "neighbour_scale", "It uses the scale of another block."),
    ROW(COARSE_ACTIVATIONS, "coarse_activations",
        "Its activations are coarser than any value of block_activations has them."),
    ROW(SUMS_OVERFLOW, "sums_overflow", "Its integer sums overflow 16 bits."),
    ROW(NARROW_SUMS, "narrow_sums", "It rounds its sums to a 16-bit float."),
    ROW(ROWS, "rows", "Wrong only in some rows of the weights."),
    ROW(COLUMNS, "columns", "Wrong only in some columns of the activations."),
    ROW(BATCH, "batch_size", "Wrong only for some counts of columns."),
    ROW(LENGTH, "row_length", "Wrong only for some lengths of a row."),
    ROW(SUBNORMAL_SCALE, "subnormal_scale",
        "Wrong only where a block's scale is subnormal or zero."),
    ROW(NONFINITE_SCALE, "nonfinite_scale", "Wrong only where a block's scale is inf or NaN."),
    ROW(ZERO_ACTIVATIONS, "zero_activations",
        "Wrong only where a block of activations is all zeros."),
    ROW(ACTIVATION_RANGE, "activation_range", "Wrong only where the activations are huge or tiny."),
    ROW(ACTIVATION_ROUNDING, "activation_rounding",
        "Wrong only where 8 bits do not hold the activations."),
    ROW(WRONG_WEIGHTS, "wrong_weights", "It misreads weights."),
    {0},
};

enum { SAMPLES = 4 };

/* A few results of one call, in columns that every choice holds: wrong ones, if it has any. */
typedef struct result_sample {
    element_ref at[SAMPLES];
    misread_result right[SAMPLES];
    int count;
    bool fails;
} result_sample;

static double actual_value(element_ref at) {
    return part_value(DT_F32, actual_at(at), 0);
}

static result_sample sample_of(test_call *call, const uint8_t *places) {
    const int64_t count = count_places_of_call(call), width = call->args.in[1].shape[1];
    if (!count || !call->args.in[1].shape[0]) {
        return (result_sample){0};
    }
    result_sample made = {.fails = memchr(places, TO_TEST, (size_t)count)};
    bool *is_held = find_held_columns(call);
    int64_t *fitting = allocate((size_t)count, sizeof *fitting), found = 0;
    for (int64_t i = 0; i < count; i++) {
        const float expected = ((const float *)call->expected[0].values)[i];
        if (places[i] == (made.fails ? TO_TEST : 0) && is_held[i % width] && isfinite(expected)) {
            fitting[found++] = i;
        }
    }
    const int64_t wanted = !made.fails ? 1 : found < SAMPLES ? found : SAMPLES;
    for (; found && made.count < wanted; made.count++) {
        made.at[made.count] =
            (element_ref){call, 0, fitting[found - 1 - made.count * found / wanted]};
        made.right[made.count] = misread_product(product_misreadings, made.at[made.count]);
    }
    free(fitting);
    free(is_held);
    return made;
}

typedef enum evidence { FOR, AGAINST, NO_EVIDENCE } evidence;

/* A wrong result says nothing where the misreading changes too little, or leaves no term. */
static evidence test_on(const product_misreading *how, const result_sample *part) {
    evidence found = NO_EVIDENCE;
    for (int i = 0; i < part->count; i++) {
        const misread_result misread = misread_product(how, part->at[i]);
        const double error = fabs(actual_value(part->at[i]) - misread.value);
        const bool is_changed = fabs(misread.value - part->right[i].value) > 4 * error;
        if (!(error <= misread.tolerance)) {
            return AGAINST;
        }
        found = !part->fails || (is_changed && misread.terms) ? FOR : found;
    }
    return found;
}

static void count_votes(const product_misreading *how, const result_sample *samples, size_t count,
                        bool fails, int *votes) {
    enum { HOPELESS = 3 };
    for (size_t i = 0; i < count && !(fails && votes[AGAINST] >= votes[FOR] + HOPELESS); i++) {
        votes[samples[i].fails == fails ? test_on(how, &samples[i]) : NO_EVIDENCE]++;
    }
}

/* The one that gives most of the failing calls' results, and then most of the others'. It
 * `is_partial` if it would have changed a right result. */
static const product_misreading *find_misreading(const result_sample *samples, size_t count,
                                                 bool *is_partial) {
    const product_misreading *best = NULL;
    int most = 0, most_right = 0;
    for (const product_misreading *how = product_misreadings + 1; how->phrase; how++) {
        int wrong[NO_EVIDENCE + 1] = {0}, right[NO_EVIDENCE + 1] = {0};
        count_votes(how, samples, count, true, wrong);
        if (wrong[FOR] < most || wrong[FOR] <= 2 * wrong[AGAINST]) {
            continue;
        }
        count_votes(how, samples, count, false, right);
        if (wrong[FOR] > most || right[FOR] > most_right) {
            best = how;
            most = wrong[FOR];
            most_right = right[FOR];
            *is_partial = right[AGAINST] > 0;
        }
    }
    return best;
}

/* Sums of 16-bit floats give a small error and no new low bits, or else overflow. That is told from
 * narrowed operands by wrong results whose operands bf16 holds, or that f16 holds themselves.
 * A few results may lack a low bit by chance, so unless many calls fail, f16 must hold them. */
static bool has_narrow_sums(const result_sample *samples, size_t count) {
    int all = 0, fitting = 0, telling = 0, narrow = 0;
    size_t failing = 0;
    for (size_t i = 0; i < count; i++) {
        failing += samples[i].fails && samples[i].count;
        for (int j = 0; samples[i].fails && j < samples[i].count; j++) {
            const misread_result *right = &samples[i].right[j];
            const double actual = actual_value(samples[i].at[j]),
                         error = fabs(actual - right->value);
            const bool is_near = error <= 0x1p-7 * right->mass + 0x1p-24 * (double)right->terms &&
                                 lowest_bit(actual) > right->unit;
            const bool fits = is_near || (!isfinite(actual) && right->mass > largest_value(DT_F16));
            const bool is_narrow = fabs(actual) < 0x1p11 * lowest_bit(actual);
            all++;
            narrow += fits && (is_narrow || !isfinite(actual));
            fitting += fits;
            telling += is_near && (right->fits_bf16 || is_narrow);
        }
    }
    return telling >= 2 && 10 * (4 * failing > count ? fitting : narrow) >= 7 * all;
}

static bool fails_with_one_term(const result_sample *samples, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (samples[i].fails && samples[i].count && samples[i].right[0].terms == 1 &&
            isnormal(actual_value(samples[i].at[0]))) {
            return true;
        }
    }
    return false;
}

static void name_fault(const result_sample *samples, size_t count, product_places where,
                       scale_fault *fault) {
    bool is_partial = false;
    const product_misreading *how = find_misreading(samples, count, &is_partial);
    const bool is_shape =
        where.sentence && where.cause >= PRODUCT_ROWS && where.cause <= PRODUCT_LENGTH;
    if (how) {
        fault->named = &block_product_patterns[how->cause];
        fault->explanation = format("The results are those of a kernel that %s.", how->phrase);
    } else if (has_narrow_sums(samples, count)) {
        fault->named = &block_product_patterns[PRODUCT_NARROW_SUMS];
        fault->explanation = format("Sums that are exact in f32 have lost their low bits, as in an "
                                    "accumulator of f16 or bf16.");
    } else if (where.sentence) {
        fault->named = &block_product_patterns[where.cause];
        fault->explanation = copy_text(where.sentence);
    } else if (fails_with_one_term(samples, count)) {
        fault->named = &block_product_patterns[PRODUCT_WRONG_WEIGHTS];
        fault->explanation = format("A result is wrong even where it has a single term.");
    }
    if (is_partial && is_shape) {
        append(&fault->explanation, " %s", where.sentence);
    }
}

scale_fault find_block_product_fault(const call_list *list, const uint8_t *places) {
    scale_fault fault = {.in_call = allocate(list->count, sizeof(bool))};
    result_sample *samples = allocate(list->count, sizeof *samples);
    product_places where = find_product_places(list, places);
    for (size_t i = 0; i < list->count; places += count_places_of_call(list->items[i++])) {
        samples[i] = sample_of(list->items[i], places);
        fault.in_call[i] = samples[i].fails;
    }
    name_fault(samples, list->count, where, &fault);
    free(where.sentence);
    free(samples);
    return fault;
}
