/* Scans, arg reductions and the operations on rows. library/test_functions.py has their accuracy.
 */
#include "example.h"

static void each_partial_sum_is_rounded_once(void **state) {
    (void)state;
    check_example("axis=0 cumulative_sum f16:2048;1*3 -> f16:2048*2;2050;2052");
    check_example("accumulate=narrow axis=0 cumulative_sum f16:2048;1*3 -> f16:2048*4");
    check_example("axis=0 cumulative_sum f16:6e4;6e4;-6e4;-inf;inf -> f16:6e4;inf;6e4;-inf;nan");
    check_example("axis=0 cumulative_sum f32:1;0*300;1 -> f32:1*301;2");
    check_example("axis=0 cumulative_sum i8[2,2]:127;-128;127;-1 -> i64[2,2]:127;-128;254;-129");
    check_example("axis=1 cumulative_sum bool[2,2]:1;1;0;1 -> i64[2,2]:1;2;0;1");
    check_example("axis=0 cumulative_sum c64:1,2;3,-4 -> c64:1,2;4,-2");
    check_example("axis=0 cumulative_sum f16:2048;1 -> f64:2048;2049");
}

static void a_product_cannot_overflow_on_the_way(void **state) {
    (void)state;
    check_example("prod f16:1024*900;0x1400*900;-3 -> f16[]:-3");
    check_example("accumulate=narrow prod f16:1024*2;0x1400*2 -> f16[]:inf");
    check_example("rounding=toward_zero prod f64:1e300*20 -> f64[]:0x7fefffffffffffff");
    check_example("axis=1 prod f32[3,2]:0;inf;-0;2;-inf;-1 -> f32:nan;-0;inf");
    check_example("prod i8:-128*9;3 -> i64[]:-9223372036854775808");
    check_example("axis=0 prod u8[0,2]: -> u64:1;1");
    check_example("prod f16:2047*2 -> f64[]:4190209");
}

static void the_first_extreme_or_nan_wins(void **state) {
    (void)state;
    check_example("axis=1 argmax f16[3,3]:-0;0;-1;1;nan;nan;-inf*3 -> i64:0;1;0");
    check_example("axis=1 argmin f16[2,3]:0;-0;1;2;-2;-2 -> i64:0;1");
    check_example("arg_nan=skip axis=1 argmax f16[3,3]:nan;1;2;nan*3;nan;-inf*2 -> i64:2;0;1");
    check_example("argmax u64[2,150]:1*200;18446744073709551614;18446744073709551615*99 "
                  "-> i64[]:201");
    check_example("argmin f32[0]: -> i64[]:0");
    check_refusal("argmax f32:1 -> i32[]:0", DT_ERROR_DTYPE, "must be i64");
}

static void minus_inf_has_no_weight_and_nan_takes_its_row(void **state) {
    (void)state;
    check_example("axis=1 softmax f16[2,3]:-inf;6e4;6e4;0;nan;1 -> f16[2,3]:0;0.5;0.5;nan*3");
    check_example("axis=0 log_softmax f32:-inf*200;3 -> f32:-inf*200;0");
    check_example("axis=1 logsumexp f32[4,2]:-inf;5;-inf*2;inf;1;inf;nan -> f32:5;-inf;inf;nan");
    check_example("var f32[2,2]:1;3;1;3 -> f32[]:1");
    check_example("axis=1 var f32[2,2]:1;nan;7;7 -> f32:nan;0");
    check_example("rms_norm f64[2,2]:1e300;-1e300;nan;1 f64:2;3 f64!:0 -> f64[2,2]:2;-3;nan*2");
    check_example("layer_norm f16:1;3 f16:2;4 f16:10;20 f64!:3 -> f16:9;22");
    check_example("layer_norm f16:1;3 f16:1*2 f16:2048*2 f64!:0 -> f64:2047;2049");
}

static void rows_obey_the_rules(void **state) {
    (void)state;
    check_example("rounding=up axis=0 softmax f16:0*3 -> f16:0x3556*3");
    check_example("subnormals=flush_outputs axis=0 softmax f16:0;-12 -> f16:1;0");
    check_example("subnormals=flush_inputs rms_norm f16:0x0001 f16:1 f64!:1e-20 -> f16:0");
}

static void empty_rows_and_bad_shapes(void **state) {
    (void)state;
    check_example("axis=1 softmax f32[2,0]: -> f32[2,0]:");
    check_example("axis=0 cumulative_sum f32[0,2]: -> f32[0,2]:");
    check_example("rms_norm f32[2,0]: f32[0]: f64!:1 -> f32[2,0]:");
    check_example("axis=1 logsumexp f32[2,0]: -> f32:-inf*2");
    check_example("var f32[0]: -> f32[]:nan");
    check_example("logsumexp f32[]:3 -> f32[]:3");
    check_refusal("softmax f32:1 -> f32:0", DT_ERROR_SHAPE, "the axis that its rows lie along");
    check_refusal("axis=0 cumulative_sum f32[]:1 -> f32[]:0", DT_ERROR_SHAPE, "has no axis 0");
    check_refusal("rms_norm f32[]:1 f32:1 f64!:0 -> f32[]:0", DT_ERROR_SHAPE, "last axis");
    check_refusal("rms_norm f32:1;2 f32:1 f64!:0 -> f32:0;0", DT_ERROR_SHAPE,
                  "the weight has shape [1], but must have [2]");
    check_refusal("layer_norm f16:1 f16:1 f32:1 f64!:0 -> f16:0", DT_ERROR_DTYPE,
                  "the bias is f32, but must be f16");
    check_refusal("rms_norm f32:1 f32:1 i64!:0 -> f32:0", DT_ERROR_DTYPE, "epsilon is i64");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_partial_sum_is_rounded_once),
        cmocka_unit_test(a_product_cannot_overflow_on_the_way),
        cmocka_unit_test(the_first_extreme_or_nan_wins),
        cmocka_unit_test(minus_inf_has_no_weight_and_nan_takes_its_row),
        cmocka_unit_test(rows_obey_the_rules),
        cmocka_unit_test(empty_rows_and_bad_shapes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
