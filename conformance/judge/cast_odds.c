/* The odds of a `cast_stochastic`, on any data. Each pair of an input and a random value counts
 * once, since a repeat of it is no new draw. */
#include "odds.h"

#include <math.h>
#include <stdlib.h>

/* An input with fewer random values than this, and not all, goes to a pool. */
enum { MANY_DRAWS = 1024 };

/* A hash table of the call's elements, by input alone or with the random value. */
typedef struct element_set {
    const dt_call *args;
    uint64_t key_mask;
    int bits;
    uint32_t *slots; /* an index plus one, or 0 */
} element_set;

static uint32_t random_value(const dt_call *args, int64_t index) {
    return ((const uint32_t *)args->in[1].data)[index];
}

static uint64_t key_of(const element_set *set, int64_t index) {
    const dt_view *x = &set->args->in[0];
    uint64_t code = dt_size(x->dtype) == 4 ? ((const uint32_t *)x->data)[index]
                                           : ((const uint16_t *)x->data)[index];
    return (code << 32 | random_value(set->args, index)) & set->key_mask;
}

static element_set new_set(const dt_call *args, uint64_t key_mask) {
    element_set set = {args, key_mask, 1, NULL};
    while (INT64_C(1) << (set.bits - 1) < dt_view_count(&args->out[0])) {
        set.bits++;
    }
    set.slots = calloc((size_t)1 << set.bits, sizeof *set.slots);
    return set;
}

/* The first element that has the key of this one, which is added if it is that. */
static uint32_t first_like(element_set *set, int64_t index) {
    const uint64_t key = key_of(set, index), last = (UINT64_C(1) << set->bits) - 1;
    uint64_t slot = key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - set->bits);
    while (set->slots[slot] && key_of(set, set->slots[slot] - 1) != key) {
        slot = (slot + 1) & last;
    }
    set->slots[slot] = set->slots[slot] ? set->slots[slot] : (uint32_t)index + 1;
    return set->slots[slot] - 1;
}

#define REPEAT UINT32_MAX

typedef struct grouping {
    uint32_t *leaders; /* for each element, the first with its input; or REPEAT */
    uint32_t *sizes;   /* by leader */
    uint32_t *rows;    /* by leader: the place of its own odds plus one, or 0 */
    uint32_t row_count;
    bool looks_uniform; /* the random values of the groups that are not complete do */
} grouping;

static bool is_complete(const dt_call *args, const grouping *groups, uint32_t leader) {
    return groups->sizes[leader] == UINT64_C(1) << args->bit_count;
}

/* Nothing follows from the share of results that go away if the random values are not random. */
static bool looks_uniform(const dt_call *args, const grouping *groups) {
    int64_t draws = 0, ones[32] = {0};
    for (int64_t i = 0, count = dt_view_count(&args->out[0]); i < count; i++) {
        if (groups->leaders[i] != REPEAT && !is_complete(args, groups, groups->leaders[i])) {
            draws++;
            for (int bit = 0; bit < args->bit_count; bit++) {
                ones[bit] += random_value(args, i) >> bit & 1;
            }
        }
    }
    bool uniform = true;
    for (int bit = 0; bit < args->bit_count; bit++) {
        uniform = uniform && surprise_of(draws, ones[bit], 0.5, 0) <= MOST_SURPRISE / 2;
    }
    return uniform;
}

static bool group_elements(const dt_call *args, grouping *groups) {
    const size_t count = (size_t)dt_view_count(&args->out[0]);
    element_set pairs = new_set(args, UINT64_MAX), inputs = new_set(args, UINT64_MAX << 32);
    groups->leaders = calloc(count, sizeof(uint32_t));
    groups->sizes = calloc(count, sizeof(uint32_t));
    groups->rows = calloc(count, sizeof(uint32_t));
    bool has_room = pairs.slots && inputs.slots && groups->leaders && groups->sizes && groups->rows;
    for (uint32_t i = 0; has_room && i < count; i++) {
        uint32_t leader = first_like(&pairs, i) == i ? first_like(&inputs, i) : REPEAT;
        groups->leaders[i] = leader;
        if (leader != REPEAT) {
            groups->sizes[leader]++;
            bool has_own = groups->sizes[leader] == MANY_DRAWS || is_complete(args, groups, leader);
            if (has_own && !groups->rows[leader]) {
                groups->rows[leader] = ++groups->row_count;
            }
        }
    }
    groups->looks_uniform = has_room && looks_uniform(args, groups);
    free(pairs.slots);
    free(inputs.slots);
    return has_room;
}

/* The share of all the random values that round away. */
static double chance_of(double fraction, int bit_count, int variant) {
    const double all = (double)(UINT64_C(1) << bit_count);
    double count = floor(fraction * all), rest = fraction * all - count;
    bool tie_goes_up = variant == DT_STOCHASTIC_B || fmod(count, 2) == 1;
    return (count + (variant != DT_STOCHASTIC_A && (rest > 0.5 || (rest == 0.5 && tie_goes_up)))) /
           all;
}

/* `rows` starts with the pools. */
static void count_draws(test_call *call, const rule_config *config, const neighbours *found,
                        const grouping *groups, odds *rows) {
    const dt_call *args = &call->args;
    const int variant = config->rules.value[DT_RULE_STOCHASTIC];
    for (element_ref at = {call, 0, 0}; at.index < dt_view_count(&args->out[0]); at.index++) {
        uint32_t leader = groups->leaders[at.index];
        draw made;
        if (leader != REPEAT && (groups->looks_uniform || is_complete(args, groups, leader)) &&
            find_draw(at, found, config, &made)) {
            odds *row = groups->rows[leader] ? &rows[POOL_COUNT + groups->rows[leader] - 1]
                                             : pool_for(rows, &made);
            add_draw(row, &made, chance_of(made.fraction, args->bit_count, variant));
            row->is_complete = !row->is_pool && row->draws == INT64_C(1) << args->bit_count;
        }
    }
}

bool visit_cast_odds(test_call *call, const rule_config *config, odds_visitor *visit,
                     void *context) {
    const int64_t count = dt_view_count(&call->args.out[0]);
    if (call->status != DT_OK || count == 0 || (call->marks & MARK_PINNED_SIDE)) {
        return true;
    }
    neighbours found;
    grouping groups = {0};
    bool goes_on = find_neighbours(&call->args, &config->rules, &found) && count < REPEAT &&
                   group_elements(&call->args, &groups);
    odds *rows = goes_on ? calloc(POOL_COUNT + (size_t)groups.row_count, sizeof *rows) : NULL;
    if ((goes_on = rows != NULL)) {
        count_draws(call, config, &found, &groups, rows);
    }
    for (size_t i = 0; goes_on && i < POOL_COUNT + (size_t)groups.row_count; i++) {
        goes_on = !rows[i].draws || visit(&rows[i], context);
    }
    free(rows);
    free(groups.leaders);
    free(groups.sizes);
    free(groups.rows);
    neighbours_free(&found);
    return goes_on;
}

static bool fits(const odds *tally, void *context) {
    (void)context;
    return odds_fit(tally);
}

bool cast_odds_fit(test_call *call, const rule_config *config) {
    const dt_view *out = &call->args.out[0];
    if (call->args.op != DT_OP_CAST_STOCHASTIC || dt_view_count(out) == 0) {
        return true;
    }
    /* The reference's own results need no counting. */
    return (config->rules.value[DT_RULE_STOCHASTIC] == DT_STOCHASTIC_A &&
            memcmp(out->data, call->expected[0].values, bytes_of(out)) == 0) ||
           visit_cast_odds(call, config, fits, NULL);
}
