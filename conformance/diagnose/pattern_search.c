#include "pattern_search.h"

#include "fatal.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_ROWS = 48, MOST_IN_COVER = 4 };

static const feature_set lengths = FEATURE_BIT(TAIL) | FEATURE_BIT(LONG);

/* The groups that the experiments found to be alike, and the patterns that may explain them. Those
 * that get a pattern drop out of every count. */
typedef struct pool {
    const base_rates *rates;
    mismatch_group **groups;
    size_t count;
    const pattern *rows[MOST_ROWS];
    int row_count;
    bool by_position; /* an experiment has shown that their place matters */
} pool;

static feature_set possible_causes(const mismatch_group *group) {
    return group->features & ~group->ruled_out;
}

typedef struct tally {
    int64_t count;
    int64_t calls;
} tally;

/* The mismatches that have `feature`, unless that is 0, and none of `without`. */
static tally count_with(const pool *left, feature_set feature, feature_set without) {
    int64_t count = 0;
    call_set calls = {{0}};
    for (size_t i = 0; i < left->count; i++) {
        const mismatch_group *group = left->groups[i];
        feature_set causes = possible_causes(group);
        if (!group->pattern && (causes & feature) == feature && !(causes & without)) {
            count += group->count;
            join_calls(&calls, &group->calls);
        }
    }
    return (tally){count, count_calls(&calls)};
}

static bool covers(const pool *left, feature_set features) {
    for (size_t i = 0; i < left->count; i++) {
        if (!left->groups[i]->pattern && !(possible_causes(left->groups[i]) & features)) {
            return false;
        }
    }
    return true;
}

static void assign(const pool *left, const pattern *named, feature_set feature) {
    for (size_t i = 0; i < left->count; i++) {
        if (!left->groups[i]->pattern && (possible_causes(left->groups[i]) & feature) == feature) {
            left->groups[i]->pattern = named;
        }
    }
}

/* How many elements have the feature, wrong or right. */
static double extent_of(const pool *left, feature_set feature) {
    double share = feature & KINDS_OF_ERROR ? 0 : share_of(left->rates, feature);
    return fmax(share * (double)left->rates->elements, (double)count_with(left, feature, 0).count);
}

/* Each kind of view is in a few calls, which may be short or long. */
static double cost_of(const pool *left, feature_set feature) {
    return left->by_position ? (double)calls_with(left->rates, feature) : extent_of(left, feature);
}

static double chance_of(const pool *left, feature_set feature, tally found) {
    return chance_of_sharing(left->rates, feature, found.count, found.calls);
}

static const pattern *first_cover(const pool *left, feature_set among) {
    tally all = count_with(left, 0, 0);
    for (int i = 0; i < left->row_count; i++) {
        feature_set feature = left->rows[i]->feature;
        double most = !left->by_position             ? UNLIKELY
                      : feature == FEATURE_BIT(LONG) ? INFINITY
                                                     : NOT_CERTAIN;
        if ((feature & among) && covers(left, feature) && chance_of(left, feature, all) <= most) {
            return left->rows[i];
        }
    }
    return NULL;
}

/* One pattern that all have. Of a place and a kind of value, the rarer says more. */
static const pattern *single_cover(const pool *left) {
    const pattern *place = first_cover(left, POSITION_FEATURES);
    const pattern *values = first_cover(left, ~POSITION_FEATURES);
    bool by_place = place && (!values || left->rates->pointwise ||
                              is_rarer(left->rates, place->feature, values->feature));
    /* Only a long sum reaches a large value, and how large says more. */
    const feature_set large = FEATURE_BIT(ABOVE_2_24) | FEATURE_BIT(ABOVE_2_31) |
                              FEATURE_BIT(ABOVE_2_53) | FEATURE_BIT(OVERFLOW);
    bool by_size =
        place && values && place->feature == FEATURE_BIT(LONG) && (values->feature & large);
    return by_place && !by_size ? place : values;
}

/* Whether the mismatches that only this feature explains are a fault, and no coincidence. */
static bool stands_alone(const pool *left, feature_set feature, feature_set others) {
    const double most_chance = 0.01;
    /* A long sum is likely to have a term of either kind. */
    if (left->rates->many_terms &&
        (feature & (FEATURE_BIT(ZERO_INPUT) | FEATURE_BIT(NEGATIVE_INPUT)))) {
        return false;
    }
    /* Short strided rows are all tail, so a length must matter on dense operands too. */
    tally own =
        count_with(left, feature, others | (feature & lengths ? FEATURE_BIT(NEEDS_VIEW) : 0));
    return own.count > 0 && (left->by_position || chance_of(left, feature, own) <= most_chance);
}

