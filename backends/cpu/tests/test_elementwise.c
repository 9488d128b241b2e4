/* The paths of elementwise operations that depend on a scalar operand, or on the values in a block.
 * It runs with each instruction set. */
#include "short_calls.h"
#include "suite.h"

#include <dtcheck/compute.h>

#include <math.h>

#define EACH(item, list) for (size_t item = 0; (item) < sizeof(list) / sizeof *(list); (item)++)

/* A shorter call does not treat a scalar apart. */
enum { LONG = CPU_FEW_ELEMENTS + 7 };

static const dt_dtype integers[] = {DT_I8, DT_U8, DT_I16, DT_U16, DT_I32, DT_U32, DT_I64, DT_U64};
static const dt_op divisions[] = {DT_OP_FLOOR_DIVIDE, DT_OP_REMAINDER, DT_OP_TRUNC_DIVIDE,
                                  DT_OP_FMOD};

static void put(const dt_view *view, int64_t index, uint64_t bits) {
    memcpy((char *)view->data + index * dt_size(view->dtype), &bits, (size_t)dt_size(view->dtype));
}

static void assert_right_by(dt_op op, dt_dtype dtype, uint64_t scalar) {
    const uint64_t top = (uint64_t)1 << (8 * dt_size(dtype) - 1), ones = top - 1 + top;
    const uint64_t last_multiple = scalar & ones ? ones - ones % (scalar & ones) : 0;
    const uint64_t edges[] = {0,      1,       -(uint64_t)1,  top - 1,           top,     2,
                              scalar, -scalar, last_multiple, last_multiple - 1, ones - 1};
    sample_call t = begin_sample(op, DENSE);
    const dt_view *x = add_input(&t, dtype, HARD_VALUES, SHAPE(LONG));
    put(add_input(&t, dtype, ZEROS, 0, NULL), 0, scalar);
    EACH(i, edges) {
        put(x, (int64_t)i, edges[i]);
    }
    assert_true(agrees(&t));
}

TEST(integers_by_a_scalar_are_exact) {
    EACH(d, integers) {
        const int64_t width = 8 * dt_size(integers[d]);
        const uint64_t top = (uint64_t)1 << (width - 1);
        const int64_t small[] = {0, 1, -1, 2, -2, 3, -3, 7, 10, width - 1, width};
        const uint64_t large[] = {top - 1, top, top + 1, random_bits(), random_bits() % top >> 3};
        for (size_t k = 0; k < 16; k++) {
            const uint64_t scalar = k < 11 ? (uint64_t)small[k] : large[k - 11];
            EACH(o, divisions) {
                assert_right_by(divisions[o], integers[d], scalar);
            }
            assert_right_by(DT_OP_POW, integers[d], scalar);
            assert_right_by(DT_OP_BITWISE_LEFT_SHIFT, integers[d], scalar);
            assert_right_by(DT_OP_BITWISE_RIGHT_SHIFT, integers[d], scalar);
        }
    }
}

TEST(a_column_of_divisors_is_exact) {
    EACH(d, integers) {
        sample_call t = begin_sample(divisions[d / 2], DENSE);
        add_input(&t, integers[d], HARD_VALUES, SHAPE(3, 1024));
        add_input(&t, integers[d], HARD_VALUES, SHAPE(3, 1));
        assert_true(agrees(&t));
    }
}

/* Dividends lie next to multiples of their divisors. Below 2^50 the quotient is found in one step.
 */
TEST(wide_quotients_are_exact_beside_a_multiple) {
    enum { COUNT = 600 };
    static const int widths[] = {31, 50, 51, 53, 63, 64};
    EACH(w, widths) {
        EACH(o, divisions) {
            const dt_dtype dtype = widths[w] == 31 ? DT_I32 : widths[w] == 64 ? DT_U64 : DT_I64;
            sample_call t = sample_of(divisions[o], DENSE, dtype, DT_NO_DTYPE, ZEROS, SHAPE(COUNT));
            for (int i = 0; i < COUNT; i++) {
                const uint64_t a = random_bits() >> (64 - widths[w]);
                const uint64_t b = (random_bits() >> (64 - widths[w]) >> i % widths[w]) | 1;
                const uint64_t beside = a - a % b - i % 2 * (a >= b);
                put(&t.call.in[0], i, dtype != DT_U64 && i % 3 == 0 ? -beside : beside);
                put(&t.call.in[1], i, dtype != DT_U64 && i % 5 == 0 ? -b : b);
            }
            assert_right_in_place(t);
        }
    }
}

