/* Ownership, views, operations and refusals. */
#include "fixture.h"

static dt_tensor *two_by_three(void) {
    return shaped(vector(DT_I16, VALUES(0, 1, 2, 3, 4, 5)), 2, 3);
}

TEST(views_share_memory_and_outlive_their_base) {
    dt_tensor *base = NULL;
    OK(dt_tensor_from(&(dt_spec){DT_SHAPE(2, 3)}, DT_F64, VALUES(0, 1, 2, 3, 4, 5), &base, &error));
    dt_tensor *turned = MADE(dt_tensor_transpose, base, 0, 1);
    dt_tensor *backward = MADE(dt_tensor_slice, base, 1, 2, 2, -2);
    *(float *)dt_tensor_view(base)->data = 9;
    dt_tensor_release(base);
    HOLDS(turned, DT_F32, 9, 3, 1, 4, 2, 5);
    HOLDS(backward, DT_F32, 2, 9, 5, 3);
    HOLDS(shaped(turned, 1, 6), DT_F32, 9, 3, 1, 4, 2, 5);
    int64_t shape[] = {2, 2, 2};
    dt_tensor *column = MADE(dt_tensor_slice, backward, 1, 0, 1, INT64_MIN);
    HOLDS(MADE(dt_tensor_broadcast, column, 3, shape), DT_F32, 2, 2, 5, 5, 2, 2, 5, 5);
}

static void count_release(void *count) {
    ++*(int *)count;
}

TEST(wrapped_memory_is_released_once_by_its_last_user) {
    int32_t data[] = {1, 2, 3};
    int released = 0;
    dt_view view = dt_dense_view(data, DT_I32, 1, (int64_t[]){3});
    dt_tensor *whole = NULL, *tail = NULL;
    OK(dt_tensor_wrap(&view, count_release, &released, &whole, &error));
    OK(dt_tensor_slice(whole, 0, 1, 2, 1, &tail, &error));
    assert_ptr_equal(dt_tensor_view(tail)->data, &data[1]);
    dt_tensor_release(whole);
    assert_int_equal(released, 0);
    dt_tensor_release(tail);
    assert_int_equal(released, 1);

    allocations_left = 1;
    REFUSED(DT_ERROR_MEMORY, "allocate", dt_tensor_wrap, &view, count_release, &released);
    view.data = (char *)data + 1;
    REFUSED(DT_ERROR_VALUE, "misaligned", dt_tensor_wrap, &view, count_release, &released);
    view.strides[0] = INT64_MIN;
    REFUSED(DT_ERROR_SHAPE, "stride", dt_tensor_wrap, &view, count_release, &released);
    assert_int_equal(released, 1);
}

TEST(memory_returns_to_the_allocator_that_gave_it) {
    two_by_three();
    dt_set_allocator(NULL);
    long counted = live_blocks;
    two_by_three();
    assert_true(counted > 0 && live_blocks == counted);
}

TEST(operations_broadcast_and_take_scalars_on_either_side) {
    dt_tensor *x = two_by_three(), *row = vector(DT_U8, VALUES(10, 20, 30));
    HOLDS(binary(DT_OP_ADD, dt_of(x), dt_of(row)), DT_I16, 10, 21, 32, 13, 24, 35);
    HOLDS(binary(DT_OP_SUBTRACT, dt_of_uint(40), dt_of(row)), DT_U8, 30, 20, 10);
    HOLDS(binary(DT_OP_MULTIPLY, dt_of(row), dt_of_complex(2, 1)), DT_C64, 20, 40, 60);
    HOLDS(binary(DT_OP_ADD, dt_of(row), dt_of_bool(true)), DT_U8, 11, 21, 31);
    HOLDS(binary(DT_OP_LESS, dt_of(row), dt_of_uint(UINT64_MAX)), DT_BOOL, 1, 1, 1);
    HOLDS(MADE(dt_tensor_unary, DT_OP_NEGATIVE, row), DT_U8, 246, 236, 226);
    dt_tensor *large = binary(DT_OP_GREATER, dt_of(row), dt_of_int(15));
    HOLDS(MADE(dt_tensor_where, large, dt_of(row), dt_of_float(0.5)), DT_F32, 0.5, 20, 30);
    HOLDS(MADE(dt_tensor_reduce, DT_OP_SUM, x, 0), DT_I64, 3, 5, 7);
    HOLDS(MADE(dt_tensor_reduce, DT_OP_MEAN, x, DT_NO_AXIS), DT_F32, 2.5);
    HOLDS(binary(DT_OP_MATMUL, dt_of(x), dt_of(shaped(row, 3, 1))), DT_I16, 80, 260);
}