typedef struct cover_search {
    const pool *left;
    double extents[MOST_ROWS];
    double least_cost;
    feature_set best;
} cover_search;

static bool is_credible(const pool *left, feature_set cover, double extent) {
    const double most_chance = 0.001;
    for (int i = 0; i < left->row_count; i++) {
        feature_set feature = left->rows[i]->feature;
        if ((cover & feature) && !stands_alone(left, feature, cover & ~feature)) {
            return false;
        }
    }
    return left->by_position || pow(extent / (double)left->rates->elements,
                                    (double)count_with(left, 0, 0).count) <= most_chance;
}

/* A cover costs the elements that it takes in, and more for each pattern after the first. The
 * first group that it lacks must have the next pattern. */
static void extend_cover(cover_search *search, feature_set cover, double extent, int size) {
    const pool *left = search->left;
    double cost = left->by_position ? extent + 2 * (size - 1) : extent * pow(3, size - 1);
    if (cost >= search->least_cost) {
        return;
    }
    size_t next = 0;
    while (next < left->count &&
           (left->groups[next]->pattern || (possible_causes(left->groups[next]) & cover))) {
        next++;
    }
    if (next == left->count && size > 1 && is_credible(left, cover, extent)) {
        search->least_cost = cost;
        search->best = cover;
    }
    for (int i = 0; next < left->count && size < MOST_IN_COVER && i < left->row_count; i++) {
        if (possible_causes(left->groups[next]) & left->rows[i]->feature) {
            extend_cover(search, cover | left->rows[i]->feature, extent + search->extents[i],
                         size + 1);
        }
    }
}

/* Gives all that are left one pattern, or a few that take in far fewer elements than it. */
static bool assign_cover(const pool *left) {
    const pattern *single = single_cover(left);
    cover_search search = {left,
                           {0},
                           single ? cost_of(left, single->feature) : INFINITY,
                           single ? single->feature : 0};
    for (int i = 0; i < left->row_count; i++) {
        search.extents[i] = cost_of(left, left->rows[i]->feature);
    }
    extend_cover(&search, 0, 0, 0);
    /* A wrong value is wrong in any place, and a wrong place for any value. So where a mismatch has
     * both, the kind of error decides. */
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < left->row_count; i++) {
            if (search.best & left->rows[i]->feature & (pass ? UINT64_MAX : KINDS_OF_ERROR)) {
                assign(left, left->rows[i], left->rows[i]->feature);
            }
        }
    }
    return search.best;
}

/* Whether at least `least` of the results that could be wrong in this way are, while most other
 * results are right. */
static bool is_systematic(const pool *left, feature_set feature, double least) {
    double with = (double)count_with(left, feature, 0).count;
    double others = (double)count_with(left, 0, feature).count, all = (double)left->rates->elements;
    feature_set results = feature == FEATURE_BIT(ZERO_SIGN)  ? FEATURE_BIT(NEGATIVE_ZERO_RESULT)
                          : feature == FEATURE_BIT(NAN_LOST) ? FEATURE_BIT(NAN_RESULT)
                                                             : 0;
    double possible = results ? share_of(left->rates, results) * all : INFINITY;
    return with > 0 && with >= least * possible && others < (all - with) * 0.6;
}

/* Whether the mismatches with the feature are a fault of their own, whatever the others are. */
static bool stands_out(const pool *left, feature_set feature) {
    enum { TIMES = 8, LEAST_COUNT = 4 };
    double with = (double)count_with(left, feature, 0).count;
    double others = (double)count_with(left, 0, feature).count;
    if (with == 0 || feature == FEATURE_BIT(BLOCK_SCALE) || is_systematic(left, feature, 0.25)) {
        return with > 0;
    }
    if (feature == FEATURE_BIT(TIE)) {
        return with >= TIMES * (double)count_with(left, FEATURE_BIT(SMALL_ERROR), feature).count;
    }
    if (feature & (KINDS_OF_ERROR | FEATURE_BIT(NEAR_TIE))) {
        return with >= TIMES * others && stands_alone(left, feature, 0);
    }
    /* No experiment changes these shapes, and their few calls have values of their own. */
    const feature_set shapes =
        FEATURE_BIT(ZERO_D) | FEATURE_BIT(HIGH_RANK) | FEATURE_BIT(OUTER_AXIS);
    if (!left->by_position && !left->rates->pointwise && (feature & shapes)) {
        return false;
    }
    double extent = extent_of(left, feature), rest = (double)left->rates->elements - extent;
    return with >= LEAST_COUNT && with / extent >= 0.2 && with * rest >= TIMES * others * extent &&
           rest > 0 && stands_alone(left, feature, 0);
}

