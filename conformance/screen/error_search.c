/* The first half of the rounds sample all inputs, and keep the worst point of each region. The
 * second half try neighbours of those points, at every distance, and move to any that is worse.
 * Each stage of it drops the better half of the regions, so the worst get the most tries. */
#include "error_search.h"

#include "element.h"
#include "fatal.h"
#include "random_words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { REGIONS = 1 << 12, FIRST_KEPT = 256, STAGES = 8 };

/* The error in ulps may be largest where the bound is wide, so both are followed. */
enum { BY_ULPS, BY_BOUND, GOALS };

typedef struct candidate {
    point at;
    double error;
} candidate;

typedef struct search {
    tally *totals;
    const dt_format *format;
    uint64_t sign; /* its bit */
    int operands;
    uint64_t random;
    uint64_t *tried; /* a hash set of the inputs' hashes, with 0 for a free slot */
    size_t slots;
    candidate worst[GOALS][REGIONS];
    int count;
    point points[SEARCH_CALL];
    int parents[SEARCH_CALL]; /* the place in `worst` of the point that each is near */
    judgement judged[SEARCH_CALL];
} search;

static uint64_t random_word(search *state) {
    return split_mix(state->random++);
}

/* False if it was there. */
static bool remember(search *state, const point *each) {
    uint64_t hash = split_mix(split_mix(each->inputs[0]) + each->inputs[1]) | 1;
    size_t slot = (hash >> 1) % state->slots;
    while (state->tried[slot] && state->tried[slot] != hash) {
        slot = (slot + 1) % state->slots;
    }
    bool is_new = !state->tried[slot];
    state->tried[slot] = hash;
    return is_new;
}

static void propose(search *state, point each, int parent) {
    bool finite = true;
    for (int i = 0; i < state->operands; i++) {
        finite = finite && (each.inputs[i] & ~state->sign) <= largest_finite(state->format);
    }
    each.weight = 1;
    if (finite && remember(state, &each)) {
        state->parents[state->count] = parent;
        state->points[state->count++] = each;
    }
}

/* One of `2 * reach` exponents around that of `centre`, with any sign and significand. */
static uint64_t random_around(search *state, uint64_t centre, uint64_t reach) {
    const uint64_t binade = UINT64_C(1) << state->format->mantissa_bits, sign = state->sign;
    uint64_t size = (centre & ~sign) - reach * binade + random_word(state) % (2 * reach * binade);
    return size % sign | (random_word(state) & sign);
}

/* Half of the operands are any bits. Kernels have most of their branches, and functions most of
 * their digits, nearer to 1 and where two operands are alike, so the rest lie there. */
static point random_point(search *state) {
    const uint64_t one = (uint64_t)state->format->bias << state->format->mantissa_bits;
    point each = {0};
    for (int i = 0; i < state->operands; i++) {
        uint64_t way = random_word(state) % 4;
        each.inputs[i] = way < 2   ? random_word(state) & (2 * state->sign - 1)
                         : way < 3 ? random_around(state, one, 12)
                                   : random_around(state, i ? each.inputs[0] : one, 3);
    }
    return each;
}

/* The distance is as likely to have any one number of bits as another, up to a binade. */
static point neighbour(search *state, point each) {
    uint64_t moved = state->operands > 1 ? 1 + random_word(state) % 3 : 1;
    for (int i = 0; i < state->operands; i++) {
        int bits = 1 + (int)(random_word(state) % (uint64_t)(state->format->mantissa_bits + 1));
        uint64_t step = (random_word(state) >> (64 - bits)) - (UINT64_C(1) << (bits - 1));
        each.inputs[i] += moved >> i & 1 ? step + (step < INT64_MAX) : 0;
    }
    return each;
}

/* A region is a binade of each operand. Many share a place. */
static int region_of(const search *state, const point *each) {
    int shift = state->format->mantissa_bits;
    return (int)(split_mix((each->inputs[0] >> shift << 32) + (each->inputs[1] >> shift)) %
                 REGIONS);
}

static double error_for(const judgement *judged, int goal) {
    return goal == BY_ULPS ? judged->ulps : judged->bound_used;
}

static bool try_points(search *state, point_runner *run, void *context) {
    int count = state->count;
    state->count = 0;
    if (count && !run(context, state->points, count)) {
        return false;
    }
    judge_points(state->totals, state->points, count, state->judged);
    for (int i = 0; i < count; i++) {
        int parent = state->parents[i];
        for (int goal = 0; goal < GOALS; goal++) {
            int place = parent < 0 ? region_of(state, &state->points[i]) : parent / GOALS;
            candidate *kept = &state->worst[goal][place];
            double error = error_for(&state->judged[i], goal);
            if ((parent < 0 || parent % GOALS == goal) && error > kept->error) {
                *kept = (candidate){state->points[i], error};
            }
        }
    }
    return true;
}

/* Ties are broken by the inputs, so that any qsort gives the same order. */
static int worst_first(const void *one, const void *other) {
    const candidate *a = one, *b = other;
    int order = (a->error < b->error) - (a->error > b->error);
    return order ? order : memcmp(a->at.inputs, b->at.inputs, sizeof a->at.inputs);
}

static void propose_neighbours(search *state, int kept) {
    for (int goal = 0; goal < GOALS; goal++) {
        qsort(state->worst[goal], REGIONS, sizeof(candidate), worst_first);
    }
    for (int i = 0; i < SEARCH_CALL; i++) {
        int parent = i % (kept * GOALS);
        propose(state, neighbour(state, state->worst[parent % GOALS][parent / GOALS].at), parent);
    }
}

void search_errors(tally *totals, const point *starts, int start_count, int rounds,
                   point_runner *run, void *context) {
    search *state = allocate(1, sizeof *state);
    state->totals = totals;
    state->format = dt_format_of(totals->dtype);
    state->sign = UINT64_C(1) << (state->format->exponent_bits + state->format->mantissa_bits);
    state->operands = dt_operation_of(totals->op)->inputs;
    state->slots = 2 * (size_t)rounds * SEARCH_CALL;
    state->tried = allocate(state->slots, sizeof *state->tried);
    bool goes_on = true;
    for (int round = 0, half = rounds / 2, start = 0; goes_on && round < rounds; round++) {
        for (int i = 0; round < half && i < SEARCH_CALL; i++) {
            bool is_start = start < start_count && i % 2;
            propose(state, is_start ? starts[start++] : random_point(state), -1);
        }
        if (round >= half) {
            propose_neighbours(state, FIRST_KEPT >> ((round - half) * STAGES / (rounds - half)));
        }
        goes_on = try_points(state, run, context);
    }
    free(state->tried);
    free(state);
}
