/* A call that is not valid gets a status and a message, and nothing is written. */
#include "sample_blocks.h"
#include "suite.h"

#include <math.h>
#include <string.h>

static sample_call ready(sample_call t) {
    assert_true(add_outputs(&t));
    *(char *)t.call.out[0].data = 0x5a;
    return t;
}

static void assert_refused(sample_call t, dt_status status, const char *words) {
    dt_error error = {""};
    assert_int_equal(backend()->run(&t.call, &error), status);
    assert_non_null(strstr(error.message, words));
    assert_int_equal(*(char *)t.call.out[0].data, 0x5a);
    end_sample(&t);
}

static sample_call square(dt_op op) {
    return ready(sample_of(op, DENSE, DT_F32, DT_NO_DTYPE, SCALES, SHAPE(4, 4)));
}

TEST(shapes_that_do_not_fit) {
    static const dt_op ops[] = {DT_OP_ADD, DT_OP_MATMUL};
    for (int i = 0; i < 2; i++) {
        sample_call t = square(ops[i]);
        t.call.in[1].shape[0] = 3;
        assert_refused(t, DT_ERROR_SHAPE, "do not fit");
    }
    sample_call t = ready(quantize_sample(8));
    t.call.axis = 0;
    assert_refused(t, DT_ERROR_SHAPE, "do not fit");
    t = ready(sample_of(DT_OP_PACK, DENSE, DT_F6E3M2, DT_NO_DTYPE, ZEROS, SHAPE(7)));
    t.call.out[0].shape[0]--;
    assert_refused(t, DT_ERROR_SHAPE, "do not fit");
}

/* A few dense rows have checks of their own. */
TEST(a_short_search_that_is_not_valid) {
    for (int fault = 0; fault < 6; fault++) {
        sample_call t = sample_of(DT_OP_ARGMAX, DENSE, DT_F64, DT_NO_DTYPE, SCALES, SHAPE(4, 4));
        t.call.axis = 1;
        t = ready(t);
        dt_view *x = &t.call.in[0], *out = &t.call.out[0];
        if (fault == 0) {
            out->shape[0] = 3;
            assert_refused(t, DT_ERROR_SHAPE, "do not fit");
        } else if (fault == 1) {
            t.call.axis = DT_NO_AXIS;
            assert_refused(t, DT_ERROR_SHAPE, "do not fit");
        } else if (fault == 2) {
            t.call.axis = 2;
            assert_refused(t, DT_ERROR_SHAPE, "bad axis");
        } else if (fault == 3) {
            out->dtype = DT_I32;
            assert_refused(t, DT_ERROR_DTYPE, "cannot write");
        } else if (fault == 4) {
            x->dtype = DT_C64;
            assert_refused(t, DT_UNSUPPORTED, "does not take");
        } else {
            out->data = (double *)x->data + 12;
            *(char *)out->data = 0x5a;
            assert_refused(t, DT_ERROR_VALUE, "overlaps");
        }
    }
}

TEST(scales_that_do_not_divide_their_factor) {
    for (int input = 2; input < 4; input++) {
        sample_call t =
            ready(sample_of(DT_OP_SCALED_MATMUL, DENSE, DT_F16, DT_F32, SCALES, SHAPE(4, 4)));
        t.call.in[input].shape[1] = 3;
        assert_refused(t, DT_ERROR_SHAPE, "does not divide [4, 4]");
    }
}

TEST(views_that_cannot_be) {
    sample_call t = square(DT_OP_SQRT);
    t.call.in[0].shape[0] = t.call.out[0].shape[0] = INT64_MAX / 2;
    assert_refused(t, DT_ERROR_SHAPE, "2^63");
    t = square(DT_OP_SQRT);
    t.call.in[0].rank = DT_MAX_RANK + 1;
    assert_refused(t, DT_ERROR_SHAPE, "bad rank");
}

TEST(a_bad_axis_or_block_size) {
    sample_call t = square(DT_OP_SUM);
    t.call.axis = 2;
    assert_refused(t, DT_ERROR_SHAPE, "bad axis");
    t = ready(quantize_sample(8));
    t.call.op = DT_OP_QUANTIZE_BLOCKED;
    assert_refused(t, DT_ERROR_SHAPE, "block size");
}

