/* The bookkeeping of gradients. test_numpy_tensors.py holds their values against numpy. */
#include "fixture.h"

#include <math.h>

static dt_tensor *variable(dt_dtype dtype, const double *values, int count) {
    dt_tensor *tensor = vector(dtype, values, count);
    OK(dt_tensor_require_grad(tensor, &error));
    return tensor;
}

static void backward_from_sum(dt_tensor *tensor) {
    dt_tensor *loss = MADE(dt_tensor_reduce, DT_OP_SUM, tensor, DT_NO_AXIS);
    OK(dt_tensor_backward(loss, &error));
}

TEST(each_gradient_has_its_tensors_dtype) {
    dt_tensor *half = variable(DT_F16, VALUES(1, 2)), *wide = variable(DT_F64, VALUES(0.1));
    dt_tensor *constant = vector(DT_F32, VALUES(0));
    dt_tensor *product = binary(DT_OP_MULTIPLY, dt_of(half), dt_of(wide));
    backward_from_sum(binary(DT_OP_ADD, dt_of(product), dt_of(constant)));
    HOLDS(dt_tensor_grad(half), DT_F16, 0x1.998p-4, 0x1.998p-4);
    HOLDS(dt_tensor_grad(wide), DT_F64, 3);
    assert_null(dt_tensor_grad(constant));
    assert_null(dt_tensor_grad(product));
}

TEST(gradients_add_up_until_cleared) {
    dt_tensor *x = variable(DT_BF16, VALUES(3));
    dt_tensor *square = binary(DT_OP_MULTIPLY, dt_of(x), dt_of(x));
    dt_tensor *diamond = binary(DT_OP_ADD, dt_of(square), dt_of(x));
    OK(dt_tensor_require_grad(square, &error));
    OK(dt_tensor_backward(diamond, &error));
    OK(dt_tensor_backward(diamond, &error));
    HOLDS(dt_tensor_grad(x), DT_BF16, 14);
    HOLDS(dt_tensor_grad(square), DT_BF16, 2);
    dt_tensor_clear_grad(x);
    OK(dt_tensor_backward(x, &error));
    HOLDS(dt_tensor_grad(x), DT_BF16, 1);
}

TEST(ties_share_and_zeros_stay_finite) {
    dt_tensor *x = variable(DT_F32, VALUES(0, 2, 2)), *y = variable(DT_F32, VALUES(0, 1, 3));
    backward_from_sum(MADE(dt_tensor_reduce, DT_OP_MAX, x, 0));
    HOLDS(dt_tensor_grad(x), DT_F32, 0, 0.5, 0.5);
    backward_from_sum(binary(DT_OP_MINIMUM, dt_of(y), dt_of_int(1)));
    HOLDS(dt_tensor_grad(y), DT_F32, 1, 0.5, 0);
    dt_tensor *base = variable(DT_F32, VALUES(0)), *power = variable(DT_F32, VALUES(0, 2));
    backward_from_sum(binary(DT_OP_POW, dt_of(base), dt_of(power)));
    HOLDS(dt_tensor_grad(base), DT_F32, 0);
    HOLDS(dt_tensor_grad(power), DT_F32, 0, 0);
}

TEST(activations_have_their_limits_far_out) {
    static const dt_op ops[] = {DT_OP_RELU, DT_OP_SILU, DT_OP_GELU, DT_OP_GELU_TANH,
                                DT_OP_SOFTPLUS};
    for (int i = 0; i < COUNT(ops); i++) {
        dt_tensor *x = variable(DT_F32, VALUES(-INFINITY, -3e38, 0, 3e38, INFINITY));
        backward_from_sum(MADE(dt_tensor_unary, ops[i], x));
        HOLDS(dt_tensor_grad(x), DT_F32, 0, 0, ops[i] == DT_OP_RELU ? 0 : 0.5, 1, 1);
    }
}

