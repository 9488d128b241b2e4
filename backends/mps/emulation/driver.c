/* driver.h on the host, where work is done as soon as it is queued. A handle is its contents. */
#include "driver.h"

#include "host.h"
#include "library.h"

#include <stdlib.h>
#include <string.h>

static double unreported_seconds;

dt_status mps_open(const char *const *options, dt_error *error) {
    (void)options;
    (void)error;
    return DT_OK;
}

const char *mps_device_name(void) {
    return "Metal kernels on the host";
}

dt_status mps_new_buffer(uint64_t bytes, mps_buffer *buffer, dt_error *error) {
    char *contents = gpu_emulated_allocate(bytes);
    *buffer = (mps_buffer){contents, contents, bytes};
    return contents ? DT_OK
                    : dt_fail(error, DT_ERROR_MEMORY, "no room for %llu bytes; use smaller tensors",
                              (unsigned long long)bytes);
}

void mps_free_buffer(void *handle) {
    free(handle);
}

dt_status mps_encode_kernel(const mps_dispatch *dispatch, dt_error *error) {
    mps_offsets offsets = dispatch->offsets;
    gpu_launch launch = *dispatch->launch;
    void *buffers[] = {[MPS_BUFFER_OFFSETS] = &offsets, [MPS_BUFFER_LAUNCH] = &launch};
    memcpy(&buffers[MPS_BUFFER_OUT], dispatch->buffers, sizeof dispatch->buffers);
    double start = gpu_emulated_seconds();
    bool ran = mps_emulate(dispatch->kernel_id, dispatch->constants, buffers,
                           dispatch->groups * GPU_GROUP);
    unreported_seconds += gpu_emulated_seconds() - start;
    return ran ? DT_OK
               : dt_fail(error, DT_ERROR_DEVICE,
                         "only part of a SIMD-group took part in a shuffle");
}

dt_status mps_encode_copy(mps_place to, mps_place from, uint64_t bytes, dt_error *error) {
    (void)error;
    double start = gpu_emulated_seconds();
    memcpy((char *)to.handle + to.offset, (char *)from.handle + from.offset, bytes);
    unreported_seconds += gpu_emulated_seconds() - start;
    return DT_OK;
}

dt_status mps_finish(double *seconds, dt_error *error) {
    (void)error;
    *seconds += unreported_seconds;
    unreported_seconds = 0;
    return DT_OK;
}