/* From 1,024 elements a scalar is cast before the loop. */
TEST(a_scalar_is_cast_once_in_a_long_call) {
    static const dt_op ops[] = {DT_OP_MAXIMUM, DT_OP_SUBTRACT, DT_OP_GREATER, DT_OP_LOGICAL_XOR,
                                DT_OP_WHERE};
    static const dt_dtype pairs[][2] = {{DT_I8, DT_I64},  {DT_U64, DT_I64}, {DT_F16, DT_F64},
                                        {DT_I32, DT_F64}, {DT_I4, DT_BOOL}, {DT_C64, DT_C128}};
    EACH(o, ops) {
        for (int i = 0; i < 12; i++) {
            sample_call t = begin_sample(ops[o], DENSE);
            if (ops[o] == DT_OP_WHERE) {
                add_input(&t, DT_BOOL, SMALL_INTEGERS, SHAPE(1030));
            }
            for (int side = 0; side < 2; side++) {
                if (side == i % 2) {
                    add_input(&t, pairs[i / 2][1], SCALES, 0, NULL)->flags = DT_HOST_SCALAR;
                } else {
                    add_input(&t, pairs[i / 2][0], SMALL_INTEGERS, SHAPE(1030));
                }
            }
            assert_true(agrees(&t));
        }
    }
}

/* Small integers are often equal, which tells `less` from `less_equal`. */
TEST(every_operation_takes_a_scalar_on_either_side) {
    for (dt_op op = DT_NO_OP + 1; op < DT_OP_END; op++) {
        const dt_operation *row = dt_operation_of(op);
        for (dt_dtype dtype = DT_BOOL; dtype <= DT_C128; dtype++) {
            for (int i = 0; i < 4 && row->form == DT_FORM_ELEMENTWISE && row->inputs == 2; i++) {
                const bool hard = i >= 2 && !dt_is(dtype, DT_KIND_COMPLEX);
                sample_call t = begin_sample(op, DENSE);
                for (int side = 0; side < 2; side++) {
                    add_input(&t, dtype, hard ? HARD_VALUES : SMALL_INTEGERS,
                              SHAPE(side == i % 2 ? 1 : LONG));
                }
                assert_true(agrees(&t));
            }
        }
    }
}

static void put_real(const dt_view *view, int64_t index, double value) {
    const float narrow = (float)value;
    const size_t size = (size_t)dt_size(dt_format_of(view->dtype)->part);
    memcpy((char *)view->data + index * size, size == 4 ? (const void *)&narrow : &value, size);
}

static double uniform(double low, double high) {
    return low + (high - low) * (double)(random_bits() >> 11) * 0x1p-53;
}

static const dt_dtype reals[] = {DT_F32, DT_F64};

/* Hard values leave few groups of vectors with usual inputs alone. These have magnitudes up to
 * `reach`, so the groups on either side of each function's limit are among them. */
TEST(functions_are_right_up_to_the_end_of_their_short_paths) {
    enum { RUN = 64 };
    static const double reaches[] = {0.99, 1.01, 8.9,    9.9,    85.9,   88.8,   104,
                                     706,  746,  0x1p17, 0x1p20, 0x1p25, 0x1p44, 0x1p125};
    const int count = RUN * (int)(sizeof reaches / sizeof *reaches);
    for (dt_op op = DT_OP_EXP; op <= DT_OP_LOGADDEXP; op++) {
        for (int i = 0; i < 4; i++) {
            sample_call t = sample_of(op, DENSE, reals[i / 2], DT_NO_DTYPE, ZEROS, SHAPE(count));
            for (int at = 0; at < count; at++) {
                const double sign = i % 2 && at % 2 ? -1 : 1;
                put_real(&t.call.in[0], at, sign * reaches[at / RUN] * uniform(0.3, 1));
                if (t.inputs > 1) {
                    put_real(&t.call.in[1], at, uniform(-1, 1));
                }
            }
            assert_right_in_place(t);
        }
    }
}

