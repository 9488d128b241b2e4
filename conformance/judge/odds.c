#include "odds.h"

#include "element.h"
#include "operands.h"

#include <math.h>

static bool has_exact_operands(element_ref at) {
    const dt_call *args = &at.call->args;
    dt_dtype dtype = dtype_at(at);
    bool exact = true;
    for (int i = 0; exact && i < operation_of(at.call)->inputs; i++) {
        if (args->in[i].dtype != dtype) {
            double value = part_value(args->in[i].dtype, input_of(at, i), 0);
            exact = fabs(value) <= largest_value(dtype) && fraction_in(dtype, value) == 0;
        }
    }
    return exact;
}

bool find_draw(element_ref at, const neighbours *found, const rule_config *config, draw *made) {
    dt_dtype dtype = dtype_at(at);
    const mark_set *marks = at.call->expected[0].marks;
    double exact = found->exact ? found->exact[at.index] : 0;
    const void *toward = element_at(found->of[exact < 0 ? UPPER : LOWER][0], dtype, at.index);
    const void *away = element_at(found->of[exact < 0 ? LOWER : UPPER][0], dtype, at.index);
    if (exact == 0 || !isfinite(exact) || same_element(dtype, toward, away, false) ||
        (marks && (marks[at.index] & (MARK_OPEN | MARK_BOUNDED))) ||
        (operation_of(at.call)->form == DT_FORM_ELEMENTWISE && !has_exact_operands(at))) {
        return false;
    }
    *made = (draw){.at = at,
                   .fraction = fraction_in(dtype, exact),
                   .negative = exact < 0,
                   .subnormal = classify(dtype, toward) & (IS_ZERO | IS_SUBNORMAL)};
    memcpy(&made->toward, toward, (size_t)dt_size(dtype));
    memcpy(&made->away, away, (size_t)dt_size(dtype));
    /* A chip may flush before it rounds. A fraction of 0 is one that f64 has lost. */
    return made->fraction > 0 &&
           !(made->subnormal && (config->rules.value[DT_RULE_SUBNORMALS] & DT_FLUSH_OUTPUTS));
}

void add_draw(odds *tally, const draw *made, double chance) {
    dt_dtype dtype = dtype_at(made->at);
    bool away = same_element(dtype, actual_at(made->at), &made->away, false);
    if (away || same_element(dtype, actual_at(made->at), &made->toward, false)) {
        if (!tally->first[away].at.call) {
            tally->first[away] = *made;
        }
        tally->draws++;
        tally->away += away;
        tally->expected_away += chance;
    }
}

static double weighted_log(double count, double expected) {
    return count == 0 ? 0 : expected > 0 ? count * log(count / expected) : INFINITY;
}

double surprise_of(int64_t draws, int64_t hits, double chance, double slack) {
    double all = (double)draws, seen = (double)hits;
    double nearest = fmin(fmax(seen, (chance - slack) * all), (chance + slack) * all);
    return weighted_log(seen, nearest) + weighted_log(all - seen, all - nearest);
}

bool odds_fit(const odds *tally) {
    if (tally->is_complete || !tally->draws) {
        return (double)tally->away == tally->expected_away;
    }
    return surprise_of(tally->draws, tally->away, tally->expected_away / (double)tally->draws,
                       tally->slack) <= MOST_SURPRISE;
}

odds *pool_for(odds *pools, const draw *made) {
    int kind = 2 * made->subnormal + made->negative;
    odds *pool = &pools[kind * FRACTION_BINS + (int)(made->fraction * FRACTION_BINS)];
    pool->is_pool = true;
    return pool;
}

bool has_pinned_odds(const dt_call *call, const rule_config *config) {
    const rule_set two_steps = DT_BY(CAST_VIA) | DT_BY(DIVISION) | DT_BY(FMA);
    /* The odds come from the result in f64, which must have bits to spare. */
    bool pinned = uses_own_generator(call, config) && dt_op_is_pointwise(call->op) &&
                  dt_operation_of(call->op)->accuracy.kind == DT_ACCURACY_ROUNDED &&
                  call->op != DT_OP_TRUNC_DIVIDE && dt_is(call->out[0].dtype, DT_TAKES_FLOATS) &&
                  call->out[0].dtype != DT_F64;
    for (int i = 0; i < dt_operation_of(call->op)->inputs; i++) {
        pinned = pinned && !dt_is(call->in[i].dtype, DT_KIND_COMPLEX);
    }
    for (dt_rule rule = 0; pinned && rule < DT_RULE_END; rule++) {
        pinned = !(two_steps & rule_bit(rule)) || !config->rules.value[rule] ||
                 !(rules_of_call(call) & rule_bit(rule));
    }
    return pinned;
}

void pool_generator_draws(odds pools[PLACE_END][POOL_COUNT], test_call *call,
                          const rule_config *config) {
    enum { NARROWEST_VECTOR = 4 };
    if (call->status != DT_OK || !has_pinned_odds(&call->args, config)) {
        return;
    }
    neighbours found;
    bool is_found = find_neighbours(&call->args, &config->rules, &found);
    int64_t count = is_found ? dt_view_count(&call->args.out[0]) : 0;
    for (element_ref at = {call, 0, 0}; at.index < count; at.index++) {
        draw made;
        if (find_draw(at, &found, config, &made)) {
            draw_place place = call->views & ~VIEW_UNALIGNED                  ? IN_VIEW
                               : at.index >= count - count % NARROWEST_VECTOR ? IN_TAIL
                                                                              : IN_BODY;
            /* Tails are few, so theirs are pooled by fraction alone. */
            draw kind = place == IN_TAIL ? (draw){.fraction = made.fraction} : made;
            odds *pool = pool_for(pools[place], &kind);
            pool->slack = GENERATOR_SLACK;
            pool->place = place;
            add_draw(pool, &made, made.fraction);
        }
    }
    neighbours_free(&found);
}
