#include "neighbours.h"

#include "cast_view.h"
#include "element.h"
#include "own_results.h"

#include <math.h>
#include <stdlib.h>

static const uint8_t directions[SIDES] = {[LOWER] = DT_ROUND_DOWN, [UPPER] = DT_ROUND_UP};

bool uses_own_generator(const dt_call *call, const rule_config *config) {
    return config->rules.value[DT_RULE_ROUNDING] == DT_ROUND_STOCHASTIC &&
           (rules_of_call(call) & DT_BY(ROUNDING));
}

double fraction_in(dt_dtype dtype, double value) {
    const dt_format *format = dt_format_of(dtype);
    int exponent, least = 2 - format->bias;
    frexp(value, &exponent);
    double ulps =
        ldexp(fabs(value), format->mantissa_bits + 1 - (exponent < least ? least : exponent));
    return ulps - floor(ulps);
}

void neighbours_free(neighbours *found) {
    for (int i = 0; i < SIDES * DT_MAX_OUTPUTS; i++) {
        free(found->of[i % SIDES][i / SIDES]);
    }
    free(found->exact);
}

static bool compute_side(dt_call call, dt_rules rules, int side, void **outputs) {
    bool has_room = true;
    for (int i = 0; i < dt_operation_of(call.op)->outputs; i++) {
        call.out[i].data = outputs[i] = malloc(bytes_of(&call.out[i]) + 1);
        has_room = has_room && outputs[i];
    }
    rules.value[DT_RULE_ROUNDING] = directions[side];
    return has_room && compute_call(&call, &rules, NULL) == DT_OK;
}

static bool is_real_per_element(const dt_call *call) {
    bool real = dt_op_is_pointwise(call->op) && dt_is(call->out[0].dtype, DT_TAKES_FLOATS) &&
                dt_operation_of(call->op)->accuracy.kind == DT_ACCURACY_ROUNDED;
    for (int i = 0; real && i < dt_operation_of(call->op)->inputs; i++) {
        real = !dt_is(call->in[i].dtype, DT_KIND_COMPLEX);
    }
    return real;
}

static double *compute_exact(dt_call call, const dt_rules *rules) {
    call.dtype = call.dtype == DT_NO_DTYPE ? DT_NO_DTYPE : DT_F64;
    call.out[0].dtype = DT_F64;
    call.out[0].data = malloc(bytes_of(&call.out[0]) + 1);
    if (call.out[0].data && dt_compute(&call, rules, NULL) == DT_OK) {
        return call.out[0].data;
    }
    free(call.out[0].data);
    return NULL;
}

/* Rounding down makes `x - x` a -0, and rounding toward zero never overflows. Neither is a choice
 * here: from an ulp past the largest number, both neighbours are out of range. */
static void drop_false_neighbours(const dt_view *out, neighbours *found) {
    dt_dtype part = dt_format_of(out->dtype)->part;
    if (!dt_is(part, DT_TAKES_FLOATS)) {
        return;
    }
    const size_t size = (size_t)dt_size(part);
    const double beyond = largest_value(part) + ulp_at(part, largest_value(part));
    for (int64_t i = 0, count = dt_view_count(out) * parts_of(out->dtype); i < count; i++) {
        uint8_t *lower = element_at(found->of[LOWER][0], part, i);
        uint8_t *upper = element_at(found->of[UPPER][0], part, i);
        double exact = found->exact ? found->exact[i] : 0;
        if (exact <= -beyond) {
            memcpy(upper, lower, size);
        } else if (exact >= beyond || (exact == 0 && same_element(part, lower, upper, true))) {
            memcpy(lower, upper, size);
        }
    }
}

bool find_neighbours(const dt_call *call, const dt_rules *rules, neighbours *found) {
    dt_call args = *call;
    dt_rules plain = *rules;
    plain.value[DT_RULE_ACCUMULATE] = DT_ACCUMULATE_WIDE;
    plain.value[DT_RULE_ACCUMULATOR] = DT_ACCUMULATOR_EXACT;
    if (args.op == DT_OP_CAST_STOCHASTIC) {
        args.op = DT_OP_CAST;
        args.bit_count = 0;
        plain.value[DT_RULE_CAST_VIA] = DT_VIA_DIRECT;
    }
    *found = (neighbours){0};
    if (!compute_side(args, plain, LOWER, found->of[LOWER]) ||
        !compute_side(args, plain, UPPER, found->of[UPPER])) {
        return false;
    }
    plain.value[DT_RULE_ROUNDING] = DT_NEAREST_EVEN;
    if (is_real_per_element(&args) && !(found->exact = compute_exact(args, &plain))) {
        return false;
    }
    drop_false_neighbours(&args.out[0], found);
    return true;
}

