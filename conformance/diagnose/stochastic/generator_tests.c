#include "generator_tests.h"

#include "call_list.h"
#include "causes.h"
#include "element.h"
#include "examples.h"
#include "fatal.h"
#include "generator_inputs.h"
#include "names.h"
#include "odds_faults.h"
#include "rule_search.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { HALF_DRAWS = 1 << 16, SHORTEST_TRIAL = 1 << 12, LONGEST_TRIAL = 1 << 18, COARSE_RUNGS = 6 };

typedef struct trials {
    const rerunner *rerun;
    unsigned placement; /* of the first input of each call */
    call_list calls;
    odds_list counts;
    generator_report report;
} trials;

static void report_stray_result(trials *work, const draw *input, element_ref at) {
    fault_class *fault = &work->report.fault;
    if (!fault->cause) {
        shown_mismatch shown = {
            .found = {at, .expected = {input->fraction < 0.5 ? input->toward : input->away}}};
        fault->examples.items[fault->examples.count++] = describe_mismatch(&shown);
        fault->varies = true;
        rename_class(fault, "not_a_neighbour",
                     copy_text("Where one input is repeated, some results are neither of its two "
                               "neighbours."));
    }
    fault->wrong++;
}

/* Runs the input `count` times in one call. The tally is empty if the backend did not run it. */
static odds run_trial(trials *work, const draw *input, int64_t count) {
    const test_call bare = {.args = input->at.call->args,
                            .expected = {{.dtype = dtype_at(input->at)}}};
    test_call *made =
        add_repeat(&work->calls, (element_ref){(test_call *)&bare, 0, input->at.index}, count);
    made->place_in[0] = work->placement;
    work->rerun->run(work->rerun->context, &(call_list){&made, 1});
    odds tally = {.slack = GENERATOR_SLACK};
    if (made->status == DT_UNSUPPORTED && !made->violation) {
        work->report.unchecked = "the backend declined a long call that tests its odds";
    } else if (made->status != DT_OK || made->violation ||
               made->args.out[0].dtype != dtype_at(input->at)) {
        class_free(&work->report.fault);
        work->report.fault = (fault_class){.wrong = 1, .counts_calls = true};
        rename_class(&work->report.fault, made->violation ? made->violation : "error",
                     format("It failed in a call that repeats one input %" PRId64 " times.\n%s",
                            count, made->message ? made->message : "The result dtype changed."));
    } else {
        work->report.checked += count;
        for (draw each = *input; count--;) {
            int64_t before = tally.draws;
            each.at = (element_ref){made, 0, count};
            add_draw(&tally, &each, each.fraction);
            if (tally.draws == before) {
                report_stray_result(work, input, each.at);
            }
        }
    }
    return tally;
}

static odds add_trial(trials *work, const draw *input, int64_t count) {
    odds tally = run_trial(work, input, count);
    if (tally.draws) {
        add_odds(&work->counts, &tally);
    }
    return tally;
}

/* Long enough that never going the rare way fails, and on the coarser rungs, that doing so twice
 * as often does. */
static void add_rung(trials *work, const draw *input, int rung) {
    double rare = fmin(input->fraction, 1 - input->fraction) - GENERATOR_SLACK;
    double draws = (rung <= 8 ? 6 : 1.1) * MOST_SURPRISE / rare;
    if (draws > 0 && draws <= LONGEST_TRIAL) {
        add_trial(work, input, (int64_t)fmax(draws, SHORTEST_TRIAL));
    }
}

/* The finer rungs are long, so each is run for one kind of result alone. */
static void add_rungs(trials *work, const generator_inputs *inputs) {
    for (int rung = 1; rung < RUNGS; rung++) {
        for (int end = 0; end < ENDS; end++) {
            bool is_needed = true;
            for (int turn = 0; is_needed && turn < DRAW_KINDS; turn++) {
                const draw *input = &inputs->rungs[turn ^ ((rung + end) & 1)][rung][end];
                if (input->at.call) {
                    add_rung(work, input, rung);
                    is_needed = rung <= COARSE_RUNGS;
                }
            }
        }
    }
}

/* A kernel has other code for its last few elements, and for strides. At a fraction near a quarter
 * any fixed rounding there fails. */
