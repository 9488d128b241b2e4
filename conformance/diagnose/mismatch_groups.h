/* Going through the mismatches of a case, and grouping those that have the same features. A case
 * may have millions, so they are found again each time, and only a few bytes are kept for each. */
#ifndef DTCHECK_MISMATCH_GROUPS_H
#define DTCHECK_MISMATCH_GROUPS_H

#include "element_features.h"

typedef struct placed_mismatch {
    const mismatch *found;
    size_t call;   /* its call's place in the list */
    int64_t place; /* among all the output elements of the list */
    const void *expected_scales;
} placed_mismatch;

/* Returns whether to go on. */
typedef bool placed_visitor(const placed_mismatch *each, void *context);

/* The output elements of a call, or of them all. A call that gave no values has none. */
int64_t count_places_of_call(const test_call *call);
int64_t count_places(const call_list *list);

/* Among those of the element's own call. */
int64_t place_in_call(element_ref at);

void each_mismatch(const call_list *list, const rule_config *config, placed_visitor *visit,
                   void *context);

/* A byte for each place, which is 1 at a mismatch. The caller frees it. */
uint8_t *map_mismatches(const call_list *list, const rule_config *config);

feature_set features_of_mismatch(const placed_mismatch *each);

enum { GROUP_SAMPLES = 3, CALL_WORDS = 8 };

/* A set of calls, by their places in the list. Calls 512 apart count as one. */
typedef struct call_set {
    uint64_t words[CALL_WORDS];
} call_set;

void join_calls(call_set *into, const call_set *other);
bool calls_overlap(const call_set *a, const call_set *b);
int64_t count_calls(const call_set *calls);

typedef struct mismatch_group {
    feature_set features;
    feature_set ruled_out; /* features that an experiment has shown not to be the cause */
    int64_t count;
    call_set calls;
    mismatch samples[GROUP_SAMPLES]; /* the first, and two from further on */
    int sample_count;
    const struct pattern *pattern; /* the one that it is put down to */
} mismatch_group;

/* All zeros is the empty set. */
typedef struct mismatch_groups {
    mismatch_group *items;
    size_t count;
    uint16_t *slots; /* a hash table of places in `items`, plus one */
} mismatch_groups;

/* Returns the place of the group that the mismatch joins, which is below UINT16_MAX. */
size_t add_to_group(mismatch_groups *groups, const placed_mismatch *each, feature_set features);
void groups_free(mismatch_groups *groups);

#endif
