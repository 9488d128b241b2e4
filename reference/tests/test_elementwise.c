/* The elementwise operations, under each rule that acts on them. */
#include "example.h"

static void integers_wrap(void **state) {
    (void)state;
    check_example("add i8:127;-128 i8:1;-1 -> i8:-128;127");
    check_example("subtract u4:0;3 u4:1;3 -> u4:15;0");
    check_example("multiply u64:0xffffffffffffffff u64:0xffffffffffffffff -> u64:1");
    check_example("negative i4:-8;7 -> i4:-8;-7");
    check_example("abs i64:0x8000000000000000;-3 -> i64:0x8000000000000000;3");
    check_example("sign i8:-128;0;5 -> i8:-1;0;1");
    check_example("round i8:-3 -> i8:-3");
    check_example("minimum u64:0xffffffffffffffff u64:1 -> u64:1");
    check_example("maximum i8:-1 i8:1 -> i8:1");
    check_example("floor_divide i8:7;-7;7;-7;-8 i8:2;2;-2;-2;2 -> i8:3;-4;-4;3;-4");
    check_example("remainder i8:7;-7;7;-7;-8 i8:2;2;-2;-2;2 -> i8:1;1;-1;-1;0");
    check_example("pow i8:-2;1;-1;-1;0;3 i8:7;-5;-5;-4;-1;5 -> i8:-128;1;-1;1;0;-13");
}

static void rule_int_overflow(void **state) {
    (void)state;
    check_example("int_overflow=saturate add i8:127;-128 i8:1;-1 -> i8:127;-128");
    check_example("int_overflow=saturate subtract u8:0 u8:1 -> u8:0");
    check_example("int_overflow=saturate multiply u64:1e19 u64:1e19 -> u64:0xffffffffffffffff");
    check_example("int_overflow=saturate negative i8:-128 -> i8:127");
    check_example("int_overflow=saturate abs i8:-128 -> i8:127");
    check_example(
        "int_overflow=saturate pow i8:2;-2;-2;11 i8:127;127;126;2 -> i8:127;-128;127;121");
    check_example("int_overflow=saturate floor_divide i8:-128 i8:-1 -> i8:-128");
    check_example("int_overflow=saturate bitwise_left_shift i8:64 i8:1 -> i8:-128");
}

static void bits_and_truth(void **state) {
    (void)state;
    check_example("bitwise_and i8:-4 i8:7 -> i8:4");
    check_example("bitwise_or u4:9 u4:3 -> u4:11");
    check_example("bitwise_xor bool:0;1;1 bool:1;0;0x02 -> bool:1;1;0");
    check_example("bitwise_invert u4:1 -> u4:14");
    check_example("bitwise_invert bool:0;1 -> bool:1;0");
    check_example("logical_and f32:nan;-0;0x1 c64:0,1;1;1 -> bool:1;0;1");
    check_example("logical_or i16:256;0 f8e5m2:0;-0 -> bool:1;0");
    check_example("logical_xor i8:2;2 i8:1;0 -> bool:0;1");
    check_example("logical_not f16:nan;-0 -> bool:0;1");
    check_example("isnan c64:1,nan;inf,1 -> bool:1;0");
    check_example("isinf c64:1,-inf;nan,1 -> bool:1;0");
    check_example("isnan f8e4m3fnuz:0x80;0x7f -> bool:1;0");
    check_example("isinf i8:127 -> bool:0");
}

static void rule_wide_shift(void **state) {
    (void)state;
    check_example("bitwise_left_shift i8:1;1;1 i8:7;8;-1 -> i8:-128;0;0");
    check_example("bitwise_right_shift i64:-8;-8;8 i64:1;64;-1 -> i64:-4;-1;0");
    check_example("wide_shift=mask bitwise_left_shift i8:1;1 i8:9;-1 -> i8:2;-128");
    check_example("wide_shift=mask bitwise_right_shift u4:8 u4:5 -> u4:4");
}

static void bool_results_are_tested_against_zero(void **state) {
    (void)state;
    check_example("add bool:1;0 bool:1;0 -> bool:1;0");
    check_example("subtract bool:0;1 bool:1;1 -> bool:1;0");
    check_example("add bool:1 bool:1 -> u8:2");
}

static void floats_keep_special_values(void **state) {
    (void)state;
    check_example("add f16:inf;inf;-0;-0 f16:1;-inf;-0;0 -> f16:inf;nan;-0;0");
    check_example("multiply f16:inf;-0;nan f16:0;3;0 -> f16:nan;-0;nan");
    check_example("divide f16:1;0;-1;inf f16:-0;0;inf;inf -> f16:-inf;nan;-0;nan");
    check_example("sqrt bf16:-0;-1;inf;2 -> bf16:-0;nan;inf;1.4140625");
    check_example("sign f32:-0;-inf;0x1;nan -> f32:-0;-1;1;nan");
    check_example("floor f32:-0.5;0.5;-0;inf -> f32:-1;0;-0;inf");
    check_example("ceil f32:-0.5;0x1 -> f32:-0;1");
    check_example("trunc f32:-0.5;1.9 -> f32:-0;1");
    check_example("rounding=up round f32:0.5;1.5;2.5;-0.25 -> f32:0;2;2;-0");
    check_example("negative f8e4m3fnuz:0;1 -> f8e4m3fnuz:0x00;-1");
    check_example("ceil f6e2m3:7.5 -> f6e2m3:7.5");
    check_example("divide f4e2m1:0;1 f4e2m1:0;0 -> f4e2m1:0;6");
    check_example("subtract f8e8m0:4;1 f8e8m0:1;1 -> f8e8m0:4;nan");
}

