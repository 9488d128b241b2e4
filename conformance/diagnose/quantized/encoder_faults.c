#include "encoder_faults.h"

#include "causes.h"
#include "element.h"
#include "encoder_examples.h"
#include "encoder_traits.h"
#include "experiments.h"
#include "fatal.h"
#include "mismatch_groups.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Where the scale that a block needs lies in the range of its dtype. */
enum { SCALE_IS_SUBNORMAL = 1, SCALE_SATURATES = 2 };

typedef struct failed_block {
    element_ref at;
    double ratio;
    unsigned traits, range;
    int worst;
    int results; /* its bytes, or its elements and its scale */
    feature_set place;
    const pattern *named;
} failed_block;

typedef struct failed_blocks {
    const call_list *list;
    const rule_config *config;
    failed_block *items;
    size_t count;
} failed_blocks;

static feature_set place_of(const encoded_block *block) {
    const dt_call *call = block->call;
    const dt_view *x = &call->in[0];
    int axis = block->layout ? x->rank - 1 : call->axis;
    int64_t length = x->shape[axis], start = block->first / block->stride % length;
    bool in_tail = start + block->count > length - length % WIDEST_VECTOR;
    return (dt_view_count(x) >= LONG_CALL ? FEATURE_BIT(LONG) : 0) |
           (in_tail ? FEATURE_BIT(TAIL) : 0) | (x->rank > 4 ? FEATURE_BIT(HIGH_RANK) : 0) |
           (block->count < block->sub_block ? FEATURE_BIT(SHORT_BLOCK) : 0) |
           (axis < x->rank - 1 ? FEATURE_BIT(OUTER_AXIS) : 0);
}

static bool add_failed_block(const placed_mismatch *each, void *context) {
    failed_blocks *failed = context;
    const element_ref at = each->found->at;
    judged_block judged;
    judge_block(&judged, &at.call->args, encoded_block_of(at),
                expected_under(at.call, failed->config), &failed->config->rules);
    judged.flaw = judged.flaw ? judged.flaw : CALL_TOO_FAR;
    const encoded_block *block = &judged.block;
    double scale = ideal_scale(block);
    unsigned range = scale < least_normal_of(block->layout ? DT_F16 : DT_F8E4M3FN)
                         ? SCALE_IS_SUBNORMAL
                     : !block->layout && scale > NVFP4_TOP_SCALE ? SCALE_SATURATES
                                                                 : 0;
    failed->items = grow(failed->items, failed->count, sizeof *failed->items);
    failed->items[failed->count++] =
        (failed_block){.at = at,
                       .ratio = judged.ratio,
                       .traits = traits_of(&judged, !at.call->from_file),
                       .range = range,
                       .worst = judged.worst,
                       .results = block->layout ? block->layout->bytes : block->count + 1,
                       .place = place_of(block)};
    return true;
}

static size_t count_unnamed(const failed_blocks *failed, unsigned traits, feature_set place) {
    size_t count = 0;
    for (const failed_block *each = failed->items; each < failed->items + failed->count; each++) {
        count +=
            !each->named && (each->traits & traits) == traits && (each->place & place) == place;
    }
    return count;
}

static void name_blocks(const failed_blocks *failed, unsigned traits, feature_set place,
                        const pattern *named) {
    for (failed_block *each = failed->items; each < failed->items + failed->count; each++) {
        if (!each->named && (each->traits & traits) == traits && (each->place & place) == place) {
            each->named = named;
        }
    }
}

/* Adds to each block's place what running its call again shows. */
static void run_again(const rerunner *rerun, const failed_blocks *failed) {
    uint8_t *places = map_mismatches(failed->list, failed->config);
    repeat_calls(rerun, failed->list, failed->config, places);
    int64_t start = 0;
    size_t call = 0;
    for (failed_block *each = failed->items; each < failed->items + failed->count; each++) {
        while (failed->list->items[call] != each->at.call) {
            start += count_places_of_call(failed->list->items[call++]);
        }
        each->place |= features_of_repeats(places[start + place_in_call(each->at)]);
        each->place |= each->place & FEATURE_BIT(NEEDS_VIEW) ? each->at.call->views : 0;
    }
    free(places);
}

static size_t count_blocks_with(const call_list *list, feature_set feature) {
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        const test_call *call = list->items[i];
        int64_t blocks = call->status == DT_OK ? count_encoded_blocks(&call->args) : 0;
        for (int64_t index = 0; index < blocks; index++) {
            encoded_block block;
            if (feature & ~VIEW_FEATURES) {
                read_encoded_block(&block, &call->args, index, &(dt_rules){0});
            }
            count +=
                ((feature & ~VIEW_FEATURES ? place_of(&block) : call->views) & feature) == feature;
        }
    }
    return count;
}

/* Each kind of view occurs alone in some call, so the one whose blocks fail most surely is named.
 */
