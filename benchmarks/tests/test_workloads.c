#include "copy.h"
#include "data.h"
#include "layouts.h"
#include "long_rows.h"
#include "products.h"
#include "verify.h"

#include <dtcheck/compute.h>

#include <math.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static bench_kernel named(const char *id) {
    bench_kernel kernel = {0};
    while (bench_next_kernel(&kernel) && strcmp(kernel.id, id) != 0) {
    }
    assert_string_equal(kernel.id, id);
    return kernel;
}

/* Each operand has a block of its own, so that a sanitizer sees a window that strays. */
static dt_call computed_by(bench_kernel kernel, int64_t elements, const dt_rules *rules) {
    dt_call call;
    assert_int_equal(bench_describe(&kernel, elements, &call, NULL), DT_OK);
    for (int i = 0; i < DT_MAX_INPUTS + DT_MAX_OUTPUTS; i++) {
        dt_view *view = i < DT_MAX_INPUTS ? &call.in[i] : &call.out[i - DT_MAX_INPUTS];
        int64_t bytes = bench_view_bytes(view);
        if (bytes > 0 && !view->flags) {
            view->data = malloc(bytes);
        }
    }
    bench_fill(&call);
    assert_int_equal(dt_compute(&call, rules, NULL), DT_OK);
    return call;
}

static dt_call computed(const char *id, int64_t elements, const dt_rules *rules) {
    return computed_by(named(id), elements, rules);
}

/* Verifies the call, and frees it. */
static dt_status verdict(dt_call call) {
    dt_status status = bench_verify(&call, NULL, NULL);
    for (int i = 0; i < DT_MAX_INPUTS; i++) {
        free(call.in[i].flags ? NULL : call.in[i].data);
    }
    free(call.out[0].data);
    free(call.out[1].data);
    return status;
}

static dt_status verdict_under(const char *id, dt_rule rule, int value) {
    dt_rules rules = {0};
    rules.value[rule] = value;
    return verdict(computed(id, 8192, &rules));
}

/* Moves the last 32 bits of the output, an f32, by so many ulp. */
static dt_status verdict_off_by(const char *id, int64_t elements, uint32_t ulp) {
    dt_call call = computed(id, elements, NULL);
    ((uint32_t *)call.out[0].data)[bench_view_bytes(&call.out[0]) / 4 - 1] += ulp;
    return verdict(call);
}

static void every_kernel_has_a_valid_call(void **state) {
    (void)state;
    int kernels[DT_OP_END] = {0}, defaults = 0;
    for (bench_kernel kernel = {0}; bench_next_kernel(&kernel);) {
        dt_call call;
        dt_error error;
        int64_t elements = kernel.format ? 65536 : 100;
        if (bench_describe(&kernel, elements, &call, &error) != DT_OK) {
            fail_msg("%s: %s", kernel.id, error.message);
        }
        assert_int_equal(bench_elements(&call), elements);
        kernels[kernel.op]++;
        defaults += bench_is_default(&kernel);
    }
    for (dt_op op = DT_NO_OP + 1; op < DT_OP_END; op++) {
        assert_true(kernels[op] > 0);
    }
    assert_int_equal(kernels[DT_OP_CAST], 900);
    assert_int_equal(defaults, 37);
}

static void data_is_varied_finite_and_never_zero(void **state) {
    (void)state;
    for (dt_dtype dtype = DT_I4; dtype < DT_DTYPE_END; dtype++) {
        if (!dt_is(dtype, DT_UNQUANTIZED)) {
            continue;
        }
        dt_call call = dt_call_of(DT_OP_ADD);
        call.in[0].dtype = dtype;
        const char *element = bench_values(&call, 0, BENCH_TIMED_DATA);
        int changes = 0;
        for (int i = 1; i < BENCH_PERIOD; i++, element += dt_size(dtype)) {
            double value = dt_to_double(dtype, element);
            assert_true(isfinite(value) && value != 0);
            changes += memcmp(element, element + dt_size(dtype), dt_size(dtype)) != 0;
        }
        assert_true(changes > BENCH_PERIOD / 2);
    }
}

