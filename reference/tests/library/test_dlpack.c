/* The DLPack helper, against DLPack's own header. */
#include "fixture.h"

#include <dtcheck/dlpack.h>

_Static_assert(sizeof(dt_type) == sizeof(DLDataType) &&
                   offsetof(dt_type, bits) == offsetof(DLDataType, bits) &&
                   offsetof(dt_type, lanes) == offsetof(DLDataType, lanes),
               "a type is laid out as a DLDataType");

TEST(types_have_dlpacks_codes) {
    assert_int_equal(dt_type_to_dl(dt_type_int(8, 1)).code, kDLInt);
    assert_int_equal(dt_type_to_dl(dt_type_bool(1)).code, kDLUInt);
    assert_int_equal(dt_type_to_dl(dt_type_handle(64, 1)).code, kDLOpaqueHandle);
    assert_int_equal(dt_type_to_dl(dt_type_of(DT_BF16)).code, kDLBfloat);
    assert_int_equal(dt_type_to_dl(dt_type_of(DT_C64)).code, kDLComplex);
    DLDataType vector_type = {kDLFloat, 32, 4}, back = dt_type_to_dl(dt_type_float(32, 4));
    assert_true(dt_type_equal(dt_type_from_dl(vector_type), dt_type_float(32, 4)));
    assert_memory_equal(&back, &vector_type, sizeof back);
}

TEST(every_whole_byte_dtype_goes_there_and_back_with_no_copy) {
    for (dt_dtype dtype = DT_BOOL; dtype < DT_QINT8; dtype++) {
        dt_tensor *reversed = MADE(dt_tensor_slice, vector(dtype, VALUES(1, 1, 2)), 0, 2, 2, -2);
        DLManagedTensor *managed = NULL;
        dt_status status = dt_tensor_to_dl(reversed, &managed, &error);
        assert_int_equal(managed == NULL, dt_dtype_bits(dtype) < 8);
        if (!managed) {
            FAILS(status, DT_ERROR_DTYPE, "pack");
            continue;
        }
        OK(status);
        const void *data = dt_tensor_view(reversed)->data;
        release_slots();
        dt_tensor **back = slot();
        status = dt_tensor_from_dl(managed, back, &error);
        if (status != DT_OK) {
            managed->deleter(managed);
        }
        OK(status);
        assert_ptr_equal(dt_tensor_view(*back)->data, data);
        HOLDS(*back, dtype, dtype == DT_BOOL ? 1 : 2, 1);
    }
}

static int16_t data[] = {9, 1, 2, 3, 4};
static int64_t shape[] = {2, 2};
static const DLTensor square = {data, {kDLCPU, 0}, 2, {kDLInt, 16, 1}, shape, NULL, sizeof data[0]};

TEST(an_offset_and_missing_strides_are_understood) {
    DLManagedTensor managed = {square, NULL, NULL};
    HOLDS(MADE(dt_tensor_from_dl, &managed), DT_I16, 1, 2, 3, 4);
    release_slots();
}

static void must_not_run(DLManagedTensor *managed) {
    fail_msg("%p was deleted, though it was refused", (void *)managed);
}

TEST(what_a_view_cannot_be_is_refused) {
    DLManagedTensor bad[6];
    for (int index = 0; index < COUNT(bad); index++) {
        bad[index] = (DLManagedTensor){square, NULL, must_not_run};
    }
    bad[0].dl_tensor.device.device_type = kDLCUDA;
    bad[1].dl_tensor.dtype.lanes = 2;
    bad[2].dl_tensor.dtype.bits = 4;
    bad[3].dl_tensor.ndim = 17;
    bad[4].dl_tensor.shape = (int64_t[]){INT64_MAX, 2};
    bad[5].dl_tensor.byte_offset = 1;
    REFUSED(DT_ERROR_DEVICE, "host", dt_tensor_from_dl, &bad[0]);
    REFUSED(DT_ERROR_DTYPE, "2 lanes", dt_tensor_from_dl, &bad[1]);
    REFUSED(DT_ERROR_DTYPE, "4 bits", dt_tensor_from_dl, &bad[2]);
    REFUSED(DT_ERROR_SHAPE, "rank 17", dt_tensor_from_dl, &bad[3]);
    REFUSED(DT_ERROR_SHAPE, "overflows", dt_tensor_from_dl, &bad[4]);
    REFUSED(DT_ERROR_VALUE, "misaligned", dt_tensor_from_dl, &bad[5]);
}