static void floats_follow_pythons_signs(void **state) {
    (void)state;
    check_example("floor_divide f32:-1;0;1;-7 f32:1e30;-3;3;2 -> f32:-1;-0;0;-4");
    check_example("floor_divide f64:1e300 f64:0.5 -> f64:2e300");
    check_example("floor_divide f32:50331652 f32:3 -> f32:16777216");
    check_example("remainder f32:-7;7;inf;1;0;1 f32:2;-2;1;0;-inf;inf -> f32:1;-1;nan;nan;-0;1");
}

static void powers_of_floats(void **state) {
    (void)state;
    check_example("pow f32:nan;1;-1;-0;-8;-2 f32:0;nan;inf;-3;0.5;3 -> f32:1;1;1;-inf;nan;-8");
    check_example("pow f32:0x7f800001 f32:0 -> f32:1");
    check_example("pow f16:2;3 f16:0.5;7 -> f16:1.414;2188");
    check_example("f8_overflow=saturate_finite pow f8e5m2:512;0 f8e5m2:512;-1 -> f8e5m2:57344;inf");
    check_example("rounding=up pow f64:0.5 f64:2000 -> f64:0x1");
}

static void complex_numbers(void **state) {
    (void)state;
    check_example("add c64:1,inf c64:2,1 -> c64:3,inf");
    check_example("subtract c64:1,2 f32:3 -> c64:-2,2");
    check_example("negative c128:0,-1 -> c128:-0,1");
    check_example("multiply c64:1,2 c64:3,4 -> c64:-5,10");
    check_example("divide c128:-5,10;0,0 c128:3,4;1e-320,1e300 -> c128:1,2;0,0");
    check_example("abs c64:3,-4;nan,inf;0x3,0x4 -> f32:5;inf;0x5");
    check_example("abs c64:1,1 -> f64:1.4142135623730951");
    check_example("abs c64:3,4 -> c64:5,0");
    check_example("equal c64:1,2;1,2;0,nan c64:1,2;1,3;0,nan -> bool:1;0;0");
    check_example("not_equal c64:1,2;2,2;-0,0 c64:1,3;1,2;0,0 -> bool:1;1;0");
}

static void comparisons(void **state) {
    (void)state;
    check_example("less f32:1;2;nan;-0 f32:2;2;1;0 -> bool:1;0;0;0");
    check_example("less_equal f32:1;2;nan;0 f32:2;1;nan;-0 -> bool:1;0;0;1");
    check_example("greater i8:-1;1 u64:0xffffffffffffffff;0 -> bool:0;1");
    check_example("greater_equal u8:0;255 i64!:-1 -> bool:1;1");
    check_example("not_equal f16:nan;1 f16:nan;1 -> bool:1;0");
    check_example("equal f16:0.1 f64!:0.1 -> bool:1");
    check_example("equal f16:0.1 f64:0.1 -> bool:0");
    check_example("less f8e4m3fn:448 f16:449 -> bool:1");
    check_example("promotion=array_api equal i32:16777217 f32:16777216 -> bool:0");
    check_example("promotion=torch equal i32:16777217 f32:16777216 -> bool:1");
    check_example("less i8:1;2 i8:2;2 -> f32:1;0");
}

static void operands_are_cast_first(void **state) {
    (void)state;
    check_example("add i8:-1 u8:255 -> i16:254");
    check_example("add i8:1 u32:257 -> i8:2");
    check_example("divide i8:1 i8:4 -> f32:0.25");
    check_example("add u8:1 i64!:255 -> u8:0");
    check_example("subtract f64!:1 f32:0.25;2 -> f32:0.75;-1");
    check_example("add i8[2,1]:1;2 i8:10;20;30 -> i8[2,3]:11;21;31;12;22;32");
    check_example("add f32[0,1]: f32:1;2 -> f32[0,2]:");
    check_example("where bool[2,1]:0x02;0 i8:1;2 f64!:0.5 -> f32[2,2]:1;2;0.5;0.5");
    check_example("where bool:1;0 c64:1,2*2 c64:3,4*2 -> c64:1,2;3,4");
}

static void rule_rounding(void **state) {
    (void)state;
    check_example("rounding=toward_zero add f16:65504;1 f16:65504;-1e-7 -> f16:65504;0x3bff");
    check_example("rounding=ties_away add f16:2048 f16:1 -> f16:2050");
    check_example("rounding=up divide f16:1 f16:3 -> f16:0x3556");
    check_example("rounding=down subtract f16:1;0 f16:1;0 -> f16:-0;-0");
    check_example("rounding=down add c64:1,0 c64:-1,0 -> c64:-0,0");
}

