/* cast, saturate_cast, pack and unpack, under each rule that acts on them. */
#include "example.h"

#include <math.h>
#include <string.h>

/* Every code of a dtype of up to 16 bits is a double, and comes back from it. */
static void codes_survive_a_round_trip(void **state) {
    (void)state;
    static uint16_t codes[1 << 16], back[1 << 16];
    static double wide[1 << 16];
    for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
        const dt_format *format = dt_format_of(dtype);
        if (!dt_is(dtype, DT_REALS & ~DT_KIND_BOOL) || format->bits > 16) {
            continue;
        }
        const int count = 1 << format->bits;
        const size_t size = (size_t)format->size;
        for (int code = 0; code < count; code++) {
            memcpy((char *)codes + code * size, &code, size);
        }
        dt_view from = vector_of(codes, dtype, count), middle = vector_of(wide, DT_F64, count);
        compute(DT_OP_CAST, NULL, middle, from, from);
        compute(DT_OP_CAST, NULL, vector_of(back, dtype, count), middle, middle);
        for (int code = 0; code < count; code++) {
            const char *result = (char *)back + code * size;
            assert_true(isnan(wide[code]) ? isnan(dt_to_double(dtype, result))
                                          : memcmp(result, &code, size) == 0);
        }
    }
}

static void every_pair_casts_one(void **state) {
    (void)state;
    int pairs = 0;
    for (dt_dtype from = DT_NO_DTYPE + 1; from < DT_DTYPE_END; from++) {
        for (dt_dtype to = DT_NO_DTYPE + 1; to < DT_DTYPE_END; to++) {
            if (dt_is(from, DT_UNQUANTIZED) && dt_is(to, DT_UNQUANTIZED)) {
                char line[64];
                snprintf(line, sizeof line, "saturate_cast %s:1 -> %s:1", dt_name(from),
                         dt_name(to));
                check_example(line);
                check_example(line + strlen("saturate_"));
                pairs++;
            }
        }
    }
    assert_int_equal(pairs, 900);
}

static void targets_of_each_kind(void **state) {
    (void)state;
    check_example("cast i16:-1;200;-129;8 -> i8:-1;-56;127;8");
    check_example("cast i16:-1;7;8;17 -> i4:-1;7;-8;1");
    check_example("cast i4:0xf;0x8 -> u64:0xffffffffffffffff;0xfffffffffffffff8");
    check_example("cast f32:-1.9;-0.9;15.9 -> i8:-1;0;15");
    check_example("cast f64:-9223372036854775808 -> i64:0x8000000000000000");
    check_example("cast c64:0,-0;0,1;nan,0;2,0 -> bool:0;1;1;1");
    check_example("cast f16:-0;1.5 -> c128:-0,0;1.5,0");
    check_example("cast c128:1e300,-1e-300 -> c64:inf,-0");
    check_example("cast f32:1e9;-1e9;-0.1 -> f4e2m1:6;-6;-0");
    check_example("cast f32:1e9;-inf;-1e-9 -> f8e5m2fnuz:nan;nan;0x00");
    check_example("cast f64:1e-300;1e300;2.5e38 -> f8e8m0:0x00;nan;0xfe");
}

static void saturate_cast_clamps(void **state) {
    (void)state;
    check_example("saturate_cast i64:-1;256;7 -> u8:0;255;7");
    check_example("saturate_cast u64:0xffffffffffffffff -> i64:0x7fffffffffffffff");
    check_example("invalid_to_int=x86 saturate_cast f32:nan;inf;-1e30 -> i4:0;7;-8");
    check_example("saturate_cast f64:inf;-1e300;nan -> f16:65504;-65504;nan");
    check_example("saturate_cast f16:inf -> f16:65504");
    check_example("saturate_cast c128:inf,-1e300 -> c64:0x7f7fffff,0xff7fffff");
    check_example("saturate_cast f64:0;-1;-inf;inf;1e300;nan -> f8e8m0:0x00*3;0xfe*2;nan");
}

static void rule_rounding(void **state) {
    (void)state;
    check_example("cast i32:2049;2051;-2049;65520 -> f16:2048;2052;-2048;inf");
    check_example("rounding=toward_zero cast f32:2051;-2051;1e9;inf -> f16:2050;-2050;65504;inf");
    check_example("rounding=ties_away cast f32:2049;-2049;2048.5;1e9 -> f16:2050;-2050;2048;inf");
    check_example("rounding=up cast f32:2048.5;-2049;1e-30 -> f16:2050;-2048;0x1");
    check_example("rounding=up cast f32:65505;-1e9 -> f16:inf;-65504");
    check_example("rounding=down cast f32:2049;-2048.5;-1e-30 -> f16:2048;-2050;0x8001");
    check_example("rounding=down cast f32:1e9;-1e9 -> f16:65504;-inf");
    check_example("rounding=toward_zero cast f32:1e9;inf -> f8e4m3fn:448;nan");
    check_example("rounding=up cast f32:1.25 -> i8:1");
    check_example("rounding=up cast f32:1.25 -> f8e8m0:1");
}