/* Were any input out of range, these rule values would give another result there. */
static void casts_meet_no_open_input(void **state) {
    (void)state;
    static const char *const ids[] = {"cast/f32/u8",      "cast/f8e5m2/i8", "cast/f8e8m0/i4",
                                      "cast/f4e2m1/u4",   "cast/c64/i16",   "cast/bf16/u64",
                                      "cast/f8e4m3fn/i4", "cast/f8e8m0/i2", "cast/f4e2m1/i2"};
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++) {
        assert_int_equal(verdict_under(ids[i], DT_RULE_INVALID_TO_INT, DT_INVALID_WRAP), DT_OK);
    }
    assert_int_equal(verdict_under("bitwise_left_shift/i8/i8", DT_RULE_WIDE_SHIFT, DT_SHIFT_MASK),
                     DT_OK);
}

/* A result of NaN, inf or 0 would check little. */
static void results_are_ordinary_numbers(void **state) {
    (void)state;
    for (bench_kernel kernel = {0}; bench_next_kernel(&kernel);) {
        bool is_prod = kernel.op == DT_OP_PROD && kernel.first != DT_BOOL;
        if (!is_prod && !(dt_op_is_function(kernel.op) && kernel.first == DT_F32)) {
            continue;
        }
        dt_call call = computed_by(kernel, is_prod ? 4096 : 500, NULL);
        for (int64_t i = 0; i < dt_view_count(&call.out[0]); i++) {
            double value = dt_to_double(call.out[0].dtype, dt_view_at(call.out, call.out, i));
            if (!isfinite(value) || value == 0) {
                fail_msg("%s gives %g", kernel.id, value);
            }
        }
        assert_int_equal(verdict(call), DT_OK);
    }
}

/* Where the values end before the rows repeat, they start again at a whole block. */
static void blocks_decode_to_the_usual_floats(void **state) {
    (void)state;
    static const char *const ids[] = {"block_dequantize/q8_0", "block_dequantize/q6_k"};
    for (int id = 0; id < 2; id++) {
        dt_call call = computed(ids[id], 4096, NULL);
        const char *bytes = bench_values(&call, 0, BENCH_TIMED_DATA);
        assert_memory_not_equal(bytes, bench_values(&call, 0, BENCH_OTHER_DATA), 34);
        double squares = 0;
        for (int i = 0; i < 4096; i++) {
            squares += pow(((const float *)call.out[0].data)[i], 2);
        }
        assert_true(squares > 4096 && squares < 2 * 4096);
        assert_int_equal(verdict(call), DT_OK);
    }
    bench_kernel kernel = named("block_matmul/q8_0/f32");
    dt_call wide;
    assert_int_equal(bench_describe(&kernel, INT64_C(1) << 26, &wide, NULL), DT_OK);
    int64_t period = bench_period_bytes(&wide, 0);
    assert_true(period > BENCH_PERIOD);
    char *bytes = wide.in[0].data = malloc(period);
    bench_fill_input(&wide, 0, BENCH_TIMED_DATA, period);
    assert_memory_equal(bytes + BENCH_PERIOD / 34 * 34, bytes, 34);
    free(bytes);
}

static void expect_flips_to_show_in(dt_call call) {
    enum { FLIPS = 3 };
    assert_int_equal(bench_verify(&call, NULL, NULL), DT_OK);
    const dt_view *last = &call.out[dt_operation_of(call.op)->outputs - 1];
    for (int flip = 1; flip <= FLIPS; flip++) {
        int64_t index = (dt_view_count(last) - 1) * flip / FLIPS;
        char *element = dt_view_at(last, last, index), place[32];
        dt_error error;
        *element ^= 1;
        assert_int_equal(bench_verify(&call, NULL, &error), DT_ERROR_VALUE);
        snprintf(place, sizeof place, "element %lld ", (long long)index);
        assert_memory_equal(error.message, place, strlen(place));
        *element ^= 1;
    }
    assert_int_equal(verdict(call), DT_OK);
}

static void expect_each_flip_to_show(const char *id, int64_t elements) {
    expect_flips_to_show_in(computed(id, elements, NULL));
}

