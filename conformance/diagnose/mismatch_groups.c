#include "mismatch_groups.h"

#include "expected_values.h"
#include "fatal.h"
#include "mx_faults.h"

#include <stdlib.h>

int64_t count_places_of_call(const test_call *call) {
    int64_t count = 0;
    for (int i = 0; call->status == DT_OK && i < operation_of(call)->outputs; i++) {
        count += dt_view_count(&call->args.out[i]);
    }
    return count;
}

int64_t count_places(const call_list *list) {
    int64_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        count += count_places_of_call(list->items[i]);
    }
    return count;
}

int64_t place_in_call(element_ref at) {
    return at.index + (at.output ? dt_view_count(&at.call->args.out[0]) : 0);
}

typedef struct walk {
    placed_mismatch each;
    int64_t start;
    placed_visitor *visit;
    void *context;
    bool stopped;
} walk;

static bool place_mismatch(const mismatch *found, void *context) {
    walk *state = context;
    state->each.found = found;
    state->each.place = state->start + place_in_call(found->at);
    state->stopped = state->stopped || !state->visit(&state->each, state->context);
    return !state->stopped;
}

void each_mismatch(const call_list *list, const rule_config *config, placed_visitor *visit,
                   void *context) {
    walk state = {.visit = visit, .context = context};
    for (size_t i = 0; i < list->count && !state.stopped; i++) {
        test_call *call = list->items[i];
        bool has_scales = operation_of(call)->form == DT_FORM_MX_QUANTIZE && call->status == DT_OK;
        state.each.call = i;
        state.each.expected_scales = has_scales ? expected_under(call, config).of[1] : NULL;
        values_pass(call, config, place_mismatch, &state);
        state.start += count_places_of_call(call);
    }
}

static bool mark_place(const placed_mismatch *each, void *map) {
    ((uint8_t *)map)[each->place] = 1;
    return true;
}

uint8_t *map_mismatches(const call_list *list, const rule_config *config) {
    uint8_t *map = allocate((size_t)count_places(list), 1);
    each_mismatch(list, config, mark_place, map);
    return map;
}

feature_set features_of_mismatch(const placed_mismatch *each) {
    feature_set features = features_of_inputs(each->found->at, each->found->expected) |
                           features_of_error(each->found, each->expected_scales);
    features |= each->expected_scales ? features_of_mx_block(each) : 0;
    /* Under a wrong scale an element is wrong in any way at all, which says nothing more. */
    const feature_set consequences =
        FEATURE_BIT(ZERO_SIGN) | FEATURE_BIT(TIE) | FEATURE_BIT(NEAR_TIE);
    return features & FEATURE_BIT(BLOCK_SCALE) ? features & ~consequences : features;
}

void join_calls(call_set *into, const call_set *other) {
    for (int i = 0; i < CALL_WORDS; i++) {
        into->words[i] |= other->words[i];
    }
}

bool calls_overlap(const call_set *a, const call_set *b) {
    uint64_t both = 0;
    for (int i = 0; i < CALL_WORDS; i++) {
        both |= a->words[i] & b->words[i];
    }
    return both;
}

int64_t count_calls(const call_set *calls) {
    int64_t count = 0;
    for (int i = 0; i < CALL_WORDS; i++) {
        count += __builtin_popcountll(calls->words[i]);
    }
    return count;
}

enum { SLOT_BITS = 14, SLOTS = 1 << SLOT_BITS, MOST_GROUPS = SLOTS / 2 };

/* Once the table is full, the last group takes the rest, and keeps the features that they share. */
static mismatch_group *find_group(mismatch_groups *groups, feature_set features) {
    groups->slots = groups->slots ? groups->slots : allocate(SLOTS, sizeof *groups->slots);
    size_t slot = (features * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - SLOT_BITS);
    for (; groups->slots[slot]; slot = (slot + 1) % SLOTS) {
        if (groups->items[groups->slots[slot] - 1].features == features) {
            return &groups->items[groups->slots[slot] - 1];
        }
    }
    if (groups->count < MOST_GROUPS) {
        groups->items = grow(groups->items, groups->count, sizeof *groups->items);
        groups->items[groups->count++] = (mismatch_group){.features = features};
        groups->slots[slot] = (uint16_t)groups->count;
    }
    groups->items[groups->count - 1].features &= features;
    return &groups->items[groups->count - 1];
}

size_t add_to_group(mismatch_groups *groups, const placed_mismatch *each, feature_set features) {
    mismatch_group *group = find_group(groups, features);
    group->count++;
    group->calls.words[each->call / 64 % CALL_WORDS] |= UINT64_C(1) << each->call % 64;
    if (group->sample_count < GROUP_SAMPLES) {
        group->samples[group->sample_count++] = *each->found;
    } else if ((group->count & (group->count - 1)) == 0) {
        group->samples[1] = group->samples[2];
        group->samples[2] = *each->found;
    }
    return (size_t)(group - groups->items);
}

void groups_free(mismatch_groups *groups) {
    free(groups->items);
    free(groups->slots);
    *groups = (mismatch_groups){0};
}
