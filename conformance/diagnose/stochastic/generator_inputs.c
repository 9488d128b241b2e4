#include "generator_inputs.h"

#include "call_list.h"
#include "cast_view.h"
#include "element.h"
#include "fatal.h"

#include <math.h>
#include <stdlib.h>

/* About ten of them lie within a tenth of the finest rung, where the operation has such results. */
enum { CANDIDATES = 1 << 18 };

/* Knuth's linear congruential generator, as a number from 0 to 1. */
static double uniform(uint64_t *state) {
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (double)(*state >> 11) * 0x1p-53;
}

/* Mostly near 1, but also such that a result is subnormal, or a sum or an integer is inexact. */
static double random_operand(uint64_t *state, dt_dtype operand, dt_dtype result) {
    const int least = 1 - dt_format_of(result)->bias;
    const int precision = dt_format_of(result)->mantissa_bits + 1;
    double kind = uniform(state), size = 1 + uniform(state), spread = uniform(state);
    double exponent = !dt_is(operand, DT_FLOATS) ? spread * dt_format_of(operand)->bits - 1
                      : kind < 0.6               ? 3 * spread
                      : kind < 0.8               ? -14 * spread
                                                 : least - spread * (precision + 12);
    return ldexp(uniform(state) < 0.5 ? -size : size, (int)floor(exponent));
}

static test_call *add_candidates(call_list *list, const test_call *model) {
    const int64_t count = CANDIDATES;
    const test_call bare = {.args = model->args, .expected = {{.dtype = model->args.out[0].dtype}}};
    test_call *made = add_like(list, &bare, 1, &count);
    double *wide = allocate(CANDIDATES, sizeof *wide);
    uint64_t state = 1;
    for (int input = 0; input < operation_of(made)->inputs; input++) {
        const dt_view *in = &made->args.in[input];
        for (int i = 0; in->rank && i < CANDIDATES; i++) {
            wide[i] = random_operand(&state, in->dtype, made->args.out[0].dtype);
        }
        dt_error error;
        if (in->rank && cast_view(dt_dense_view(wide, DT_F64, 1, &count), *in, NULL, &error)) {
            fatal("%s", error.message);
        }
    }
    free(wide);
    return made;
}

static void keep_if_nearer(draw *kept, const draw *made, double aim) {
    if (!kept->at.call || fabs(made->fraction - aim) < fabs(kept->fraction - aim)) {
        *kept = *made;
    }
}

static void consider(const draw *made, generator_inputs *found) {
    int kind = 2 * made->subnormal + made->negative, end = made->fraction > 0.5;
    double distance = end ? 1 - made->fraction : made->fraction;
    int rung = -ilogb(distance) - 1;
    if (distance >= 0.25) {
        keep_if_nearer(&found->halves[kind], made, 0.5);
    }
    if (rung >= 1 && rung < RUNGS) {
        /* Not so near that a backend which works in f32 would land on the rung itself. */
        double aim = ldexp(0.97, -rung);
        keep_if_nearer(&found->rungs[kind][rung][end], made, end ? 1 - aim : aim);
    }
}

static void search_call(test_call *call, const rule_config *config, generator_inputs *found) {
    neighbours sides;
    bool is_found = find_neighbours(&call->args, &config->rules, &sides);
    int64_t count = is_found ? dt_view_count(&call->args.out[0]) : 0;
    for (element_ref at = {call, 0, 0}; at.index < count; at.index++) {
        draw made;
        if (find_draw(at, &sides, config, &made) &&
            !(classify(dtype_at(at), &made.toward) & IS_EXTREME)) {
            consider(&made, found);
        }
    }
    neighbours_free(&sides);
}

void find_generator_inputs(const call_list *list, const test_call *model, const rule_config *config,
                           generator_inputs *found) {
    *found = (generator_inputs){0};
    search_call(add_candidates(&found->candidates, model), config, found);
    for (size_t i = 0; i < list->count; i++) {
        test_call *call = list->items[i];
        if (call->status == DT_OK && !call->views && has_pinned_odds(&call->args, config)) {
            search_call(call, config, found);
        }
    }
}