static void name_views(const failed_blocks *failed) {
    while (count_unnamed(failed, 0, FEATURE_BIT(NEEDS_VIEW))) {
        const pattern *best = NULL;
        double most = 0;
        for (const pattern *row = position_patterns; row->feature; row++) {
            double with = (double)count_unnamed(
                failed, 0, row->feature & VIEW_FEATURES ? row->feature : UINT64_MAX);
            double score =
                with ? with * with / (double)count_blocks_with(failed->list, row->feature) : 0;
            best = score > most ? row : best;
            most = fmax(most, score);
        }
        name_blocks(failed, 0, best ? best->feature : FEATURE_BIT(NEEDS_VIEW),
                    best ? best : &by_position);
    }
}

/* Only the calls of a layout case have the same kind of values in every shape. */
static void name_shapes(const failed_blocks *failed) {
    enum { MANY = 16 };
    size_t left = count_unnamed(failed, 0, 0);
    for (const pattern *row = position_patterns; left && row->feature; row++) {
        if (!(row->feature & VIEW_FEATURES) && count_unnamed(failed, 0, row->feature) == left) {
            /* How many of the other blocks would fail at the same rate. */
            double with = (double)count_blocks_with(failed->list, row->feature);
            double others = (double)count_blocks_with(failed->list, 0) - with;
            if (others * (double)left / with >= MANY) {
                name_blocks(failed, 0, 0, row);
                return;
            }
        }
    }
}

/* A block at either end of the range fits any power, so nearly all blocks must. */
static void name_tensor_scale(const failed_blocks *failed, int power, encoder_trait trait) {
    int64_t count = 0, following = 0, right = 0;
    for (size_t i = 0; i < failed->list->count; i++) {
        const test_call *call = failed->list->items[i];
        bool counts = call->status == DT_OK && call->args.op == DT_OP_NVFP4_QUANTIZE;
        for (int64_t index = 0; counts && index < count_encoded_blocks(&call->args); index++) {
            encoded_block block;
            read_encoded_block(&block, &call->args, index, &failed->config->rules);
            if (block.tensor_scale != 1 && !block.is_open) {
                count++;
                following += scale_follows_power(&block, power);
                right += scale_follows_power(&block, -1);
            }
        }
    }
    for (failed_block *each = failed->items; each < failed->items + failed->count; each++) {
        if (following > right && 10 * following >= 9 * count && !each->named &&
            part_value(DT_F32, each->at.call->args.in[1].data, 0) != 1) {
            each->traits |= 1U << trait;
            each->named = &encoder_patterns[trait];
        }
    }
}

/* One fault looks different in blocks of different values. So a trait is named only if most of
 * the blocks that are left have it, and the first that is named takes those that none fits. */
static void name_values(const failed_blocks *failed) {
    const size_t all = count_unnamed(failed, 0, 0);
    const pattern *first = NULL;
    for (encoder_trait trait = TRAIT_SCALE_WRAPS; trait < TRAIT_TOO_FAR; trait++) {
        size_t with = count_unnamed(failed, 1U << trait, 0), left = count_unnamed(failed, 0, 0);
        bool is_sure = trait <= TRAIT_SWAPPED_NIBBLES;
        bool is_first = !first && (is_sure ? 2 * with >= left : 4 * with >= 3 * left);
        if (with && (is_first || (is_sure && 4 * with >= all))) {
            first = first ? first : &encoder_patterns[trait];
            name_blocks(failed, 1U << trait, 0, &encoder_patterns[trait]);
        }
    }
    bool are_few = first && 2 * count_unnamed(failed, 0, 0) <= all;
    name_blocks(failed, 0, 0, are_few ? first : &encoder_patterns[TRAIT_TOO_FAR]);
}

static void name_causes(const rerunner *rerun, const failed_blocks *failed, bool is_layout) {
    run_again(rerun, failed);
    name_blocks(failed, 0, FEATURE_BIT(UNREPEATABLE), &not_repeatable);
    name_blocks(failed, 1U << TRAIT_NOT_WRITTEN, 0, &encoder_patterns[TRAIT_NOT_WRITTEN]);
    name_blocks(failed, 0, FEATURE_BIT(NEEDS_THREADS), &with_threads);
    name_views(failed);
    if (is_layout) {
        name_shapes(failed);
    }
    name_tensor_scale(failed, 0, TRAIT_TENSOR_SCALE_IGNORED);
    name_tensor_scale(failed, 1, TRAIT_TENSOR_SCALE_INVERTED);
    name_blocks(failed, 1U << TRAIT_HIGH_BITS, 0, &encoder_patterns[TRAIT_HIGH_BITS]);
    name_blocks(failed, 1U << TRAIT_INVALID_SCALE, 0, &encoder_patterns[TRAIT_INVALID_SCALE]);
    name_values(failed);
}

