/* The operations on rows, on hard inputs and on each path: along rows and across them, in place and
 * through buffers, and in pieces. DTCHECK_CPU_ISA picks the instruction set. */
#include "rows/plan.h"
#include "suite.h"

#include <dtcheck/compute.h>

#include <math.h>
#include <stdlib.h>

#define COUNT(array) (int)(sizeof(array) / sizeof *(array))

static const dt_op ops[] = {DT_OP_ARGMAX,   DT_OP_ARGMIN,      DT_OP_CUMULATIVE_SUM, DT_OP_PROD,
                            DT_OP_SOFTMAX,  DT_OP_LOG_SOFTMAX, DT_OP_LOGSUMEXP,      DT_OP_VAR,
                            DT_OP_RMS_NORM, DT_OP_LAYER_NORM};
static const dt_dtype floats[] = {DT_F16, DT_BF16, DT_F32, DT_F64};

typedef enum row_kind { PLAIN, LARGE, NEGATIVE, MASKED, TIED, WITH_NAN, ROW_KINDS } row_kind;

static double hard_value(dt_op op, row_kind kind, int64_t at, int64_t length) {
    double noise = (double)(random_bits() % 2001) / 1000 - 1;
    if (op == DT_OP_PROD && kind < MASKED) {
        return 1 + noise / 64;
    }
    switch (kind) {
    case LARGE:
        return 2000 + 8 * noise;
    case NEGATIVE:
        return -900 + 400 * noise;
    case MASKED:
        return at < length / 2 ? -INFINITY : noise;
    case TIED:
        return at % 3 ? copysign(0, noise) : -1;
    default:
        return kind == WITH_NAN && at >= length * 2 / 3 && at % 7 == 0 ? -NAN : 4 * noise;
    }
}

/* Sets a view from its values in the order of their indices, and frees those. */
static void assign(const dt_view *view, double *values) {
    dt_call cast = dt_call_of(DT_OP_CAST);
    cast.dtype = view->dtype;
    cast.in[0] = dt_dense_view(values, DT_F64, view->rank, view->shape);
    cast.out[0] = *view;
    assert_int_equal(backend()->run(&cast, NULL), DT_OK);
    test_free(values);
}

/* Rows along the last axis, of each kind in turn. The output has the layout of x. */
static sample_call rows_of(dt_op op, dt_dtype dtype, layout layout, int64_t rows, int64_t length) {
    sample_call t = begin_sample(op, layout);
    t.call.axis = 1;
    const dt_view *x = add_input_in(&t, layout, dtype, ZEROS, SHAPE(rows, length));
    double *values = test_malloc(rows * length * sizeof *values);
    for (int64_t i = 0; i < rows * length; i++) {
        values[i] = hard_value(op, (row_kind)(i / length % ROW_KINDS), i % length, length);
    }
    assign(x, values);
    add_norm_inputs(&t);
    return t;
}

static void check(sample_call t) {
    assert_true(agrees(&t));
}

TEST(hard_rows_along_and_across) {
    for (int i = 0; i < COUNT(ops) * COUNT(floats); i++) {
        dt_op op = ops[i / COUNT(floats)];
        dt_dtype dtype = floats[i % COUNT(floats)];
        check(rows_of(op, dtype, PADDED_ROWS, 19, 135));
        check(rows_of(op, dtype, TRANSPOSED, 135, 19));
        check(rows_of(op, dtype, REVERSED, ROW_KINDS, i % 2 ? 70 : CPU_BUFFER_BYTES / 8 + 5));
    }
}

/* A group must be whole runs of three rows. */
TEST(softmax_of_many_short_runs) {
    sample_call t =
        sample_of(DT_OP_SOFTMAX, DENSE, DT_BF16, DT_NO_DTYPE, SMALL_INTEGERS, SHAPE(128, 23, 3));
    t.call.axis = 1;
    check(t);
}

