#include "experiments.h"

#include "block_results.h"
#include "call_list.h"
#include "element.h"
#include "excerpts.h"
#include "fatal.h"
#include "operands.h"
#include "size_limits.h"

#include <stdlib.h>
#include <string.h>

/* Whether two wrong results are wrong in the same way. Kernels may differ by a few ulps within a
 * bound, and sums by more, with their order. */
static bool is_same_error(element_ref before, element_ref after) {
    enum { FEW_ULPS = 4 };
    dt_dtype dtype = dtype_at(before);
    return has_many_terms(before.call->args.op) || keeps_rows(before.call->args.op) ||
           before.call->args.op == DT_OP_BLOCK_MATMUL ||
           same_element(dtype, actual_at(before), actual_at(after), false) ||
           (operation_of(before.call)->accuracy.kind > DT_ACCURACY_ROUNDED &&
            ulp_distance(dtype, actual_at(before), actual_at(after)) <= FEW_ULPS);
}

/* Runs the only call of the list. Returns whether it gave values like those of `model`. */
static bool run_like(const rerunner *rerun, const call_list *again, const test_call *model) {
    rerun->run(rerun->context, again);
    const test_call *only = again->items[0];
    return only->status == DT_OK && only->args.out[0].dtype == model->args.out[0].dtype;
}

test_call *add_again(call_list *list, const test_call *ran) {
    test_call *made = add_variant(list, ran);
    for (int i = 0; i < DT_MAX_OUTPUTS; i++) {
        made->args.out[i].data = made->recomputed[i] = NULL;
    }
    made->initial = made->message = NULL;
    made->violation = NULL;
    return made;
}

/* Runs the call again, as `mark` says. Counts each place that is still only TO_TEST, and now has
 * another result. */
static void count_changes(const rerunner *rerun, test_call *call, const rule_config *config,
                          uint8_t mark, const uint8_t *places, uint8_t *changes) {
    call_list again = {0};
    test_call *made = add_again(&again, call);
    made->threads = mark == NEEDS_THREADS ? 1 : made->threads;
    if (mark == NEEDS_VIEW) {
        memset(made->place_in, 0, sizeof made->place_in);
        made->place_out = 0;
    }
    uint8_t *wrong = run_like(rerun, &again, call) ? map_mismatches(&again, config) : NULL;
    for (int output = 0; wrong && output < operation_of(call)->outputs; output++) {
        int64_t start = place_in_call((element_ref){call, output, 0});
        for (int64_t i = 0, count = dt_view_count(&call->args.out[output]); i < count; i++) {
            changes[start + i] +=
                places[start + i] == TO_TEST &&
                (!wrong[start + i] ||
                 !is_same_error((element_ref){call, output, i}, (element_ref){made, output, i}));
        }
    }
    free(wrong);
    call_list_free(&again);
}

/* How often to run a call, and in how many of those runs a result must change to get the mark. */
typedef struct repeats {
    uint8_t mark;
    int runs, least;
    bool only_asks; /* whether any would get it */
} repeats;

/* Returns whether any place changed often enough. */
static bool mark_changes(const rerunner *rerun, const call_list *list, const rule_config *config,
                         repeats how, uint8_t *places) {
    bool any = false;
    for (size_t i = 0; i < list->count && !(any && how.only_asks);
         places += count_places_of_call(list->items[i++])) {
        test_call *call = list->items[i];
        size_t count = (size_t)count_places_of_call(call);
        if (!memchr(places, TO_TEST, count) || (how.mark == NEEDS_VIEW && !call->views) ||
            (how.mark == NEEDS_THREADS && call->threads == 1)) {
            continue;
        }
        uint8_t *changes = allocate(count, 1);
        for (int run = 0; run < how.runs; run++) {
            count_changes(rerun, call, config, how.mark, places, changes);
        }
        for (size_t at = 0; at < count; at++) {
            any = any || changes[at] >= how.least;
            places[at] |= changes[at] >= how.least && !how.only_asks ? how.mark : 0;
        }
        free(changes);
    }
    return any;
}

void repeat_calls(const rerunner *rerun, const call_list *list, const rule_config *config,
                  uint8_t *places) {
    if (!rerun) {
        return;
    }
    /* Where some results are random, any result may change once by chance; and a random one comes
     * again up to every other time. So it takes many runs to tell the two apart. */
    bool changes =
        mark_changes(rerun, list, config, (repeats){UNREPEATABLE, 1, 1, true}, places) ||
        (rerun->has_threads &&
         mark_changes(rerun, list, config, (repeats){NEEDS_THREADS, 1, 1, true}, places));
    int runs = changes ? 3 : 1;
    if (changes) {
        mark_changes(rerun, list, config, (repeats){UNREPEATABLE, 16, 3, false}, places);
    }
    if (changes && rerun->has_threads) {
        mark_changes(rerun, list, config, (repeats){NEEDS_THREADS, runs, runs, false}, places);
    }
    mark_changes(rerun, list, config, (repeats){NEEDS_VIEW, runs, runs / 2 + 1, false}, places);
}

