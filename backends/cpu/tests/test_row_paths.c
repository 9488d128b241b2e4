/* Each way in which the plan takes rows to kernels, with lengths on both sides of every step of a
 * vector, and the rare paths of those kernels. DTCHECK_CPU_ISA picks the instruction set. */
#include "rows/plan.h"
#include "suite.h"

#include <dtcheck/compute.h>

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>

#define COUNT(array) (int)(sizeof(array) / sizeof *(array))

static const dt_op ops[] = {
    DT_OP_SUM,         DT_OP_MEAN,      DT_OP_PROD,           DT_OP_MAX,     DT_OP_MIN,
    DT_OP_ARGMAX,      DT_OP_ARGMIN,    DT_OP_CUMULATIVE_SUM, DT_OP_SOFTMAX, DT_OP_VAR,
    DT_OP_LOG_SOFTMAX, DT_OP_LOGSUMEXP, DT_OP_LAYER_NORM,     DT_OP_RMS_NORM};
static const dt_dtype dtypes[] = {DT_BOOL, DT_I8,     DT_U8,  DT_I16, DT_U16,  DT_I32,
                                  DT_U32,  DT_I64,    DT_U64, DT_F16, DT_BF16, DT_F32,
                                  DT_F64,  DT_F8E5M2, DT_C64, DT_C128};

enum { GUARD = 1 << 16, ROOM = 1 << 22 };

/* Moves a view so that it ends, or starts, at memory that may not be touched. A sanitizer does not
 * see masked loads and stores. */
