/* The little that differs between `mps` and `mps-emulated`: driver.m has Metal do it, and
 * emulation/driver.c the host. Work is done in the order given. */
#ifndef DTCHECK_MPS_DRIVER_H
#define DTCHECK_MPS_DRIVER_H

#include "device.h"

#include "bindings.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Memory that the host and the GPU share. Its owner frees it with mps_free_buffer. */
typedef struct mps_buffer {
    void *handle;
    char *contents;
    uint64_t bytes;
} mps_buffer;

typedef struct mps_place {
    void *handle;
    uint64_t offset;
} mps_place;

typedef struct mps_dispatch {
    int kernel_id;
    int32_t constants[MPS_CONSTANTS];
    void *buffers[GPU_BUFFERS]; /* handles, by buffer index */
    mps_offsets offsets;
    const gpu_launch *launch;
    uint32_t groups;
} mps_dispatch;

dt_status mps_open(const char *const *options, dt_error *error);
const char *mps_device_name(void);

dt_status mps_new_buffer(uint64_t bytes, mps_buffer *buffer, dt_error *error);
void mps_free_buffer(void *handle);

/* These queue work. A product is of one f32 matrix; `places` are those of y, a and b. */
dt_status mps_encode_kernel(const mps_dispatch *dispatch, dt_error *error);
dt_status mps_encode_copy(mps_place to, mps_place from, uint64_t bytes, dt_error *error);
dt_status mps_encode_product(const gpu_gemm *gemm, const mps_place *places, dt_error *error);

/* Waits for what is queued, and adds the time that the GPU spent on it to `seconds`. */
dt_status mps_finish(double *seconds, dt_error *error);

#ifdef __cplusplus
}
#endif

#endif