static void a_wrong_element_shows_anywhere_in_every_form(void **state) {
    (void)state;
    static const char *const ids[] = {"cast/f32/bf16",
                                      "where/i16",
                                      "divide/f32/scalar",
                                      "max/f16",
                                      "clip/i16/scalar",
                                      "argmin/bf16",
                                      "cumulative_sum/i8",
                                      "prod/i32",
                                      "quantize/f32/quint8",
                                      "dequantize_blocked/i4",
                                      "dequantize_blocked/u2/bf16/bf16",
                                      "quantize_blocked/f16/i16/f16",
                                      "choose_qparams/f32/qint8",
                                      "mx_quantize/f32/f4e2m1",
                                      "mx_dequantize/i8",
                                      "nvfp4_dequantize/f4e2m1",
                                      "pack/f6e2m3",
                                      "unpack/f6e2m3"};
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++) {
        expect_each_flip_to_show(ids[i], 70001);
    }
    expect_each_flip_to_show("matmul/u8/i8", INT64_C(130) * 130);
    expect_each_flip_to_show("block_quantize/bf16/q5_1", 70001);
    expect_each_flip_to_show("block_dequantize/q8_0", 70001);
    expect_each_flip_to_show("pack/f6e2m3", 600001);
    expect_each_flip_to_show("unpack/f6e2m3", 600001);
    expect_each_flip_to_show("nvfp4_dequantize/f4e2m1", 1100001);
}

/* Each is longer than its period along an axis, or has a last block that is not whole. */
static void a_wrong_element_shows_anywhere_in_every_layout(void **state) {
    (void)state;
    static const struct {
        const char *id;
        int layout;
        int64_t extents[BENCH_MAX_RANK];
    } calls[] = {
        {"where/i16", BENCH_TRANSPOSED, {70, 300}},
        {"cast/u8/i16", BENCH_PERMUTED, {2, 15, 30, 67}},
        {"add/i8/i8", BENCH_INTERLEAVED, {3, 30, 1100}},
        {"add/i8/i8", BENCH_STRIDED, {70001}},
        {"clip/i16", BENCH_BROADCAST_ROW, {2, 70, 300}},
        {"subtract/i8/i8", BENCH_BROADCAST_COLUMN, {2, 70, 300}},
        {"quantize/f32/qint8", BENCH_BROADCAST_ROW, {70, 300}},
        {"dequantize/qint8", BENCH_BROADCAST_COLUMN, {70, 300}},
        {"dequantize_blocked/i4", BENCH_TRANSPOSED, {70, 300}},
        {"mx_quantize/f32/f4e2m1", BENCH_DENSE, {70, 300}},
        {"block_dequantize/q8_0", BENCH_DENSE, {2, 70, 320}},
        {"argmax/i16", BENCH_FIRST_AXIS, {300, 70}},
        {"cumulative_sum/i8", BENCH_MIDDLE_AXIS, {15, 300, 70}},
        {"sum/i8", BENCH_MIDDLE_AXIS, {15, 300, 70}},
        {"sum/i8", BENCH_ALL_AXES, {70, 300}},
        {"max/i8", BENCH_STRIDED, {70, 300}},
        {"matmul/i8/i8", BENCH_DENSE, {15, 14, 5, 70}},
        {"matmul/i8/i8", BENCH_DENSE, {30, 70, 1}},
    };
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        bench_kernel kernel = named(calls[i].id);
        kernel.layout = calls[i].layout;
        for (; kernel.rank < BENCH_MAX_RANK && calls[i].extents[kernel.rank]; kernel.rank++) {
            kernel.extents[kernel.rank] = calls[i].extents[kernel.rank];
        }
        expect_flips_to_show_in(computed_by(kernel, 1, NULL));
    }
}

