#include "experiments.h"

#include "call_list.h"
#include "element.h"
#include "excerpts.h"
#include "operands.h"

#include <stdlib.h>
#include <string.h>

/* Whether two wrong results are wrong in the same way. Kernels may differ by a few ulps within a
 * bound, and sums by more, with their order. */
static bool is_same_error(element_ref before, element_ref after) {
    enum { FEW_ULPS = 4 };
    dt_dtype dtype = dtype_at(before);
    return has_many_terms(before.call->args.op) ||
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

static test_call *add_again(call_list *list, const test_call *ran) {
    test_call *made = add_variant(list, ran);
    for (int i = 0; i < DT_MAX_OUTPUTS; i++) {
        made->args.out[i].data = made->recomputed[i] = NULL;
    }
    made->initial = made->message = NULL;
    made->violation = NULL;
    return made;
}

/* Runs the call again, and sets `mark` in each place that is still only TO_TEST and now has another
 * result. Returns whether there was any. */
static bool mark_changes(const rerunner *rerun, test_call *call, const rule_config *config,
                         uint8_t mark, uint8_t *places) {
    call_list again = {0};
    test_call *made = add_again(&again, call);
    made->threads = mark == NEEDS_THREADS ? 1 : made->threads;
    if (mark == NEEDS_VIEW) {
        memset(made->place_in, 0, sizeof made->place_in);
        made->place_out = 0;
    }
    bool changed = false;
    uint8_t *wrong = run_like(rerun, &again, call) ? map_mismatches(&again, config) : NULL;
    for (int output = 0; wrong && output < operation_of(call)->outputs; output++) {
        int64_t start = place_in_call((element_ref){call, output, 0});
        for (int64_t i = 0, count = dt_view_count(&call->args.out[output]); i < count; i++) {
            if (places[start + i] == TO_TEST &&
                (!wrong[start + i] ||
                 !is_same_error((element_ref){call, output, i}, (element_ref){made, output, i}))) {
                places[start + i] |= mark;
                changed = true;
            }
        }
    }
    free(wrong);
    call_list_free(&again);
    return changed;
}

static void repeat_call(const rerunner *rerun, test_call *call, const rule_config *config,
                        uint8_t *places, bool *is_flaky) {
    /* A random result comes again by chance, at most every other time. */
    enum { MOST_REPEATS = 24, QUIET_REPEATS = 8 };
    size_t count = (size_t)count_places_of_call(call);
    for (int repeat = 0, quiet = 0;
         repeat < MOST_REPEATS && quiet < (*is_flaky ? QUIET_REPEATS : 1) &&
         memchr(places, TO_TEST, count);
         repeat++) {
        bool changed = mark_changes(rerun, call, config, UNREPEATABLE, places);
        *is_flaky = *is_flaky || changed;
        quiet = changed ? 0 : quiet + 1;
    }
    if (memchr(places, TO_TEST, count) && call->threads != 1 &&
        mark_changes(rerun, call, config, NEEDS_THREADS, places)) {
        /* The change may have been chance, so they must be wrong once more with threads. */
        for (size_t i = 0; i < count; i++) {
            places[i] &= ~NEEDS_THREADS;
        }
        for (int repeat = 0; repeat < QUIET_REPEATS; repeat++) {
            *is_flaky = mark_changes(rerun, call, config, UNREPEATABLE, places) || *is_flaky;
        }
        mark_changes(rerun, call, config, NEEDS_THREADS, places);
    }
    if (memchr(places, TO_TEST, count) && call->views) {
        mark_changes(rerun, call, config, NEEDS_VIEW, places);
    }
}

void repeat_calls(const rerunner *rerun, const call_list *list, const rule_config *config,
                  uint8_t *places) {
    bool is_flaky = false;
    for (size_t i = 0; rerun && i < list->count; i++) {
        repeat_call(rerun, list->items[i], config, places, &is_flaky);
        places += count_places_of_call(list->items[i]);
    }
}

feature_set features_of_repeats(uint8_t place) {
    return (place & UNREPEATABLE ? FEATURE_BIT(UNREPEATABLE) : 0) |
           (place & NEEDS_THREADS ? FEATURE_BIT(NEEDS_THREADS) : 0) |
           (place & NEEDS_VIEW ? FEATURE_BIT(NEEDS_VIEW) : 0);
}

typedef struct experiment {
    const rerunner *rerun;
    const rule_config *config;
    element_ref at; /* the mismatch */
} experiment;

/* Whether the element's input is wrong in the same way, in any lane of two whole vectors. */
static bool repeats_in_vector(const experiment *test) {
    const int64_t count = (int64_t)2 * WIDEST_VECTOR;
    call_list again = {0};
    test_call *made = add_repeat(&again, test->at, count);
    made->threads = test->at.call->threads;
    uint8_t *wrong =
        run_like(test->rerun, &again, test->at.call) ? map_mismatches(&again, test->config) : NULL;
    bool repeats = made->status != DT_OK; /* or nothing says that its place matters */
    for (int64_t i = 0; wrong && i < count && !repeats; i++) {
        repeats = wrong[i] && is_same_error(test->at, (element_ref){made, 0, i});
    }
    free(wrong);
    call_list_free(&again);
    return repeats;
}

/* Runs and frees the list, whose only call has `moved`. Returns whether that element is right. */
static bool is_right(const experiment *test, call_list *again, element_ref moved) {
    uint8_t *wrong = NULL;
    if (moved.call) {
        moved.call->threads = test->at.call->threads;
        wrong = run_like(test->rerun, again, test->at.call) ? map_mismatches(again, test->config)
                                                            : NULL;
    }
    bool right = wrong && !wrong[place_in_call(moved)];
    free(wrong);
    call_list_free(again);
    return right;
}

static bool is_right_alone(const experiment *test) {
    call_list again = {0};
    return is_right(test, &again, (element_ref){add_repeat(&again, test->at, 1), 0, 0});
}

bool is_wrong_in_any_place(const rerunner *rerun, const rule_config *config, element_ref at) {
    const experiment test = {rerun, config, at};
    return repeats_in_vector(&test) && !is_right_alone(&test);
}

static bool is_right_without_tail(const experiment *test) {
    call_list again = {0};
    return is_right(test, &again, add_padded_excerpt(&again, test->at));
}

static bool is_right_in_short_calls(const experiment *test) {
    for (int64_t part = 0;; part++) {
        call_list again = {0};
        element_ref moved = add_short_excerpt(&again, test->at, part);
        if (!is_right(test, &again, moved)) {
            return !moved.call && part > 0;
        }
    }
}

/* Which of NEEDS_POSITION, NEEDS_VECTOR, TAIL and LONG the experiments confirm. */
static feature_set test_place(const experiment *test, feature_set features) {
    feature_set confirmed = 0;
    if (dt_op_is_pointwise(test->at.call->args.op)) {
        if (repeats_in_vector(test)) {
            return is_right_alone(test) ? FEATURE_BIT(NEEDS_VECTOR) : 0;
        }
        confirmed = FEATURE_BIT(NEEDS_POSITION);
    }
    confirmed |=
        (features & FEATURE_BIT(TAIL)) && is_right_without_tail(test) ? FEATURE_BIT(TAIL) : 0;
    confirmed |=
        (features & FEATURE_BIT(LONG)) && is_right_in_short_calls(test) ? FEATURE_BIT(LONG) : 0;
    return confirmed;
}

void move_samples(const rerunner *rerun, const rule_config *config, mismatch_groups *groups) {
    enum { MANY_GROUPS = 300 };
    const feature_set lengths = FEATURE_BIT(TAIL) | FEATURE_BIT(LONG);
    const feature_set explained = FEATURE_BIT(UNREPEATABLE) | FEATURE_BIT(NEEDS_THREADS);
    for (size_t i = 0; i < groups->count; i++) {
        mismatch_group *group = &groups->items[i];
        int samples = groups->count > MANY_GROUPS ? 1 : group->sample_count;
        feature_set votes[GROUP_SAMPLES] = {0};
        for (int j = 0; rerun && !(group->features & explained) && j < samples; j++) {
            votes[j] = j == 2 && votes[0] == votes[1]
                           ? votes[0]
                           : test_place(&(experiment){rerun, config, group->samples[j].at},
                                        group->features);
        }
        feature_set most =
            samples == 1 ? votes[0] : (votes[0] & votes[1]) | (votes[2] & (votes[0] | votes[1]));
        group->features |= most;
        group->ruled_out = lengths & ~most;
        if (rerun && !(group->features & FEATURE_BIT(NEEDS_VIEW))) {
            /* Dense operands of different shapes are still broadcast. */
            group->ruled_out |= VIEW_FEATURES & ~VIEW_BROADCAST;
        }
    }
}
