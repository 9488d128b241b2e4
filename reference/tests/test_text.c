/* Names and elements, to and from text. */
#include "example.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void every_name_is_found(void **state) {
    (void)state;
    for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
        assert_int_equal(dt_find_dtype(dt_name(dtype)), dtype);
    }
    for (dt_op op = DT_NO_OP + 1; op < DT_OP_END; op++) {
        assert_int_equal(dt_find_op(dt_operation_of(op)->name), op);
    }
    for (dt_rule rule = 0; rule < DT_RULE_END; rule++) {
        const dt_rule_info *info = dt_rule_of(rule);
        assert_int_equal(dt_find_rule(info->name), rule);
        for (int value = 0; value < info->value_count; value++) {
            assert_int_equal(dt_find_rule_value(rule, info->values[value]), value);
        }
    }
}

static void names_have_other_spellings(void **state) {
    (void)state;
    assert_int_equal(dt_find_dtype("Float32"), DT_F32);
    assert_int_equal(dt_find_dtype("HALF"), DT_F16);
    assert_int_equal(dt_find_dtype("torch.int64"), DT_I64);
    assert_int_equal(dt_find_dtype("int8"), DT_I8);
    assert_int_equal(dt_find_dtype("ml_dtypes.float8_e4m3fn"), DT_F8E4M3FN);
    assert_int_equal(dt_find_op("Floor_Divide"), DT_OP_FLOOR_DIVIDE);
    assert_int_equal(dt_find_rule_value(dt_find_rule("ROUNDING"), "Up"), DT_ROUND_UP);
}

static void unknown_names(void **state) {
    (void)state;
    assert_int_equal(dt_find_dtype("f3"), DT_NO_DTYPE);
    assert_int_equal(dt_find_dtype("torch."), DT_NO_DTYPE);
    assert_int_equal(dt_find_dtype(NULL), DT_NO_DTYPE);
    assert_int_equal(dt_find_op("adds"), DT_NO_OP);
    assert_int_equal(dt_find_rule(""), -1);
    assert_int_equal(dt_find_rule_value(DT_RULE_DIVISION, "up"), -1);
    assert_int_equal(dt_find_rule_value(-1, "up"), -1);
    assert_null(dt_rule_of(DT_RULE_END));
}

static void check_read(dt_dtype dtype, const char *text, const char *expected) {
    double element[2];
    assert_int_equal(dt_parse_element(dtype, text, element, NULL), DT_OK);
    assert_string_equal(dt_element_text(dtype, element).text, expected);
}

static void elements_are_read_and_shown(void **state) {
    (void)state;
    check_read(DT_BF16, "1.00390625", "bf16:0x3f80 1.0");
    check_read(DT_BF16, "1.00390625000000000000000000001", "bf16:0x3f81 1.0078125");
    check_read(DT_F32, " +3.14\r\n", "f32:0x4048f5c3 3.140000104904175");
    check_read(DT_F16, "-Infinity", "f16:0xfc00 -inf");
    check_read(DT_F16, "1e99999999999999999999", "f16:0x7c00 inf");
    check_read(DT_F16, "-.1E-999", "f16:0x8000 -0.0");
    check_read(DT_F8E4M3FN, "NaN", "f8e4m3fn:0x7f nan");
    check_read(DT_F64, "1e15", "f64:0x430c6bf526340000 1000000000000000.0");
    check_read(DT_F64, "1e23", "f64:0x44b52d02c7e14af6 1e+23");
    check_read(DT_F64, "0.0001", "f64:0x3f1a36e2eb1c432d 0.0001");
    check_read(DT_F64, "0X3D30000000000000", "f64:0x3d30000000000000 5.684341886080802e-14");
    check_read(DT_BOOL, "True", "bool:0x01 true");
    check_read(DT_BOOL, "0x2", "bool:0x02 true");
    check_read(DT_I4, "-8", "i4:0x08 -8");
    check_read(DT_I2, "0x03", "i2:0x03 -1");
    check_read(DT_I16, "1.5e3", "i16:0x05dc 1500");
    check_read(DT_QINT8, "0xff", "qint8:0xff -1");
    check_read(DT_U64, "18446744073709551615.0", "u64:0xffffffffffffffff 18446744073709551615");
    check_read(DT_C64, "1, -2", "c64:0x3f800000,0xc0000000 1.0,-2.0");
    check_read(DT_C64, "0x1", "c64:0x00000001,0x00000000 1.401298464324817e-45,0.0");
}

static void check_unread(dt_dtype dtype, const char *text, const char *words) {
    uint64_t element[2] = {7, 7};
    dt_error error;
    assert_int_equal(dt_parse_element(dtype, text, element, &error), DT_ERROR_VALUE);
    assert_non_null(strstr(error.message, words));
    assert_int_equal(element[0], 7);
}

static void bad_elements_are_refused(void **state) {
    (void)state;
    static const char *const nonsense[] = {"", ".", "-", "1e", "0x", "0x1p3", "1,2", "1 2", "inff"};
    for (size_t i = 0; i < sizeof nonsense / sizeof *nonsense; i++) {
        check_unread(DT_F32, nonsense[i], "cannot read");
    }
    check_unread(DT_C64, "1,", "re,im");
    check_unread(DT_F6E2M3, "0x40", "the 6 bits");
    check_unread(DT_U64, "0x10000000000000000", "the 64 bits");
    check_unread(DT_I8, "128", "from -128 to 127");
    check_unread(DT_U8, "1.5", "whole number");
    check_unread(DT_U8, "nan", "whole number");
    check_unread(DT_U2, "0x4", "does not fit");
    check_unread(DT_BOOL, "2", "from 0 to 1");
    check_unread(DT_U64, "18446744073709551616", "does not fit");
    check_unread(DT_U64, "9223372036854775808.5", "does not fit");
}

static void a_digit_far_out_breaks_a_tie(void **state) {
    (void)state;
    char text[3000];
    snprintf(text, sizeof text, "2049.%02900d", 1);
    check_read(DT_F16, text, "f16:0x6801 2050.0");
    memset(text, '9', 2000);
    snprintf(text + 2000, sizeof text - 2000, "e-2398");
    check_read(DT_F16, text, "f16:0x0000 0.0");
}

static void doubles_agree_with_the_c_library(void **state) {
    (void)state;
    uint64_t seed = 4;
    for (int round = 0; round < 500; round++) {
        uint64_t bits = next_random(&seed);
        double value = dt_to_double(DT_F64, &bits), read;
        assert_true(isnan(value) || strtod(dt_value_text(DT_F64, &bits).text, NULL) == value);
        char text[64];
        snprintf(text, sizeof text, "%llue%d", (unsigned long long)bits, (int)(bits % 660) - 350);
        assert_int_equal(dt_parse_element(DT_F64, text, &read, NULL), DT_OK);
        assert_true(read == strtod(text, NULL));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_name_is_found),
        cmocka_unit_test(names_have_other_spellings),
        cmocka_unit_test(unknown_names),
        cmocka_unit_test(elements_are_read_and_shown),
        cmocka_unit_test(bad_elements_are_refused),
        cmocka_unit_test(a_digit_far_out_breaks_a_tie),
        cmocka_unit_test(doubles_agree_with_the_c_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