TEST(rows_survive_masks_large_values_and_no_elements) {
    dt_tensor *logits = variable(DT_F16, VALUES(-INFINITY, 6e4, 6e4));
    backward_from_sum(MADE(dt_tensor_reduce, DT_OP_LOGSUMEXP, logits, 0));
    HOLDS(dt_tensor_grad(logits), DT_F16, 0, 0.5, 0.5);
    dt_tensor *x = variable(DT_F64, VALUES(0x1p900, -0x1p900));
    dt_tensor *weight = variable(DT_F64, VALUES(1, 1));
    backward_from_sum(MADE(dt_tensor_rms_norm, x, weight, 1e-5));
    HOLDS(dt_tensor_grad(x), DT_F64, 0x1p-900, 0x1p-900);
    HOLDS(dt_tensor_grad(weight), DT_F64, 1, -1);
    dt_tensor *none = MADE(dt_tensor_slice, x, 0, 0, 0, 1);
    none = MADE(dt_tensor_along_axis, DT_OP_CUMULATIVE_SUM, none, 0);
    backward_from_sum(MADE(dt_tensor_layer_norm, none, none, none, 1));
    HOLDS(dt_tensor_grad(x), DT_F64, 0x1p-900, 0x1p-900);
    REFUSED(DT_ERROR_VALUE, "other arguments", dt_tensor_along_axis, DT_OP_SUM, x, 0);
}

TEST(an_epsilon_that_is_a_tensor_has_a_gradient) {
    dt_tensor *epsilon = MADE(dt_tensor_reduce, DT_OP_SUM, variable(DT_F64, VALUES(3)), 0);
    OK(dt_tensor_require_grad(epsilon, &error));
    dt_operand one = dt_of(vector(DT_F32, VALUES(1))), inputs[] = {one, one, dt_of(epsilon)};
    dt_call call = dt_call_of(DT_OP_RMS_NORM);
    backward_from_sum(MADE(dt_tensor_apply, &call, inputs));
    HOLDS(dt_tensor_grad(epsilon), DT_F64, -0.0625);
}

TEST(a_clamped_element_has_no_gradient) {
    dt_operand x = dt_of(variable(DT_F32, VALUES(1, 1e6)));
    dt_call call = dt_call_of(DT_OP_SATURATE_CAST);
    call.dtype = DT_F16;
    backward_from_sum(MADE(dt_tensor_apply, &call, &x));
    HOLDS(dt_tensor_grad(x.tensor), DT_F32, 1, 0);
}

TEST(gradients_cross_devices_and_need_no_64_bits) {
    dt_tensor *x = variable(DT_F32, VALUES(1, 3));
    dt_tensor *moved = MADE(dt_tensor_to_device, x, DT_DEVICE_MPS);
    OK(dt_tensor_require_grad(moved, &error));
    backward_from_sum(MADE(dt_tensor_reduce, DT_OP_MIN, moved, 0));
    HOLDS(dt_tensor_grad(x), DT_F32, 1, 0);
    assert_int_equal(dt_tensor_device(dt_tensor_grad(x)), DT_DEVICE_CPU);
    assert_int_equal(dt_tensor_device(dt_tensor_grad(moved)), DT_DEVICE_MPS);
}

TEST(the_flow_stops_only_where_it_says_so) {
    dt_tensor *x = variable(DT_F32, VALUES(2)), *detached = MADE(dt_tensor_detach, x);
    OK(dt_tensor_backward(binary(DT_OP_MULTIPLY, dt_of(x), dt_of(detached)), &error));
    HOLDS(dt_tensor_grad(x), DT_F32, 2);
    FAILS(dt_tensor_backward(MADE(dt_tensor_cast, x, DT_I32), &error), DT_ERROR_VALUE,
          "no gradient");
    FAILS(dt_tensor_backward(variable(DT_F32, VALUES(1, 2)), &error), DT_ERROR_SHAPE, "2 elements");
    REFUSED(DT_ERROR_DTYPE, "detach", dt_tensor_cast, x, DT_F8E5M2);
    REFUSED(DT_ERROR_DTYPE, "detach", dt_tensor_binary, DT_OP_ADD, dt_of(x), dt_of_complex(0, 1));
}