/* Of values, the narrowest that does. Of places, the one with the most and densest mismatches. */
static bool assign_one_that_stands_out(const pool *left) {
    const pattern *best = NULL;
    double most = 0;
    for (int i = 0; i < left->row_count && (!best || left->by_position); i++) {
        feature_set feature = left->rows[i]->feature;
        double with = (double)count_with(left, feature, 0).count;
        if (stands_out(left, feature) && with * with / extent_of(left, feature) > most) {
            most = with * with / extent_of(left, feature);
            best = left->rows[i];
        }
    }
    if (best) {
        assign(left, best, best->feature);
    }
    return best;
}

static void assign_pool(const pool *left);

/* Errors of one ulp beside large ones, with none between, are two faults. */
static bool assign_by_size(const pool *left) {
    const feature_set small = FEATURE_BIT(SMALL_ERROR), large = FEATURE_BIT(LARGE_ERROR);
    if (left->by_position || !covers(left, small | large) || covers(left, small) ||
        covers(left, large)) {
        return false;
    }
    /* A gross error next to the largest number gives inf, which is only one step on. */
    enum { FEW = 8 };
    if (count_with(left, small, 0).count < FEW &&
        !count_with(left, small, FEATURE_BIT(OVERFLOW)).count) {
        return false;
    }
    pool half = *left;
    half.groups = allocate(left->count, sizeof(mismatch_group *));
    half.count = 0;
    for (size_t i = 0; i < left->count; i++) {
        if (left->groups[i]->features & large) {
            half.groups[half.count++] = left->groups[i];
        }
    }
    assign_pool(&half);
    free(half.groups);
    return true;
}

static void assign_pool(const pool *left) {
    for (int i = 0; i < left->row_count; i++) {
        if (is_systematic(left, left->rows[i]->feature, 0.9)) {
            assign(left, left->rows[i], left->rows[i]->feature);
        }
    }
    while (count_with(left, 0, 0).count && !assign_cover(left)) {
        if (!assign_one_that_stands_out(left) && !assign_by_size(left)) {
            assign(left,
                   left->by_position                        ? &by_position
                   : covers(left, FEATURE_BIT(SMALL_ERROR)) ? &off_by_one
                                                            : &wrong_values,
                   0);
        }
    }
}

static void add_rows(pool *into, const pattern *table, feature_set among) {
    for (; table->feature; table++) {
        if (table->feature & among) {
            into->rows[into->row_count++] = table;
        }
    }
}

/* An unwritten byte looks like one wrong value in 256. In place, a result that was read back too
 * late can be just what was there before. A kernel that reads the wrong place may copy the same
 * bytes from a gap in its input, and then has other mismatches in that call. */
static void assign_unwritten(const pool *all) {
    int64_t count = 0, of_place = 0;
    bool is_wide = false;
    call_set misread = {{0}};
    for (size_t i = 0; i < all->count; i++) {
        feature_set features = all->groups[i]->features;
        if ((features & FEATURE_BIT(NEEDS_VIEW)) && !(features & FEATURE_BIT(UNWRITTEN))) {
            join_calls(&misread, &all->groups[i]->calls);
        }
    }
    for (size_t i = 0; i < all->count; i++) {
        const mismatch_group *group = all->groups[i];
        if ((group->features & FEATURE_BIT(UNWRITTEN)) && !(group->features & VIEW_IN_PLACE) &&
            !calls_overlap(&group->calls, &misread)) {
            count += group->count;
            of_place += group->features & FEATURE_BIT(NEEDS_POSITION) ? group->count : 0;
            is_wide = is_wide || dt_size(dtype_at(group->samples[0].at)) > 2;
        }
    }
    if (count &&
        (is_wide || count * 10 >= count_with(all, 0, 0).count ||
         (of_place && of_place * 10 >= count_with(all, FEATURE_BIT(NEEDS_POSITION), 0).count))) {
        assign(all, &not_written, FEATURE_BIT(UNWRITTEN));
    }
}