feature_set features_of_repeats(uint8_t place) {
    return (place & UNREPEATABLE ? FEATURE_BIT(UNREPEATABLE) : 0) |
           (place & NEEDS_THREADS ? FEATURE_BIT(NEEDS_THREADS) : 0) |
           (place & NEEDS_VIEW ? FEATURE_BIT(NEEDS_VIEW) : 0);
}

enum { TWO_VECTORS = 2 * WIDEST_VECTOR };

typedef struct experiment {
    const rerunner *rerun;
    const rule_config *config;
    element_ref at; /* the mismatch */
} experiment;

/* Runs the element's input in two whole vectors, and keeps the lanes that are wrong in the same
 * way. Returns how many those are. An error says nothing of its place, and so keeps all. */
static int keep_wrong_lanes(const experiment *test, bool lanes[TWO_VECTORS]) {
    call_list again = {0};
    test_call *made = add_repeat(&again, test->at, TWO_VECTORS);
    made->threads = test->at.call->threads;
    uint8_t *wrong =
        run_like(test->rerun, &again, test->at.call) ? map_mismatches(&again, test->config) : NULL;
    int count = 0;
    for (int i = 0; i < TWO_VECTORS; i++) {
        lanes[i] =
            lanes[i] && (wrong ? wrong[i] && is_same_error(test->at, (element_ref){made, 0, i})
                               : made->status != DT_OK);
        count += lanes[i];
    }
    free(wrong);
    call_list_free(&again);
    return count;
}

/* A few lanes may be wrong by chance, so those must be wrong twice. */
static int count_wrong_lanes(const experiment *test) {
    bool lanes[TWO_VECTORS];
    memset(lanes, true, sizeof lanes);
    int count = keep_wrong_lanes(test, lanes);
    return count == 0 || count > WIDEST_VECTOR ? count : keep_wrong_lanes(test, lanes);
}

typedef enum result_there { UNKNOWN, RIGHT, SAME_ERROR, OTHER_ERROR } result_there;

/* Runs and frees the list, whose only call has `moved`. */
static result_there run_moved(const experiment *test, call_list *again, element_ref moved) {
    result_there found = UNKNOWN;
    if (moved.call) {
        moved.call->threads = test->at.call->threads;
    }
    if (moved.call && run_like(test->rerun, again, test->at.call)) {
        uint8_t *wrong = map_mismatches(again, test->config);
        found = !wrong[place_in_call(moved)]     ? RIGHT
                : is_same_error(test->at, moved) ? SAME_ERROR
                : converts_blocks(moved.call->args.op)
                    ? UNKNOWN /* garbage changes with its place */
                    : OTHER_ERROR;
        free(wrong);
    }
    call_list_free(again);
    return found;
}

/* Another fault may still make the result wrong, but then in another way. */
static bool loses_error(result_there found) {
    return found == RIGHT || found == OTHER_ERROR;
}

static bool is_right_alone(const experiment *test) {
    call_list again = {0};
    return run_moved(test, &again, (element_ref){add_repeat(&again, test->at, 1), 0, 0}) == RIGHT;
}

bool is_wrong_in_any_place(const rerunner *rerun, const rule_config *config, element_ref at) {
    const experiment test = {rerun, config, at};
    return count_wrong_lanes(&test) > WIDEST_VECTOR && !is_right_alone(&test);
}

static bool needs_tail(const experiment *test) {
    call_list again = {0};
    if (!loses_error(run_moved(test, &again, add_padded_excerpt(&again, test->at)))) {
        return false;
    }
    /* A fault of one length alone goes away too, but does not come back in another tail. */
    const test_call *call = test->at.call;
    bool is_one_row = is_per_element(call->args.op) && call->args.out[0].rank == 1 &&
                      !(call->views & ~VIEW_UNALIGNED);
    return !is_one_row || run_moved(test, &again, add_later_excerpt(&again, test->at)) != RIGHT;
}

static int64_t count_terms(element_ref at) {
    dt_op op = at.call->args.op;
    return has_many_terms(op) || keeps_rows(op) ? row_of(at).count : 1;
}

