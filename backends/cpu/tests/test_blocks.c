/* What agreement.c leaves out of the block formats: large calls, and quality. */
#include "sample_block_products.h"
#include "sample_blocks.h"
#include "suite.h"
#include "threads.h"

#include <dtcheck/compute.h>

#include <math.h>
#include <stdlib.h>

static void check(sample_call t) {
    assert_true(agrees(&t));
}

static sample_call nvfp4_sample(int32_t axis, int rank, const int64_t *shape) {
    sample_call t = begin_sample(DT_OP_NVFP4_QUANTIZE, DENSE);
    t.call.dtype = DT_F4E2M1;
    t.call.axis = axis;
    add_input(&t, DT_BF16, HARD_VALUES, rank, shape);
    add_input(&t, DT_F32, SCALES, 0, NULL);
    return t;
}

TEST(threads_split_rows_between_blocks) {
    check(block_sample(DT_OP_BLOCK_DEQUANTIZE, DT_U8, DT_BLOCK_Q5_0, PADDED_ROWS, 301, 71));
    check(block_sample(DT_OP_BLOCK_QUANTIZE, DT_F16, DT_BLOCK_Q8_0, OFFSET, 203, 67));
    check(block_sample(DT_OP_BLOCK_QUANTIZE, DT_F32, DT_BLOCK_Q3_K, SPACED, 41, 5));
    check(nvfp4_sample(0, SHAPE(35, 13201)));
}

/* The first has several panels of rows, and the second needs buffers that the stack has no room
 * for.
 */
TEST(threads_split_the_rows_of_a_product) {
    check(block_product_sample(DT_F32, DT_BLOCK_Q8_0, DENSE, 1203, 7, 17));
    check(block_product_sample(DT_BF16, DT_BLOCK_Q6_K, OFFSET, 3, 41, 5));
}

/* Only an output that starts a cache line is streamed. */
TEST(a_large_result_is_streamed) {
    const int64_t blocks = CPU_STREAMING_BYTES / (18 + 128) + 3;
    sample_call t = block_sample(DT_OP_BLOCK_DEQUANTIZE, DT_U8, DT_BLOCK_Q4_0, DENSE, 1, blocks);
    assert_int_equal(dt_prepare(&t.call, NULL, NULL), DT_OK);
    t.call.out[0].data = t.memory[t.blocks++] = aligned_alloc(64, 128 * blocks);
    assert_int_equal(backend()->run(&t.call, NULL), DT_OK);
    assert_true(matches_reference(&t));
    end_sample(&t);
}

TEST(nvfp4_where_no_axis_is_spare_or_none_has_elements) {
    check(nvfp4_sample(1, SHAPE(2, 50, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 3)));
    check(nvfp4_sample(1, SHAPE(0, 20)));
}

enum { WEIGHTS = 4096 };

/* The sum of the squared errors of the bytes that the call has written. */
static double error_of(const dt_call *encoding) {
    static float values[WEIGHTS];
    dt_call decoding = dt_call_of(DT_OP_BLOCK_DEQUANTIZE);
    decoding.block_format = encoding->block_format;
    decoding.in[0] = encoding->out[0];
    decoding.out[0] = dt_dense_view(values, DT_F32, SHAPE(WEIGHTS));
    assert_int_equal(dt_compute(&decoding, NULL, NULL), DT_OK);
    double sum = 0;
    for (int i = 0; i < WEIGHTS; i++) {
        sum += pow(values[i] - ((const float *)encoding->in[0].data)[i], 2);
    }
    return sum;
}

/* The specification would let a search be worse than the reference's plain encoder. */
TEST(searches_beat_the_plain_encoder_on_bell_shaped_weights) {
    for (dt_block_format format = DT_NO_BLOCK_FORMAT + 1; format < DT_BLOCK_FORMAT_END; format++) {
        if (dt_block_of(format)->encoder != DT_ENCODER_SEARCH) {
            continue;
        }
        sample_call t =
            sample_of(DT_OP_BLOCK_QUANTIZE, DENSE, DT_F32, DT_NO_DTYPE, ZEROS, SHAPE(WEIGHTS));
        t.call.block_format = format;
        for (int i = 0; i < 4 * WEIGHTS; i++) {
            ((float *)t.call.in[0].data)[i / 4] += (float)(random_bits() >> 40) * 0x1p-24f - 0.5f;
        }
        assert_true(add_outputs(&t));
        assert_int_equal(dt_compute(&t.call, NULL, NULL), DT_OK);
        double plain = error_of(&t.call);
        assert_int_equal(backend()->run(&t.call, NULL), DT_OK);
        double ratio = sqrt(error_of(&t.call) / plain);
        if (!(ratio < 0.97)) {
            fail_msg("%s has %.3f of the plain error", dt_block_of(format)->name, ratio);
        }
        end_sample(&t);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_split_rows_between_blocks),
        cmocka_unit_test(threads_split_the_rows_of_a_product),
        cmocka_unit_test(a_large_result_is_streamed),
        cmocka_unit_test(nvfp4_where_no_axis_is_spare_or_none_has_elements),
        cmocka_unit_test(searches_beat_the_plain_encoder_on_bell_shaped_weights),
    };
    return cmocka_run_group_tests(tests, open_backend, NULL);
}
