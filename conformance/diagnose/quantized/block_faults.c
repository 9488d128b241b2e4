#include "block_faults.h"

#include "element.h"
#include "expected_values.h"
#include "fatal.h"
#include "level_tables.h"
#include "words.h"

#include <math.h>
#include <stdlib.h>

typedef struct wrong_block {
    int64_t place; /* of its first result */
    uint32_t fits; /* bit N for hypothesis N */
    /* UNNAMED unless its scale or minimum is of a kind that kernels have code of their own for. */
    method_fault of_scale;
    bool is_named;
} wrong_block;

typedef struct block_search {
    const block_hypothesis *table;
    method_faults *faults;
    int length; /* the results of one block */
    wrong_block *blocks;
    size_t count;
    const block_hypothesis *first; /* of those named that are not PLAIN_IN_BLOCK */
    level_evidence levels;
} block_search;

static method_fault kind_of_scale(const block_sample *sample) {
    enum { LEAST_NORMAL_POWER = 2, OCP_NAN = 255 };
    const dt_block_layout *layout = sample->layout;
    const uint32_t *bits = sample->fields.bits;
    if (is_encoder(sample->call) && extreme_input(sample) == 0) {
        return ZERO_BLOCK;
    }
    if (layout->scale_dtype == DT_F8E8M0) {
        return bits[DT_FIELD_SCALE] == OCP_NAN             ? NONFINITE_SCALE
               : bits[DT_FIELD_SCALE] < LEAST_NORMAL_POWER ? SUBNORMAL_SCALE
                                                           : UNNAMED;
    }
    unsigned classes = classify(layout->scale_dtype, &bits[DT_FIELD_SCALE]);
    if (layout->minimum_sign) { /* zero is a usual minimum in an encoder's case */
        classes |= classify(layout->scale_dtype, &bits[DT_FIELD_MINIMUM]) &
                   ~(is_encoder(sample->call) ? IS_ZERO : 0U);
    }
    return classes & (IS_NAN | IS_INF)          ? NONFINITE_SCALE
           : classes & (IS_ZERO | IS_SUBNORMAL) ? SUBNORMAL_SCALE
                                                : UNNAMED;
}

/* Leaves to the general search the signs of zeros, and the bytes that were never written. Returns
 * whether a mismatch is left. */
static bool keep_own_mismatches(const block_sample *sample, uint8_t *at, int length) {
    int count = 0, unwritten = 0;
    for (int i = 0; i < length; i++) {
        if (at[i] == UNNAMED && sample->actual && sample->actual[i] == sample->expected[i]) {
            at[i] = HAS_OTHER_CAUSE;
        }
        count += at[i] == UNNAMED;
        unwritten += at[i] == UNNAMED && sample->bytes && sample->bytes[i] == POISON;
    }
    if (sample->call->from_file || unwritten < 2 || unwritten < count) {
        return count > 0;
    }
    for (int i = 0; i < length; i++) {
        at[i] = at[i] == UNNAMED ? HAS_OTHER_CAUSE : at[i];
    }
    return false;
}

static bool has_unnamed(const uint8_t *at, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        if (at[i] == UNNAMED) {
            return true;
        }
    }
    return false;
}

static void collect_blocks(block_search *search, const test_call *call, int64_t start,
                           const rule_config *config) {
    int64_t count = count_places_of_call(call);
    uint8_t *at = search->faults->at + start;
    const void *expected = has_unnamed(at, count) ? expected_under(call, config).of[0] : NULL;
    for (int64_t first = 0; expected && first < count; first += search->length) {
        if (!has_unnamed(at + first, search->length)) {
            continue;
        }
        block_sample sample;
        take_block(&sample, call, first / search->length,
                   element_at(expected, call->args.out[0].dtype, first), &config->rules);
        search->faults->under_tiny_scales |= kind_of_scale(&sample) == SUBNORMAL_SCALE;
        if (!keep_own_mismatches(&sample, at + first, search->length)) {
            continue;
        }
        wrong_block found = {.place = start + first, .of_scale = kind_of_scale(&sample)};
        for (int i = 0; search->table[i].fits; i++) {
            found.fits |= (uint32_t)search->table[i].fits(&sample, search->table[i].variant) << i;
        }
        if (found.of_scale == UNNAMED) {
            add_level_evidence(&search->levels, &sample);
        }
        search->blocks = grow(search->blocks, search->count, sizeof found);
        search->blocks[search->count++] = found;
    }
}

static void name_block(block_search *search, wrong_block *block, method_fault fault) {
    block->is_named = true;
    for (int i = 0; i < search->length; i++) {
        name_place(search->faults, block->place + i, fault);
    }
}

static void name_fitting(block_search *search, int row) {
    const block_hypothesis *named = &search->table[row];
    bool any = false;
    for (wrong_block *block = search->blocks; block < search->blocks + search->count; block++) {
        if (!block->is_named && (block->fits >> row & 1)) {
            name_block(search, block, named->fault);
            any = true;
        }
    }
    if (any) {
        add_detail(search->faults, named->fault, copy_text(named->detail));
    }
    if (!search->first && named->claim != PLAIN_IN_BLOCK) {
        search->first = named;
    }
}

