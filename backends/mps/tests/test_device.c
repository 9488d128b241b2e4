/* What device.c asks of Metal, for tensors too large to emulate. The driver only takes notes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "driver.h"

static mps_dispatch last_dispatch;
static int64_t columns_done, products;

dt_status mps_open(const char *const *options, dt_error *error) {
    (void)options;
    return dt_fail(error, DT_ERROR_DEVICE, "it is never opened");
}

const char *mps_device_name(void) {
    return "notes";
}

/* The addresses are never read or written. */
dt_status mps_new_buffer(uint64_t bytes, mps_buffer *buffer, dt_error *error) {
    (void)error;
    static uintptr_t next = 4096;
    char *contents = (char *)next; /* NOLINT(performance-no-int-to-ptr) */
    next += (bytes / 4096 + 1) * 4096;
    *buffer = (mps_buffer){contents, contents, bytes};
    return DT_OK;
}

void mps_free_buffer(void *handle) {
    (void)handle;
}

dt_status mps_encode_kernel(const mps_dispatch *dispatch, dt_error *error) {
    (void)error;
    last_dispatch = *dispatch;
    return DT_OK;
}

dt_status mps_encode_copy(mps_place to, mps_place from, uint64_t bytes, dt_error *error) {
    (void)to, (void)from, (void)bytes;
    return dt_fail(error, DT_ERROR_DEVICE, "no call copies");
}

dt_status mps_encode_product(const gpu_gemm *gemm, const mps_place *places, dt_error *error) {
    (void)error;
    int64_t pitch = gemm->b.pitch > gemm->y.pitch ? gemm->b.pitch : gemm->y.pitch;
    assert_true((gemm->m + 2 * gemm->k) * pitch * 4 < INT64_C(1) << 30);
    assert_int_equal(last_dispatch.kernel_id, GPU_SCALAR); /* which has zeroed the result */
    assert_ptr_equal(last_dispatch.buffers[MPS_BUFFER_OUT], places[0].handle);
    columns_done += gemm->n;
    products++;
    return DT_OK;
}

dt_status mps_finish(double *seconds, dt_error *error) {
    (void)seconds, (void)error;
    return DT_OK;
}

static dt_view matrix(int64_t rows, int64_t columns) {
    void *data = NULL;
    assert_int_equal(gpu_this_device.table.allocate(4 * rows * columns, &data, NULL), DT_OK);
    return dt_dense_view(data, DT_F32, 2, (int64_t[]){rows, columns});
}

static dt_status run(dt_op op, dt_view y, dt_view a, dt_view b) {
    dt_call call = dt_call_of(op);
    call.out[0] = y;
    call.in[0] = a;
    call.in[1] = b;
    columns_done = products = 0;
    return dt_backend_entry(DT_ABI_VERSION)->run(&call, NULL);
}

static dt_status multiply(int64_t m, int64_t k, int64_t n) {
    return run(DT_OP_MATMUL, matrix(m, n), matrix(m, k), matrix(k, n));
}

static void only_a_large_launch_gets_a_pipeline_of_its_own(void **state) {
    (void)state;
    const int32_t shared[MPS_CONSTANTS] = {0};
    const int32_t own[MPS_CONSTANTS] = {DT_F32, DT_F32, DT_F32, DT_NO_DTYPE, DT_OP_ADD, 4};
    assert_int_equal(run(DT_OP_ADD, matrix(256, 256), matrix(256, 256), matrix(256, 256)), DT_OK);
    assert_memory_equal(last_dispatch.constants, shared, sizeof shared);
    assert_int_equal(run(DT_OP_ADD, matrix(4096, 256), matrix(1, 256), matrix(4096, 1)), DT_OK);
    assert_memory_equal(last_dispatch.constants, own, sizeof own);
}

static void a_product_near_the_limit_goes_in_panels(void **state) {
    (void)state;
    assert_int_equal(multiply(8192, 8192, 8192), DT_OK);
    assert_int_equal(products, 1);
    assert_int_equal(multiply(13500, 13500, 13501), DT_OK);
    assert_int_equal(products, 3);
    assert_int_equal(columns_done, 13501);
}

static void one_that_no_panel_can_hold_is_declined(void **state) {
    (void)state;
    assert_int_equal(multiply(1, INT64_C(1) << 25, 4), DT_UNSUPPORTED);
    assert_int_equal(products, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_large_launch_gets_a_pipeline_of_its_own),
        cmocka_unit_test(a_product_near_the_limit_goes_in_panels),
        cmocka_unit_test(one_that_no_panel_can_hold_is_declined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