static void assign_unrepeatable(const pool *all) {
    enum { MANY = 16 };
    const feature_set unrepeatable = FEATURE_BIT(UNREPEATABLE), small = FEATURE_BIT(SMALL_ERROR);
    tally near = count_with(all, unrepeatable | small, 0);
    bool rounds =
        dt_is(dtype_at(all->groups[0]->samples[0].at), DT_FLOATS) || !all->rates->pointwise;
    if (rounds && !all->rates->many_terms && near.count >= MANY &&
        near.count * 100 >= all->rates->elements &&
        near.count > count_with(all, unrepeatable, small).count) {
        assign(all, &stochastic, unrepeatable | small);
        /* Rounding has made each of these a few times in a row. */
        if (count_with(all, small, KINDS_OF_ERROR & ~FEATURE_BIT(TIE)).count * 100 <= near.count) {
            for (size_t i = 0; i < all->count; i++) {
                mismatch_group *group = all->groups[i];
                if ((group->features & small) && !(group->features & FEATURE_BIT(ZERO_SIGN))) {
                    group->pattern = &stochastic;
                }
            }
        }
    }
    assign(all, &not_repeatable, unrepeatable);
}

/* Unless other mismatches show that they may as well be wrong for their values. */
static void assign_if_only(const pool *left, const pattern *named, feature_set features) {
    int64_t with = count_with(left, features, 0).count;
    double others = (double)(count_with(left, 0, 0).count - with);
    if ((double)with > 2 * others * share_of(left->rates, FEATURE_BIT(ZERO_D))) {
        assign(left, named, features);
    }
}

void assign_patterns(mismatch_groups *groups, const base_rates *rates, bool experimented) {
    if (!groups->count) {
        return;
    }
    const feature_set needs_place = FEATURE_BIT(NEEDS_POSITION) | FEATURE_BIT(NEEDS_VIEW);
    pool all = {.rates = rates, .groups = allocate(groups->count, sizeof(mismatch_group *))};
    for (; all.count < groups->count; all.count++) {
        all.groups[all.count] = &groups->items[all.count];
    }
    assign_unrepeatable(&all);
    assign_unwritten(&all);
    /* Splitting the work moves elements into and out of whole vectors. */
    assign(&all, &in_body, FEATURE_BIT(NEEDS_VECTOR));
    assign(&all, &with_threads, FEATURE_BIT(NEEDS_THREADS));
    assign(&all, &at_size, FEATURE_BIT(NEEDS_SIZE));

    pool places = {.rates = rates,
                   .groups = allocate(groups->count, sizeof(mismatch_group *)),
                   .by_position = true};
    for (size_t i = 0; i < all.count; i++) {
        if (all.groups[i]->features &
            (rates->pointwise ? FEATURE_BIT(NEEDS_POSITION) : needs_place)) {
            places.groups[places.count++] = all.groups[i];
        }
    }
    add_rows(&places, position_patterns, UINT64_MAX);
    assign_pool(&places);

    /* A 0-d operand stays 0-d, and broadcast, when its element is repeated. */
    for (size_t i = 0; i < places.count; i++) {
        if (places.groups[i]->pattern->feature == VIEW_BROADCAST) {
            assign_if_only(&all, places.groups[i]->pattern, FEATURE_BIT(ZERO_D) | VIEW_BROADCAST);
            break;
        }
    }
    add_rows(&all, position_patterns,
             rates->pointwise && experimented ? FEATURE_BIT(ZERO_D) : UINT64_MAX);
    add_rows(&all, value_patterns, UINT64_MAX);
    assign_pool(&all);
    free(places.groups);
    free(all.groups);
}

const pattern *shared_values(const mismatch_groups *groups, const base_rates *rates,
                             const pattern *named) {
    bool says_values = named->feature & ~(POSITION_FEATURES | FEATURE_BIT(BLOCK_SCALE));
    feature_set common = says_values || !is_specific(named) ? 0 : ~named->feature;
    int64_t count = 0;
    call_set calls = {{0}};
    for (size_t i = 0; i < groups->count; i++) {
        if (groups->items[i].pattern == named) {
            common &= groups->items[i].features;
            count += groups->items[i].count;
            join_calls(&calls, &groups->items[i].calls);
        }
    }
    for (const pattern *row = value_patterns; row->feature; row++) {
        if ((common & row->feature) &&
            chance_of_sharing(rates, row->feature, count, count_calls(&calls)) <= UNLIKELY) {
            return row;
        }
    }
    return NULL;
}
