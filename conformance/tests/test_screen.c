/* The screen of a function's sweep against the judge on every element, and the search. An argument
 * is the count of rounds, each with other spans and faults. */
#include "approximation.h"
#include "error_search.h"
#include "function_screen.h"
#include "random_words.h"

#include <dtcheck/compute.h>
#include <dtcheck/function.h>
#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <stdlib.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define COUNT(array) (sizeof(array) / sizeof *(array))

static long rounds = 1;

static uint64_t random_below(uint64_t end) {
    static uint64_t drawn;
    return split_mix(drawn++) % end;
}

static bool has_sweep(dt_op op) {
    return op == DT_OP_SQRT || op == DT_OP_RECIPROCAL ||
           (dt_op_is_function(op) && dt_operation_of(op)->inputs == 1);
}

/* Around zeros, poles, minima, thresholds and the ends of the declared domains; or anywhere. */
static span random_span(int count) {
    static const float places[] = {0,        FLT_MIN,  0x1p-128F, 0x1p-54F, 0x1p-26F, 0x1p-24F,
                                   0.5F,     0.7518F,  0.99999F,  1,        1.2785F,  1.5708F,
                                   3.14159F, 5.5F,     10.1F,     13.2F,    19.06F,   87.3365F,
                                   88.7228F, 89.416F,  103.972F,  128,      150,      709.783F,
                                   745.13F,  0x1p126F, FLT_MAX,   INFINITY};
    uint64_t way = random_below(4);
    uint32_t word = way < 2    ? word_of(places[random_below(COUNT(places))])
                    : way == 2 ? word_of(0x1p-8F) + (uint32_t)random_below(16 << 23)
                               : (uint32_t)random_below(UINT64_C(1) << 31);
    return (span){(word | (uint32_t)random_below(2) << 31) & ~(uint32_t)(count - 1), count};
}

static rule_config random_config(void) {
    static const declared_accuracy accuracies[] = {
        {DECLARES_MAX_ULP, .max_ulp = 0.5},
        {DECLARES_MAX_ULP, .max_ulp = 0.75},
        {DECLARES_MAX_ULP, .max_ulp = 8192},
        {DECLARES_MAX_ULP | DECLARES_ULP_GROWTH, .max_ulp = 2, .ulp_growth = 1.17},
        {DECLARES_ULP_GROWTH, .ulp_growth = 2},
        {DECLARES_ABS_ERROR, .abs_error = 0x1p-21, .abs_error_domain = {-3.14159, 3.14159}},
        {DECLARES_ABS_ERROR | DECLARES_MAX_ULP, .max_ulp = 0.5, .abs_error = 0x1p-23,
         .abs_error_domain = {-INFINITY, INFINITY}},
        {DECLARES_DOMAIN, .domain = {-5.5, 10.1}}};
    rule_config config = {0};
    if (random_below(2)) {
        config.accuracy = accuracies[random_below(COUNT(accuracies))];
    }
    if (!random_below(3)) {
        config = with_rule(config, DT_RULE_ROUNDING, 1 + (int)random_below(4));
    }
    return random_below(3) ? config
                           : with_rule(config, DT_RULE_SUBNORMALS, 1 + (int)random_below(3));
}

enum { NO_FAULT, ONE_WRONG, FEW_ULPS, NEAR_BOUND, ODD_VALUES, ANY_BITS, CONSTANT, SHIFTED, FAULTS };

static float odd_value(void) {
    static const float values[] = {0, FLT_TRUE_MIN, FLT_MIN, 1, FLT_MAX, INFINITY, NAN};
    return values[random_below(COUNT(values))] * (random_below(2) ? 1.0F : -1.0F);
}

static float spoiled(int fault, const tally *totals, double x, float result) {
    if (fault == NEAR_BOUND) {
        exact_result exact = exact_function_result(totals->op, DT_F32, x, 0, &totals->config);
        double share = ((double)random_below(2001) - 1000) / 900;
        return (float)(exact.value +
                       share * allowed_ulps(&exact, &totals->config.accuracy) * exact.ulp);
    }
    return fault == FEW_ULPS     ? float_of(word_of(result) + (uint32_t)random_below(15) - 7)
           : fault == ODD_VALUES ? (random_below(2) ? odd_value() : result)
           : fault == ANY_BITS   ? float_of((uint32_t)random_below(UINT64_C(1) << 32))
                                 : result;
}

