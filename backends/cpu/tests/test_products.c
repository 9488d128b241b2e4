/* The general method of matmul: each shape of tile, each way to read a factor, and batches.
 *
 * Factors are small integers, whose sums are exact, so plain loops check far more of them than the
 * reference has time for. cpu_agreement has every pair of dtypes. */
#include "sample_product.h"
#include "suite.h"

#include <dtcheck/compute.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (int)(sizeof(array) / sizeof *(array))
#define EACH(name, array)                                                                          \
    for (const __typeof__(*(array)) *(name) = array; (name) < (array) + COUNT(array); (name)++)

static const dt_dtype wide[] = {DT_F32, DT_F64, DT_C64, DT_C128, DT_I16, DT_I32, DT_I64};

typedef struct number {
    double real, imaginary;
} number;

static number number_at(dt_dtype dtype, const char *at) {
    switch (dtype) {
    case DT_F32:
    case DT_C64:
        return (number){((const float *)at)[0], dtype == DT_C64 ? ((const float *)at)[1] : 0};
    case DT_F64:
    case DT_C128:
        return (number){((const double *)at)[0], dtype == DT_C128 ? ((const double *)at)[1] : 0};
    default:
        return (number){dt_to_double(dtype, at), 0};
    }
}

/* The matrix of a view that goes with this one of y, in row-major order. The caller frees it. */
static number *read_matrix(const dt_view *view, const dt_view *y, int64_t batch) {
    const int64_t *shape = view->shape + view->rank - 2, *strides = view->strides + view->rank - 2;
    int64_t offset = 0;
    for (int axis = view->rank - 3, outer = y->rank - 3; axis >= 0; axis--, outer--) {
        offset += batch % y->shape[outer] % view->shape[axis] * view->strides[axis];
        batch /= y->shape[outer];
    }
    number *matrix = calloc(shape[0] * shape[1], sizeof *matrix);
    assert_non_null(matrix);
    for (int64_t row = 0; row < shape[0]; row++) {
        for (int64_t column = 0; column < shape[1]; column++) {
            const int64_t at = offset + row * strides[0] + column * strides[1];
            matrix[row * shape[1] + column] =
                number_at(view->dtype, (const char *)view->data + at * dt_size(view->dtype));
        }
    }
    return matrix;
}

static bool is_same(double a, double b) {
    return a == b && !signbit(a) == !signbit(b);
}

static int64_t mismatches_in(const dt_call *call, int64_t batch) {
    const dt_view *y = &call->out[0];
    const int64_t m = y->shape[y->rank - 2], n = y->shape[y->rank - 1];
    const int64_t k = call->in[0].shape[call->in[0].rank - 1];
    number *a = read_matrix(&call->in[0], y, batch), *b = read_matrix(&call->in[1], y, batch);
    number *actual = read_matrix(y, y, batch);
    int64_t mismatches = 0;
    for (int64_t i = 0; i < m * n; i++) {
        const number *row = a + i / n * k, *column = b + i % n;
        number sum = {0, 0};
        for (int64_t depth = 0; depth < k; depth++) {
            const number left = row[depth], right = column[depth * n];
            sum.real += left.real * right.real - left.imaginary * right.imaginary;
            sum.imaginary += left.real * right.imaginary + left.imaginary * right.real;
        }
        mismatches +=
            !is_same(actual[i].real, sum.real) || !is_same(actual[i].imaginary, sum.imaginary);
    }
    free(a);
    free(b);
    free(actual);
    return mismatches;
}

static void check(sample_call t) {
    assert_true(add_outputs(&t));
    assert_int_equal(backend()->run(&t.call, NULL), DT_OK);
    const dt_view *y = &t.call.out[0], *a = &t.call.in[0];
    const int64_t m = y->shape[y->rank - 2], n = y->shape[y->rank - 1];
    for (int64_t batch = 0; batch < dt_view_count(y) / m / n; batch++) {
        if (mismatches_in(&t.call, batch) > 0) {
            fail_msg("matrix %lld of %s, %lld by %lld by %lld, is wrong", (long long)batch,
                     dt_name(y->dtype), (long long)m, (long long)a->shape[a->rank - 1],
                     (long long)n);
        }
    }
    end_sample(&t);
}

static void transpose_matrices(dt_view *view) {
    view->strides[view->rank - 1] = view->shape[view->rank - 2];
    view->strides[view->rank - 2] = 1;
}