/* Whether the terms from `first` to `end` are right in calls of `size` each, or else of a vector.
 */
static bool parts_lose_error(const experiment *test, int64_t first, int64_t end, int64_t size) {
    for (; first < end; first += size) {
        call_list again = {0};
        int64_t part_end = first + size < end ? first + size : end;
        bool can_split = size > WIDEST_VECTOR && part_end - first > WIDEST_VECTOR;
        if (!loses_error(
                run_moved(test, &again, add_short_excerpt(&again, test->at, first, size))) &&
            !(can_split && parts_lose_error(test, first, part_end, WIDEST_VECTOR))) {
            return false;
        }
    }
    return true;
}

static bool needs_long_call(const experiment *test, feature_set features) {
    int64_t count = count_terms(test->at);
    if (features & FEATURE_BIT(LONG)) {
        return parts_lose_error(test, 0, count, LONG_CALL / 2);
    }
    return count > TWO_VECTORS && parts_lose_error(test, 0, count, WIDEST_VECTOR);
}

static feature_set test_place(const experiment *test, feature_set features);

/* What is wrong at any size is tested in the small product, where that is quick. */
static feature_set test_enlarged(const experiment *test, feature_set features) {
    if (features & (FEATURE_BIT(NEEDS_VIEW) | FEATURE_BIT(NEEDS_THREADS))) {
        return 0;
    }
    feature_set confirmed = test_sizes(test->rerun, test->config, test->at);
    call_list again = {0};
    experiment small = {test->rerun, test->config, add_source_sized(&again, test->at)};
    if (!confirmed && run_like(test->rerun, &again, test->at.call)) {
        feature_set lengths = features_of_inputs(small.at, actual_at(small.at));
        confirmed = test_place(&small, lengths & ~FEATURE_BIT(ENLARGED));
    }
    call_list_free(&again);
    return confirmed;
}

/* Which of NEEDS_POSITION, NEEDS_VECTOR, NEEDS_SIZE, TAIL and LONG the experiments confirm. */
static feature_set test_place(const experiment *test, feature_set features) {
    if (features & FEATURE_BIT(ENLARGED)) {
        return test_enlarged(test, features);
    }
    if (test->at.call->args.op == DT_OP_BLOCK_MATMUL) { /* block_product_places.c tells these */
        return 0;
    }
    feature_set confirmed = 0;
    if (is_per_element(test->at.call->args.op)) {
        int lanes = count_wrong_lanes(test);
        if (lanes) {
            return lanes <= WIDEST_VECTOR || is_right_alone(test) ? FEATURE_BIT(NEEDS_VECTOR) : 0;
        }
        confirmed = FEATURE_BIT(NEEDS_POSITION);
    }
    confirmed |= (features & FEATURE_BIT(TAIL)) && needs_tail(test) ? FEATURE_BIT(TAIL) : 0;
    confirmed |= needs_long_call(test, features) ? FEATURE_BIT(LONG) : 0;
    return confirmed;
}

void move_samples(const rerunner *rerun, const rule_config *config, mismatch_groups *groups) {
    enum { MANY_GROUPS = 300 };
    const feature_set lengths = FEATURE_BIT(TAIL) | FEATURE_BIT(LONG);
    for (size_t i = 0; i < groups->count; i++) {
        mismatch_group *group = &groups->items[i];
        bool is_costly = groups->count > MANY_GROUPS || (group->features & FEATURE_BIT(ENLARGED));
        int samples = is_costly ? 1 : group->sample_count;
        feature_set votes[GROUP_SAMPLES] = {0};
        for (int j = 0; rerun && !group->pattern &&
                        !(group->features & FEATURE_BIT(UNREPEATABLE)) && j < samples;
             j++) {
            votes[j] = j == 2 && votes[0] == votes[1]
                           ? votes[0]
                           : test_place(&(experiment){rerun, config, group->samples[j].at},
                                        group->features);
        }
        feature_set most =
            samples == 1 ? votes[0] : (votes[0] & votes[1]) | (votes[2] & (votes[0] | votes[1]));
        group->features |= most;
        group->ruled_out = lengths & ~most;
        /* A NaN in a tail that is dropped is lost through that. */
        group->ruled_out |= most & FEATURE_BIT(TAIL) ? KINDS_OF_ERROR : 0;
        if (rerun && !(group->features & FEATURE_BIT(NEEDS_VIEW))) {
            /* Dense operands of different shapes are still broadcast. */
            group->ruled_out |= VIEW_FEATURES & ~VIEW_BROADCAST;
        }
    }
}