static void every_layout_has_a_valid_call_where_it_applies(void **state) {
    (void)state;
    int kernels[BENCH_LAYOUTS] = {0};
    for (bench_kernel kernel = {0}; bench_next_kernel(&kernel);) {
        for (bench_kernel laid = kernel; bench_layout_name(laid.layout); laid.layout++) {
            dt_call call;
            bool applies = bench_has_layout(&laid);
            assert_int_equal(bench_describe(&laid, 65536, &call, NULL),
                             applies ? DT_OK : DT_ERROR_SHAPE);
            if (applies) {
                assert_true(bench_elements(&call) >= 64000 && bench_elements(&call) <= 65536);
            }
            kernels[laid.layout] += applies;
        }
    }
    for (int layout = 0; layout < BENCH_LAYOUTS; layout++) {
        assert_true(kernels[layout] > 0);
    }
}

static void each_long_row_ends_with_its_extreme(void **state) {
    (void)state;
    enum { ROWS = 14, TERMS = BENCH_LONG_ROW + 1 };
    bench_kernel kernel = named("argmin/i16");
    kernel.layout = BENCH_STRIDED;
    kernel.rank = 2;
    kernel.extents[0] = ROWS;
    kernel.extents[1] = TERMS;
    dt_call call = computed_by(kernel, 1, NULL);
    assert_true(bench_has_long_rows(&call));
    bench_fill_input(&call, 0, BENCH_LONG_ROW_DATA, INT64_MAX);
    assert_int_equal(bench_find_change(&call, 0, BENCH_LONG_ROW_DATA), -1);
    assert_int_equal(dt_compute(&call, NULL, NULL), DT_OK);
    for (int row = 0; row < ROWS; row++) {
        assert_int_equal(((const int64_t *)call.out[0].data)[row], TERMS - 1);
    }
    assert_int_equal(verdict(call), DT_OK);
}

static void a_change_anywhere_in_a_transposed_input_is_found(void **state) {
    (void)state;
    bench_kernel kernel = named("negative/i8");
    kernel.layout = BENCH_TRANSPOSED;
    kernel.rank = 2;
    kernel.extents[0] = 60;
    kernel.extents[1] = 1100;
    dt_call call = computed_by(kernel, 1, NULL);
    for (int64_t at = 0; at < 120; at++) {
        ((char *)call.in[0].data)[at] ^= 1;
        assert_int_equal(bench_find_change(&call, 0, BENCH_TIMED_DATA), at);
        ((char *)call.in[0].data)[at] ^= 1;
    }
    assert_int_equal(verdict(call), DT_OK);
}

static void layouts_have_their_strides(void **state) {
    (void)state;
    static const int64_t strides[][BENCH_MAX_RANK] = {[BENCH_DENSE] = {1},
                                                      [BENCH_TRANSPOSED] = {1, 48},
                                                      [BENCH_PERMUTED] = {2304, 6, 1, 36},
                                                      [BENCH_INTERLEAVED] = {1, 81, 3},
                                                      [BENCH_STRIDED] = {2}};
    bench_kernel kernel = named("add/f32/f32");
    for (; kernel.layout <= BENCH_STRIDED; kernel.layout++) {
        dt_call call;
        assert_int_equal(bench_describe(&kernel, 2304, &call, NULL), DT_OK);
        assert_memory_equal(call.in[0].strides, strides[kernel.layout], sizeof *strides);
        assert_int_equal(bench_bytes(&call), 12 * bench_elements(&call));
    }
}

/* The last scale of each operand is changed while the product is computed. */
static void every_shape_and_scale_of_a_product_is_verified(void **state) {
    (void)state;
    bench_kernel kernel = named("scaled_matmul/i8/f4e2m1/f32");
    for (int variant = 0; variant < BENCH_SHAPES * BENCH_SCALES; variant++) {
        kernel.shape = variant / BENCH_SCALES;
        kernel.scales = variant % BENCH_SCALES;
        if (kernel.shape == BENCH_BATCHED) {
            continue;
        }
        int64_t side = bench_is_square(&kernel) ? 34 : 260;
        dt_call call = computed_by(kernel, side * side, NULL);
        assert_int_equal(bench_verify(&call, NULL, NULL), DT_OK);
        for (int i = 2; i < 4; i++) {
            assert_int_equal(bench_find_change(&call, i, BENCH_TIMED_DATA), -1);
            char *last = (char *)call.in[i].data + bench_view_bytes(&call.in[i]) - 1;
            *last ^= 8;
            assert_int_equal(dt_compute(&call, NULL, NULL), DT_OK);
            *last ^= 8;
            assert_int_equal(bench_verify(&call, NULL, NULL), DT_ERROR_VALUE);
        }
        verdict(call);
    }
}

