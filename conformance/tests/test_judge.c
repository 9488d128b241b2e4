/* The judge and the diagnosis, with no worker and no backend. */
#include "compare.h"
#include "expect.h"
#include "rule_search.h"
#include "verdict.h"

#include <dtcheck/compute.h>
#include <math.h>
#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

enum { COUNT = 1000 };

static float a[COUNT], b[COUNT];
static double actual[COUNT]; /* room for any real dtype */

/* A call on `a` and `b` that the reference has run under one rule value. */
static dt_call computed(dt_op op, dt_dtype result, dt_rule rule, int value) {
    for (int i = 0; i < COUNT; i++) {
        a[i] = 1 + (float)i / 777;
        b[i] = 0.3F + (float)i / 999;
    }
    dt_call call = dt_call_of(op);
    call.dtype = op == DT_OP_CAST ? result : DT_NO_DTYPE;
    call.in[0] = dt_dense_view(a, DT_F32, 1, (int64_t[]){COUNT});
    call.in[1] = dt_dense_view(b, DT_F32, 1, (int64_t[]){COUNT});
    assert_int_equal(dt_prepare(&call, NULL, NULL), DT_OK);
    call.out[0].dtype = result;
    call.out[0].data = actual;
    rule_config config = with_rule((rule_config){0}, rule, value);
    assert_int_equal(dt_compute(&call, &config.rules, NULL), DT_OK);
    return call;
}

static void assert_outcome(dt_call finished, rule_config config, case_status status,
                           const char *cause) {
    test_call call, *item = &call;
    assert_int_equal(capture_call(&call, &finished, NULL), DT_OK);
    assert_int_equal(expect_from_reference(&call, NULL), DT_OK);
    outcome result = {.id = copy_text("some/f32/values")};
    decide_case(NULL, &(call_list){&item, 1}, &config, &result);
    assert_int_equal(result.status, status);
    assert_string_equal(result.cause ? result.cause : "", cause);
    outcome_free(&result);
    test_call_free(&call);
}

static const rule_config none;

TEST(a_departure_fails_until_it_is_declared) {
    dt_call call = computed(DT_OP_CAST, DT_BF16, DT_RULE_ROUNDING, DT_ROUND_UP);
    assert_outcome(call, none, CASE_FAILED, "rounding=up");
    assert_outcome(call, with_rule(none, DT_RULE_ROUNDING, DT_ROUND_UP), CASE_DECLARED, "");
}

TEST(a_tail_is_not_named_without_running_the_backend_again) {
    dt_call call = computed(DT_OP_ADD, DT_F32, DT_RULE_ROUNDING, DT_NEAREST_EVEN);
    memcpy((float *)actual + COUNT - 30, b, 30 * sizeof *b);
    assert_outcome(call, none, CASE_FAILED, "wrong_values");
}

TEST(a_kind_of_value_is_named_without_it) {
    dt_call call = computed(DT_OP_ADD, DT_F32, DT_RULE_ROUNDING, DT_NEAREST_EVEN);
    a[7] = NAN;
    assert_outcome(call, none, CASE_FAILED, "nan_lost");
}

TEST(the_bound_of_a_function_is_that_of_its_row) {
    uint32_t ulps = (uint32_t)dt_operation_of(DT_OP_POW)->accuracy.ulps, bits;
    dt_call call = computed(DT_OP_POW, DT_F32, DT_RULE_ROUNDING, DT_NEAREST_EVEN);
    memcpy(&bits, (float *)actual + 5, sizeof bits);
    memcpy((float *)actual + 5, &(uint32_t){bits + ulps - 1}, sizeof bits);
    assert_outcome(call, none, CASE_PASSED, "");
    memcpy((float *)actual + 5, &(uint32_t){bits + ulps + 1}, sizeof bits);
    assert_outcome(call, none, CASE_FAILED, "wrong_values");
}

/* The reference gives f32 for i8 to a float power, and a library may give f16. */
TEST(a_bound_in_ulps_is_in_those_of_the_actual_dtype) {
    int8_t base = 3;
    double exponent = 0.5;
    const uint16_t below = 0x3eed; /* the root of 3 lies between this f16 and the next */
    dt_call call = dt_call_of(DT_OP_POW);
    call.in[0] = dt_dense_view(&base, DT_I8, 1, (int64_t[]){1});
    call.in[1] = dt_dense_view(&exponent, DT_F64, 0, NULL);
    call.in[1].flags = DT_HOST_SCALAR;
    for (uint16_t bits = below - 1; bits <= below + 2; bits++) {
        call.out[0] = dt_dense_view(&bits, DT_F16, 1, (int64_t[]){1});
        test_call captured;
        assert_int_equal(capture_call(&captured, &call, NULL), DT_OK);
        assert_int_equal(expect_from_reference(&captured, NULL), DT_OK);
        assert_int_equal(values_pass(&captured, &none, NULL, NULL),
                         bits == below || bits == below + 1);
        test_call_free(&captured);
    }
}

TEST(every_rule_has_room_for_its_values) {
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        int values = dt_rule_of(rule)->value_count;
        assert_true(values >= 1 && values <= MAX_RULE_VALUES);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_departure_fails_until_it_is_declared),
        cmocka_unit_test(a_tail_is_not_named_without_running_the_backend_again),
        cmocka_unit_test(a_kind_of_value_is_named_without_it),
        cmocka_unit_test(the_bound_of_a_function_is_that_of_its_row),
        cmocka_unit_test(a_bound_in_ulps_is_in_those_of_the_actual_dtype),
        cmocka_unit_test(every_rule_has_room_for_its_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
