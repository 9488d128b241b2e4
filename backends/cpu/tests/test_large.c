/* The paths that only large calls take: threads, streaming stores, tiles and long rows. */
#include "sample_product.h"
#include "suite.h"
#include "threads.h"

#include <fenv.h>
#include <string.h>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

static void check(sample_call t) {
    assert_true(agrees(&t));
}

TEST(lengths_around_each_thread_threshold) {
    for (int threads = 2; threads <= 3; threads++) {
        int64_t length = threads * CPU_BYTES_PER_THREAD / (4 + 2);
        for (int extra = -1; extra <= 1; extra++) {
            check(sample_of(DT_OP_CAST, extra ? OFFSET : DENSE, DT_F32, DT_BF16, HARD_VALUES,
                            SHAPE(length + extra)));
        }
    }
}

TEST(lengths_around_the_streaming_threshold) {
    int64_t length = CPU_STREAMING_BYTES / (8 + 8);
    check(sample_of(DT_OP_CAST, DENSE, DT_I64, DT_F64, HARD_VALUES, SHAPE(length - 1)));
    check(sample_of(DT_OP_CAST, DENSE, DT_I64, DT_F64, HARD_VALUES, SHAPE(length)));
}

/* Rows start at every alignment; a c128 that is half an element off never starts a line. */
TEST(streaming_to_awkward_addresses) {
    int64_t length = CPU_STREAMING_BYTES / 16;
    check(sample_of(DT_OP_CAST, PADDED_ROWS, DT_U8, DT_C128, HARD_VALUES,
                    SHAPE(length / 9000 + 1, 9000)));
    check(sample_of(DT_OP_CAST, OFFSET, DT_U8, DT_C128, HARD_VALUES, SHAPE(length + 5)));
}

/* A broadcast row is read again after the blocks that were fetched, and a column is constant. */
TEST(inputs_that_are_fetched_ahead) {
    enum { WIDTH = 4096, HEIGHT = CPU_STREAMING_BYTES / (16 + 16) / WIDTH + 1 };
    backend()->set_threads(1);
    for (int is_column = 0; is_column < 2; is_column++) {
        sample_call t = begin_sample(DT_OP_SUBTRACT, DENSE);
        add_input(&t, DT_C128, ZEROS, SHAPE(HEIGHT, WIDTH + is_column));
        add_input(&t, DT_F32, HARD_VALUES, SHAPE(is_column ? HEIGHT : 1, is_column ? 1 : WIDTH));
        check(t);
    }
    assert_right_in_place(sample_of(DT_OP_NEGATIVE, DENSE, DT_I64, DT_NO_DTYPE, HARD_VALUES,
                                    SHAPE(CPU_STREAMING_BYTES / 16 + 3)));
    backend()->set_threads(3);
}

TEST(an_operand_that_lies_across_the_rows) {
    for (int64_t width = 127; width <= 193; width += 33) {
        check(sample_of(DT_OP_CAST, SPACED, DT_F32, DT_F16, HARD_VALUES, SHAPE(70, width)));
        check(
            sample_of(DT_OP_ADD, REVERSED, DT_F16, DT_NO_DTYPE, HARD_VALUES, SHAPE(70, width + 1)));
    }
}

TEST(in_place) {
    for (dt_dtype dtype = DT_BOOL; dtype <= DT_C128; dtype++) {
        dt_op op = dtype == DT_BOOL ? DT_OP_LOGICAL_XOR : DT_OP_SUBTRACT;
        sample_call t = sample_of(op, DENSE, dtype, DT_NO_DTYPE, HARD_VALUES,
                                  SHAPE(dtype == DT_F32 ? 300001 : 5001));
        assert_right_in_place(t);
    }
}

TEST(reductions_on_threads) {
    for (int32_t axis = -1; axis < 2; axis++) {
        sample_call t =
            sample_of(DT_OP_SUM, DENSE, DT_F64, DT_NO_DTYPE, SMALL_INTEGERS, SHAPE(301, 1031));
        t.call.axis = axis < 0 ? DT_NO_AXIS : axis;
        check(t);
    }
    check(sample_of(DT_OP_MIN, OFFSET, DT_I64, DT_NO_DTYPE, HARD_VALUES, SHAPE(300007)));
    check(sample_of(DT_OP_MAX, DENSE, DT_F16, DT_NO_DTYPE, SCALES, SHAPE(300007)));
}