static void a_changed_input_is_found(void **state) {
    (void)state;
    static const char *const ids[] = {"add/i16/i16", "matmul/u8/i8"};
    for (int index = 0; index < 4; index++) {
        dt_call call = computed(ids[index / 2], index < 2 ? 70000 : 10000, NULL);
        const dt_view *input = &call.in[index % 2];
        assert_int_equal(bench_find_change(&call, index % 2, BENCH_TIMED_DATA), -1);
        assert_true(bench_find_change(&call, index % 2, BENCH_OTHER_DATA) >= 0);
        ((char *)input->data)[bench_view_bytes(input) - 1] ^= 1;
        assert_int_equal(bench_find_change(&call, index % 2, BENCH_TIMED_DATA),
                         dt_view_count(input) - 1);
        ((char *)input->data)[bench_view_bytes(input) - 1] ^= 1;
        assert_int_equal(verdict(call), DT_OK);
    }
}

static void choices_pass_and_departures_do_not(void **state) {
    (void)state;
    assert_int_equal(verdict_under("cast/f32/f8e8m0", DT_RULE_E8M0_ROUNDING, DT_E8M0_UP), DT_OK);
    assert_int_equal(verdict_under("mx_quantize/f32/f8e4m3fn", DT_RULE_MX_SCALE, DT_MX_RCEIL),
                     DT_OK);
    assert_int_equal(verdict_under("add/bf16/scalar", DT_RULE_SCALAR_PRECISION, DT_SCALAR_WIDE),
                     DT_OK);
    assert_int_equal(verdict_under("divide/f8e4m3fn/f8e4m3fn", DT_RULE_F8_OVERFLOW, DT_F8_SATURATE),
                     DT_OK);
    assert_int_equal(verdict_under("cast/f32/bf16", DT_RULE_ROUNDING, DT_TOWARD_ZERO),
                     DT_ERROR_VALUE);
    assert_int_equal(verdict_under("divide/f32/f32", DT_RULE_DIVISION, DT_DIVISION_RECIPROCAL),
                     DT_ERROR_VALUE);
}

static void bounds_admit_small_errors_alone(void **state) {
    (void)state;
    assert_int_equal(verdict_off_by("add/f32/f32", 100, 1), DT_ERROR_VALUE);
    assert_int_equal(verdict_off_by("pow/f32/f32", 100, 15), DT_OK);
    assert_int_equal(verdict_off_by("pow/f32/f32", 100, 17), DT_ERROR_VALUE);
    assert_int_equal(verdict_off_by("abs/c64", 100, 3), DT_OK);
    assert_int_equal(verdict_off_by("abs/c64", 100, 9), DT_ERROR_VALUE);
    assert_int_equal(verdict_off_by("sum/f32", 8192, 100), DT_OK);
    assert_int_equal(verdict_off_by("sum/f32", 8192, 1 << 23), DT_ERROR_VALUE);
    assert_int_equal(verdict_off_by("matmul/f32/f32", 1024, 10), DT_OK);
    assert_int_equal(verdict_off_by("matmul/f32/f32", 1024, 1 << 16), DT_ERROR_VALUE);
    assert_int_equal(verdict_off_by("block_matmul/q5_0/f32", 9216, 10), DT_OK);
    assert_int_equal(verdict_off_by("block_matmul/q5_0/f32", 9216, 1 << 24), DT_ERROR_VALUE);
    assert_int_equal(verdict_off_by("exp/f32", 100, 3), DT_OK);
    assert_int_equal(verdict_off_by("exp/f32", 100, 5), DT_ERROR_VALUE);
    assert_int_equal(verdict_off_by("softmax/f32", 8192, 10), DT_OK);
    assert_int_equal(verdict_off_by("softmax/f32", 8192, 1 << 14), DT_ERROR_VALUE);
    /* These lie in a later period than the one that the reference computes. */
    assert_int_equal(verdict_off_by("sum/f32", 65536, 100), DT_OK);
    assert_int_equal(verdict_off_by("sum/f32", 65536, 1 << 24), DT_ERROR_VALUE);
    assert_int_equal(verdict_off_by("layer_norm/f32", 65536, 10), DT_OK);
    assert_int_equal(verdict_off_by("layer_norm/f32", 65536, 1 << 20), DT_ERROR_VALUE);
    assert_int_equal(verdict_off_by("matmul/f32/f32", 4900, 10), DT_OK);
    assert_int_equal(verdict_off_by("matmul/f32/f32", 4900, 1 << 18), DT_ERROR_VALUE);
    assert_int_equal(verdict_off_by("matmul/u8/i8", 1024, 1), DT_ERROR_VALUE);
}