static DLManagedTensorVersioned *exported(dt_tensor *tensor, bool read_only) {
    DLManagedTensorVersioned *managed = NULL;
    OK(dt_tensor_to_dl_versioned(tensor, read_only, &managed, &error));
    if (!managed) {
        abort();
    }
    return managed;
}

static uint64_t exported_flags(dt_tensor *tensor, bool read_only) {
    DLManagedTensorVersioned *managed = exported(tensor, read_only);
    uint64_t flags = managed->flags;
    managed->deleter(managed);
    return flags;
}

TEST(the_versioned_struct_takes_every_dtype_and_pads_the_sub_byte_ones) {
    for (dt_dtype dtype = DT_BOOL; dtype < DT_DTYPE_END; dtype++) {
        if (dt_is(dtype, DT_KIND_QUANTIZED)) {
            continue;
        }
        dt_tensor *ones = vector(dtype, VALUES(1, 1)), **back = slot();
        DLManagedTensorVersioned *managed = exported(ones, false);
        assert_int_equal(managed->version.major, 1);
        assert_int_equal(managed->flags, dt_dtype_bits(dtype) < 8 ? 4 : 0);
        dt_status status = dt_tensor_from_dl_versioned(managed, back, &error);
        if (status != DT_OK) {
            managed->deleter(managed);
        }
        OK(status);
        assert_ptr_equal(dt_tensor_view(*back)->data, dt_tensor_view(ones)->data);
        assert_false(dt_tensor_is_read_only(*back));
        HOLDS(*back, dtype, 1, 1);
        release_slots();
    }
}

TEST(packed_elements_and_another_major_version_are_refused) {
    DLManagedTensorVersioned managed = {{1, 1}, NULL, NULL, 0, square};
    managed.dl_tensor.dtype.bits = 4;
    REFUSED(DT_ERROR_DTYPE, "packed", dt_tensor_from_dl_versioned, &managed);
    managed = (DLManagedTensorVersioned){{2, 0}, NULL, NULL, 0, square};
    REFUSED(DT_UNSUPPORTED, "DLPack 2.0", dt_tensor_from_dl_versioned, &managed);
    REFUSED(DT_ERROR_VALUE, "NULL", dt_tensor_from_dl_versioned, NULL);
}

TEST(read_only_memory_stays_so_in_its_views_and_not_in_results) {
    static const int16_t constant[] = {9, 1, 2, 3, 4};
    DLManagedTensorVersioned managed = {{1, 0}, NULL, NULL, 1, square};
    managed.dl_tensor.data = (void *)constant;
    dt_tensor *turned =
        MADE(dt_tensor_transpose, MADE(dt_tensor_from_dl_versioned, &managed), 0, 1);
    DLManagedTensor *unmarked = NULL;
    dt_status status = dt_tensor_to_dl(turned, &unmarked, &error);
    if (unmarked) {
        unmarked->deleter(unmarked);
    }
    FAILS(status, DT_ERROR_VALUE, "read-only");
    assert_int_equal(exported_flags(turned, false), 1);
    dt_tensor *negated = MADE(dt_tensor_unary, DT_OP_NEGATIVE, turned);
    assert_false(dt_tensor_is_read_only(negated));
    assert_int_equal(exported_flags(negated, true), 1);
    release_slots(); /* before `managed` ends */
}

TEST(a_null_pointer_is_an_error) {
    DLManagedTensor managed = {square, NULL, must_not_run};
    DLTensor exported;
    REFUSED(DT_ERROR_VALUE, "NULL", dt_tensor_from_dl, NULL);
    FAILS(dt_tensor_from_dl(&managed, NULL, &error), DT_ERROR_VALUE, "result");
    FAILS(dt_tensor_to_dl(NULL, NULL, &error), DT_ERROR_VALUE, "result");
    FAILS(dt_view_from_dl(&square, NULL, &error), DT_ERROR_VALUE, "result");
    FAILS(dt_view_to_dl(NULL, &exported, &error), DT_ERROR_VALUE, "view");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LISTED(types_have_dlpacks_codes),
        LISTED(every_whole_byte_dtype_goes_there_and_back_with_no_copy),
        LISTED(an_offset_and_missing_strides_are_understood),
        LISTED(what_a_view_cannot_be_is_refused),
        LISTED(the_versioned_struct_takes_every_dtype_and_pads_the_sub_byte_ones),
        LISTED(packed_elements_and_another_major_version_are_refused),
        LISTED(read_only_memory_stays_so_in_its_views_and_not_in_results),
        LISTED(a_null_pointer_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
