/* `scaled_matmul`, the rules of products, and accumulator models, on sums worked out by hand. */
#include "example.h"

#include <dtcheck/accumulator.h>
#include <string.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define UNIT_SCALES " f32[]:1 f32[]:1"

TEST(scales_apply_to_their_own_blocks) {
    check_example(
        "scaled_matmul f8e4m3fn[1,1]:2 f8e4m3fn[1,1]:4 f32[]:0.75 f32[]:1.25 -> f32[1,1]:7.5");
    check_example("scaled_matmul i8[2,4]:1*8 i4[4,2]:-1*8 f32[2,2]:1;10;100;1000 f8e8m0[1,2]:1;2"
                  " -> f32[2,2]:-22;-44;-2200;-4400");
    /* Blocks of 2 in a, and of 3 in b. */
    check_example("scaled_matmul f4e2m1[1,6]:1*6 f16[6,1]:1*6 bf16[1,3]:1;2;4 f16[2,1]:1;16"
                  " -> bf16[1,1]:164");
    check_example("scaled_matmul f16[1,2]:1;0 f16[2,1]:1;1 f32[1,2]:1;nan f32[]:1 -> f16[1,1]:nan");
    check_example("scaled_matmul u8[1,0]: i8[0,2]: f32[1,0]: f32[]:3 -> f32[1,2]:0*2");
}

TEST(a_scaled_product_is_rounded_once) {
    check_example("scaled_matmul i8[1,2]:1;1 i8[2,1]:1;1 f32[1,2]:1.00390625;1e-30 f32[]:1"
                  " -> bf16[1,1]:1.0078125");
    check_example(
        "scaled_matmul f16[1,1]:256 f16[1,1]:256 f32[]:1e38 f8e8m0[]:0x00 -> f16[1,1]:38518.6");
}

TEST(bad_scaled_products_are_refused) {
    check_refusal("scaled_matmul i8[2,4]:1*8 i8[4,1]:1*4 f32[1,3]:1*3 f32[]:1 -> f32[2,1]:0*2",
                  DT_ERROR_SHAPE,
                  "a_scale has shape [1, 3], which does not divide a's shape [2, 4]");
    check_refusal("scaled_matmul i8[1,1]:1 i8[1,1]:1 f32[]:1 f32:1 -> f32[1,1]:0", DT_ERROR_SHAPE,
                  "b_scale has shape [1]");
    check_refusal("scaled_matmul i8[1,1]:1 i8[1,1]:1 f32[1,0]: f32[]:1 -> f32[1,1]:0",
                  DT_ERROR_SHAPE, "does not divide");
    check_refusal("scaled_matmul i8[1,1,1]:1 i8[1,1]:1" UNIT_SCALES " -> f32[1,1]:0",
                  DT_ERROR_SHAPE, "[m, k] and [k, n]");
    check_refusal("scaled_matmul i8[1,1]:1 i8[1,1]:1 f64[]:1 f32[]:1 -> f32[1,1]:0", DT_ERROR_DTYPE,
                  "a_scale is f64");
    check_refusal("scaled_matmul f32[1,1]:1 i8[1,1]:1" UNIT_SCALES " -> f32[1,1]:0", DT_ERROR_DTYPE,
                  "does not take f32");
    check_refusal("scaled_matmul i8[1,1]:1 i8[1,1]:1" UNIT_SCALES " -> i32[1,1]:0", DT_ERROR_DTYPE,
                  "use f32, bf16 or f16");
}

TEST(declared_results_and_narrowed_operands) {
    check_example("matmul_result=f16 matmul f32[1,1]:100000 f32[1,1]:0.5 -> f16[1,1]:50000");
    check_example("matmul_operands=narrowed matmul f16[1,1]:0.5 f32[1,1]:100000 -> f32[1,1]:inf");
    check_example("matmul_operands=narrowed matmul f32[1,1]:257 bf16[1,1]:3 -> f32[1,1]:768");
    check_example("matmul_operands=narrowed scaled_matmul bf16[1,1]:1 i4[1,1]:3 f32[]:3 f32[]:87"
                  " -> f32[1,1]:780");
}

#define ONES(count) " f16[" #count ",1]:1*" #count

TEST(a_matrix_unit_cuts_each_aligned_term) {
    check_example("accumulator=block:4/fraction_bits:3 matmul f16[1,3]:8;1.75;-0.75" ONES(
        3) " -> f32[1,1]:9");
    check_example("accumulator=block:4/fraction_bits:3/rounding:nearest_even"
                  " matmul f16[1,3]:8;1.75;1.5" ONES(3) " -> f32[1,1]:12");
    check_example("accumulator=block:4/fraction_bits:3/cuts:sum matmul f16[1,3]:8;1.75;0.75" ONES(
        3) " -> f32[1,1]:10");
    /* 3 * 3 has the exponent 2, though it is past 8. A subnormal has that of the least normal. */
    check_example("accumulator=block:2/fraction_bits:3 matmul f16[1,3]:3;0.5;-8 f16[3,1]:3;-3;1"
                  " -> f32[1,1]:-1");
    check_example("accumulator=block:3/fraction_bits:3 matmul f16[1,3]:3;0.5;-2 f16[3,1]:3;-3;3"
                  " -> f32[1,1]:1.5");
    check_example(
        "accumulator=block:2/fraction_bits:3 matmul f16[1,2]:0x0001;1 f16[2,1]:16384;0.0625"
        " -> f32[1,1]:0");
    check_example("accumulator=h100 matmul f16[1,2]:inf;1" ONES(2) " -> f32[1,1]:inf");
    check_example("accumulator=h100 matmul bf16[1,2]:3e38;3e38 bf16[2,1]:1;1 -> f32[1,1]:inf");
}