/* Bit 0 of `transposed` is for a, and bit 1 for b. */
static sample_call product(dt_dtype a, dt_dtype b, int transposed, const int64_t bmkn[4]) {
    sample_call t = begin_sample(DT_OP_MATMUL, DENSE);
    add_input_in(&t, OFFSET, a, SMALL_INTEGERS, SHAPE(bmkn[0], bmkn[1], bmkn[2]));
    add_input_in(&t, OFFSET, b, SMALL_INTEGERS, SHAPE(bmkn[0], bmkn[2], bmkn[3]));
    for (int input = 0; input < 2; input++) {
        if (transposed >> input & 1) {
            transpose_matrices(&t.call.in[input]);
        }
    }
    return t;
}

TEST(every_tile_and_remainder) {
    EACH(dtype, wide) {
        for (int64_t n = 1; n <= 330 / dt_size(*dtype); n += n < 18 ? 1 : 5) {
            for (int64_t m = 1 + n % 2; m <= 10; m += m < 3 ? 1 : 2) {
                check(product(*dtype, *dtype, 0, LENGTHS(1 + n % 3 / 2, m, 2, n)));
            }
        }
    }
}

TEST(every_tile_of_dots_and_remainder) {
    EACH(dtype, wide) {
        for (int64_t m = 1; m <= 7; m++) {
            for (int64_t n = 1; n <= 9; n += 4) {
                const int64_t k = 520 / dt_size(*dtype) + 3 * m + n;
                check(product(*dtype, *dtype, 2, LENGTHS(1 + m % 3 / 2, m, k, n)));
            }
        }
    }
}

/* Few rows, streamed and by dots; several stretches of depth; a packed b and a copied a; several
 * jobs on each axis; several series and jobs of small matrices. */
static const int64_t large[][4] = {{1, 1, 400, 301}, {1, 3, 4200, 2},  {1, 1, 901, 7},
                                   {1, 2, 67, 8},    {1, 6, 1100, 13}, {1, 150, 70, 1},
                                   {1, 23, 391, 67}, {1, 515, 2, 19},  {1, 301, 3, 1},
                                   {1, 17, 3, 530},  {1, 3, 2, 2100},  {2100, 3, 3, 3}};

TEST(large_blocks_with_either_factor_transposed) {
    int turn = 0;
    EACH(dtype, wide) {
        EACH(shape, large) {
            check(product(*dtype, *dtype, turn % 4, *shape));
            if (*dtype == DT_F32) {
                check(product(*dtype, *dtype, (turn + 1) % 4, *shape));
                check(product(*dtype, *dtype, (turn + 2) % 4, *shape));
                check(product(*dtype, *dtype, (turn + 3) % 4, *shape));
            }
            turn++;
        }
    }
}

TEST(large_blocks_that_are_cast) {
    int turn = 0;
    EACH(shape, large) {
        check(product(DT_F32, DT_F64, turn++ % 4, *shape));
        check(product(DT_C64, DT_F32, turn++ % 4, *shape));
        check(product(DT_F16, DT_F16, turn++ % 4, *shape));
    }
}

TEST(any_strides) {
    static const int64_t shapes[][3] = {{19, 21, 35}, {2, 150, 5}, {40, 9, 1}};
    for (int i = 0; i < LAYOUTS * LAYOUTS; i++) {
        EACH(mkn, shapes) {
            const dt_dtype dtype = wide[random_bits() % COUNT(wide)];
            sample_call t = begin_sample(DT_OP_MATMUL, (layout)(random_bits() % LAYOUTS));
            add_input_in(&t, i / LAYOUTS, dtype, SMALL_INTEGERS, SHAPE((*mkn)[0], (*mkn)[1]));
            add_input_in(&t, i % LAYOUTS, dtype, SMALL_INTEGERS, SHAPE((*mkn)[1], (*mkn)[2]));
            check(t);
        }
    }
}

/* Each factor has or lacks each of three axes. Some join, and some become more rows. */
TEST(broadcast_batches) {
    static const dt_dtype dtypes[] = {DT_F32, DT_F16, DT_C128, DT_I8, DT_F64};
    for (int has = 0; has < 128; has++) {
        const dt_dtype dtype = dtypes[has % COUNT(dtypes)];
        sample_call t = begin_sample(DT_OP_MATMUL, has % 3 ? DENSE : (layout)(has / 3 % LAYOUTS));
        add_input(&t, dtype, SMALL_INTEGERS,
                  SHAPE(has & 1 ? 2 : 1, has & 2 ? 3 : 1, has & 4 ? 2 : 1, has & 64 ? 1 : 3, 5));
        add_input(&t, dtype, SMALL_INTEGERS,
                  SHAPE(has & 8 ? 2 : 1, has & 16 ? 3 : 1, has & 32 ? 2 : 1, 5, 4));
        check(t);
    }
}