/* The error of the logarithm counts most near 0.75 and 1.5, and at the ends of the range. */
TEST(powers_are_right_from_underflow_to_overflow) {
    enum { COUNT = 1100 };
    for (int i = 0; i < 6; i++) {
        sample_call t = sample_of(DT_OP_POW, DENSE, reals[i % 2], DT_NO_DTYPE, ZEROS, SHAPE(COUNT));
        for (int at = 0; at < COUNT; at++) {
            const double base = uniform(0.7, 0.8) * (1 + at % 2) * (i < 2 ? 1 : 1 + at);
            const double exponent = uniform(-1, 1) * (i % 2 ? 760 : 110) / log(base);
            put_real(&t.call.in[0], at, i < 4 ? base : -base);
            put_real(&t.call.in[1], at, i < 4 ? exponent : round(2 * exponent) / 2);
        }
        assert_right_in_place(t);
    }
}

TEST(a_power_that_is_a_value_is_exact) {
    enum { BASES = 40, EXPONENTS = 5 };
    EACH(d, reals) {
        sample_call t = begin_sample(DT_OP_POW, DENSE);
        add_input(&t, reals[d], ZEROS, SHAPE(BASES, 1));
        add_input(&t, reals[d], ZEROS, SHAPE(EXPONENTS));
        for (int i = 0; i < BASES; i++) {
            put_real(&t.call.in[0], i, i + 1);
            put_real(&t.call.in[1], i % EXPONENTS, i % EXPONENTS);
        }
        assert_true(add_outputs(&t));
        assert_int_equal(backend()->run(&t.call, NULL), DT_OK);
        const char *result = t.call.out[0].data;
        for (int base = 1; base <= BASES; base++) {
            for (int power = 1, k = 0; k < EXPONENTS; k++, power *= base) {
                assert_true(dt_to_double(reals[d], result) == power);
                result += dt_size(reals[d]);
            }
        }
        end_sample(&t);
    }
}

TEST(powers_by_a_scalar_keep_the_special_values) {
    static const dt_dtype dtypes[] = {DT_F8E4M3FN, DT_F16, DT_BF16, DT_F32, DT_F64};
    static const double exponents[] = {0, 1, 2, 3, 5, 0.5, -0.5, -1, -2, 1.7, INFINITY, NAN};
    static const double bases[] = {0, -0.0, 1, -1, INFINITY, -INFINITY, NAN, 1e20, -1e155};
    EACH(d, dtypes) {
        EACH(e, exponents) {
            sample_call t = begin_sample(DT_OP_POW, DENSE);
            const dt_view *x = add_input(&t, dtypes[d], HARD_VALUES, SHAPE(LONG));
            put(add_input(&t, dtypes[d], ZEROS, 0, NULL), 0, bits_of(dtypes[d], exponents[e]));
            EACH(i, bases) {
                const uint64_t bits = bits_of(dtypes[d], bases[i]);
                put(x, (int64_t)i, bits + (isinf(bases[i]) && dtypes[d] != DT_F8E4M3FN));
            }
            assert_true(agrees(&t));
        }
    }
}

/* The last of them overflow or underflow on the way, unless they are scaled or widened. */
TEST(complex_arithmetic_is_right_at_every_scale) {
    static const dt_op ops[] = {DT_OP_MULTIPLY, DT_OP_DIVIDE, DT_OP_ABS};
    static const double scales[] = {1, 0x1p-31, 0x1p31, 0x1p-59, 0x1p59, 0x1p-499, 0x1p499};
    EACH(s, scales) {
        for (int i = s < 5 ? 0 : 6; i < 12; i++) {
            const dt_dtype dtype = i < 6 ? DT_C64 : DT_C128;
            sample_call t = begin_sample(ops[i % 3], DENSE);
            for (int input = 0; input < dt_operation_of(t.call.op)->inputs; input++) {
                const int count = input == 1 && i % 2 ? 1 : LONG;
                const dt_view *z = add_input(&t, dtype, ZEROS, SHAPE(count));
                for (int at = 0; at < 2 * count; at++) {
                    put_real(z, at, uniform(0.5, 2) * (at % 3 ? scales[s] : -scales[s]));
                }
            }
            assert_true(agrees(&t));
        }
    }
}