/* What the blocks of one class have in common. */
typedef struct class_summary {
    const failed_block *shown[MAX_EXAMPLES]; /* the worst, and then the first */
    int shown_count;
    int64_t count, fitting, at_same_element; /* of blocks */
    int64_t results, invalid_results;
    unsigned range;
} class_summary;

static class_summary summarise(const failed_blocks *failed, const failed_block *first) {
    class_summary sum = {{first}, 1, .range = first->range};
    unsigned trait = 0;
    for (encoder_trait each = 0; each < TRAIT_END; each++) {
        trait |= (unsigned)(first->named == &encoder_patterns[each]) << each;
    }
    bool has_fitting = false;
    for (const failed_block *each = first; each < failed->items + failed->count; each++) {
        if (each->named == first->named) {
            bool fits = (each->traits & trait) == trait;
            sum.shown[0] =
                fits && (!has_fitting || each->ratio > sum.shown[0]->ratio) ? each : sum.shown[0];
            has_fitting |= fits;
            sum.count++;
            sum.fitting += fits;
            sum.results += each->results;
            sum.invalid_results += isfinite(each->ratio) ? 0 : each->results;
            sum.range &= each->range;
        }
    }
    for (const failed_block *each = first; each < failed->items + failed->count; each++) {
        if (each->named == first->named) {
            sum.at_same_element += each->worst == sum.shown[0]->worst;
            if (each != sum.shown[0] && sum.shown_count < MAX_EXAMPLES) {
                sum.shown[sum.shown_count++] = each;
            }
        }
    }
    return sum;
}

static char *explain(const pattern *named, const class_summary *sum) {
    const failed_block *worst = sum->shown[0];
    char *text = copy_text(named->sentence);
    if (sum->fitting < sum->count) {
        append(&text, " That fits %" PRId64 " of the %" PRId64 " blocks that fail.", sum->fitting,
               sum->count);
    }
    if (named == &encoder_patterns[TRAIT_WRONG_ELEMENT] && sum->count > 2 &&
        4 * sum->at_same_element >= 3 * sum->count) {
        append(&text, " It is element %d.", worst->worst);
    }
    if (sum->range) {
        append(&text, " It happens only where the scale that a block needs is %s.",
               sum->range == SCALE_SATURATES ? "past 448, where it should saturate"
                                             : "subnormal or less");
    }
    if (isfinite(worst->ratio) && worst->ratio > CALL_ERROR_LIMIT) {
        append(&text, " The worst block has %.3g times the plain error.", worst->ratio);
    }
    return text;
}

static void add_class(const failed_blocks *failed, const failed_block *first, outcome *result) {
    const class_summary sum = summarise(failed, first);
    fault_class fault = {.cause = copy_text(first->named->cause),
                         .explanation = explain(first->named, &sum),
                         .wrong = sum.results,
                         .nans = sum.invalid_results,
                         .varies = first->named == &not_repeatable};
    for (int i = 0; i < sum.shown_count; i++) {
        fault.examples.items[fault.examples.count++] =
            describe_encoded_block(sum.shown[i]->at, failed->config);
    }
    if (result->examples.count < MAX_EXAMPLES) {
        result->examples.items[result->examples.count++] =
            describe_encoded_block(sum.shown[0]->at, failed->config);
    }
    result->eval = result->eval ? result->eval : eval_of_encoded_block(sum.shown[0]->at);
    result->wrong += sum.results;
    outcome_add_class(result, &fault);
}

static void add_class_of(const failed_blocks *failed, const pattern *named, char **cause,
                         outcome *result) {
    for (const failed_block *each = failed->items; each < failed->items + failed->count; each++) {
        if (each->named == named) {
            append(cause, "%s%s", *cause ? "," : "", named->cause);
            add_class(failed, each, result);
            return;
        }
    }
}

char *add_encoder_classes(const rerunner *rerun, const call_list *list, const rule_config *config,
                          const rule_faults *rules, outcome *result) {
    failed_blocks failed = {.list = list, .config = config};
    each_mismatch(list, config, add_failed_block, &failed);
    if (!failed.count) {
        return NULL;
    }
    char *cause = NULL;
    if (rules->causes.count) {
        char *sentence = explain_rules(rules->causes.items[0]);
        const pattern of_rule = {0, rules->causes.items[0], sentence};
        name_blocks(&failed, 0, 0, &of_rule);
        add_class_of(&failed, &of_rule, &cause, result);
        free(sentence);
    } else {
        name_causes(rerun, &failed, ends_with(result->id, "/layout"));
        for (encoder_trait trait = 0; trait < TRAIT_END; trait++) {
            add_class_of(&failed, &encoder_patterns[trait], &cause, result);
        }
        for (const pattern *row = position_patterns; row->feature; row++) {
            add_class_of(&failed, row, &cause, result);
        }
        add_class_of(&failed, &by_position, &cause, result);
        add_class_of(&failed, &with_threads, &cause, result);
        add_class_of(&failed, &not_repeatable, &cause, result);
    }
    free(failed.items);
    return cause;
}
