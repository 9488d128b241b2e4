/* Quantization and the block formats. */
#include "example.h"

static void integer_codes(void **state) {
    (void)state;
    check_example("quantize f32:0.5;1.5;-2.5;1e9;-inf f32[]:1 i32[]:1 -> qint8:1;3;-1;127;-128");
    check_example("quantize f16:-9;3;99 f32[]:2 i32[]:3 -> u4:0;5;15");
    check_example("axis=0 quantize bf16[2,2]:4*4 f32:1;2 i32:0;-8 -> i4[2,2]:4;4;-6;-6");
    check_example("axis=1 quantize bf16[2,2]:4*4 f32:1;2 i32:0;-8 -> i4[2,2]:4;-6;4;-6");
    check_example("dequantize quint8:0;128;255 f32[]:0.5 i32[]:128 -> f32:-64;0;63.5");
    check_example("axis=0 dequantize qint8[2,1]:-128;1 f32:1;0.1 i32:127;-2 -> f32[2,1]:-255;0.3");
}

static void float_codes(void **state) {
    (void)state;
    check_example("quantize f32:1000;-inf;nan;-0 f32[]:2 i32[]:0 -> f8e4m3fn:448;-448;nan;-0");
    check_example("dequantize f8e5m2:-0;inf;3 f32[]:2 i32[]:0 -> f32:-0;inf;6");
}

static void other_widths(void **state) {
    (void)state;
    check_example("quantize f32:-1e9;256.5;65534 f32[]:1 i32[]:1 -> u16:0;257;65535");
    check_example("quantize f32:-3;-0.5;0.6;9 f32[]:1 i32[]:0 -> i2:-2;0;1;1");
    check_example("quantize f32:-0;-0.1;2.5;inf f32[]:1 i32[]:0 -> f4e2m1:0;-0;2;6");
    check_example("dequantize i16:-32768 f32[]:2 i32[]:32767 -> f32:-131070");
}

static void narrow_scales_and_results(void **state) {
    (void)state;
    check_example("quantize bf16:200 bf16[]:1.5 i32[]:0 -> i16:133");
    check_example("quantize bf16:800 bf16[]:3 i32[]:0 -> i16:267");
    check_example("quantize_precision=scale quantize bf16:800 bf16[]:3 i32[]:0 -> i16:266");
    check_example("dequantize quint8:129;255 bf16[]:3 i32[]:0 -> bf16:388;764");
    check_example("rounding=toward_zero dequantize quint8:129 bf16[]:3 i32[]:0 -> bf16:386");
    check_example("dequantize u16:2049 f16[]:3 i32[]:0 -> f16:6148");
    check_example("dequantize_precision=result dequantize u16:2049 f16[]:3 i32[]:0 -> f16:6144");
}

static void blocks_may_be_short(void **state) {
    (void)state;
    check_example("axis=0 block_size=2 quantize_blocked f32:4*3 f32:1;2 i32:0;1 -> qint8:4;4;3");
    check_example("axis=0 block_size=2 dequantize_blocked u4[3,2]:2*6 f32[2,2]:1;2;3;4 "
                  "i32[2,2]:1*4 -> f32[3,2]:1;2;1;2;3;4");
    check_example("axis=0 block_size=9 quantize_blocked f32:4*2 f32:2 i32:0 -> qint8:2;2");
    check_example("axis=1 block_size=2 quantize_blocked f32[0,3]: f32[0,2]: i32[0,2]: -> i4[0,3]:");
}

static void rules_of_quantization(void **state) {
    (void)state;
    check_example("rounding=ties_away quantize f32:0.5;-2.5 f32[]:1 i32[]:0 -> qint8:1;-3");
    check_example("rounding=toward_zero quantize f32:1.9;-1.9 f32[]:1 i32[]:5 -> qint8:6;4");
    check_example("rounding=up quantize f32:1.01 f32[]:1 i32[]:0 -> f8e4m3fn:1.125");
    check_example("rounding=down dequantize qint8:3;0 f32[]:0.1 i32[]:0 -> f32:0.3;0");
    check_example("quantize f32:45.5 f32[]:7 i32[]:0 -> qint8:6");
    check_example("quantize=reciprocal quantize f32:45.5 f32[]:7 i32[]:0 -> qint8:7");
    check_example("quantize=zero_point_first quantize f32:0.5;nan f32[]:1 i32[]:1 -> quint8:2;1");
    check_example(
        "quantize=zero_point_first quantize f32:0x3f000010 f32[]:1 i32[]:128 -> quint8:128");
    check_example(
        "subnormals=flush_both quantize f32:0x4;0x800000 f32[]:0x1 i32[]:0 -> qint8:0;127");
    check_example(
        "subnormals=flush_both quantize f32:0.001953125 f32[]:1 i32[]:0 -> f8e4m3fn:0x01");
    check_example("subnormals=flush_both dequantize f8e4m3fn:-1 f32[]:0x1 i32[]:0 -> f32:-0");
    check_example("subnormals=flush_both dequantize f8e4m3fn:0x01 f32[]:512 i32[]:0 -> f32:1");
}