static void add_other_places(trials *work, const call_list *list, const generator_inputs *inputs) {
    enum { TAIL = 3, TAIL_CALLS = 80 };
    const draw *input = NULL;
    for (int i = 0; !input && i < DRAW_KINDS * RUNGS; i++) {
        const draw *each = &inputs->rungs[i % DRAW_KINDS][i / DRAW_KINDS][0];
        input = each->at.call && each->fraction <= 0.25 ? each : NULL;
    }
    odds tails = {.slack = GENERATOR_SLACK, .place = IN_TAIL};
    for (int i = 0; input && i < TAIL_CALLS; i++) {
        odds one = run_trial(work, input, TAIL);
        for (int side = 0; side < 2; side++) {
            tails.first[side] = one.first[side].at.call ? one.first[side] : tails.first[side];
        }
        tails.draws += one.draws;
        tails.away += one.away;
        tails.expected_away += one.expected_away;
    }
    if (tails.draws) {
        add_odds(&work->counts, &tails);
    }
    for (size_t i = 0; input && i < list->count && !work->placement; i++) {
        const test_call *ran = list->items[i];
        work->placement = ran->status == DT_OK ? ran->place_in[0] & PLACE_STEPPED : 0;
    }
    if (work->placement && add_trial(work, input, SHORTEST_TRIAL).draws) {
        work->counts.items[work->counts.count - 1].place = IN_VIEW;
    }
    work->placement = 0;
}

static double chance_to_agree(double chance) {
    return chance * chance + (1 - chance) * (1 - chance);
}

/* Whether results i of `a` and i + `distance` of `b` are equal too often, in pairs that share no
 * result. Wrong odds alone would make them so, so those that were seen must not explain it either.
 */
static bool agree_too_often(const odds *a, const odds *b, int64_t distance) {
    element_ref first = some_draw(a)->at, second = some_draw(b)->at;
    int64_t pairs = 0, equal = 0;
    for (first.index = 0; first.index < HALF_DRAWS; first.index++) {
        second.index = first.index + distance;
        if (!(first.index & distance)) {
            pairs++;
            equal += same_element(dtype_at(first), actual_at(first), actual_at(second), false);
        }
    }
    double seen = (double)(a->away + b->away) / (double)(a->draws + b->draws);
    double chance = fmax(chance_to_agree(some_draw(a)->fraction), chance_to_agree(seen));
    return (double)equal > chance * (double)pairs &&
           surprise_of(pairs, equal, chance, 2 * GENERATOR_SLACK) > MOST_SURPRISE;
}

/* A correct generator goes the same way in all these calls with a chance below 10^-12. */
static bool changes_between_calls(trials *work, const draw *input) {
    enum { CALLS = 100 };
    int64_t away = 0, draws = 0;
    for (int i = 0; i < CALLS && (away == 0 || away == draws); i++) {
        odds tally = run_trial(work, input, 1);
        away += tally.away;
        draws += tally.draws;
    }
    return away > 0 && away < draws;
}

static void report_dependence(trials *work, const odds *half, const char *cause,
                              char *explanation) {
    fault_class *fault = &work->report.fault;
    const draw *one = some_draw(half);
    shown_mismatch shown = {
        .found = {one->at, .expected = {half->first[0].at.call ? one->away : one->toward}}};
    *fault = (fault_class){.wrong = half->draws / 2, .worst_ulps = 1, .varies = true};
    fault->examples.items[fault->examples.count++] = describe_mismatch(&shown);
    rename_class(fault, cause, explanation);
}

/* The bounds on the odds hold only for independent draws, so that is tested first. */
static void test_independence(trials *work, const draw *input) {
    const odds first = add_trial(work, input, HALF_DRAWS),
               second = add_trial(work, input, HALF_DRAWS);
    if (work->report.fault.cause || !first.draws || !second.draws) {
        return;
    }
    if (first.away % first.draws == 0 && changes_between_calls(work, input)) {
        report_dependence(work, &first, "shared_random_bits",
                          copy_text("All the elements of a call share one random number."));
        return;
    }
    int64_t distance = 1;
    while (distance < HALF_DRAWS && !agree_too_often(&first, &first, distance)) {
        distance *= 2;
    }
    if (work->report.fault.cause) {
        return;
    }
    if (distance < HALF_DRAWS) {
        report_dependence(
            work, &first, "shared_random_bits",
            format("Elements that are %" PRId64 " apart share their random bits.", distance));
    } else if (agree_too_often(&first, &second, 0)) {
        report_dependence(work, &first, "repeated_random_bits",
                          copy_text("Every call has the same random bits, as if it seeded the "
                                    "generator again."));
    }
}