/* Such inputs are open, but an overflow on the way need not spoil a result that is finite. */
TEST(complex_arithmetic_outlasts_an_overflow_on_the_way) {
    static const struct {
        dt_op op;
        dt_dtype dtype;
        double a[2], b[2], expected[2];
    } rows[] = {
        {DT_OP_MULTIPLY, DT_C64, {0x1p70, 0x1p70}, {0x1p70, 0x1p70}, {0, INFINITY}},
        {DT_OP_DIVIDE, DT_C64, {0x1p101, 0}, {0x1p100, 0x1p100}, {1, -1}},
        {DT_OP_DIVIDE, DT_C64, {0x1p-140, 0}, {0, 0x1p-20}, {0, -0x1p-120}},
        {DT_OP_DIVIDE, DT_C128, {0x1p601, 0}, {0x1p600, 0x1p600}, {1, -1}},
        {DT_OP_DIVIDE, DT_C128, {0x1p-599, 0}, {0x1p-600, 0x1p-600}, {1, -1}},
        {DT_OP_ABS, DT_C64, {0x3p125, 0x4p125}, {0}, {0x5p125}},
        {DT_OP_ABS, DT_C128, {0x3p-1070, 0x4p-1070}, {0}, {0x5p-1070}},
    };
    EACH(r, rows) {
        sample_call t = sample_of(rows[r].op, DENSE, rows[r].dtype, DT_NO_DTYPE, ZEROS, SHAPE(1));
        const dt_dtype part = dt_format_of(rows[r].dtype)->part;
        for (int i = 0; i < 2 * t.inputs; i++) {
            put_real(&t.call.in[i / 2], i % 2, (i < 2 ? rows[r].a : rows[r].b)[i % 2]);
        }
        assert_true(add_outputs(&t));
        assert_int_equal(backend()->run(&t.call, NULL), DT_OK);
        for (int i = 0; i < t.inputs; i++) {
            const char *found = (char *)t.call.out[0].data + i * dt_size(part);
            assert_true(dt_to_double(part, found) == rows[r].expected[i]);
        }
        end_sample(&t);
    }
}

/* After a run of ordinary quotients come some that round to an integer, from either side. */
TEST(float_quotients_are_exact_beside_an_integer) {
    enum { COUNT = 2500 };
    for (int i = 0; i < 8; i++) {
        sample_call t =
            sample_of(divisions[i / 2], DENSE, reals[i % 2], DT_NO_DTYPE, ZEROS, SHAPE(COUNT));
        for (int at = 0; at < COUNT; at++) {
            const double drawn = uniform(-3, 3), b = i % 2 ? drawn : (float)drawn;
            const double quotient = uniform(-1000, 1000);
            put_real(&t.call.in[0], at, b * (at % 1200 < 1000 ? quotient : round(quotient)));
            put_real(&t.call.in[1], at, b);
        }
        assert_right_in_place(t);
    }
}

TEST(scalar_limits_keep_zeros_and_nan) {
    static const double values[] = {0, -0.0, 1, -1, INFINITY, -INFINITY, NAN};
    for (int i = 0; i < 2 * 7 * 7; i++) {
        const int low = i / 2 % 7, high = i / 14;
        static const dt_op ops[] = {DT_OP_CLIP, DT_OP_MINIMUM, DT_OP_MAXIMUM};
        for (int o = 0; o < (low == high ? 3 : 1); o++) {
            sample_call t = begin_sample(ops[o], DENSE);
            const dt_view *x = add_input(&t, reals[i % 2], HARD_VALUES, SHAPE(LONG));
            EACH(v, values) {
                put_real(x, (int64_t)v, values[v]);
            }
            put_real(add_input(&t, reals[i % 2], ZEROS, 0, NULL), 0, values[low]);
            if (ops[o] == DT_OP_CLIP) {
                put_real(add_input(&t, reals[i % 2], ZEROS, 0, NULL), 0, values[high]);
            }
            assert_true(agrees(&t));
        }
    }
}

/* Each pair of limits meets each value, whichever of the two are columns. */
TEST(columns_of_limits_keep_zeros_and_nan) {
    static const double values[] = {0, -0.0, 1, -1, NAN};
    for (int i = 0; i < 2 * 4; i++) {
        sample_call t = begin_sample(DT_OP_CLIP, DENSE);
        for (int input = 0; input < 3; input++) {
            const int64_t length = input > 0 && i >> input & 1 ? 1 : 64;
            const dt_view *view = add_input(&t, reals[i % 2], ZEROS, SHAPE(25, length));
            for (int64_t at = 0; at < 25 * length; at++) {
                put_real(view, at,
                         values[(input == 0 ? at : at / length / (input == 1 ? 1 : 5)) % 5]);
            }
        }
        assert_true(agrees(&t));
    }
}