static void choosing_parameters(void **state) {
    (void)state;
    check_example("dtype=quint8 choose_qparams f32:-5;250 -> f32[]:1 i32[]:5");
    check_example("dtype=qint8 choose_qparams f16:10;510 -> f32[]:2 i32[]:-128");
    check_example("dtype=u4 choose_qparams f32:-2.5;12.5 -> f32[]:1 i32[]:2");
    check_example("dtype=i4 symmetric=1 choose_qparams f32:-14;3 -> f32[]:2 i32[]:0");
    check_example("dtype=qint8 choose_qparams f32:0;-0 -> f32[]:1 i32[]:-128");
    check_example("dtype=quint8 choose_qparams f32: -> f32[]:1 i32[]:0");
    check_example("dtype=quint8 choose_qparams f32:-1;nan -> f32[]:1 i32[]:0");
    check_example("dtype=quint8 choose_qparams f32:-3e38;3e38 -> f32[]:1 i32[]:0");
    check_example("dtype=quint8 choose_qparams f32:0x80000001 -> f32[]:1 i32[]:0");
}

static void mx_blocks(void **state) {
    (void)state;
    check_example("axis=0 mx_quantize f32:14;1*31;0.25 -> f4e2m1:6;0.5*31;4 f8e8m0:2;0.0625");
    check_example("axis=0 mx_quantize f16[2,2]:1;8;2;-4 -> f4e2m1[2,2]:2;4;4;-2 f8e8m0[1,2]:0.5;2");
    check_example("axis=0 mx_quantize f32:1.999;-1.999;0.5 -> i8:127;-127;32 f8e8m0:1");
    check_example("axis=0 mx_quantize f32:0;-0 -> f6e2m3:0;-0 f8e8m0:0x00");
    check_example("axis=0 mx_quantize f32:0x200000 -> f8e5m2:0.5 f8e8m0:0x00");
    check_example("axis=0 mx_quantize f32:-1;inf -> f8e5m2:0;0 f8e8m0:nan");
    check_example("axis=0 mx_quantize f32:nan;1 -> i8:0;0 f8e8m0:nan");
    check_example("axis=0 rounding=up mx_quantize f32:4.1 -> f4e2m1:6 f8e8m0:1");
    check_example("axis=0 mx_dequantize i8:64*32;-128 f8e8m0:4;0.5 -> f32:4*32;-1");
    check_example("axis=1 mx_dequantize f8e5m2[2,1]:2;0 f8e8m0[2,1]:0xfe;nan -> f32[2,1]:inf;nan");
    check_example("axis=0 mx_dequantize f8e5m2:0x01 f8e8m0:0x00 -> f32:0x40");
    check_example("axis=0 nvfp4_dequantize f4e2m1:6*16;-1 f8e4m3fn:1;8 f32[]:0.5 -> f32:3*16;-4");
}

static void rule_mx_scale(void **state) {
    (void)state;
    check_example("axis=0 mx_scale=ceil mx_quantize f32:4*32;5 -> f4e2m1:4*32;2 f8e8m0:1;2");
    check_example("axis=0 mx_scale=rceil mx_quantize f32:6*32;6.5 -> f4e2m1:6*32;3 f8e8m0:1;2");
    check_example("axis=0 mx_scale=ceil mx_quantize f32:3e38 -> i8:113 f8e8m0:0xfe");
}

static void rules_of_ggml_and_torchao(void **state) {
    (void)state;
    check_example("rounding=ties_toward_zero cast f32:2051;-2051;2051.5;65520 -> "
                  "f16:2050;-2050;2052;65504");
    check_example("axis=0 rounding=ties_toward_zero mx_quantize f32:3.5;-0.75;4 -> "
                  "f4e2m1:3;-0.5;4 f8e8m0:1");
    check_example("f4_zero=positive cast f32:-0;-0.1;-0.5 -> f4e2m1:0;0;-0.5");
    check_example("f4_zero=positive cast f4e2m1:-0;-0.5 -> f32:0;-0.5");
    check_example("axis=0 f4_zero=positive mx_quantize f32:4;-0.1 -> f4e2m1:4;0 f8e8m0:1");
    check_example("axis=0 f4_zero=positive nvfp4_dequantize f4e2m1:-0 f8e4m3fn:2 f32[]:1 -> f32:0");
    check_example("axis=0 e8m0_top=number mx_dequantize f4e2m1:0;0.5;-1 f8e8m0:0xff -> "
                  "f32:0;0x7f000000;-inf");
    check_example("axis=0 nvfp4_scale=unsigned nvfp4_dequantize f4e2m1:1*33 f8e4m3fn:-2;0x7f;0xff "
                  "f32[]:1 -> f32:2*16;0*16;480");
    check_example("axis=0 nvfp4_order=scales_first nvfp4_dequantize f4e2m1:0.5 f8e4m3fn:4 "
                  "f32[]:1e38 -> f32:inf");
    check_example("axis=0 nvfp4_order=tensor_first nvfp4_dequantize f4e2m1:4 f8e4m3fn:0.5 "
                  "f32[]:1e38 -> f32:inf");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integer_codes),       cmocka_unit_test(float_codes),
        cmocka_unit_test(other_widths),        cmocka_unit_test(narrow_scales_and_results),
        cmocka_unit_test(blocks_may_be_short), cmocka_unit_test(rules_of_quantization),
        cmocka_unit_test(choosing_parameters), cmocka_unit_test(mx_blocks),
        cmocka_unit_test(rule_mx_scale),       cmocka_unit_test(rules_of_ggml_and_torchao),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