/* The blocks with a usual scale that have no name yet, and fit all of `rows`. */
static int64_t count_left(const block_search *search, uint32_t rows) {
    int64_t count = 0;
    for (size_t i = 0; i < search->count; i++) {
        const wrong_block *block = &search->blocks[i];
        count += !block->is_named && block->of_scale == UNNAMED && (block->fits & rows) == rows;
    }
    return count;
}

/* Names the narrowest that fits about as many blocks as any does, if those are a third of what is
 * left. Under another fault, a hypothesis fits only a few, by chance. */
static bool name_best(block_search *search, block_claim claim) {
    int64_t counts[32] = {0}, most = 0;
    for (int i = 0; search->table[i].fits; i++) {
        counts[i] = search->table[i].claim == claim ? count_left(search, 1U << i) : 0;
        most = counts[i] > most ? counts[i] : most;
    }
    if (most == 0 || 3 * most < count_left(search, 0)) {
        return false;
    }
    int row = 0;
    while (10 * counts[row] < 9 * most) {
        row++;
    }
    name_fitting(search, row);
    return true;
}

/* Names all the blocks with a usual scale, if together they show that fault. */
static void name_by_levels(block_search *search, const block_hypothesis *named) {
    char *detail = NULL;
    if (fault_of_levels(&search->levels, &detail) == named->fault && !search->first) {
        search->first = named;
        for (wrong_block *block = search->blocks; block < search->blocks + search->count; block++) {
            if (block->of_scale == UNNAMED) {
                name_block(search, block, named->fault);
            }
        }
        add_detail(search->faults, named->fault, copy_text(detail));
    }
    free(detail);
}

/* Whether the experiments have shown that the mismatch needs a tail, or a long call. */
static bool needs(const mismatch_group *group, feature_set length) {
    return group->features & ~group->ruled_out & length;
}

/* Which field is wrong says little of blocks that are right in a longer row, or in a shorter call.
 * But if only a few are, the experiment has merely moved them off the place of another fault. */
static void name_by_length(block_search *search, mismatch_groups *groups,
                           const uint16_t *group_at) {
    const feature_set lengths = FEATURE_BIT(TAIL) | FEATURE_BIT(LONG);
    int64_t confirmed = 0, all = 0;
    for (size_t i = 0; i < search->count; i++) {
        const int64_t first = search->blocks[i].place;
        for (int64_t place = first; place < first + search->length; place++) {
            bool is_left = search->faults->at[place] == UNNAMED;
            all += is_left;
            confirmed += is_left && needs(&groups->items[group_at[place]], lengths);
        }
    }
    for (wrong_block *block = search->blocks; block < search->blocks + search->count; block++) {
        uint8_t *at = search->faults->at;
        for (int64_t place = block->place; place < block->place + search->length; place++) {
            mismatch_group *group = &groups->items[group_at[place]];
            if (at[place] == UNNAMED && 2 * confirmed < all) {
                group->ruled_out |= lengths;
            } else if (needs(group, FEATURE_BIT(TAIL))) {
                name_place(search->faults, place, LAST_BLOCKS);
            } else if (at[place] == UNNAMED && needs(group, FEATURE_BIT(LONG))) {
                at[place] = HAS_OTHER_CAUSE;
            }
        }
        block->is_named = !has_unnamed(at + block->place, search->length);
    }
}

/* Under an unusual scale any fault may show in any way. So such a block is a class of its own only
 * where the usual ones are right, or where a hypothesis gives their every bit. */
static void name_unusual_scales(block_search *search) {
    bool is_all_known = !search->first || (search->table == decoder_hypotheses &&
                                           search->first->claim == EXACT_FAULT);
    bool has_unexplained = count_left(search, 0) > 0;
    for (wrong_block *block = search->blocks; block < search->blocks + search->count; block++) {
        if (!block->is_named && block->of_scale != UNNAMED && !has_unexplained) {
            name_block(search, block, is_all_known ? block->of_scale : search->first->fault);
        }
    }
}

void find_block_faults(const call_list *list, const rule_config *config, mismatch_groups *groups,
                       const uint16_t *group_at, method_faults *faults) {
    const test_call *first = list->items[0];
    block_search search = {.table = is_encoder(first) ? encoder_hypotheses : decoder_hypotheses,
                           .faults = faults,
                           .length = results_per_block(first)};
    int64_t start = 0;
    for (size_t i = 0; i < list->count; start += count_places_of_call(list->items[i++])) {
        if (list->items[i]->args.out[0].dtype == list->items[i]->expected[0].dtype) {
            collect_blocks(&search, list->items[i], start, config);
        }
    }
    if (!search.blocks) {
        return;
    }
    for (int i = 0; search.table[i].fits && search.table[i].claim == PLAIN_IN_BLOCK; i++) {
        name_fitting(&search, i);
    }
    /* Most blocks under moved thresholds look like those of a tie rule. */
    static const block_hypothesis thresholds = {.claim = WRONG_FIELD, .fault = MOVED_THRESHOLDS},
                                  table = {.claim = WRONG_FIELD, .fault = WRONG_TABLE};
    name_by_levels(&search, &thresholds);
    while (name_best(&search, EXACT_FAULT)) {
    }
    name_by_levels(&search, &table);
    name_by_length(&search, groups, group_at);
    while (name_best(&search, WRONG_FIELD)) {
    }
    name_unusual_scales(&search);
    free(search.blocks);
}