/* The partial sums are 32 bits wide, which the longest block just fits. */
TEST(a_long_sum_of_the_greatest_integers) {
    sample_call t = sample_of(DT_OP_SUM, DENSE, DT_U16, DT_NO_DTYPE, ZEROS, SHAPE(200000));
    memset(t.call.in[0].data, 0xff, 2 * 200000);
    check(t);
}

TEST(a_sum_is_the_same_on_any_number_of_threads) {
    sample_call t = sample_of(DT_OP_SUM, DENSE, DT_F64, DT_NO_DTYPE, SCALES, SHAPE(500009));
    assert_true(add_outputs(&t));
    double sums[3];
    for (int threads = 1; threads <= 3; threads++) {
        backend()->set_threads(threads);
        t.call.out[0].data = &sums[threads - 1];
        assert_int_equal(backend()->run(&t.call, NULL), DT_OK);
    }
    assert_true(sums[0] > 0 && sums[0] == sums[1] && sums[0] == sums[2]);
    end_sample(&t);
}

TEST(products_of_several_tiles_on_threads) {
    static const dt_dtype dtypes[] = {DT_BF16, DT_I8};
    for (int i = 0; i < 2; i++) {
        sample_call t = begin_sample(DT_OP_MATMUL, DENSE);
        add_input(&t, dtypes[i], SMALL_INTEGERS, SHAPE(517, 8));
        add_input(&t, dtypes[i], SMALL_INTEGERS, SHAPE(8, 521));
        check(t);
    }
}

TEST(scaled_products_on_threads) {
    const sample_product products[] = {
        /* MX; blocks of 128; integers by row; weights in groups, in either order */
        {{DT_F8E4M3FN, DT_F8E8M0, 1, 32, DENSE},
         {DT_F4E2M1, DT_F8E8M0, 1, 32, DENSE},
         520,
         64,
         65,
         DT_BF16,
         DENSE},
        {{DT_F8E5M2, DT_F32, 1, 128, DENSE},
         {DT_F8E5M2, DT_F32, 128, 128, DENSE},
         64,
         640,
         128,
         DT_BF16,
         DENSE},
        {{DT_U8, DT_F32, 1, 0, DENSE},
         {DT_I8, DT_F32, 1, 0, DENSE},
         65,
         64,
         520,
         DT_F32,
         TRANSPOSED},
        {{DT_BF16, DT_F32, 0, 0, DENSE},
         {DT_I4, DT_BF16, 1, 128, TRANSPOSED},
         1,
         1024,
         2100,
         DT_BF16,
         DENSE},
        {{DT_F16, DT_F32, 0, 0, DENSE},
         {DT_I8, DT_F16, 1, 32, DENSE},
         1,
         512,
         4200,
         DT_F16,
         DENSE}};
    for (size_t i = 0; i < sizeof products / sizeof *products; i++) {
        check(begin_product(products[i]));
    }
}

/* Only the last job meets the subnormal, after the others have written their tiles. */
TEST(a_product_that_changes_its_method_late) {
    sample_call t = begin_product(
        (sample_product){.a.dtype = DT_BF16, .b.dtype = DT_BF16, .m = 1100, .k = 32, .n = 64});
    uint16_t *last_row = (uint16_t *)t.call.in[0].data + 1099 * 32;
    memset(last_row, 0, 32 * sizeof *last_row);
    last_row[5] = 3;
    check(t);
}

/* The sum of these integers is past 2^31. */
TEST(a_long_scaled_product_of_the_least_integers) {
    enum { K = 140000 };
    for (int64_t side = 1; side <= 7; side += 6) {
        sample_call t = begin_product((sample_product){{DT_I8, DT_F8E8M0, 0, 0, DENSE},
                                                       {DT_I8, DT_F8E8M0, 0, 0, DENSE},
                                                       side,
                                                       K,
                                                       side,
                                                       DT_F32,
                                                       DENSE});
        memset(t.call.in[0].data, 0x80, side * K);
        memset(t.call.in[1].data, 0x80, side * K);
        check(t);
    }
}

TEST(a_product_is_the_same_on_any_number_of_threads) {
    enum { M = 1100, K = 2048, N = 8 };
    for (int64_t n = 1; n <= N; n += N - 1) {
        sample_call t = begin_sample(DT_OP_SCALED_MATMUL, DENSE);
        t.call.dtype = DT_F32;
        add_input(&t, DT_BF16, SCALES, SHAPE(M, K));
        add_input(&t, DT_F8E4M3FN, SCALES, SHAPE(K, n));
        add_input(&t, DT_F32, SCALES, SHAPE(M, K / 128));
        add_input(&t, DT_F32, SCALES, 0, NULL);
        assert_true(add_outputs(&t));
        static float results[3][M * N];
        for (int threads = 1; threads <= 3; threads++) {
            backend()->set_threads(threads);
            t.call.out[0].data = results[threads - 1];
            assert_int_equal(backend()->run(&t.call, NULL), DT_OK);
        }
        assert_true(results[0][M * n - 1] > 0);
        assert_memory_equal(results[0], results[1], sizeof *results);
        assert_memory_equal(results[0], results[2], sizeof *results);
        end_sample(&t);
    }
}