TEST(a_long_history_needs_no_stack) {
    enum { STEPS = 30001 };
    dt_tensor *x = variable(DT_F32, VALUES(1)), *last = dt_tensor_retain(x);
    for (int step = 0; step < STEPS; step++) {
        dt_tensor *previous = last;
        OK(dt_tensor_unary(DT_OP_NEGATIVE, previous, &last, &error));
        dt_tensor_release(previous);
    }
    OK(dt_tensor_backward(last, &error));
    dt_tensor_release(last);
    HOLDS(dt_tensor_grad(x), DT_F32, -1);
}

/* Passes through each kind of allocation, and stops at the first failure. */
static dt_status whole_program(dt_tensor *x) {
    dt_tensor **t = slot();
    for (int more = 0; more < 15; more++) {
        slot();
    }
    uint64_t seed = 1;
    uint8_t record[64];
    dt_call qparams = dt_call_of(DT_OP_CHOOSE_QPARAMS);
    qparams.dtype = DT_QUINT8;
    dt_status s = dt_tensor_normal(&(dt_spec){DT_SHAPE(2, 2)}, &seed, &t[0], &error);
    s = s ? s : dt_snap_write(t[0], record, sizeof record, &error);
    s = s ? s : dt_snap_read(record, 50, &t[1], &error);
    s = s ? s : dt_tensor_apply(&qparams, (dt_operand[]){dt_of(t[1])}, &t[2], &error);
    s = s ? s : dt_tensor_cast(t[1], DT_U8, &t[4], &error);
    s = s ? s : dt_tensor_from_codes(t[4], DT_QUINT8, 0.5F, 1, &t[5], &error);
    s = s ? s : dt_tensor_dequantize(t[5], &t[6], &error);
    s = s ? s : dt_tensor_transpose(x, 0, 1, &t[7], &error);
    s = s ? s : dt_tensor_reshape(t[7], 2, (int64_t[]){2, 2}, &t[8], &error);
    s = s ? s : dt_tensor_binary(DT_OP_MATMUL, dt_of(t[6]), dt_of(t[8]), &t[9], &error);
    s = s ? s : dt_tensor_binary(DT_OP_POW, dt_of(x), dt_of(t[9]), &t[10], &error);
    s = s ? s : dt_tensor_along_axis(DT_OP_CUMULATIVE_SUM, t[10], 0, &t[11], &error);
    s = s ? s : dt_tensor_reduce(DT_OP_PROD, t[11], 0, &t[12], &error);
    s = s ? s : dt_tensor_rms_norm(t[11], t[12], 1, &t[13], &error);
    s = s ? s : dt_tensor_reduce(DT_OP_MAX, t[13], DT_NO_AXIS, &t[14], &error);
    return s ? s : dt_tensor_backward(t[14], &error);
}

TEST(any_allocation_may_fail_and_nothing_is_lost) {
    long budget = 0;
    for (dt_status status = DT_ERROR_MEMORY; status != DT_OK; budget++) {
        dt_tensor *x = shaped(vector(DT_F16, VALUES(1, 2, 3, 4)), 2, 2);
        OK(dt_tensor_require_grad(x, &error));
        backward_from_sum(x);
        allocations_left = budget;
        status = whole_program(x);
        if (status != DT_OK) {
            FAILS(status, DT_ERROR_MEMORY, "cannot allocate");
            HOLDS(dt_tensor_grad(x), DT_F16, 1, 1, 1, 1);
            backward_from_sum(x);
            HOLDS(dt_tensor_grad(x), DT_F16, 2, 2, 2, 2);
        }
        release_slots();
        assert_int_equal(live_blocks, 0);
    }
    assert_true(budget > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LISTED(each_gradient_has_its_tensors_dtype),
        LISTED(gradients_add_up_until_cleared),
        LISTED(ties_share_and_zeros_stay_finite),
        LISTED(activations_have_their_limits_far_out),
        LISTED(rows_survive_masks_large_values_and_no_elements),
        LISTED(an_epsilon_that_is_a_tensor_has_a_gradient),
        LISTED(a_clamped_element_has_no_gradient),
        LISTED(gradients_cross_devices_and_need_no_64_bits),
        LISTED(the_flow_stops_only_where_it_says_so),
        LISTED(a_long_history_needs_no_stack),
        LISTED(any_allocation_may_fail_and_nothing_is_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