TEST(bad_scales_and_zero_points) {
    static const float scales[] = {0, -1, NAN, INFINITY};
    for (int i = 0; i < 4; i++) {
        sample_call t = ready(quantize_sample(8));
        *(float *)t.call.in[1].data = scales[i];
        assert_refused(t, DT_ERROR_VALUE, "a scale");
    }
    /* 0, a negative number, NaN and inf, in f16 and in bf16 */
    static const uint16_t halves[] = {0, 0xbc00, 0x7fff, 0x7c00, 0, 0xbf80, 0x7fff, 0x7f80};
    for (int i = 0; i < 8; i++) {
        sample_call t = ready(quantize_sample(8));
        t.call.in[1].dtype = i < 4 ? DT_F16 : DT_BF16;
        *(uint16_t *)t.call.in[1].data = halves[i];
        assert_refused(t, DT_ERROR_VALUE, "a scale");
    }
    sample_call t = ready(quantize_sample(8));
    *(int32_t *)t.call.in[2].data = 128;
    assert_refused(t, DT_ERROR_VALUE, "-128 to 127");
}

TEST(rows_that_are_not_whole_blocks) {
    sample_call t = ready(block_sample(DT_OP_BLOCK_DEQUANTIZE, DT_U8, DT_BLOCK_Q4_K, DENSE, 2, 2));
    t.call.in[0].shape[1]--;
    assert_refused(t, DT_ERROR_SHAPE, "287 is not whole blocks; a block of q4_k has 144 bytes");
    t = ready(block_sample(DT_OP_BLOCK_QUANTIZE, DT_F16, DT_BLOCK_NF4, DENSE, 2, 1));
    t.call.in[0].shape[1] = 32;
    assert_refused(t, DT_ERROR_SHAPE, "a block of nf4 has 64 elements");
    t = ready(block_sample(DT_OP_BLOCK_QUANTIZE, DT_F32, DT_BLOCK_Q8_0, DENSE, 2, 2));
    t.call.out[0].shape[1] = 34;
    assert_refused(t, DT_ERROR_SHAPE, "do not fit");
    t = ready(block_sample(DT_OP_BLOCK_DEQUANTIZE, DT_U8, DT_BLOCK_Q8_0, DENSE, 1, 1));
    t.call.block_format = DT_BLOCK_FORMAT_END;
    assert_refused(t, DT_UNSUPPORTED, "no block format");
}

TEST(a_bad_tensor_scale) {
    static const float scales[] = {0, -1, NAN, INFINITY};
    for (int i = 0; i < 4; i++) {
        sample_call t = begin_sample(DT_OP_NVFP4_QUANTIZE, DENSE);
        t.call.dtype = DT_F4E2M1;
        t.call.axis = 0;
        add_input(&t, DT_F32, SCALES, SHAPE(16));
        *(float *)add_input(&t, DT_F32, SCALES, 0, NULL)->data = scales[i];
        assert_refused(ready(t), DT_ERROR_VALUE, "a scale");
    }
}

TEST(an_output_that_overlaps_an_input) {
    sample_call t = square(DT_OP_NEGATIVE);
    t.call.in[0] = t.call.out[0];
    t.call.in[0].strides[0] = 1;
    t.call.in[0].strides[1] = 4;
    assert_refused(t, DT_ERROR_VALUE, "overlaps");
    t = square(DT_OP_MATMUL);
    t.call.in[0] = t.call.out[0];
    assert_refused(t, DT_ERROR_VALUE, "overlaps");
}

TEST(dtypes_and_operations_that_it_lacks) {
    sample_call t = square(DT_OP_ADD);
    t.call.op = DT_OP_BITWISE_AND;
    assert_refused(t, DT_UNSUPPORTED, "does not take f32");
    t = square(DT_OP_ADD);
    t.call.op = DT_OP_END;
    assert_refused(t, DT_UNSUPPORTED, "newer");
    t = square(DT_OP_DIVIDE);
    t.call.out[0].dtype = DT_I32;
    assert_refused(t, DT_ERROR_DTYPE, "cannot write i32");
    t = square(DT_OP_SUM);
    t.call.out[0].dtype = DT_F16;
    assert_refused(t, DT_UNSUPPORTED, "gives f32");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_that_do_not_fit),
        cmocka_unit_test(a_short_search_that_is_not_valid),
        cmocka_unit_test(scales_that_do_not_divide_their_factor),
        cmocka_unit_test(views_that_cannot_be),
        cmocka_unit_test(a_bad_axis_or_block_size),
        cmocka_unit_test(bad_scales_and_zero_points),
        cmocka_unit_test(rows_that_are_not_whole_blocks),
        cmocka_unit_test(a_bad_tensor_scale),
        cmocka_unit_test(an_output_that_overlaps_an_input),
        cmocka_unit_test(dtypes_and_operations_that_it_lacks),
    };
    return cmocka_run_group_tests(tests, open_backend, NULL);
}
