/* Tensors that carry a scale and a zero point. */
#include "fixture.h"

#include <math.h>

TEST(codes_carry_their_scale_through_views_and_devices) {
    dt_tensor *x = vector(DT_F16, VALUES(-1, 0.25, 0.75, 1000));
    dt_tensor *codes = MADE(dt_tensor_quantize, x, DT_QUINT8, 0.5F, 3);
    HOLDS(codes, DT_QUINT8, 1, 3, 5, 255);
    HOLDS(dt_tensor_quantization(codes)->scale, DT_F32, 0.5);
    HOLDS(dt_tensor_quantization(codes)->zero_point, DT_I32, 3);
    assert_null(dt_tensor_quantization(x));
    dt_tensor *moved = MADE(dt_tensor_to_device, shaped(codes, 2, 2), DT_DEVICE_MPS);
    dt_tensor *turned = MADE(dt_tensor_transpose, moved, 0, 1);
    dt_tensor *values = MADE(dt_tensor_dequantize, turned);
    HOLDS(values, DT_F32, -1, 1, 0, 126);
    assert_int_equal(dt_tensor_device(values), DT_DEVICE_MPS);
}

TEST(existing_codes_take_a_scale) {
    dt_tensor *bytes = vector(DT_I8, VALUES(-128, 5));
    dt_tensor *codes = MADE(dt_tensor_from_codes, bytes, DT_QINT8, 2, 5);
    HOLDS(MADE(dt_tensor_dequantize, codes), DT_F32, -266, 0);
    int8_t raw[2];
    OK(dt_tensor_read(codes, DT_QINT8, raw, 2, &error));
    assert_true(raw[0] == -128 && raw[1] == 5);
    REFUSED(DT_ERROR_DTYPE, "plain u8", dt_tensor_from_codes, bytes, DT_QUINT8, 2, 5);
    REFUSED(DT_ERROR_DTYPE, "no scale", dt_tensor_dequantize, bytes);
}

TEST(scales_per_axis_and_block_are_copied) {
    dt_tensor *x = shaped(vector(DT_F32, VALUES(2, 4, 6, 8)), 2, 2);
    dt_tensor *scales = vector(DT_F32, VALUES(1, 2)), *zeros = vector(DT_I32, VALUES(0, -1));
    dt_operand per_axis[] = {dt_of(x), dt_of(scales), dt_of(zeros)};
    dt_operand per_block[] = {dt_of(x), dt_of(shaped(scales, 2, 1)), dt_of(shaped(zeros, 2, 1))};
    dt_call call = dt_call_of(DT_OP_QUANTIZE);
    call.dtype = DT_I4;
    call.axis = 1;
    dt_tensor *by_column = MADE(dt_tensor_apply, &call, per_axis);
    call.op = DT_OP_QUANTIZE_BLOCKED;
    call.block_size = 2;
    dt_tensor *by_row = MADE(dt_tensor_apply, &call, per_block);
    *(float *)dt_tensor_view(scales)->data = 100;
    HOLDS(by_column, DT_I4, 2, 1, 6, 3);
    HOLDS(by_row, DT_I4, 2, 4, 2, 3);
    HOLDS(MADE(dt_tensor_dequantize, by_column), DT_F32, 2, 4, 6, 8);
    HOLDS(MADE(dt_tensor_dequantize, by_row), DT_F32, 2, 4, 6, 8);
    REFUSED(DT_ERROR_DTYPE, "axis 1", dt_tensor_transpose, by_column, 0, 1);
}

TEST(the_result_has_the_dtype_of_the_scale_or_of_the_call) {
    dt_tensor *x = vector(DT_F32, VALUES(4098)), *scale = vector(DT_F16, VALUES(2));
    dt_operand inputs[] = {dt_of(x), dt_of(scale), dt_of(vector(DT_I32, VALUES(0)))};
    dt_call call = dt_call_of(DT_OP_QUANTIZE);
    call.dtype = DT_U16;
    call.axis = 0;
    inputs[0].tensor = MADE(dt_tensor_apply, &call, inputs);
    HOLDS(MADE(dt_tensor_dequantize, inputs[0].tensor), DT_F16, 4096);
    call.op = DT_OP_DEQUANTIZE; /* the dtype of the codes, left in the call, asks for nothing */
    HOLDS(MADE(dt_tensor_apply, &call, inputs), DT_F16, 4096);
    call.dtype = DT_F32;
    HOLDS(MADE(dt_tensor_apply, &call, inputs), DT_F32, 4098);
}

TEST(a_stochastic_cast_takes_its_random_bits_as_a_tensor) {
    dt_call call = dt_call_of(DT_OP_CAST_STOCHASTIC);
    call.dtype = DT_F4E2M1;
    call.bit_count = 2;
    const dt_operand inputs[DT_MAX_INPUTS] = {dt_of(vector(DT_F32, VALUES(2.25, 2.25, -2.75, 3))),
                                              dt_of(vector(DT_U32, VALUES(2, 3, 1, 3)))};
    HOLDS(MADE(dt_tensor_apply, &call, inputs), DT_F4E2M1, 2, 3, -3, 3);
    call.bit_count = 1;
    REFUSED(DT_ERROR_VALUE, "more than 1 bits", dt_tensor_apply, &call, inputs);
    const dt_rules own = {.value[DT_RULE_ROUNDING] = DT_ROUND_STOCHASTIC};
    FAILS(dt_set_tensor_rules(&own, &error), DT_UNSUPPORTED, "no generator");
}

TEST(codes_take_no_arithmetic) {
    dt_tensor *codes = MADE(dt_tensor_quantize, vector(DT_F32, VALUES(1)), DT_F8E5M2, 2, 0);
    double value;
    REFUSED(DT_ERROR_DTYPE, "dequantize", dt_tensor_binary, DT_OP_ADD, dt_of(codes), dt_of_int(1));
    REFUSED(DT_ERROR_DTYPE, "dequantize", dt_tensor_cast, codes, DT_F32);
    FAILS(dt_tensor_read(codes, DT_F64, &value, 1, &error), DT_ERROR_DTYPE, "dequantize");
}

TEST(bad_scales_and_zero_points_are_refused) {
    dt_tensor *x = vector(DT_F32, VALUES(1)), *bytes = vector(DT_I8, VALUES(1));
    const float scales[] = {0, -1, NAN, INFINITY};
    for (int row = 0; row < COUNT(scales); row++) {
        REFUSED(DT_ERROR_VALUE, "scale", dt_tensor_quantize, x, DT_QINT8, scales[row], 0);
        REFUSED(DT_ERROR_VALUE, "scale", dt_tensor_from_codes, bytes, DT_QINT8, scales[row], 0);
    }
    REFUSED(DT_ERROR_VALUE, "zero point", dt_tensor_quantize, x, DT_QINT8, 1, 128);
    REFUSED(DT_ERROR_DTYPE, "f32", dt_tensor_quantize, x, DT_F32, 1, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LISTED(codes_carry_their_scale_through_views_and_devices),
        LISTED(a_stochastic_cast_takes_its_random_bits_as_a_tensor),
        LISTED(existing_codes_take_a_scale),
        LISTED(scales_per_axis_and_block_are_copied),
        LISTED(the_result_has_the_dtype_of_the_scale_or_of_the_call),
        LISTED(codes_take_no_arithmetic),
        LISTED(bad_scales_and_zero_points_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
