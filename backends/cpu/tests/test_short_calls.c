/* A call whose program has been kept is right on other values and shapes, and is refused for all
 * that a first one would be. */
#include "short_calls.h"
#include "suite.h"

static sample_call kept(sample_call t) {
    assert_true(add_outputs(&t));
    assert_int_equal(backend()->run(&t.call, NULL), DT_OK);
    return t;
}

static void assert_short_and_right(sample_call t) {
    t = kept(t);
    const dt_span span = dt_view_span(&t.call.out[0]);
    memset(t.call.out[0].data, 0x11, span.end);
    assert_true(cpu_run_short_call(&t.call));
    assert_true(matches_reference(&t));
    end_sample(&t);
}

TEST(lengths_up_to_the_longest) {
    static const int64_t lengths[] = {1, 7, 16, 63, 64, 65, 256, 700};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        for (dt_dtype dtype = DT_U8; dtype <= DT_C128; dtype++) {
            assert_short_and_right(
                sample_of(DT_OP_CAST, DENSE, dtype, DT_F16, HARD_VALUES, SHAPE(lengths[i])));
        }
        assert_right_in_place(
            sample_of(DT_OP_SUBTRACT, DENSE, DT_I32, DT_NO_DTYPE, HARD_VALUES, SHAPE(lengths[i])));
    }
    for (int64_t length = 4095; length <= 4097; length++) {
        sample_call t = sample_of(DT_OP_ADD, DENSE, DT_F8E8M0, 0, HARD_VALUES, SHAPE(length));
        assert_true(agrees(&t));
        t = sample_of(DT_OP_ADD, DENSE, DT_I8, 0, HARD_VALUES, SHAPE(length));
        assert_true(agrees(&t));
    }
}

TEST(inputs_that_are_strided_or_broadcast) {
    for (layout layout = DENSE; layout < LAYOUTS; layout++) {
        for (int rank = 0; rank < 4; rank++) {
            sample_call t = begin_sample(DT_OP_ADD, DENSE);
            add_input_in(&t, layout, DT_C128, HARD_VALUES, SHAPE(4, 1, 8, 8));
            add_input_in(&t, layout, DT_I16, HARD_VALUES, rank, LENGTHS(1, 8, 1) + 3 - rank);
            assert_short_and_right(t);
        }
    }
}

/* The dtype of a long comparison follows the scalar's value, so its program may not be kept. */
TEST(a_scalar_of_another_value) {
    static const int64_t values[] = {3, 259, -1, 100};
    for (int i = 0; i < 4; i++) {
        sample_call t = begin_sample(DT_OP_LESS, DENSE);
        add_input(&t, DT_U8, HARD_VALUES, SHAPE(i == 0 ? CPU_FEW_ELEMENTS + 1 : 40));
        dt_view *scalar = add_input(&t, DT_I64, ZEROS, 0, NULL);
        scalar->flags = DT_HOST_SCALAR;
        *(int64_t *)scalar->data = values[i];
        assert_true(agrees(&t));
    }
}

TEST(a_host_scalar_is_not_a_tensor_of_its_dtype) {
    for (int i = 0; i < 4; i++) {
        sample_call t = begin_sample(DT_OP_EQUAL, DENSE);
        *(float *)add_input(&t, DT_F32, ZEROS, SHAPE(2))->data = 0.1f;
        dt_view *scalar = add_input(&t, DT_F64, ZEROS, 0, NULL);
        scalar->flags = i % 2 ? DT_HOST_SCALAR : 0;
        *(double *)scalar->data = 0.1;
        assert_true(agrees(&t));
    }
}

/* Its result must not depend on whether a program has been kept. */
TEST(a_power_by_one_exponent_is_never_short) {
    sample_call t = kept(sample_of(DT_OP_POW, DENSE, DT_F32, DT_NO_DTYPE, SCALES, SHAPE(16)));
    assert_true(cpu_run_short_call(&t.call));
    t.call.in[1].rank = 0;
    assert_false(cpu_run_short_call(&t.call));
    end_sample(&t);
}

TEST(refusals_stand) {
    sample_call t = kept(sample_of(DT_OP_ADD, DENSE, DT_F32, DT_NO_DTYPE, SCALES, SHAPE(4, 4)));
    assert_true(cpu_run_short_call(&t.call));
#define ASSERT_REFUSED(change, status)                                                             \
    do {                                                                                           \
        dt_call call = t.call;                                                                     \
        change;                                                                                    \
        assert_int_equal(backend()->run(&call, NULL), status);                                     \
    } while (0)
    char *out = t.call.out[0].data;
    ASSERT_REFUSED(call.size = 8, DT_ERROR_VALUE);
    ASSERT_REFUSED(call.in[1].shape[0] = 3, DT_ERROR_SHAPE);
    ASSERT_REFUSED(call.in[1].shape[0] = -1, DT_ERROR_SHAPE);
    ASSERT_REFUSED(call.in[1].rank = -1, DT_ERROR_SHAPE);
    ASSERT_REFUSED(call.out[0].rank = 1, DT_ERROR_SHAPE);
    ASSERT_REFUSED(call.out[0].rank = DT_MAX_RANK + 1, DT_ERROR_SHAPE);
    ASSERT_REFUSED(call.out[0].dtype = DT_BOOL, DT_ERROR_DTYPE);
    ASSERT_REFUSED(call.in[0].dtype += 256, DT_UNSUPPORTED);
    ASSERT_REFUSED(call.in[0].data = out + 60, DT_ERROR_VALUE);
    ASSERT_REFUSED((call.in[0].data = out, call.out[0].data = out + 60), DT_ERROR_VALUE);
    ASSERT_REFUSED((call.in[0].data = out, call.in[0].shape[0] = 1), DT_ERROR_VALUE);
    ASSERT_REFUSED((call.in[0].data = out + 64, call.in[0].strides[1] = -1), DT_ERROR_VALUE);
    end_sample(&t);
    t = kept(sample_of(DT_OP_CAST, DENSE, DT_F32, DT_F16, SCALES, SHAPE(16)));
    ASSERT_REFUSED(call.out[0].data = call.in[0].data, DT_ERROR_VALUE);
    ASSERT_REFUSED(call.dtype = DT_BF16, DT_ERROR_DTYPE);
    end_sample(&t);
}

/* Short calls go on counting toward a function's table until it is filled. */
TEST(a_provisional_program_is_not_kept) {
    sample_call t = kept(sample_of(DT_OP_ATANH, DENSE, DT_F16, 0, HARD_VALUES, SHAPE(1024)));
    assert_false(cpu_run_short_call(&t.call));
    for (int i = 0; i < 16; i++) {
        assert_int_equal(backend()->run(&t.call, NULL), DT_OK);
    }
    assert_true(cpu_run_short_call(&t.call));
    assert_true(matches_reference(&t));
    end_sample(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lengths_up_to_the_longest),
        cmocka_unit_test(inputs_that_are_strided_or_broadcast),
        cmocka_unit_test(a_scalar_of_another_value),
        cmocka_unit_test(a_host_scalar_is_not_a_tensor_of_its_dtype),
        cmocka_unit_test(a_power_by_one_exponent_is_never_short),
        cmocka_unit_test(refusals_stand),
        cmocka_unit_test(a_provisional_program_is_not_kept),
    };
    return cmocka_run_group_tests(tests, open_backend, NULL);
}