TEST(apply_reaches_the_other_operations) {
    dt_call call = dt_call_of(DT_OP_MX_QUANTIZE);
    call.dtype = DT_F4E2M1;
    call.axis = 0;
    dt_operand x = dt_of(vector(DT_F32, VALUES(24, -4, 2)));
    dt_tensor **results = slot();
    slot();
    OK(dt_tensor_apply(&call, &x, results, &error));
    HOLDS(results[0], DT_F4E2M1, 6, -1, 0.5);
    HOLDS(results[1], DT_F8E8M0, 4);
    dt_operand parts[] = {dt_of(results[0]), dt_of(results[1])};
    call.op = DT_OP_MX_DEQUANTIZE;
    HOLDS(MADE(dt_tensor_apply, &call, parts), DT_F32, 24, -4, 2);
    call = dt_call_of(DT_OP_PACK);
    HOLDS(MADE(dt_tensor_apply, &call, parts), DT_U8, 0xa7, 0x01);
}

TEST(apply_multiplies_by_a_block_format) {
    uint8_t block[18] = {0x00, 0x40, 0x39}; /* a scale of 2, and the codes 9, 3 and thirty of 0 */
    float column[32] = {[0] = 1, [1] = 0.5f, [16] = 10};
    dt_call call = dt_call_of(DT_OP_BLOCK_MATMUL);
    call.block_format = DT_BLOCK_Q4_0;
    dt_spec bytes = {DT_SHAPE(1, 18), .dtype = DT_U8}, floats = {DT_SHAPE(32, 1), .dtype = DT_F32};
    dt_operand inputs[] = {dt_of(MADE(dt_tensor_from, &bytes, DT_U8, block, 18)),
                           dt_of(MADE(dt_tensor_from, &floats, DT_F32, column, 32))};
    HOLDS(MADE(dt_tensor_apply, &call, inputs), DT_F32, 2 - 8 - 100);
}

TEST(empty_tensors_work) {
    dt_spec spec = {DT_SHAPE(0, 2)};
    dt_tensor *empty = MADE(dt_tensor_from, &spec, DT_F64, NULL, 0);
    HOLDS(MADE(dt_tensor_reduce, DT_OP_SUM, empty, 0), DT_F32, 0, 0);
    OK(dt_tensor_read(MADE(dt_tensor_slice, empty, 1, 2, 0, 1), DT_I8, NULL, 0, &error));
}

TEST(shapes_that_do_not_fit_are_refused) {
    dt_tensor *x = two_by_three(), *pair = vector(DT_I16, VALUES(1, 2));
    dt_spec three = {DT_SHAPE(3)};
    int64_t shape[] = {4, 3};
    double values[2];
    REFUSED(DT_ERROR_SHAPE, "add", dt_tensor_binary, DT_OP_ADD, dt_of(x), dt_of(pair));
    REFUSED(DT_ERROR_SHAPE, "matmul", dt_tensor_binary, DT_OP_MATMUL, dt_of(x), dt_of(x));
    REFUSED(DT_ERROR_SHAPE, "2 values", dt_tensor_from, &three, DT_F64, VALUES(1, 2));
    REFUSED(DT_ERROR_SHAPE, "6 elements to 12", dt_tensor_reshape, x, 2, shape);
    REFUSED(DT_ERROR_SHAPE, "from 2 to 4", dt_tensor_broadcast, x, 2, shape);
    REFUSED(DT_ERROR_SHAPE, "rank 2 to rank 1", dt_tensor_broadcast, x, 1, shape);
    FAILS(dt_tensor_read(x, DT_F64, values, 2, &error), DT_ERROR_SHAPE, "6 elements");
}

