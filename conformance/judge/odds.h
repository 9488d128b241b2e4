/* How often stochastic rounding went away from zero, and whether chance explains that.
 * docs/stochastic.md derives the test. */
#ifndef DTCHECK_ODDS_H
#define DTCHECK_ODDS_H

#include "neighbours.h"

/* A correct backend fails one test with a chance below 2 * exp(-MOST_SURPRISE). */
#define MOST_SURPRISE 40.0

/* What a generator's odds may be off by: 13 random bits lose up to 2^-13, and working in f32 for
 * an f16 result 2^-14. */
#define GENERATOR_SLACK 0x1.8p-13

/* One result that has two neighbours. */
typedef struct draw {
    element_ref at;
    double fraction;
    bool negative, subnormal; /* the exact result is */
    uint64_t toward, away;
} draw;

typedef enum draw_place { IN_BODY, IN_TAIL, IN_VIEW, PLACE_END } draw_place;

/* The draws of one input, or a pool of like ones. All zeros is empty. */
typedef struct odds {
    draw first[2]; /* that went toward zero, and away; a `call` is NULL if none did */
    int64_t draws, away;
    double expected_away;
    double slack;     /* in the chance of each draw */
    bool is_complete; /* it has each random value once, so the count is pinned */
    bool is_pool;
    draw_place place;
} odds;

/* False where the result is exact, open or of an inexact operand, or its odds are not pinned. */
bool find_draw(element_ref at, const neighbours *found, const rule_config *config, draw *made);

/* Counts an actual value that is one of the draw's neighbours. */
void add_draw(odds *tally, const draw *made, double chance);

static inline const draw *some_draw(const odds *tally) {
    return &tally->first[tally->first[0].at.call == NULL];
}

/* Minus the log of Chernoff's bound on a count so far from the nearest chance within the slack. */
double surprise_of(int64_t draws, int64_t hits, double chance, double slack);

bool odds_fit(const odds *tally);

enum { FRACTION_BINS = 4, POOL_COUNT = 4 * FRACTION_BINS };

/* The pool, of POOL_COUNT, for draws of that sign, range and fraction. */
odds *pool_for(odds *pools, const draw *made);

/* Whether `rounding: stochastic` pins the odds of the call's results. */
bool has_pinned_odds(const dt_call *call, const rule_config *config);

/* Adds the draws of a call that has run under that rule, to pools for each place. */
void pool_generator_draws(odds pools[PLACE_END][POOL_COUNT], test_call *call,
                          const rule_config *config);

/* Returns whether to go on. */
typedef bool odds_visitor(const odds *tally, void *context);

/* Visits the odds of a `cast_stochastic` that has run: those of each input that comes with all the
 * random values or with many, and pools of the rest. False if it was stopped or lacks memory. */
bool visit_cast_odds(test_call *call, const rule_config *config, odds_visitor *visit,
                     void *context);

/* Whether they all fit. True for any other operation. */
bool cast_odds_fit(test_call *call, const rule_config *config);

#endif
