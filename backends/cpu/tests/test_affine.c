/* Quantization by the kernels that keep a group's scale in a register, and packing in place. */
#include "suite.h"
#include "threads.h"

#include <dtcheck/compute.h>

#include <math.h>

#define COUNT(array) (int)(sizeof(array) / sizeof *(array))

static void check(sample_call t) {
    assert_true(agrees(&t));
}

/* Rows of groups. A block of 0 is a scale for each row, and one of -1 for the tensor. */
typedef struct grouping {
    int64_t rows, length, block;
    layout layout;
} grouping;

/* The ends of the range, and its middle. */
static void fill_zero_points(const dt_view *view, dt_dtype codes) {
    const int32_t count = 1 << dt_format_of(codes)->bits;
    const int32_t least = dt_is(dt_format_of(codes)->part, DT_KIND_SIGNED) ? -count / 2 : 0;
    const int32_t choices[] = {least, least + count / 2, least + count / 2 + 1, least + count - 1};
    for (int64_t i = 0; i < dt_view_count(view) && !dt_is(codes, DT_FLOATS); i++) {
        ((int32_t *)view->data)[i] = choices[random_bits() % COUNT(choices)];
    }
}

static sample_call affine(bool quantizes, dt_dtype real, dt_dtype codes, dt_dtype scale,
                          grouping g) {
    const dt_op op = g.block > 0 ? (quantizes ? DT_OP_QUANTIZE_BLOCKED : DT_OP_DEQUANTIZE_BLOCKED)
                                 : (quantizes ? DT_OP_QUANTIZE : DT_OP_DEQUANTIZE);
    const int rank = g.block > 0 ? 2 : g.block == 0;
    const int64_t groups[] = {g.rows, g.block > 0 ? (g.length + g.block - 1) / g.block : 1};
    sample_call t = begin_sample(op, DENSE);
    t.call.dtype = quantizes ? codes : real;
    t.call.axis = rank > 0 ? rank - 1 : DT_NO_AXIS;
    t.call.block_size = g.block > 0 ? g.block : 0;
    add_input_in(&t, g.layout, quantizes ? real : codes, HARD_VALUES, SHAPE(g.rows, g.length));
    add_input_in(&t, g.layout, scale, SCALES, rank, groups);
    fill_zero_points(add_input_in(&t, DENSE, DT_I32, ZEROS, rank, groups), codes);
    return t;
}

static const dt_dtype reals[] = {DT_F32, DT_F16, DT_BF16};

TEST(every_code_in_short_and_long_groups) {
    static const grouping groupings[] = {
        {3, 112, 16, DENSE}, {3, 96, 32, OFFSET}, {4, 83, 0, DENSE}, {1, 333, -1, OFFSET}};
    int turn = 0;
    for (dt_dtype codes = DT_NO_DTYPE + 1; codes < DT_DTYPE_END; codes++) {
        for (int i = 0; dt_op_has_codes(DT_OP_QUANTIZE, codes) && i < 3 * COUNT(groupings); i++) {
            const dt_dtype scale = reals[turn++ % 5 % 3];
            check(affine(true, reals[i % 3], codes, scale, groupings[i / 3]));
            check(affine(false, reals[i % 3], codes, scale, groupings[i / 3]));
        }
    }
}

/* Several pieces, of groups and within one; a short last block; several sheets; any strides. */
TEST(pieces_and_layouts) {
    static const grouping groupings[] = {{1, 6500, -1, SPACED},     {2, 3200, 16, DENSE},
                                         {65, 100, 0, REVERSED},    {3, 300, 32, DENSE},
                                         {2, 4500, 0, PADDED_ROWS}, {3, 320, 64, PADDED_ROWS},
                                         {9, 96, 32, SPACED},       {3, 320, 32, TRANSPOSED}};
    for (int i = 0; i < 2 * COUNT(groupings); i++) {
        check(affine(i % 2, reals[1 + i / 2 % 2], DT_QINT8, reals[i / 2 % 3], groupings[i / 2]));
    }
    check(affine(true, DT_F32, DT_QUINT8, DT_F32, (grouping){1, 33000, -1, DENSE}));
    check(affine(false, DT_F32, DT_I4, DT_F32, (grouping){330, 100, 0, DENSE}));
}