TEST(element_counts_cannot_overflow) {
    const int64_t big = INT64_C(1) << 32;
    dt_spec wraps = {DT_SHAPE(big, big)}, negative = {DT_SHAPE(2, -1)}, deep = {.rank = 17};
    dt_spec bytes_wrap = {DT_SHAPE(big << 28), .dtype = DT_C128}, empty = {DT_SHAPE(0, big, big)};
    dt_spec merely_huge = {DT_SHAPE(big)};
    REFUSED(DT_ERROR_SHAPE, "overflows", dt_tensor_zeros, &wraps);
    REFUSED(DT_ERROR_SHAPE, "overflows", dt_tensor_zeros, &bytes_wrap);
    REFUSED(DT_ERROR_SHAPE, "overflows", dt_tensor_zeros, &empty);
    REFUSED(DT_ERROR_SHAPE, "negative", dt_tensor_zeros, &negative);
    REFUSED(DT_ERROR_SHAPE, "rank 17", dt_tensor_zeros, &deep);
    REFUSED(DT_ERROR_MEMORY, "cannot allocate", dt_tensor_zeros, &merely_huge);

    int64_t shape[] = {big, 1};
    dt_tensor *tall = MADE(dt_tensor_broadcast, vector(DT_F32, VALUES(1)), 2, shape);
    dt_tensor *wide = MADE(dt_tensor_transpose, tall, 0, 1);
    REFUSED(DT_ERROR_SHAPE, "elements", dt_tensor_binary, DT_OP_ADD, dt_of(tall), dt_of(wide));
}

TEST(bad_axes_and_slices_are_refused) {
    dt_tensor *x = two_by_three();
    REFUSED(DT_ERROR_SHAPE, "axis", dt_tensor_reduce, DT_OP_SUM, x, 2);
    REFUSED(DT_ERROR_SHAPE, "axis", dt_tensor_reduce, DT_OP_MAX, x, -1);
    REFUSED(DT_ERROR_SHAPE, "no axis 2", dt_tensor_transpose, x, 0, 2);
    REFUSED(DT_ERROR_SHAPE, "no axis -1", dt_tensor_slice, x, -1, 0, 1, 1);
    static const int64_t slices[][3] = {
        {3, 1, 1},  {-1, 1, 1}, {0, 4, 1},         {0, -1, 1},        {1, 2, 2},
        {1, 3, -1}, {0, 2, 0},  {0, 3, INT64_MAX}, {2, 2, INT64_MIN}, {INT64_MAX, INT64_MAX, 1},
    };
    for (int row = 0; row < COUNT(slices); row++) {
        const int64_t *slice = slices[row];
        REFUSED(DT_ERROR_SHAPE, "no slice", dt_tensor_slice, x, 1, slice[0], slice[1], slice[2]);
    }
}

TEST(other_misuse_is_refused) {
    dt_tensor *x = two_by_three();
    dt_spec unknown = {.dtype = 99}, quantized = {.dtype = DT_QINT8}, plain = {.rank = 0};
    dt_call none = dt_call_of(DT_OP_END);
    REFUSED(DT_ERROR_DTYPE, "99 is no dtype", dt_tensor_zeros, &unknown);
    REFUSED(DT_ERROR_DTYPE, "needs a scale", dt_tensor_zeros, &quantized);
    REFUSED(DT_ERROR_DTYPE, "cast", dt_tensor_from, &plain, 99, VALUES(1));
    REFUSED(DT_ERROR_VALUE, "NULL", dt_tensor_from, &plain, DT_F32, NULL, 1);
    REFUSED(DT_ERROR_VALUE, "NULL", dt_tensor_cast, NULL, DT_F32);
    REFUSED(DT_ERROR_VALUE, "add takes other", dt_tensor_unary, DT_OP_ADD, x);
    REFUSED(DT_ERROR_VALUE, "DT_OP_", dt_tensor_apply, &none, NULL);
    REFUSED(DT_ERROR_VALUE, "40000", dt_tensor_binary, DT_OP_ADD, dt_of(x), dt_of_int(40000));
    assert_int_equal(dt_tensor_cast(NULL, DT_F32, slot(), NULL), DT_ERROR_VALUE);
}

