/* The paths of elementwise operations that depend on a scalar operand, or on the values in a block.
 * It runs with each instruction set. */
#include "suite.h"

#include <dtcheck/compute.h>

#include <math.h>

#define EACH(item, list) for (size_t item = 0; (item) < sizeof(list) / sizeof *(list); (item)++)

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
    const dt_view *x = add_input(&t, dtype, HARD_VALUES, SHAPE(70));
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
TEST(comparisons_with_a_scalar_keep_their_sides) {
    static const dt_op ops[] = {DT_OP_EQUAL,      DT_OP_NOT_EQUAL, DT_OP_LESS,
                                DT_OP_LESS_EQUAL, DT_OP_GREATER,   DT_OP_GREATER_EQUAL};
    for (dt_dtype dtype = DT_BOOL; dtype <= DT_C128; dtype++) {
        for (int i = 0; i < 12 && dt_op_takes(ops[i / 2], dtype); i++) {
            sample_call t = begin_sample(ops[i / 2], DENSE);
            for (int side = 0; side < 2; side++) {
                add_input(&t, dtype, SMALL_INTEGERS, SHAPE(side == i % 2 ? 1 : 100));
            }
            assert_true(agrees(&t));
        }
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
        cmocka_unit_test(comparisons_with_a_scalar_keep_their_sides),
    };
    return cmocka_run_group_tests(tests, open_backend, NULL);
}