#define SHORT "accumulator=block:1/fraction_bits:3"

TEST(the_order_decides_what_is_lost) {
    check_example(SHORT " sum f32:16;1;1;1;1;1;1;1 -> f32[]:16");
    check_example(SHORT "/promote_every:4 sum f32:16;1;1;1;1;1;1;1 -> f32[]:20");
    check_example(SHORT "/order:pairwise sum f32:16;1;1;1;1;1;1;1 -> f32[]:22");
    check_example(SHORT "/lanes:2 sum f32:16;1;1;1;1;1;1;1 -> f32[]:20");
    check_example(SHORT "/lanes:4 sum f32:16;1;-16;1 -> f32[]:0");
    check_example(SHORT "/lanes:4/join:halves sum f32:16;1;-16;1 -> f32[]:2");
    check_example(SHORT "/lanes:4/join:sequential sum f32:16;1;-16;1 -> f32[]:1");
    check_example(SHORT " mean f32:16;1;1;1 -> f32[]:4");
    check_example("accumulator=h100 sum f32:16777216;1;1 -> f32[]:16777218");
}

TEST(a_change_of_scale_starts_a_new_running_sum) {
    check_example(
        SHORT " scaled_matmul f16[1,4]:16;1;1;1" ONES(4) " f32[1,2]:1;3 f32[]:1 -> f32[1,1]:22");
    check_example(SHORT " scaled_matmul f16[1,4]:16;1;1;1" ONES(4) " f8e8m0[1,2]:1;1 f8e8m0[]:2"
                                                                   " -> f32[1,1]:32");
}

TEST(a_gpu_refuses_what_its_unit_lacks) {
    check_refusal("accumulator=v100 matmul bf16[1,1]:1 bf16[1,1]:1 -> f32[1,1]:0", DT_UNSUPPORTED,
                  "v100 has no matrix unit for bf16 by bf16");
    check_refusal("accumulator=a100 matmul f32[1,1]:1 f32[1,1]:1 -> f32[1,1]:0", DT_UNSUPPORTED,
                  "add accumulate=tf32");
    check_example(
        "accumulator=a100 accumulate=tf32 matmul f32[1,1]:2051 f32[1,1]:1 -> f32[1,1]:2050");
    check_example("accumulator=v100 matmul i8[1,1]:-3 i8[1,1]:5 -> i32[1,1]:-15");
}

TEST(an_addend_is_cut_with_the_terms) {
    uint16_t one = 0x3c00;
    float addend = 0.75F, out = 0;
    const int64_t shape[] = {1, 1};
    dt_call call = dt_call_of(DT_OP_MATMUL);
    call.in[0] = call.in[1] = dt_dense_view(&one, DT_F16, 2, shape);
    call.out[0] = dt_dense_view(&out, DT_F32, 2, shape);
    dt_view start = dt_dense_view(&addend, DT_F32, 2, shape), flat = vector_of(&addend, DT_F32, 1);
    dt_rules rules = {0};
    assert_int_equal(dt_multiply_add(&call, &start, &rules, NULL), DT_ERROR_VALUE);
    assert_int_equal(
        dt_set_accumulator(&rules, &(dt_accumulator){.block = 1, .fraction_bits = 1}, NULL), DT_OK);
    assert_int_equal(dt_multiply_add(&call, &flat, &rules, NULL), DT_ERROR_SHAPE);
    assert_int_equal(dt_multiply_add(&call, &call.out[0], &rules, NULL), DT_ERROR_VALUE);
    assert_int_equal(dt_multiply_add(&call, &start, &rules, NULL), DT_OK);
    assert_true(out == 1.5F);
}

TEST(a_model_is_read_and_written_as_text) {
    dt_rules rules = {0};
    assert_int_equal(
        dt_parse_accumulator("{ Fraction_Bits = 13, block:32, cuts: SUM, lanes: 1 }", &rules, NULL),
        DT_OK);
    assert_string_equal(dt_accumulator_yaml(&rules).text,
                        "{block: 32, fraction_bits: 13, cuts: sum}");
    assert_string_equal(dt_accumulator_word(&rules).text, "block:32/fraction_bits:13/cuts:sum");
    static const char *const bad[][2] = {
        {"h200", "one of exact, v100"},
        {"block:32", "needs fraction_bits"},
        {"{fraction_bits: 13}", "needs a block"},
        {"block:32/fraction_bits:13.5", "whole number from 1 to 52"},
        {"block:32/block:16", "block twice"},
        {"blocks:32", "no key \"blocks\""},
        {"block:1/fraction_bits:9/order:any", "sequential, pairwise"},
        {"block:32/fraction_bits:13/promote_every:16", "within a block"},
    };
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        dt_error error;
        assert_int_equal(dt_parse_accumulator(bad[i][0], &rules, &error), DT_ERROR_VALUE);
        assert_non_null(strstr(error.message, bad[i][1]));
    }
    assert_string_equal(dt_accumulator_word(&rules).text, "block:32/fraction_bits:13/cuts:sum");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scales_apply_to_their_own_blocks),
        cmocka_unit_test(a_scaled_product_is_rounded_once),
        cmocka_unit_test(bad_scaled_products_are_refused),
        cmocka_unit_test(declared_results_and_narrowed_operands),
        cmocka_unit_test(a_matrix_unit_cuts_each_aligned_term),
        cmocka_unit_test(the_order_decides_what_is_lost),
        cmocka_unit_test(a_change_of_scale_starts_a_new_running_sum),
        cmocka_unit_test(a_gpu_refuses_what_its_unit_lacks),
        cmocka_unit_test(an_addend_is_cut_with_the_terms),
        cmocka_unit_test(a_model_is_read_and_written_as_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