static void threads_copy_each_byte_and_no_more(void **state) {
    (void)state;
    char from[1001];
    memset(from, 7, sizeof from);
    for (int threads = 1; threads <= 9; threads += 4) {
        char to[sizeof from + 1] = {0};
        double seconds;
        assert_int_equal(bench_copy(to, from, sizeof from, 2, threads, &seconds, NULL), DT_OK);
        assert_memory_equal(to, from, sizeof from);
        assert_int_equal(to[sizeof from], 0);
    }
}

static void every_way_copies_at_any_alignment(void **state) {
    (void)state;
    enum { MOST = 300000 };
    static _Alignas(64) char from[MOST + 64], to[MOST + 128];
    for (size_t i = 0; i < sizeof from; i++) {
        from[i] = (char)(1 + i % 127);
    }
    for (int way = 0; way < BENCH_WAYS; way++) {
        for (int bytes = 3, offset = 0; bytes <= MOST; bytes *= 10, offset += 11) {
            const bench_move move = {to + offset, from + 5, bytes, 1, 1};
            if (bench_has_way(way, &move)) {
                memset(to, 0, sizeof to);
                bench_move_by(way, &move);
                assert_memory_equal(move.to, move.from, bytes);
                assert_int_equal(move.to[bytes], 0);
            }
        }
    }
}

/* A line that is written is the exclusive or of those read for it. */
static void a_move_reads_and_writes_in_its_proportion(void **state) {
    (void)state;
    enum { UNITS = 1536 };
    static _Alignas(64) char from[3 * UNITS], to[2 * UNITS + 1];
    for (size_t i = 0; i < sizeof from; i++) {
        from[i] = (char)(1 << i / 64 % 3);
    }
    const bench_move move = {to, from, UNITS, 3, 2};
    for (int way = 0; way < BENCH_WAYS; way++) {
        if (bench_has_way(way, &move)) {
            memset(to, 0, sizeof to);
            bench_move_by(way, &move);
            assert_int_equal(strspn(to, "\7"), 2 * UNITS);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_has_a_valid_call),
        cmocka_unit_test(data_is_varied_finite_and_never_zero),
        cmocka_unit_test(casts_meet_no_open_input),
        cmocka_unit_test(results_are_ordinary_numbers),
        cmocka_unit_test(blocks_decode_to_the_usual_floats),
        cmocka_unit_test(a_wrong_element_shows_anywhere_in_every_form),
        cmocka_unit_test(a_wrong_element_shows_anywhere_in_every_layout),
        cmocka_unit_test(every_layout_has_a_valid_call_where_it_applies),
        cmocka_unit_test(each_long_row_ends_with_its_extreme),
        cmocka_unit_test(a_change_anywhere_in_a_transposed_input_is_found),
        cmocka_unit_test(layouts_have_their_strides),
        cmocka_unit_test(every_shape_and_scale_of_a_product_is_verified),
        cmocka_unit_test(a_changed_input_is_found),
        cmocka_unit_test(choices_pass_and_departures_do_not),
        cmocka_unit_test(bounds_admit_small_errors_alone),
        cmocka_unit_test(threads_copy_each_byte_and_no_more),
        cmocka_unit_test(every_way_copies_at_any_alignment),
        cmocka_unit_test(a_move_reads_and_writes_in_its_proportion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