static void rule_cast_via(void **state) {
    (void)state;
    check_example("cast_via=f32 cast f64:0x3ff0100000001000 -> bf16:0x3f80");
    check_example("cast_via=f64 cast f64:0x3ff0100000001000 -> bf16:0x3f81");
    check_example("cast_via=f64 cast i64:0x4000004000000001 -> c64:0x5e800000,0");
    check_example("cast_via=f32 cast i32:16777217 -> f64:16777217");
    check_example("cast_via=f32 cast f64:16777217 -> i32:16777217");
    check_example("cast_via=f32 rounding=up cast i32:16777217 -> f32:16777218");
    check_example("cast_via=f32 cast f64:1.49999999999 -> f8e8m0:2");
}

static void rule_subnormals(void **state) {
    (void)state;
    check_example("subnormals=flush_inputs cast f16:0x8001;0x0400 -> f32:-0;0x38800000");
    check_example("subnormals=flush_inputs cast f32:1e-7 -> f16:0x0002");
    check_example("subnormals=flush_inputs cast f32:0x1 -> bool:0");
    check_example("subnormals=flush_outputs cast f16:0x0001 -> f32:0x33800000");
    check_example("subnormals=flush_outputs cast f32:-1e-7;0x387fffff -> f16:-0;0x0400");
    check_example("subnormals=flush_both cast f32:0x80000001 -> f32:-0");
    check_example("subnormals=flush_both cast f8e4m3fnuz:0x81;0x80 -> f8e5m2fnuz:0x00;nan");
    check_example("subnormals=flush_both cast f8e8m0:0x00 -> f8e8m0:0x00");
}

static void rule_f8_overflow(void **state) {
    (void)state;
    check_example("cast f32:1e9;-inf -> f8e5m2:inf;-inf");
    check_example("f8_overflow=saturate cast f32:1e9;-inf;nan -> f8e5m2:57344;-57344;nan");
    check_example("f8_overflow=saturate cast f8e5m2:inf -> f8e5m2:57344");
    check_example("f8_overflow=saturate_finite cast f32:1e9;-inf -> f8e5m2:57344;-inf");
    check_example("f8_overflow=saturate_finite cast f32:-1e9;inf -> f8e4m3fn:-448;nan");
    check_example("f8_overflow=saturate cast f32:1e9 -> f16:inf");
    check_example("f8_overflow=saturate cast f64:1e300 -> f8e8m0:nan");
}

static void rule_e8m0_rounding(void **state) {
    (void)state;
    check_example("cast f32:1.25;1.5;2 -> f8e8m0:1;2;2");
    check_example("e8m0_rounding=up cast f32:1.25;2;1e-45 -> f8e8m0:2;2;0x00");
    check_example("e8m0_rounding=down cast f32:1.75;2;1e-45 -> f8e8m0:1;2;0x00");
}

static void rule_invalid_to_int(void **state) {
    (void)state;
    check_example("invalid_to_int=x86 cast f32:nan;3e9;-inf -> i32:-2147483648*3");
    check_example("invalid_to_int=x86 cast f32:300;-1;3e9;nan -> u8:44;255;0;0");
    check_example("invalid_to_int=x86 cast f64:-1;4294967301;1e19 -> u32:4294967295;5;0");
    check_example("invalid_to_int=x86 cast f64:1e19;2e19 -> u64:1e19;0x8000000000000000");
    check_example("invalid_to_int=wrap cast f64:4294967301;-129.5;nan;inf;1e300 -> i8:5;127;0*3");
    check_example("invalid_to_int=wrap cast f64:2e19 -> u64:1553255926290448384");
}

static void rule_int_overflow(void **state) {
    (void)state;
    check_example("int_overflow=saturate cast i32:300;-300 -> i8:127;-128");
    check_example("int_overflow=saturate cast i8:-1 -> u64:0");
}

static void packing_puts_low_bits_first(void **state) {
    (void)state;
    check_example("pack i4:1;-1;7 -> u8:0xf1;0x07");
    check_example("pack f6e2m3[2,2]:0x01;0x3f;0x10;0x21 -> u8:0xc1;0x0f;0x85");
    check_example("pack u4: -> u8:");
    check_example("count=3 unpack u8:0xf1;0xa7 -> i4:1;-1;7");
    check_example("count=4 unpack u8:0xc1;0x0f;0x85;0xff -> f6e2m3:0x01;0x3f;0x10;0x21");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(codes_survive_a_round_trip),
        cmocka_unit_test(every_pair_casts_one),
        cmocka_unit_test(targets_of_each_kind),
        cmocka_unit_test(saturate_cast_clamps),
        cmocka_unit_test(rule_rounding),
        cmocka_unit_test(rule_cast_via),
        cmocka_unit_test(rule_subnormals),
        cmocka_unit_test(rule_f8_overflow),
        cmocka_unit_test(rule_e8m0_rounding),
        cmocka_unit_test(rule_invalid_to_int),
        cmocka_unit_test(rule_int_overflow),
        cmocka_unit_test(packing_puts_low_bits_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