/* The second length is more than a softmax keeps the weights of. */
TEST(rows_of_several_blocks) {
    for (int i = 0; i < COUNT(ops); i++) {
        check(
            rows_of(ops[i], floats[i % COUNT(floats)], DENSE, ROW_KINDS, CPU_GROUP_ELEMENTS + 70));
    }
    check(rows_of(DT_OP_SOFTMAX, DT_BF16, DENSE, 4, 2 * CPU_GROUP_ELEMENTS + 1));
    check(rows_of(DT_OP_ARGMIN, DT_I32, DENSE, 3, 2 * CPU_GROUP_ELEMENTS));
}

TEST(more_rows_than_a_group_has) {
    check(rows_of(DT_OP_LOGSUMEXP, DT_F32, TRANSPOSED, CPU_GROUP_ROWS + 70, 3));
    check(rows_of(DT_OP_ARGMAX, DT_F32, DENSE, CPU_GROUP_ROWS + 70, 33));
}

TEST(an_output_may_be_its_input) {
    for (int i = 0; i < 2 * COUNT(ops); i++) {
        if (dt_operation_of(ops[i / 2])->form == DT_FORM_REDUCE) {
            continue;
        }
        sample_call t = rows_of(ops[i / 2], i % 2 ? DT_F32 : DT_BF16, DENSE, ROW_KINDS, 135);
        assert_right_in_place(t);
    }
}

TEST(results_are_the_same_on_any_number_of_threads) {
    assert_same_on_any_threads(rows_of(DT_OP_ARGMAX, DT_F64, DENSE, 1, CPU_LONG_GROUP + 9), true);
    assert_same_on_any_threads(rows_of(DT_OP_LOGSUMEXP, DT_F64, DENSE, 1, CPU_LONG_GROUP + 9),
                               true);
    assert_same_on_any_threads(rows_of(DT_OP_LAYER_NORM, DT_F64, DENSE, 1001, 135), false);
    assert_same_on_any_threads(rows_of(DT_OP_SOFTMAX, DT_F64, TRANSPOSED, 1001, 135), false);
}

/* The first result of an operation on one row, with an epsilon of 0 and weights of 1. */
static double first_result(dt_op op, dt_dtype dtype, const double row[4]) {
    sample_call t = rows_of(op, dtype, DENSE, 1, 4);
    assign(&t.call.in[0], memcpy(test_malloc(4 * sizeof *row), row, 4 * sizeof *row));
    if (op == DT_OP_RMS_NORM) {
        uint64_t one = bits_of(dtype, 1);
        memcpy(t.call.in[1].data, &one, dt_size(dtype));
        *(double *)t.call.in[2].data = 0;
    }
    assert_true(add_outputs(&t));
    assert_int_equal(backend()->run(&t.call, NULL), DT_OK);
    double result = dt_to_double(dtype, t.call.out[0].data);
    end_sample(&t);
    return result;
}

/* The specification leaves these open, or bounds them loosely. */
TEST(squares_past_either_end_of_the_range) {
    for (int i = 0; i < 6; i++) {
        dt_dtype dtype = floats[1 + i / 2];
        double x = ldexp(1, (i % 2 ? -1 : 1) * (dtype == DT_F64 ? 1020 : 125));
        assert_true(first_result(DT_OP_RMS_NORM, dtype, (double[]){x, 0, 0, 0}) == 2);
    }
    assert_true(first_result(DT_OP_VAR, DT_F32, (double[]){0x1p65, 0, 0, 0}) == 0x1.8p127);
}

TEST(logsumexp_of_infinities) {
    const double inf = INFINITY;
    assert_true(first_result(DT_OP_LOGSUMEXP, DT_F32, (double[]){1, inf, -inf, 2}) == inf);
    assert_true(first_result(DT_OP_LOGSUMEXP, DT_F32, (double[]){-inf, -inf, -inf, -inf}) == -inf);
    assert_true(isnan(first_result(DT_OP_LOGSUMEXP, DT_F32, (double[]){1, inf, NAN, 2})));
    assert_true(isnan(first_result(DT_OP_LOGSUMEXP, DT_F32, (double[]){-inf, NAN, -inf, -inf})));
}