TEST(a_null_pointer_is_an_error) {
    const dt_spec spec = {DT_SHAPE(1)};
    dt_tensor *x = vector(DT_F32, VALUES(1));
    dt_call call = dt_call_of(DT_OP_NEGATIVE);
    dt_operand inputs[] = {dt_of(x)};
    uint64_t seed = 1;
    REFUSED(DT_ERROR_VALUE, "spec", dt_tensor_from, NULL, DT_F64, VALUES(1));
    REFUSED(DT_ERROR_VALUE, "spec", dt_tensor_zeros, NULL);
    REFUSED(DT_ERROR_VALUE, "spec", dt_tensor_normal, NULL, &seed);
    REFUSED(DT_ERROR_VALUE, "state", dt_tensor_normal, &spec, NULL);
    REFUSED(DT_ERROR_VALUE, "view", dt_tensor_wrap, NULL, NULL, NULL);
    REFUSED(DT_ERROR_VALUE, "call", dt_tensor_apply, NULL, inputs);
    REFUSED(DT_ERROR_VALUE, "inputs", dt_tensor_apply, &call, NULL);
    REFUSED(DT_ERROR_VALUE, "record", dt_snap_read, NULL, 64);
    FAILS(dt_snap_size(x, NULL, &error), DT_ERROR_VALUE, "size");
    FAILS(dt_snap_write(x, NULL, 64, &error), DT_ERROR_VALUE, "buffer");
    FAILS(dt_to_volta_tag(DT_F32, NULL, &error), DT_ERROR_VALUE, "tag");
    FAILS(dt_from_snap_tag(0, NULL, &error), DT_ERROR_VALUE, "dtype");
    assert_null(dt_tensor_view(NULL));
    assert_int_equal(dt_tensor_device(NULL), DT_DEVICE_END);

#define NEEDS_RESULT(function, ...)                                                                \
    FAILS(function(__VA_ARGS__, NULL, &error), DT_ERROR_VALUE, "result")
    NEEDS_RESULT(dt_tensor_from, &spec, DT_F64, VALUES(1));
    NEEDS_RESULT(dt_tensor_zeros, &spec);
    NEEDS_RESULT(dt_tensor_normal, &spec, &seed);
    NEEDS_RESULT(dt_tensor_wrap, dt_tensor_view(x), NULL, NULL);
    NEEDS_RESULT(dt_tensor_to_device, x, DT_DEVICE_CPU);
    NEEDS_RESULT(dt_tensor_transpose, x, 0, 0);
    NEEDS_RESULT(dt_tensor_slice, x, 0, 0, 1, 1);
    NEEDS_RESULT(dt_tensor_broadcast, x, 1, spec.shape);
    NEEDS_RESULT(dt_tensor_reshape, x, 1, spec.shape);
    NEEDS_RESULT(dt_tensor_detach, x);
    NEEDS_RESULT(dt_tensor_apply, &call, inputs);
    NEEDS_RESULT(dt_tensor_cast, x, DT_F16);
    NEEDS_RESULT(dt_tensor_unary, DT_OP_ADD, x);
    NEEDS_RESULT(dt_tensor_binary, DT_OP_ADD, dt_of(x), dt_of(x));
    NEEDS_RESULT(dt_tensor_where, x, dt_of(x), dt_of(x));
    NEEDS_RESULT(dt_tensor_reduce, DT_OP_SUM, x, DT_NO_AXIS);
    NEEDS_RESULT(dt_tensor_quantize, x, DT_QINT8, 1, 0);
    NEEDS_RESULT(dt_tensor_from_codes, x, DT_QINT8, 1, 0);
    NEEDS_RESULT(dt_tensor_dequantize, x);
    NEEDS_RESULT(dt_snap_read, "", 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LISTED(views_share_memory_and_outlive_their_base),
        LISTED(wrapped_memory_is_released_once_by_its_last_user),
        LISTED(memory_returns_to_the_allocator_that_gave_it),
        LISTED(operations_broadcast_and_take_scalars_on_either_side),
        LISTED(apply_reaches_the_other_operations),
        LISTED(apply_multiplies_by_a_block_format),
        LISTED(empty_tensors_work),
        LISTED(shapes_that_do_not_fit_are_refused),
        LISTED(element_counts_cannot_overflow),
        LISTED(bad_axes_and_slices_are_refused),
        LISTED(other_misuse_is_refused),
        LISTED(a_null_pointer_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