TEST(block_formats_and_packing_on_threads) {
    for (int32_t axis = 0; axis < 2; axis++) {
        sample_call t =
            sample_of(DT_OP_MX_QUANTIZE, DENSE, DT_F32, DT_F4E2M1, SCALES, SHAPE(257, 2080));
        t.call.axis = axis;
        check(t);
    }
    check(sample_of(DT_OP_PACK, DENSE, DT_F6E2M3, DT_NO_DTYPE, HARD_VALUES,
                    SHAPE(CPU_BYTES_PER_THREAD + 3)));
}

TEST(blocks_where_no_axis_is_spare) {
    sample_call t = sample_of(DT_OP_MX_QUANTIZE, DENSE, DT_F16, DT_I8, SCALES,
                              SHAPE(2, 100, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 3));
    t.call.axis = 1;
    check(t);
}

/* Sets, or with 0 clears, the chip's flushing of subnormals. Returns what it was. */
static uint64_t swap_flushing(uint64_t wanted) {
#if defined(__x86_64__)
    const unsigned bits = 0x8040, mode = _mm_getcsr();
    _mm_setcsr((mode & ~bits) | (wanted ? bits : 0));
    return mode & bits;
#elif defined(__aarch64__)
    uint64_t bits = 1 << 24, mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    __asm__ volatile("msr fpcr, %0" : : "r"((mode & ~bits) | (wanted ? bits : 0)));
    return mode & bits;
#else
    return wanted;
#endif
}

/* Of this thread, and of the pool that the backend shares with it. */
static void set_every_mode(int rounding, bool flushes) {
#if defined(_OPENMP)
#pragma omp parallel num_threads(3)
#endif
    {
        fesetround(rounding);
        swap_flushing(flushes);
    }
}

TEST(the_callers_mode_is_neither_used_nor_lost) {
    sample_call samples[] = {sample_of(DT_OP_CAST, DENSE, DT_F64, DT_F32, HARD_VALUES, SHAPE(1000)),
                             sample_of(DT_OP_MULTIPLY, DENSE, DT_F32, DT_NO_DTYPE, HARD_VALUES,
                                       SHAPE(CPU_BYTES_PER_THREAD / 4)),
                             quantize_sample(1000)};
    for (sample_call *t = samples; t < samples + 3; t++) {
        assert_true(add_outputs(t));
        set_every_mode(FE_UPWARD, true);
        dt_status status = backend()->run(&t->call, NULL);
        volatile float one = 1, sum = one + 0x1p-30f;
        bool kept = sum > 1 && swap_flushing(true);
        set_every_mode(FE_TONEAREST, false);
        assert_int_equal(status, DT_OK);
        assert_true(kept);
        assert_true(matches_reference(t));
        end_sample(t);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lengths_around_each_thread_threshold),
        cmocka_unit_test(lengths_around_the_streaming_threshold),
        cmocka_unit_test(streaming_to_awkward_addresses),
        cmocka_unit_test(inputs_that_are_fetched_ahead),
        cmocka_unit_test(an_operand_that_lies_across_the_rows),
        cmocka_unit_test(in_place),
        cmocka_unit_test(reductions_on_threads),
        cmocka_unit_test(a_long_sum_of_the_greatest_integers),
        cmocka_unit_test(a_sum_is_the_same_on_any_number_of_threads),
        cmocka_unit_test(products_of_several_tiles_on_threads),
        cmocka_unit_test(scaled_products_on_threads),
        cmocka_unit_test(a_product_that_changes_its_method_late),
        cmocka_unit_test(a_long_scaled_product_of_the_least_integers),
        cmocka_unit_test(a_product_is_the_same_on_any_number_of_threads),
        cmocka_unit_test(block_formats_and_packing_on_threads),
        cmocka_unit_test(blocks_where_no_axis_is_spare),
        cmocka_unit_test(the_callers_mode_is_neither_used_nor_lost),
    };
    return cmocka_run_group_tests(tests, open_backend, NULL);
}