/* Each lane of a vector meets one factor of each granule, and so leaves f32 on the way to 1. */
TEST(a_product_that_leaves_the_range_and_returns) {
    for (int sign = -1; sign <= 1; sign += 2) {
        sample_call t = rows_of(DT_OP_PROD, DT_F32, DENSE, 1, 4 * CPU_GRANULE);
        float *x = t.call.in[0].data;
        for (int i = 0; i < 4 * CPU_GRANULE; i++) {
            x[i] = i % CPU_GRANULE ? 1 : ldexpf(1, i < 2 * CPU_GRANULE ? 90 * sign : -90 * sign);
        }
        assert_true(add_outputs(&t));
        assert_int_equal(backend()->run(&t.call, NULL), DT_OK);
        assert_true(*(float *)t.call.out[0].data == 1);
        end_sample(&t);
    }
}

/* The product is a tie of the dtype, and the addend is lost in a rounding to f32 or f64. */
TEST(fma_rounds_once) {
    for (int i = 0; i < 4; i++) {
        dt_dtype dtype = floats[i / 2];
        double ulp = ldexp(1, -dt_format_of(dtype)->mantissa_bits);
        double values[] = {1536, 1 + ulp * (1 + 2 * (i % 2)), dtype == DT_F16 ? 0x1p-24 : 0x1p-90};
        values[2] *= i % 2 ? 1 : -1;
        sample_call t = sample_of(DT_OP_FMA, DENSE, dtype, DT_NO_DTYPE, ZEROS, SHAPE(1));
        for (int input = 0; input < 3; input++) {
            *(uint16_t *)t.call.in[input].data = (uint16_t)bits_of(dtype, values[input]);
        }
        check(t);
    }
}

/* Quotients on both sides of the last integer that a dtype holds, where truncation meets rounding.
 */
TEST(trunc_divide_and_fmod_of_large_quotients) {
    enum { LENGTH = 2048 };
    for (int i = 0; i < 2 * COUNT(floats); i++) {
        dt_dtype dtype = floats[i / 2];
        sample_call t = sample_of(i % 2 ? DT_OP_FMOD : DT_OP_TRUNC_DIVIDE, DENSE, dtype,
                                  DT_NO_DTYPE, ZEROS, SHAPE(LENGTH));
        for (int input = 0; input < 2; input++) {
            double *values = test_malloc(LENGTH * sizeof *values);
            for (int k = 0; k < LENGTH; k++) {
                int power = input ? 0 : dt_format_of(dtype)->mantissa_bits - 3 + 8 * k / LENGTH;
                double value = ldexp(1 + ldexp((double)(random_bits() >> 12), -52), power);
                values[k] = random_bits() % 2 ? value : -value;
            }
            assign(&t.call.in[input], values);
        }
        check(t);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hard_rows_along_and_across),
        cmocka_unit_test(softmax_of_many_short_runs),
        cmocka_unit_test(rows_of_several_blocks),
        cmocka_unit_test(more_rows_than_a_group_has),
        cmocka_unit_test(an_output_may_be_its_input),
        cmocka_unit_test(squares_past_either_end_of_the_range),
        cmocka_unit_test(logsumexp_of_infinities),
        cmocka_unit_test(a_product_that_leaves_the_range_and_returns),
        cmocka_unit_test(fma_rounds_once),
        cmocka_unit_test(trunc_divide_and_fmod_of_large_quotients),
    };
    if (open_backend(NULL) == DT_ERROR_DEVICE) {
        return SKIPPED;
    }
    /* Threads work alike on every instruction set, so they are tested on the default one. */
    const struct CMUnitTest threads[] = {
        cmocka_unit_test(results_are_the_same_on_any_number_of_threads),
    };
    return cmocka_run_group_tests(tests, open_backend, NULL) ||
           (!getenv("DTCHECK_CPU_ISA") && cmocka_run_group_tests(threads, open_backend, NULL));
}