static void move_to_guard(dt_view *view, int room, bool at_end) {
    static char *rooms[2];
    if (!rooms[room]) {
        char *memory = mmap(NULL, ROOM + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        assert_true(memory != MAP_FAILED);
        rooms[room] = memory + GUARD;
        assert_int_equal(mprotect(rooms[room], ROOM, PROT_READ | PROT_WRITE), 0);
    }
    const dt_span span = dt_view_span(view);
    const int64_t bytes = span.end - span.first;
    assert_true(bytes <= ROOM);
    char *start = rooms[room] + (at_end ? ROOM - bytes : 0);
    memcpy(start, (char *)view->data + span.first, bytes);
    view->data = start - span.first;
}

static void check(sample_call t) {
    static int calls;
    assert_true(add_outputs(&t));
    move_to_guard(&t.call.in[0], 0, ++calls % 5 > 0);
    move_to_guard(&t.call.out[0], 1, calls % 5 > 0);
    assert_int_equal(backend()->run(&t.call, NULL), DT_OK);
    assert_true(matches_reference(&t));
    end_sample(&t);
}

static void set(const sample_call *t, int64_t index, double value) {
    const dt_view *x = &t->call.in[0];
    char *element = (char *)x->data + index * dt_size(x->dtype);
    dt_call cast = dt_call_of(DT_OP_CAST);
    cast.dtype = x->dtype;
    cast.in[0] = dt_dense_view(&value, DT_F64, 0, NULL);
    cast.out[0] = dt_dense_view(element, x->dtype, 0, NULL);
    assert_int_equal(backend()->run(&cast, NULL), DT_OK);
}

static sample_call along(dt_op op, int axis, layout layout, dt_dtype dtype, filling filling,
                         int rank, const int64_t *shape) {
    sample_call t = begin_sample(op, layout == TRANSPOSED ? DENSE : layout);
    t.call.axis = axis;
    add_input_in(&t, layout, dtype, filling, rank, shape);
    add_norm_inputs(&t);
    return t;
}

/* On inputs that tell a wrong result: any bits where it is exact, and else whole numbers. A product
 * has no zero, which would hide its other factors. Returns false if the call does not exist. */
static bool check_if_taken(dt_op op, int axis, layout layout, dt_dtype dtype, int rank,
                           const int64_t *shape) {
    const dt_operation *operation = dt_operation_of(op);
    dt_call probe = dt_call_of(op);
    for (int input = 0; input < operation->inputs; input++) {
        probe.in[input].dtype = input == dt_input_with_role(op, DT_ROLE_EPSILON) ? DT_F64 : dtype;
    }
    if (backend()->supports(&probe, NULL) != DT_OK) {
        return false;
    }
    const bool wraps = operation->gives == DT_GIVES_SUM && dt_is(dtype, DT_INTEGERS);
    const bool any_bits = wraps || (operation->accuracy.kind == DT_ACCURACY_EXACT &&
                                    (!dt_is(dtype, DT_FLOATS) || random_bits() % 4 == 0));
    const filling values = any_bits ? HARD_VALUES
                           : op == DT_OP_PROD || op == DT_OP_MAX || op == DT_OP_ARGMIN
                               ? SCALES
                               : SMALL_INTEGERS;
    sample_call t = along(op, axis, layout, dtype, values, rank, shape);
    const dt_span span = dt_view_span(&t.call.in[0]);
    const int size = dt_size(dtype);
    for (int64_t at = span.first; op == DT_OP_PROD && at < span.end; at += size) {
        if (dt_is(dtype, DT_FLOATS)) {
            set(&t, at / size, (double[]){1, -1, 1, -1, 1, -1, 2, 0.5}[random_bits() % 8]);
        } else {
            ((uint8_t *)t.call.in[0].data)[at] |= 1;
        }
    }
    check(t);
    return true;
}

/* Each operation, with the next dtype that it takes. */
static void check_ops(int axis, layout layout, int rank, const int64_t *shape) {
    static int turn;
    for (int i = 0; i < COUNT(ops); i++) {
        if (axis == DT_NO_AXIS && dt_operation_of(ops[i])->form != DT_FORM_REDUCE) {
            continue;
        }
        for (int tries = 1;; tries++) {
            turn += 7;
            if (check_if_taken(ops[i], axis, layout, dtypes[turn % COUNT(dtypes)], rank, shape)) {
                break;
            }
            assert_true(tries < COUNT(dtypes));
        }
    }
}

/* A line has four steps, single ones, and part of one, in every vector of up to 64 bytes. */
TEST(every_kernel_in_both_directions) {
    for (int i = 0; i < COUNT(ops) * COUNT(dtypes); i++) {
        const dt_op op = ops[i / COUNT(dtypes)];
        const dt_dtype dtype = dtypes[i % COUNT(dtypes)];
        const int64_t count =
            (dt_size(dtype) < 4 ? 352 / dt_size(dtype) : 88) + 1 + (int64_t)(random_bits() % 15);
        check_if_taken(op, 1, DENSE, dtype, SHAPE(2, count + 512 / dt_size(dtype)));
        check_if_taken(op, 1, TRANSPOSED, dtype, SHAPE(count, 3));
    }
}

TEST(lines_of_every_short_length) {
    for (int64_t count = 1; count <= 66; count++) {
        check_ops(1, DENSE, SHAPE(2, count));
        check_ops(1, TRANSPOSED, SHAPE(count, 2));
    }
}

TEST(short_searches_of_every_dtype) {
    for (dt_dtype dtype = DT_NO_DTYPE + 1; dtype < DT_DTYPE_END; dtype++) {
        check_if_taken(DT_OP_ARGMAX, DT_NO_AXIS, DENSE, dtype, SHAPE(7, 9));
        check_if_taken(DT_OP_ARGMIN, 2, DENSE, dtype, SHAPE(2, 3, 5));
        check_if_taken(DT_OP_ARGMIN, 1, DENSE, dtype, SHAPE(17, 70));
    }
}

TEST(short_rows_are_transposed) {
    check_ops(1, DENSE, SHAPE(CPU_GROUP_ROWS + 70, 3));
    check_ops(1, DENSE, SHAPE(37, 8));
    check_ops(1, DENSE, SHAPE(CPU_GRANULE, 4)); /* whose totals are written in place */
    assert_true(check_if_taken(DT_OP_PROD, 1, DENSE, DT_I64, SHAPE(20, 11))); /* too long */
    check_ops(1, REVERSED, SHAPE(17, 19));
}

TEST(totals_go_from_block_to_block) {
    for (int turn = 0; turn < 2; turn++) {
        check_ops(1, TRANSPOSED, SHAPE(35, CPU_MOST_LINES + 3));
        check_ops(1, SPACED, SHAPE(1, CPU_GROUP_ELEMENTS + 70));
    }
}

TEST(the_lines_of_a_few_columns_are_joined) {
    check_ops(0, DENSE, SHAPE(1031, 2));
    check_ops(0, DENSE, SHAPE(700, 3));
    check_ops(1, DENSE, SHAPE(2, 150, 15));
}

TEST(groups_span_short_runs_of_rows) {
    check_ops(1, DENSE, SHAPE(30, 5, 3));
    check_ops(1, DENSE, SHAPE(400, 2, 3));
    check_ops(1, REVERSED, SHAPE(3, 63, 2));
    check_ops(2, TRANSPOSED, SHAPE(3, 2, 5, 4));
    check_ops(2, PADDED_ROWS, SHAPE(30, 2, 7));
}

TEST(all_axes_of_a_view) {
    check_ops(DT_NO_AXIS, PADDED_ROWS, SHAPE(3, 300));
    check_ops(DT_NO_AXIS, PADDED_ROWS, SHAPE(50, 90));
    check_ops(DT_NO_AXIS, TRANSPOSED, SHAPE(50, 90));
    check_ops(DT_NO_AXIS, REVERSED, SHAPE(5, 9));
}

/* Two equal extremes, both in one run or block or piece, or far apart. */
TEST(a_long_search_finds_the_first_of_equals) {
    static const dt_dtype kinds[] = {DT_BOOL, DT_I16, DT_BF16, DT_F32, DT_F64};
    static const double pairs[][2] = {{1, 1}, {-0.0, 0}, {NAN, -NAN}};
    for (int i = 0; i < COUNT(kinds) * COUNT(pairs); i++) {
        const dt_dtype dtype = kinds[i / COUNT(pairs)];
        const double *pair = pairs[dt_is(dtype, DT_FLOATS) ? i % COUNT(pairs) : 0];
        const int64_t length = i % 3 == 1 ? CPU_LONG_GROUP + 9 : CPU_LONGEST_BLOCK + 7001;
        sample_call t = along(DT_OP_ARGMAX, 0, DENSE, dtype, ZEROS, SHAPE(length));
        if (pair[0] == 0) {
            memset(t.call.in[0].data, 0xbf, length * dt_size(dtype)); /* negative */
        }
        const int64_t first = i % 2 ? length - 3 : (int64_t)(random_bits() % 60000);
        set(&t, first, pair[0]);
        set(&t, length - 1, pair[1]);
        assert_true(add_outputs(&t));
        assert_int_equal(backend()->run(&t.call, NULL), DT_OK);
        assert_int_equal(*(int64_t *)t.call.out[0].data, first);
        end_sample(&t);
    }
}

/* One element of 150 differs from the others, in each row and so in each column. */
TEST(extremes_of_zeros_infinities_and_nans) {
    static const double cases[][2] = {
        {0, -0.0}, {-0.0, 0}, {1, NAN}, {-1, -NAN}, {-INFINITY, INFINITY}};
    for (int i = 0; i < 4 * 4 * COUNT(cases); i++) {
        const double *values = cases[i / 16];
        const bool across = i / 4 % 2;
        sample_call t = along(i / 8 % 2 ? DT_OP_MAX : DT_OP_MIN, !across, DENSE, dtypes[9 + i % 4],
                              ZEROS, SHAPE(across ? 150 : 1, across ? 1 : 150));
        for (int at = 0; at < 150; at++) {
            set(&t, at, values[at == (i * 37) % 150]);
        }
        if (across) {
            t.call.in[0].shape[0] = 75;
            t.call.in[0].shape[1] = t.call.in[0].strides[0] = 2;
        }
        check(t);
    }
}

TEST(sums_of_8_bit_floats_that_are_not_finite) {
    static const double specials[][2] = {
        {INFINITY, 1}, {-INFINITY, -INFINITY}, {INFINITY, -INFINITY}, {NAN, 1}};
    for (int i = 0; i < 2 * COUNT(specials); i++) {
        sample_call t = along(DT_OP_SUM, 1, DENSE, i % 2 ? DT_F8E5M2 : DT_F8E4M3FN, SMALL_INTEGERS,
                              SHAPE(3, 300));
        set(&t, 300 + 41 * i, specials[i / 2][0]);
        set(&t, 599, specials[i / 2][1]);
        check(t);
    }
}

/* Partial sums are narrow, and signed elements have a bias. */
TEST(sums_of_the_extreme_integers) {
    for (int i = 0; i < 12; i++) {
        const int64_t rows = i % 2 ? 2 * CPU_MOST_LINES + 1 : CPU_LONGEST_BLOCK + 1,
                      columns = i % 2 ? 35 : 1;
        sample_call t = along(DT_OP_SUM, 0, DENSE, dtypes[1 + i / 2], ZEROS, SHAPE(rows, columns));
        const bool is_signed = i / 2 % 2 == 0;
        memset(t.call.in[0].data, is_signed ? 0x7f : 0xff, dt_view_span(&t.call.in[0]).end);
        check(t);
    }
}

/* In one block, whose totals stay f32, and in two. */
TEST(a_column_of_a_product_leaves_the_range_and_returns) {
    enum { COLUMNS = 70 };
    for (int i = 0; i < 4; i++) {
        const int lines = i % 2 ? CPU_MOST_LINES + 4 : 4;
        sample_call t =
            along(DT_OP_PROD, 0, DENSE, i / 2 ? DT_BF16 : DT_F32, ZEROS, SHAPE(lines, COLUMNS));
        for (int at = 0; at < lines * COLUMNS; at++) {
            const int column = at % COLUMNS, to_end = lines - at / COLUMNS;
            const int power = column == 17 ? 90 : column == COLUMNS - 1 ? -90 : 1;
            set(&t, at, ldexp(1, to_end > 4 ? 0 : to_end > 2 ? power : -power));
        }
        assert_true(add_outputs(&t));
        assert_int_equal(backend()->run(&t.call, NULL), DT_OK);
        const dt_view *out = &t.call.out[0];
        for (int column = 0; column < COLUMNS; column++) {
            assert_true(
                dt_to_double(out->dtype, (char *)out->data + column * dt_size(out->dtype)) == 1);
        }
        end_sample(&t);
    }
}

TEST(any_byte_of_bool_but_zero_is_true) {
    for (int i = 0; i < 2 * 8; i++) {
        sample_call t = along(ops[i / 2], i % 2, DENSE, DT_BOOL, ZEROS, SHAPE(40, 70));
        for (int at = 0; at < 40 * 70; at++) {
            ((uint8_t *)t.call.in[0].data)[at] = (uint8_t)(random_bits() % 61 * 4);
        }
        check(t);
    }
}

/* The first few elements decide both rows, one, or neither. */
TEST(the_extremes_of_bool_may_be_decided_early) {
    for (int i = 0; i < 6; i++) {
        sample_call t =
            along(i % 2 ? DT_OP_MIN : DT_OP_MAX, 1, DENSE, DT_BOOL, ZEROS, SHAPE(2, 600));
        memset(t.call.in[0].data, i % 2 ? 2 : 0, 1200);
        set(&t, i / 2 > 0 ? 5 : 500, i % 2 == 0);
        set(&t, 600 + (i / 2 > 1 ? 63 : 64), i % 2 == 0);
        check(t);
    }
}

TEST(a_few_long_columns_are_the_same_on_any_number_of_threads) {
    static const dt_op some[] = {DT_OP_SUM, DT_OP_MIN, DT_OP_ARGMAX, DT_OP_LOG_SOFTMAX};
    for (int i = 0; i < COUNT(some); i++) {
        const int64_t rows =
            some[i] == DT_OP_ARGMAX ? CPU_LONG_GROUP + 77 : CPU_LONG_GROUP / 2 + 77;
        sample_call t = along(some[i], 0, DENSE, DT_F64, SCALES, SHAPE(rows, 2));
        set(&t, 2 * rows - 1, 30);
        set(&t, rows & -2, -30);
        assert_same_on_any_threads(t, some[i] != DT_OP_SUM);
    }
    sample_call t = along(DT_OP_SUM, 0, DENSE, DT_C64, SMALL_INTEGERS, SHAPE(CPU_LONG_GROUP + 5));
    assert_same_on_any_threads(t, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_in_both_directions),
        cmocka_unit_test(lines_of_every_short_length),
        cmocka_unit_test(short_searches_of_every_dtype),
        cmocka_unit_test(short_rows_are_transposed),
        cmocka_unit_test(totals_go_from_block_to_block),
        cmocka_unit_test(the_lines_of_a_few_columns_are_joined),
        cmocka_unit_test(groups_span_short_runs_of_rows),
        cmocka_unit_test(all_axes_of_a_view),
        cmocka_unit_test(a_long_search_finds_the_first_of_equals),
        cmocka_unit_test(extremes_of_zeros_infinities_and_nans),
        cmocka_unit_test(sums_of_8_bit_floats_that_are_not_finite),
        cmocka_unit_test(sums_of_the_extreme_integers),
        cmocka_unit_test(a_column_of_a_product_leaves_the_range_and_returns),
        cmocka_unit_test(any_byte_of_bool_but_zero_is_true),
        cmocka_unit_test(the_extremes_of_bool_may_be_decided_early),
    };
    if (open_backend(NULL) == DT_ERROR_DEVICE) {
        return SKIPPED;
    }
    /* Threads work alike on every instruction set, so they are tested on the default one. */
    const struct CMUnitTest threads[] = {
        cmocka_unit_test(a_few_long_columns_are_the_same_on_any_number_of_threads),
    };
    return cmocka_run_group_tests(tests, open_backend, NULL) ||
           (!getenv("DTCHECK_CPU_ISA") && cmocka_run_group_tests(threads, open_backend, NULL));
}
