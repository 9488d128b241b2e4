/* The judge's view of an element's bits, and the checksum of a sweep. */
#include "element.h"
#include "sweep_checksum.h"

#include <dtcheck/compute.h>
#include <math.h>
#include <setjmp.h>

#include <cmocka.h>

static void every_narrow_float_is_classed_by_its_value(void **state) {
    (void)state;
    for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
        const dt_format *format = dt_format_of(dtype);
        double least_normal = ldexp(1, (format->kind != DT_KIND_SCALE) - format->bias);
        for (uint64_t bits = 0;
             dt_is(dtype, DT_FLOATS) && format->bits <= 16 && bits >> format->bits == 0; bits++) {
            double value = dt_to_double(dtype, &bits);
            unsigned found = classify(dtype, &bits);
            assert_int_equal(!!(found & IS_NAN), !!isnan(value));
            assert_int_equal(!!(found & IS_INF), !!isinf(value));
            assert_int_equal(!!(found & IS_ZERO), value == 0);
            assert_int_equal(!!(found & IS_SUBNORMAL), value != 0 && fabs(value) < least_normal);
            assert_int_equal(!!(found & IS_NEGATIVE), !isnan(value) && signbit(value));
        }
    }
}

static void every_narrow_element_has_the_value_that_the_library_gives(void **state) {
    (void)state;
    for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
        int size = (int)dt_size(dtype);
        for (uint64_t code = 0; size <= 4 && code >> (size == 1 ? 8 : 16) == 0; code++) {
            uint64_t bits = size == 4 ? code * 0x10001 : code;
            double ours = part_value(dtype, &bits, 0), theirs = dt_to_double(dtype, &bits);
            assert_memory_equal(&ours, &theirs, sizeof ours);
        }
    }
}

static void only_nans_and_chosen_zeros_are_alike(void **state) {
    (void)state;
    const uint16_t nan = 0x7e00, other_nan = 0xfc01, inf = 0x7c00, zero = 0, minus_zero = 0x8000;
    assert_true(same_element(DT_F16, &nan, &other_nan, false));
    assert_false(same_element(DT_F16, &nan, &inf, true));
    assert_false(same_element(DT_F16, &zero, &minus_zero, false));
    assert_true(same_element(DT_F16, &zero, &minus_zero, true));
    const float one_nan[] = {NAN, 1}, two_nans[] = {NAN, NAN};
    assert_false(same_element(DT_C64, one_nan, two_nans, false));
    const uint8_t low = 0x00, with_high_bits = 0xf0;
    assert_false(same_element(DT_F4E2M1, &low, &with_high_bits, true));
}

static void steps_count_across_zero(void **state) {
    (void)state;
    const uint16_t least = 1, minus_least = 0x8001, nan = 0x7e00;
    const int64_t lowest = INT64_MIN, next = INT64_MIN + 3;
    assert_true(ulp_distance(DT_F16, &least, &minus_least) == 2);
    assert_true(isinf(ulp_distance(DT_F16, &least, &nan)));
    assert_true(ulp_distance(DT_I64, &next, &lowest) == 3);
}

enum { COUNT = 2 * CHECKSUM_ROW_BYTES / sizeof(double) };

static uint64_t checksum_of(int first, double a, int second, double b) {
    static double values[COUNT];
    for (int i = 0; i < COUNT; i++) {
        values[i] = i;
    }
    values[first] = a;
    values[second] = b;
    dt_view view = dt_dense_view(values, DT_F64, 1, (int64_t[]){COUNT});
    return checksum_rows(&view, 0);
}

static void the_checksum_sees_signs_and_order_but_no_payload(void **state) {
    (void)state;
    const int next_row = 1 + COUNT / 2;
    uint64_t plain = checksum_of(1, 5, next_row, 7);
    assert_int_not_equal(checksum_of(1, -5, next_row, -7), plain);
    assert_int_not_equal(checksum_of(1, 7, next_row, 5), plain);
    assert_int_equal(checksum_of(1, NAN, 2, 2), checksum_of(1, -nan("7"), 2, 2));
    assert_int_not_equal(checksum_of(1, NAN, 2, 2), checksum_of(1, INFINITY, 2, 2));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_narrow_float_is_classed_by_its_value),
        cmocka_unit_test(every_narrow_element_has_the_value_that_the_library_gives),
        cmocka_unit_test(only_nans_and_chosen_zeros_are_alike),
        cmocka_unit_test(steps_count_across_zero),
        cmocka_unit_test(the_checksum_sees_signs_and_order_but_no_payload),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