static float results[LONGEST_SPAN];

/* The reference's results, under the tally's rules or none, with a fault. */
static void compute(const tally *totals, span inputs, int fault) {
    static float x[LONGEST_SPAN];
    for (int i = 0; i < inputs.count; i++) {
        x[i] = float_of(inputs.first + (uint32_t)i);
    }
    dt_call call = dt_call_of(totals->op);
    call.in[0] = dt_dense_view(x, DT_F32, 1, (int64_t[]){inputs.count});
    call.out[0] = dt_dense_view(results, DT_F32, 1, (int64_t[]){inputs.count});
    assert_int_equal(dt_compute(&call, random_below(4) ? &totals->config.rules : NULL, NULL),
                     DT_OK);
    float constant = random_below(2) ? odd_value() : results[random_below(inputs.count)];
    for (int i = 0; i < inputs.count; i++) {
        results[i] = fault == CONSTANT ? constant : spoiled(fault, totals, x[i], results[i]);
    }
    for (int i = 0, steps = (int)random_below(11) - 5; fault == SHIFTED && i < inputs.count; i++) {
        results[i] = float_of(word_of(results[i]) + (uint32_t)steps);
    }
    if (fault == ONE_WRONG) {
        float *one = &results[random_below(inputs.count)];
        *one = spoiled(random_below(2) ? FEW_ULPS : ODD_VALUES, totals, 0, *one);
    }
}

static bool have_same_counts(const tally *a, const tally *b) {
    const error_stats *x = &a->errors, *y = &b->errors;
    bool same = a->checked == b->checked && a->wrong == b->wrong && x->measured == y->measured &&
                x->correctly_rounded == y->correctly_rounded && x->not_finite == y->not_finite &&
                fabs(x->max_ulp - y->max_ulp) <= 1e-4 + 1e-12 * x->max_ulp &&
                fabs(x->bound_used - y->bound_used) <= 1e-4 + 0.011 * x->bound_used;
    for (int i = 0; i < ERROR_BINS; i++) {
        same = same && a->bins[i].lowest.inputs[0] == b->bins[i].lowest.inputs[0] &&
               a->bins[i].highest.inputs[0] == b->bins[i].highest.inputs[0];
    }
    return same;
}

static void print_tally(const char *name, const tally *totals) {
    const error_stats *errors = &totals->errors;
    print_error("%s: %ld wrong, %ld measured, %ld nearest, %ld not finite, %.9g ulp, %g of bound\n",
                name, (long)totals->wrong, (long)errors->measured, (long)errors->correctly_rounded,
                (long)errors->not_finite, errors->max_ulp, errors->bound_used);
}

static bool screen_agrees(dt_op op, span inputs, const rule_config *config, int fault) {
    static point points[LONGEST_SPAN];
    tally *screened = new_tally(op, DT_F32, config), *judged = new_tally(op, DT_F32, config);
    compute(judged, inputs, fault);
    for (int i = 0; i < inputs.count; i++) {
        points[i] = (point){{inputs.first + (uint32_t)i}, word_of(results[i]), 1};
    }
    judge_points(judged, points, inputs.count, NULL);
    function_screen *screen = new_screen(screened);
    screen_span(screen, inputs, results);
    bool agrees = have_same_counts(judged, screened);
    if (!agrees) {
        print_error("%s from %.9g, fault %d, rounding %d, subnormals %d, keys %u, max_ulp %g\n",
                    dt_operation_of(op)->name, input_at(inputs, 0), fault,
                    config->rules.value[DT_RULE_ROUNDING], config->rules.value[DT_RULE_SUBNORMALS],
                    config->accuracy.keys, config->accuracy.max_ulp);
        print_tally("  judged", judged);
        print_tally("  screened", screened);
    }
    free(screen);
    free(screened);
    free(judged);
    return agrees;
}