static void run_trials(trials *work, const call_list *list, const generator_inputs *inputs) {
    bool is_first = true;
    for (int kind = 0; kind < DRAW_KINDS; kind++) {
        const draw *half = &inputs->halves[kind];
        if (half->at.call && is_first) {
            test_independence(work, half);
            is_first = false;
        } else if (half->at.call) {
            add_trial(work, half, HALF_DRAWS);
        }
    }
    if (!work->report.fault.cause) {
        add_rungs(work, inputs);
        add_other_places(work, list, inputs);
    }
}

static void add_pools(trials *work, const call_list *list, const rule_config *config) {
    odds(*pools)[POOL_COUNT] = allocate(PLACE_END, sizeof *pools);
    for (size_t i = 0; i < list->count; i++) {
        pool_generator_draws(pools, list->items[i], config);
    }
    for (int i = 0; i < PLACE_END * POOL_COUNT; i++) {
        if (pools[i / POOL_COUNT][i % POOL_COUNT].draws) {
            add_odds(&work->counts, &pools[i / POOL_COUNT][i % POOL_COUNT]);
        }
    }
    free(pools);
}

/* Names the rounding that a backend which is not random follows in place of the declared one. */
static void name_fixed_rounding(const call_list *list, const rule_config *config,
                                fault_class *fault) {
    rule_search search = {.list = list};
    for (int value = 0; value < DT_ROUND_STOCHASTIC; value++) {
        rule_config tried = with_rule(*config, DT_RULE_ROUNDING, value);
        if (resolve_choices(&search, &tried)) {
            char *setting = setting_text(DT_RULE_ROUNDING, value);
            words_add(&fault->also, fault->cause);
            rename_class(fault, setting, explain_rules(setting));
            append(&fault->explanation, " The profile declares stochastic rounding.");
            fault->varies = false;
            free(setting);
            return;
        }
    }
}

static bool has_inexact_result(test_call *call, const rule_config *config) {
    if (call->status != DT_OK || call->enlargement || !uses_own_generator(&call->args, config)) {
        return false;
    }
    neighbours found;
    bool is_inexact =
        find_neighbours(&call->args, &config->rules, &found) &&
        memcmp(found.of[LOWER][0], found.of[UPPER][0], bytes_of(&call->args.out[0])) != 0;
    neighbours_free(&found);
    return is_inexact;
}

generator_report test_generator(const rerunner *rerun, const call_list *list,
                                const rule_config *config) {
    trials work = {.rerun = rerun};
    const test_call *model = NULL;
    for (size_t i = 0; i < list->count; i++) {
        test_call *call = list->items[i];
        if (has_pinned_odds(&call->args, config)) {
            model = !model && has_inexact_result(call, config) ? call : model;
        } else if (!work.report.unchecked && has_inexact_result(call, config)) {
            work.report.unchecked = "under `rounding: stochastic`, either neighbour passes here, "
                                    "and the odds are not tested";
        }
    }
    generator_inputs inputs = {0};
    if (model && rerun) {
        find_generator_inputs(list, model, config, &inputs);
        run_trials(&work, list, &inputs);
    }
    work.report.was_tested = work.counts.count;
    if (model && rerun && !work.report.was_tested && !work.report.unchecked) {
        work.report.unchecked = "no input here has a fraction that tests stochastic rounding";
    }
    if (!work.report.fault.cause) {
        add_pools(&work, list, config);
    }
    if (!work.report.fault.cause && !all_odds_fit(&work.counts)) {
        work.report.fault = class_of_odds(&work.counts);
        if (is_never_random(&work.counts)) {
            name_fixed_rounding(list, config, &work.report.fault);
        }
    }
    free(work.counts.items);
    call_list_free(&work.calls);
    call_list_free(&inputs.candidates);
    return work.report;
}
