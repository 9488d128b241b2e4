/* The bound of a declared accumulator holds for the model itself, in any order, and for little
 * more.
 */
#include "compare.h"
#include "expect.h"

#include <dtcheck/compute.h>
#include <math.h>
#include <setjmp.h>
#include <stdlib.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

enum { ROWS = 3, COLUMNS = 2, MOST_TERMS = 192, SPAN = 16 };

static unsigned short seed[3] = {1, 4, 0};

static int below(int limit) {
    return (int)(nrand48(seed) % limit);
}

#define ONE_OF(...) ((const int[]){__VA_ARGS__}[below(sizeof((int[]){__VA_ARGS__}) / sizeof(int))])

static dt_view matrix_of(uint32_t *memory, dt_dtype dtype, int64_t rows, int64_t columns,
                         int spread, bool signs) {
    static double values[ROWS * MOST_TERMS];
    for (int i = 0; i < rows * columns; i++) {
        values[i] = ldexp(1 + erand48(seed), 1 - below(spread)) * (signs && below(2) ? -1 : 1);
    }
    dt_call cast = dt_call_of(DT_OP_CAST);
    cast.dtype = dtype;
    cast.in[0] = dt_dense_view(values, DT_F64, 2, (int64_t[]){rows, columns});
    cast.out[0] = dt_dense_view(memory, dtype, 2, (int64_t[]){rows, columns});
    assert_int_equal(dt_compute(&cast, NULL, NULL), DT_OK);
    return cast.out[0];
}

static dt_call random_call(void) {
    static uint32_t memory[5][ROWS * MOST_TERMS];
    dt_call call = dt_call_of(
        ONE_OF(DT_OP_MATMUL, DT_OP_SCALED_MATMUL, DT_OP_SCALED_MATMUL, DT_OP_SUM, DT_OP_MEAN));
    bool scaled = call.op == DT_OP_SCALED_MATMUL, signs = below(2);
    dt_dtype dtype = ONE_OF(DT_F8E4M3FN, DT_F8E5M2, DT_F16, DT_BF16, DT_F6E2M3);
    dtype = scaled ? dtype : ONE_OF(DT_F32, DT_F16, DT_BF16);
    int spans = 1 + below(MOST_TERMS / SPAN), spread = ONE_OF(1, 4, 12, 20);
    int terms = scaled ? spans * SPAN : 1 + below(MOST_TERMS),
        scale = ONE_OF(DT_F32, DT_F8E8M0, DT_F8E4M3FN);
    call.in[0] = matrix_of(memory[0], dtype, ROWS, terms, spread, signs);
    call.in[1] = matrix_of(memory[1], dtype, terms, COLUMNS, spread, false);
    call.in[2] = matrix_of(memory[2], scale, ROWS, ONE_OF(1, spans), 4, false);
    call.in[3] = matrix_of(memory[3], scale, ONE_OF(1, spans), 1, 4, false);
    call.dtype = scaled ? ONE_OF(DT_F32, DT_F32, DT_BF16, DT_F16) : DT_NO_DTYPE;
    call.axis = dt_op_is_product(call.op) ? DT_NO_AXIS : 1;
    assert_int_equal(dt_prepare(&call, NULL, NULL), DT_OK);
    call.out[0].data = memory[4];
    return call;
}

static dt_accumulator random_model(int fraction_bits) {
    int block = ONE_OF(1, 2, 4, 7, 16, 32);
    return (dt_accumulator){.block = (uint16_t)block,
                            .fraction_bits = (uint8_t)fraction_bits,
                            .promote_every = (uint32_t)(block * ONE_OF(0, 0, 1, 4)),
                            .rounding = (uint8_t)below(2),
                            .cuts = (uint8_t)below(2),
                            .lanes = (uint16_t)ONE_OF(0, 0, 2, 5),
                            .join = (uint8_t)below(3),
                            .order = (uint8_t)below(2)};
}

static rule_config declaring(dt_accumulator model) {
    rule_config config = {.declared = DT_BY(ACCUMULATOR)};
    assert_int_equal(dt_set_accumulator(&config.rules, &model, NULL), DT_OK);
    return config;
}

static bool passes(const dt_call *args, dt_accumulator model, rule_config config) {
    rule_config computing = declaring(model);
    assert_int_equal(dt_compute(args, &computing.rules, NULL), DT_OK);
    test_call call;
    assert_int_equal(capture_call(&call, args, NULL), DT_OK);
    assert_int_equal(expect_from_reference(&call, NULL), DT_OK);
    bool passed = values_pass(&call, &config, NULL, NULL);
    test_call_free(&call);
    return passed;
}

TEST(a_model_passes_under_its_own_declaration) {
    for (int trial = 0; trial < 2000; trial++) {
        dt_call call = random_call();
        dt_accumulator model = random_model(5 + below(22));
        if (!passes(&call, model, declaring(model))) {
            rule_config config = declaring(model);
            fail_msg("trial %d: %s under %s", trial, dt_operation_of(call.op)->name,
                     dt_accumulator_word(&config.rules).text);
        }
    }
}

TEST(a_product_with_23_bits_needs_no_declaration) {
    for (int trial = 0; trial < 1000; trial++) {
        dt_call call = random_call();
        if (dt_op_is_product(call.op) &&
            !passes(&call, random_model(23 + below(3)), (rule_config){0})) {
            fail_msg("trial %d", trial);
        }
    }
}

/* One and 31 terms just under the grid: the model loses all of them, and nothing more is allowed.
 */
TEST(the_bound_is_what_the_model_loses_at_worst) {
    enum { TERMS = 32 };
    float row[TERMS], ones[TERMS], out;
    dt_call call = dt_call_of(DT_OP_MATMUL);
    call.in[0] = dt_dense_view(row, DT_F32, 2, (int64_t[]){1, TERMS});
    call.in[1] = dt_dense_view(ones, DT_F32, 2, (int64_t[]){TERMS, 1});
    call.out[0] = dt_dense_view(&out, DT_F32, 2, (int64_t[]){1, 1});
    for (int bits = 6; bits < 20; bits++) {
        dt_accumulator model = {.block = TERMS, .fraction_bits = (uint8_t)bits}, shorter = model;
        shorter.fraction_bits--;
        for (int k = 0; k < TERMS; k++) {
            ones[k] = 1;
            row[k] = k ? ldexpf(1.75F, -bits) : 1;
        }
        assert_true(passes(&call, model, declaring(model)));
        assert_false(passes(&call, shorter, declaring(model)));
        assert_false(passes(&call, model, (rule_config){0}));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_passes_under_its_own_declaration),
        cmocka_unit_test(a_product_with_23_bits_needs_no_declaration),
        cmocka_unit_test(the_bound_is_what_the_model_loses_at_worst),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