/* Quotients within a few ulp of a tie between two codes, under scales of any size. */
TEST(quotients_beside_ties) {
    enum { ROWS = 64, LENGTH = 65 };
    static const dt_dtype codes[] = {DT_QINT8, DT_I16, DT_F8E4M3FN};
    for (int i = 0; i < COUNT(codes); i++) {
        sample_call t = affine(true, DT_F32, codes[i], DT_F32, (grouping){ROWS, LENGTH, 0, DENSE});
        float *x = t.call.in[0].data, *scales = t.call.in[1].data;
        for (int row = 0; row < ROWS; row++) {
            const int exponent = row % 2 ? row * 4 - 150 : row - 55;
            scales[row] = ldexpf((float)(random_bits() % 0x800000 + 0x800000), exponent - 1);
            for (int j = 0; j < LENGTH; j++) {
                const double tie = (double)(random_bits() % (codes[i] == DT_I16 ? 9000 : 16)) + 0.5;
                const float near = (float)(tie * scales[row]) * (j % 2 ? 1 : -1);
                *x++ = j % 3 == 0 ? near : nextafterf(near, j % 3 == 1 ? 0 : near * 2);
            }
        }
        check(t);
    }
}

TEST(groups_on_threads) {
    const int64_t rows = 2 * CPU_BYTES_PER_THREAD / (4 + 2) / 4100 + 1;
    sample_call t = affine(false, DT_F32, DT_I16, DT_F16, (grouping){rows, 4100, 0, DENSE});
    assert_true(add_outputs(&t));
    assert_int_equal(backend()->run(&t.call, NULL), DT_OK);
    const int16_t *codes = t.call.in[0].data;
    const float *y = t.call.out[0].data;
    int64_t wrong = 0;
    for (int64_t row = 0; row < rows; row++) {
        const double scale = dt_to_double(DT_F16, (const uint16_t *)t.call.in[1].data + row);
        const int32_t zero_point = ((const int32_t *)t.call.in[2].data)[row];
        for (int64_t i = row * 4100; i < (row + 1) * 4100; i++) {
            wrong += y[i] != (float)((codes[i] - zero_point) * scale);
        }
    }
    assert_int_equal(wrong, 0);
    end_sample(&t);
}

TEST(packing_whole_blocks_and_a_rest) {
    static const dt_dtype dtypes[] = {DT_I2, DT_U4, DT_F6E2M3};
    for (int i = 0; i < 2 * COUNT(dtypes); i++) {
        const int64_t count = i % 2 ? 4096 + 64 : 4096 + 71;
        sample_call t = begin_sample(DT_OP_PACK, OFFSET);
        add_input_in(&t, OFFSET, dtypes[i / 2], HARD_VALUES, SHAPE(count));
        check(t);
        t = begin_sample(DT_OP_UNPACK, OFFSET);
        add_input_in(&t, OFFSET, DT_U8, HARD_VALUES,
                     SHAPE((count * dt_format_of(dtypes[i / 2])->bits + 7) / 8));
        t.call.dtype = dtypes[i / 2];
        t.call.count = count;
        check(t);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_code_in_short_and_long_groups),
        cmocka_unit_test(pieces_and_layouts),
        cmocka_unit_test(quotients_beside_ties),
        cmocka_unit_test(groups_on_threads),
        cmocka_unit_test(packing_whole_blocks_and_a_rest),
    };
    return open_backend(NULL) == DT_ERROR_DEVICE
               ? SKIPPED
               : cmocka_run_group_tests(tests, open_backend, NULL);
}