static void take_neighbours(const test_call *call, const neighbours *found, int output) {
    const dt_view *out = &call->args.out[output];
    const mark_set *marks = call->marks & MARK_PINNED_SIDE ? call->expected[output].marks : NULL;
    dt_dtype part = dt_format_of(out->dtype)->part;
    const size_t size = (size_t)dt_size(part);
    for (int64_t i = 0, count = dt_view_count(out) * parts_of(out->dtype); i < count; i++) {
        const void *actual = element_at(out->data, part, i);
        void *expected = element_at(call->recomputed[output], part, i);
        if (marks && (marks[i] & MARK_PINNED_SIDE)) {
            int side = marks[i] & MARK_UPPER_SIDE ? UPPER : LOWER;
            memcpy(expected, element_at(found->of[side][output], part, i), size);
        } else if (same_element(part, actual, element_at(found->of[LOWER][output], part, i),
                                false) ||
                   same_element(part, actual, element_at(found->of[UPPER][output], part, i),
                                false)) {
            memcpy(expected, actual, size);
        }
    }
}

static void take_neighbours_of(const test_call *call, const dt_call *args, const dt_rules *rules) {
    neighbours found;
    if (find_neighbours(args, rules, &found)) {
        for (int i = 0; i < operation_of(call)->outputs; i++) {
            take_neighbours(call, &found, i);
        }
    }
    neighbours_free(&found);
}

/* An operand that the result dtype does not hold is rounded first, and need not go the way that
 * the result then does. */
static void take_with_rounded_operand(const test_call *call, dt_rules rules, int input, int side) {
    dt_call args = call->args;
    dt_view *in = &args.in[input];
    *in = dt_dense_view(NULL, args.out[0].dtype, in->rank, in->shape);
    in->data = malloc(bytes_of(in) + 1);
    rules.value[DT_RULE_ROUNDING] = directions[side];
    if (in->data && cast_view(call->args.in[input], *in, &rules, NULL) == DT_OK) {
        take_neighbours_of(call, &args, &rules);
    }
    free(in->data);
}

static bool is_as_expected(const test_call *call, expected_values usual) {
    bool same = !(call->marks & MARK_PINNED_SIDE) || usual.of[0] == call->expected[0].values;
    for (int i = 0; same && i < operation_of(call)->outputs; i++) {
        same = memcmp(usual.of[i], call->args.out[i].data, bytes_of(&call->args.out[i])) == 0;
    }
    return same;
}

expected_values with_chosen_neighbours(const test_call *call, const rule_config *config,
                                       expected_values usual) {
    const dt_call *args = &call->args;
    if (!(args->op == DT_OP_CAST_STOCHASTIC || uses_own_generator(args, config)) || !usual.of[0] ||
        !args->out[0].data || is_as_expected(call, usual)) {
        return usual;
    }
    for (int i = 0; i < operation_of(call)->outputs; i++) {
        memmove(call->recomputed[i], usual.of[i], bytes_of(&args->out[i]));
    }
    take_neighbours_of(call, args, &config->rules);
    bool casts = operation_of(call)->form == DT_FORM_ELEMENTWISE &&
                 dt_is(args->out[0].dtype, DT_FLOATS | DT_KIND_COMPLEX);
    for (int i = 0; casts && i < operation_of(call)->inputs; i++) {
        if (dt_role_of(args->op, i) == DT_ROLE_VALUE && args->in[i].dtype != args->out[0].dtype) {
            take_with_rounded_operand(call, config->rules, i, LOWER);
            take_with_rounded_operand(call, config->rules, i, UPPER);
        }
    }
    return (expected_values){{call->recomputed[0], call->recomputed[1]}};
}

bool only_result_is_neighbour(const dt_call *call, const dt_rules *rules) {
    const dt_view *out = &call->out[0];
    neighbours found;
    bool is = find_neighbours(call, rules, &found) &&
              (same_element(out->dtype, out->data, found.of[LOWER][0], false) ||
               same_element(out->dtype, out->data, found.of[UPPER][0], false));
    neighbours_free(&found);
    return is;
}