TEST(integers_are_clipped_by_columns) {
    EACH(d, integers) {
        for (int columns = 1; columns < 4; columns++) {
            sample_call t = begin_sample(DT_OP_CLIP, DENSE);
            add_input(&t, integers[d], HARD_VALUES, SHAPE(3, LONG));
            add_input(&t, integers[d], HARD_VALUES, SHAPE(3, columns & 1 ? 1 : LONG));
            add_input(&t, integers[d], HARD_VALUES, SHAPE(3, columns & 2 ? 1 : LONG));
            assert_right_in_place(t);
        }
    }
}

TEST(signed_shifts_take_every_count) {
    sample_call t =
        sample_of(DT_OP_BITWISE_RIGHT_SHIFT, DENSE, DT_I16, DT_NO_DTYPE, HARD_VALUES, SHAPE(LONG));
    for (int i = 0; i < LONG; i++) {
        put(&t.call.in[1], i, (uint64_t)(i % 37 - 3));
    }
    assert_true(agrees(&t));
}

TEST(a_fixed_truth_value_decides_what_is_done_to_the_other) {
    static const dt_op ops[] = {DT_OP_LOGICAL_AND,  DT_OP_LOGICAL_OR, DT_OP_LOGICAL_XOR,
                                DT_OP_BITWISE_XOR,  DT_OP_MINIMUM,    DT_OP_LESS,
                                DT_OP_GREATER_EQUAL};
    static const dt_dtype dtypes[] = {DT_BOOL, DT_I4, DT_F32, DT_F8E8M0, DT_C64};
    EACH(o, ops) {
        for (int i = 0; i < (o < 3 ? 20 : 4); i++) {
            sample_call t = begin_sample(ops[o], DENSE);
            for (int side = 0; side < 2; side++) {
                if (side == i % 2) {
                    put(add_input(&t, DT_BOOL, ZEROS, 0, NULL), 0, i / 2 % 2);
                } else {
                    add_input(&t, dtypes[i / 4], SMALL_NATURALS, SHAPE(LONG));
                }
            }
            assert_true(agrees(&t));
        }
    }
}

TEST(a_test_of_one_element_fills_a_long_output) {
    static const dt_op ops[] = {DT_OP_ISNAN, DT_OP_ISINF, DT_OP_ISFINITE, DT_OP_SIGNBIT};
    EACH(o, ops) {
        float x = ((float[]){NAN, INFINITY, NAN, -0.0f})[o];
        uint8_t results[2000];
        dt_call call = dt_call_of(ops[o]);
        call.in[0] = dt_dense_view(&x, DT_F32, 0, NULL);
        call.out[0] = dt_dense_view(results, DT_BOOL, SHAPE(sizeof results));
        assert_int_equal(backend()->run(&call, NULL), DT_OK);
        assert_null(memchr(results, ops[o] == DT_OP_ISFINITE, sizeof results));
    }
}

int main(void) {
    if (open_backend(NULL) == DT_ERROR_DEVICE) {
        return SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_by_a_scalar_are_exact),
        cmocka_unit_test(a_column_of_divisors_is_exact),
        cmocka_unit_test(wide_quotients_are_exact_beside_a_multiple),
        cmocka_unit_test(a_scalar_is_cast_once_in_a_long_call),
        cmocka_unit_test(every_operation_takes_a_scalar_on_either_side),
        cmocka_unit_test(functions_are_right_up_to_the_end_of_their_short_paths),
        cmocka_unit_test(powers_are_right_from_underflow_to_overflow),
        cmocka_unit_test(a_power_that_is_a_value_is_exact),
        cmocka_unit_test(powers_by_a_scalar_keep_the_special_values),
        cmocka_unit_test(complex_arithmetic_is_right_at_every_scale),
        cmocka_unit_test(complex_arithmetic_outlasts_an_overflow_on_the_way),
        cmocka_unit_test(float_quotients_are_exact_beside_an_integer),
        cmocka_unit_test(scalar_limits_keep_zeros_and_nan),
        cmocka_unit_test(columns_of_limits_keep_zeros_and_nan),
        cmocka_unit_test(integers_are_clipped_by_columns),
        cmocka_unit_test(signed_shifts_take_every_count),
        cmocka_unit_test(a_fixed_truth_value_decides_what_is_done_to_the_other),
        cmocka_unit_test(a_test_of_one_element_fills_a_long_output),
    };
    return cmocka_run_group_tests(tests, open_backend, NULL);
}