TEST(panels_of_a_batch) {
    check(product(DT_I8, DT_I8, 2, LENGTHS(2, 65, 33, 67)));
    check(product(DT_I8, DT_U8, 1, LENGTHS(1, 17, 1100, 61)));
    sample_call wraps = product(DT_I4, DT_I4, 3, LENGTHS(1, 70, 31, 65));
    assert_true(agrees(&wraps));
    sample_call t = begin_sample(DT_OP_MATMUL, DENSE);
    add_input(&t, DT_I8, SMALL_INTEGERS, SHAPE(3, 30, 70));
    add_input(&t, DT_I8, SMALL_INTEGERS, SHAPE(70, 50));
    check(t);
}

/* The zeros that pad a vector never meet a result. */
TEST(an_infinity_stays_in_its_row) {
    for (int transposed = 0; transposed < 4; transposed++) {
        sample_call t = product(DT_F32, DT_F32, transposed, LENGTHS(2, 3, 67, 5));
        *(float *)t.call.in[transposed % 2].data = INFINITY;
        assert_true(agrees(&t));
    }
}

/* Weights that are stored N by K if `layout` is TRANSPOSED, and K by N if it is dense. */
static sample_product few_rows(dt_dtype weights, layout layout, const int64_t mkn[3]) {
    return (sample_product){.a = {.dtype = mkn[0] % 2 ? DT_F16 : DT_BF16, .scale_dtype = DT_F32},
                            .b = {weights, DT_BF16, .group_lines = 1, .layout = layout},
                            .m = mkn[0],
                            .k = mkn[1],
                            .n = mkn[2],
                            .result = DT_F32};
}

static const struct {
    dt_dtype dtype;
    layout layout;
} weights[] = {{DT_I4, TRANSPOSED},
               {DT_I8, DENSE},
               {DT_F8E4M3FN, TRANSPOSED},
               {DT_F4E2M1, TRANSPOSED},
               {DT_U8, TRANSPOSED}};

TEST(few_rows_of_each_count) {
    EACH(kind, weights) {
        for (int64_t m = 2; m <= 9; m++) {
            for (int64_t group = 0; group <= 32; group += 32) {
                const int64_t n = kind->layout == DENSE ? 62 + m : 9 + m;
                sample_product p =
                    few_rows(kind->dtype, kind->layout, LENGTHS(m, group ? 192 : 187 + m, n));
                p.b.group_depth = group;
                sample_call t = begin_product(p);
                assert_true(agrees(&t));
            }
        }
    }
}

/* Several jobs and runs of scales, with shared scales; stretches of whole groups and within a
 * group; a rest that joins a stretch; activations with their own groups. */
TEST(few_rows_in_several_blocks) {
    static const struct {
        int64_t mkn[3], lines, depth, activation_depth;
    } shapes[] = {{{2, 64, 645}, 5, 16, 0}, {{2, 2208, 5}, 1, 96, 3}, {{3, 4256, 4}, 2, 2128, 0},
                  {{2, 2051, 9}, 1, 0, 0},  {{2, 2117, 3}, 0, 0, 0},  {{5, 128, 70}, 1, 64, 32}};
    EACH(kind, weights) {
        EACH(shape, shapes) {
            sample_product p = few_rows(kind->dtype, kind->layout, shape->mkn);
            p.n = kind->layout == DENSE && p.n < 64 ? 66 : p.n;
            p.a.group_lines = p.m % 2;
            p.a.group_depth = shape->activation_depth;
            p.b.group_lines = shape->lines;
            p.b.group_depth = shape->depth;
            p.layout = shape->lines == 2 ? TRANSPOSED : DENSE;
            sample_call t = begin_product(p);
            assert_true(agrees(&t));
        }
    }
}

static void fill_with_every_code(const dt_view *view) {
    for (int64_t i = 0; i < dt_view_count(view); i++) {
        ((uint8_t *)view->data)[i] = (uint8_t)(i % 257 % (1 << dt_format_of(view->dtype)->bits));
    }
}