static void rule_subnormals(void **state) {
    (void)state;
    check_example("subnormals=flush_inputs multiply f16:0x8001;0x400 f16:1e4;0.5 -> f16:-0;0x200");
    check_example("subnormals=flush_outputs multiply f16:0x200;0x400 f16:2;-0.5 -> f16:0x400;-0");
    check_example("subnormals=flush_inputs equal f32:0x1 f32:0 -> bool:1");
    check_example("subnormals=flush_inputs logical_not f32:0x1 -> bool:1");
    check_example("subnormals=flush_outputs where bool:1 f16:0x8001 f16:1 -> f16:-0");
    check_example("subnormals=flush_both add f16:0x1 f32:0 -> f32:0");
}

static void rule_f8_overflow(void **state) {
    (void)state;
    check_example("add f8e4m3fn:448 f8e4m3fn:448 -> f8e4m3fn:nan");
    check_example("f8_overflow=saturate add f8e5m2:inf;inf f8e5m2:1;-inf -> f8e5m2:57344;nan");
    check_example("f8_overflow=saturate_finite divide f8e5m2:4e4 f8e5m2:0.5;0 -> f8e5m2:57344;inf");
    check_example("f8_overflow=saturate negative f8e5m2:inf -> f8e5m2:-inf");
    check_example("f8_overflow=saturate where bool:1;0 f8e5m2:inf*2 f64!:1e9 -> f8e5m2:inf;57344");
}

static void rule_division(void **state) {
    (void)state;
    check_example("divide f32:41 f32:41 -> f32:1");
    check_example("division=reciprocal divide f32:41;0 f32:41;0x1 -> f32:0x3f7fffff;nan");
    check_example("division=reciprocal divide f64:49 f64:49 -> f64:0x3fefffffffffffff");
    check_example("division=reciprocal divide f16:41 f16:41 -> f16:1");
    check_example("division=reciprocal divide c64:41 c64:41 -> c64:1");
}

static void operands_that_are_not_cast(void **state) {
    (void)state;
    check_example("scalar_precision=exact add f16:-65504 f64!:70000.296875 -> f16:4496");
    check_example("scalar_precision=exact add f16:-65504 f32[]:70000.296875 -> f16:4496");
    check_example("scalar_precision=exact multiply f32:0 f64!:4e38 -> f32:0");
    check_example("scalar_precision=exact equal f32:0.1 f64!:0.1 -> bool:0");
    check_example("mixed_operands=exact equal f32:0.1 f64!:0.1 -> bool:1");
    check_example("mixed_operands=exact add f16:-65504 f32:70000.296875 -> f16:4496");
    check_example("mixed_operands=wide add f16:-65504 f32:70000.296875 -> f16:4496");
    check_example("mixed_operands=exact add f16:0x3c01 f32:0x3f800001 -> f16:0x4001");
    check_example("mixed_operands=wide add f16:0x3c01 f32:0x3f800001 -> f16:2");
    check_example("mixed_operands=wide add f16:0x3c01 f64:1.0000001 -> f16:0x4001");
    check_example("mixed_operands=exact minimum f16:inf f32:2049.5 -> f16:2050");
    check_example("mixed_operands=exact less f64:9007199254740992 i64:9007199254740993 -> bool:1");
    check_example(
        "mixed_operands=exact subtract f64:0x43f0000000000000 u64:18446744073709551615 -> f64:1");
}

static void rule_scalar_precision(void **state) {
    (void)state;
    check_example("multiply f16:0.5 f64!:1e5 -> f16:inf");
    check_example("scalar_precision=wide multiply f16:0.5 f64!:1e5 -> f16:49984");
    check_example("scalar_precision=wide multiply f32[]:1e5 f16:0.5 -> f16:49984");
    check_example("scalar_precision=wide multiply f16:0.5 f32:1e5 -> f16:inf");
    check_example("scalar_precision=wide multiply f32:0.5 f64!:4e38 -> f32:inf");
    check_example("scalar_precision=wide equal f16:0.1 f64!:0.1 -> bool:0");
    check_example("scalar_precision=wide where bool:0 f16:1 f64!:0x3ff0020000001000 -> f16:1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_wrap),
        cmocka_unit_test(rule_int_overflow),
        cmocka_unit_test(bits_and_truth),
        cmocka_unit_test(rule_wide_shift),
        cmocka_unit_test(bool_results_are_tested_against_zero),
        cmocka_unit_test(floats_keep_special_values),
        cmocka_unit_test(floats_follow_pythons_signs),
        cmocka_unit_test(powers_of_floats),
        cmocka_unit_test(complex_numbers),
        cmocka_unit_test(comparisons),
        cmocka_unit_test(operands_are_cast_first),
        cmocka_unit_test(rule_rounding),
        cmocka_unit_test(rule_subnormals),
        cmocka_unit_test(rule_f8_overflow),
        cmocka_unit_test(rule_division),
        cmocka_unit_test(rule_scalar_precision),
        cmocka_unit_test(operands_that_are_not_cast),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