TEST(the_screen_counts_as_the_judge_does) {
    int differing = 0;
    for (long round = 0; round < rounds; round++) {
        for (dt_op op = 0; op < DT_OP_END; op++) {
            for (int i = 0; has_sweep(op) && i < 3 * FAULTS; i++) {
                rule_config config = random_config();
                span inputs = random_span(i == round % FAULTS ? 4 * PIECE : 128);
                differing += !screen_agrees(op, inputs, &config, i % FAULTS);
            }
        }
    }
    assert_int_equal(differing, 0);
}

static void assert_piece_is_accurate(const approximation *function, int first) {
    double values[PIECE];
    approximate_values(function, first, values);
    for (int i = 0; i < PIECE; i += 7) {
        long double exact =
            dt_function_value(function->op, input_at(function->inputs, first + i), 0);
        bool is_unknown = isnan(values[i]) && function->adds_angles;
        assert_true(is_unknown || fabsl(values[i] - exact) <= fabsl(exact) * APPROXIMATION_ERROR);
    }
}

TEST(an_approximation_keeps_its_error) {
    static approximation function;
    for (dt_op op = 0; op < DT_OP_END; op++) {
        int fitted = 0;
        function = (approximation){.op = op};
        for (long i = 0; has_sweep(op) && i < 24 * rounds; i++) {
            span inputs = random_span(LONGEST_SPAN);
            double size = fabs((double)dt_function_value(op, input_at(inputs, 0), 0));
            bool is_asked = isfinite(input_at(inputs, 0)) && size > 0x1p-170 && size < 0x1p170;
            while (is_asked && inputs.count >= PIECE && !approximate(&function, inputs)) {
                inputs.count /= 2;
            }
            if (is_asked && inputs.count >= PIECE) {
                assert_piece_is_accurate(&function,
                                         PIECE * (int)random_below(inputs.count / PIECE));
                fitted++;
            }
        }
        assert_true(fitted || !has_sweep(op));
    }
}

static const double peak = 1.7182818;

/* `exp`, with an error that rises toward `peak`. It passes 4 ulps within 2^-30 of it. */
static bool run_bumped(__attribute__((unused)) void *context, point *points, int count) {
    for (int i = 0; i < count; i++) {
        double x;
        memcpy(&x, points[i].inputs, sizeof x);
        double closeness = -log2(fabs(x - peak) + 0x1p-40);
        double ulps = closeness < 4 ? 0 : closeness < 30 ? closeness / 9 : 9;
        double y = (double)(expl(x) + ulps * 0x1p-50L * (ulps > 0));
        memcpy(&points[i].result, &y, sizeof y);
    }
    return true;
}

TEST(the_search_finds_a_narrow_bump_that_sampling_misses) {
    enum { ROUNDS = 16 };
    if (LDBL_MANT_DIG <= DBL_MANT_DIG) {
        skip();
    }
    tally *searched = new_tally(DT_OP_EXP, DT_F64, &(rule_config){0});
    search_errors(searched, NULL, 0, ROUNDS, run_bumped, NULL);
    assert_true(searched->wrong > 0 && searched->errors.max_ulp > 8.5);
    assert_true(fabs(searched->errors.worst_inputs[0] - peak) <= 0x1p-30);

    /* As many samples, and all of them in the right binade. */
    tally *sampled = new_tally(DT_OP_EXP, DT_F64, &(rule_config){0});
    static point points[SEARCH_CALL];
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < SEARCH_CALL; i++) {
            points[i] = (point){{UINT64_C(0x3ff) << 52 | random_below(UINT64_C(1) << 52)}, 0, 1};
        }
        run_bumped(NULL, points, SEARCH_CALL);
        judge_points(sampled, points, SEARCH_CALL, NULL);
    }
    assert_true(sampled->checked >= searched->checked && sampled->wrong == 0);
    free(searched);
    free(sampled);
}

int main(int argc, char **argv) {
    rounds = argc > 1 ? strtol(argv[1], NULL, 10) : rounds;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_screen_counts_as_the_judge_does),
        cmocka_unit_test(an_approximation_keeps_its_error),
        cmocka_unit_test(the_search_finds_a_narrow_bump_that_sampling_misses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