/* Without scales and with the weights first; then with groups of scales. */
TEST(few_rows_meet_every_code) {
    static const dt_dtype dtypes[] = {DT_I8, DT_U8, DT_I4, DT_U4, DT_F4E2M1};
    EACH(dtype, dtypes) {
        for (int transposed = 0; transposed < 4; transposed += 3) {
            sample_call t = product(*dtype, DT_F16, transposed, LENGTHS(2, 65, 67, 2));
            fill_with_every_code(&t.call.in[0]);
            assert_true(agrees(&t));
        }
        sample_product p = few_rows(*dtype, TRANSPOSED, LENGTHS(4, 64, 20));
        p.b.group_depth = 16;
        sample_call t = begin_product(p);
        fill_with_every_code(&t.call.in[1]);
        assert_true(agrees(&t));
    }
}

/* An infinity where the last two steps overlap, in either factor, and as a scale. */
TEST(few_rows_with_special_values) {
    for (int input = 0; input < 2; input++) {
        sample_call t = begin_product(few_rows(DT_F8E5M2, TRANSPOSED, LENGTHS(2, 67, 40)));
        const dt_view *view = &t.call.in[input];
        const uint64_t infinity = bits_of(view->dtype, INFINITY);
        memcpy((char *)view->data + 63 * dt_size(view->dtype), &infinity, dt_size(view->dtype));
        assert_true(agrees(&t));
    }
    EACH(kind, weights) {
        for (int i = 0; i < 4; i++) {
            sample_product p = few_rows(kind->dtype, kind->layout, LENGTHS(2, 64, 64));
            p.a.group_depth = p.b.group_depth = i & 2 ? 32 : 0;
            p.b.scale_dtype = DT_F32;
            sample_call t = begin_product(p);
            memcpy(t.call.in[2 + i % 2].data, &(float){INFINITY}, sizeof(float));
            assert_true(agrees(&t));
        }
    }
}

/* The weights overflow f32 once they are scaled, but the results do not. */
TEST(few_rows_with_huge_scales) {
    EACH(kind, weights) {
        for (int64_t group = 0; group <= 32; group += 32) {
            sample_product p = few_rows(kind->dtype, kind->layout, LENGTHS(2, 64, 64));
            p.b.group_depth = group;
            p.b.scale_dtype = DT_F32;
            sample_call t = begin_product(p);
            static float tiny = 0x1p-100f, huge = 0x1p127f;
            t.call.in[2].data = &tiny;
            t.call.in[3].data = &huge;
            t.call.in[3].strides[0] = t.call.in[3].strides[1] = 0;
            assert_true(agrees(&t));
        }
    }
}

TEST(a_product_is_the_same_on_any_number_of_threads) {
    static const int64_t shapes[][4] = {{1, 1100, 400, 9}, {1, 2, 1500, 1100}, {900, 16, 16, 16}};
    EACH(shape, shapes) {
        sample_call t = begin_sample(DT_OP_MATMUL, DENSE);
        add_input(&t, DT_F32, SCALES, SHAPE((*shape)[0], (*shape)[1], (*shape)[2]));
        transpose_matrices(add_input(&t, DT_F32, SCALES, SHAPE((*shape)[2], (*shape)[3])));
        assert_true(add_outputs(&t));
        static float results[2][900 * 16 * 16];
        for (int threads = 1; threads <= 3; threads += 2) {
            backend()->set_threads(threads);
            t.call.out[0].data = results[threads / 2];
            assert_int_equal(backend()->run(&t.call, NULL), DT_OK);
        }
        assert_true(results[0][dt_view_count(&t.call.out[0]) - 1] > 0);
        assert_memory_equal(results[0], results[1], sizeof *results);
        end_sample(&t);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_tile_and_remainder),
        cmocka_unit_test(every_tile_of_dots_and_remainder),
        cmocka_unit_test(large_blocks_with_either_factor_transposed),
        cmocka_unit_test(large_blocks_that_are_cast),
        cmocka_unit_test(any_strides),
        cmocka_unit_test(broadcast_batches),
        cmocka_unit_test(panels_of_a_batch),
        cmocka_unit_test(an_infinity_stays_in_its_row),
        cmocka_unit_test(few_rows_of_each_count),
        cmocka_unit_test(few_rows_in_several_blocks),
        cmocka_unit_test(few_rows_meet_every_code),
        cmocka_unit_test(few_rows_with_special_values),
        cmocka_unit_test(few_rows_with_huge_scales),
        cmocka_unit_test(a_product_is_the_same_on_any_number_of_threads),
    };
    return open_backend(NULL) == DT_ERROR_DEVICE
               ? SKIPPED
               : cmocka_run_group_tests(tests, open_backend, NULL);
}
