/* The checks on calls that work along an axis. Those of other forms are tested through `cpu`. */
#include "support.h"

#include <setjmp.h>

#include <cmocka.h>

static float x[6], y[6], columns[3];
static double epsilon;

static dt_call on_rows(dt_op op, int32_t axis) {
    dt_call call = dt_call_of(op);
    call.axis = axis;
    call.in[0] = dt_dense_view(x, DT_F32, 2, (int64_t[]){2, 3});
    call.out[0] = dt_dense_view(y, DT_F32, 2, (int64_t[]){2, 3});
    for (int input = 1; input < dt_operation_of(op)->inputs; input++) {
        call.in[input] = dt_role_of(op, input) == DT_ROLE_EPSILON
                             ? dt_dense_view(&epsilon, DT_F64, 0, NULL)
                             : dt_dense_view(columns, DT_F32, 1, (int64_t[]){3});
    }
    return call;
}

static dt_status checked(dt_call call) {
    return dt_support_check(&call, NULL);
}

static void an_axis_is_needed_and_the_shape_stays(void **state) {
    (void)state;
    assert_int_equal(checked(on_rows(DT_OP_SOFTMAX, 1)), DT_OK);
    assert_int_equal(checked(on_rows(DT_OP_SOFTMAX, 2)), DT_ERROR_SHAPE);
    assert_int_equal(checked(on_rows(DT_OP_CUMULATIVE_SUM, DT_NO_AXIS)), DT_ERROR_SHAPE);
    dt_call call = on_rows(DT_OP_SOFTMAX, 0);
    call.out[0].shape[0] = 1;
    assert_int_equal(checked(call), DT_ERROR_SHAPE);
}

static void a_norm_has_parameters_that_fit_its_rows(void **state) {
    (void)state;
    const dt_call good = on_rows(DT_OP_LAYER_NORM, DT_NO_AXIS);
    assert_int_equal(checked(good), DT_OK);
    for (int input = 1; input < 4; input++) {
        dt_call call = good;
        call.in[input].dtype = DT_F16;
        assert_int_equal(checked(call), DT_UNSUPPORTED);
        call.in[input] = dt_dense_view(columns, good.in[input].dtype, 1, (int64_t[]){1});
        assert_int_equal(checked(call), DT_ERROR_SHAPE);
    }
    dt_call call = good;
    call.in[0].rank = call.out[0].rank = 0;
    assert_int_equal(checked(call), DT_ERROR_SHAPE);
}

static void an_index_is_i64(void **state) {
    (void)state;
    int64_t index;
    dt_call call = on_rows(DT_OP_ARGMAX, DT_NO_AXIS);
    call.out[0] = dt_dense_view(&index, DT_I32, 0, NULL);
    assert_int_equal(checked(call), DT_ERROR_DTYPE);
    assert_int_equal(dt_support_result_dtype(&call, &call.out[0].dtype, NULL), DT_OK);
    assert_int_equal(call.out[0].dtype, DT_I64);
    assert_int_equal(checked(call), DT_OK);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_axis_is_needed_and_the_shape_stays),
        cmocka_unit_test(a_norm_has_parameters_that_fit_its_rows),
        cmocka_unit_test(an_index_is_i64),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
