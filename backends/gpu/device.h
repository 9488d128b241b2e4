/* What a GPU backend gives the shared host code, which in return is its dt_backend_entry. */
#ifndef DTCHECK_GPU_DEVICE_H
#define DTCHECK_GPU_DEVICE_H

#include <dtcheck/plugin.h>

#include "launch.h"

/* A batch of row-major matrices, or with `transposed`, of column-major ones. */
typedef struct gpu_matrices {
    void *data; /* aligned to GPU_VECTOR, as is each matrix of the batch */
    dt_dtype dtype;
    bool transposed;
    int64_t pitch;        /* elements from one stored row to the next: at least a row's length */
    int64_t batch_stride; /* in elements, and 0 or more */
} gpu_matrices;

/* y = a b, where y is m by n and never transposed. No extent is 0. */
typedef struct gpu_gemm {
    int64_t batch, m, n, k;
    gpu_matrices y, a, b;
} gpu_gemm;

/* What shares a scale: a whole factor; a row of a, or a column of b; or 128 terms of one. */
typedef enum gpu_scaling { GPU_NO_SCALING, GPU_PER_TENSOR, GPU_PER_LINE, GPU_PER_128 } gpu_scaling;

/* One product of scaled factors. b is transposed and a is not, and every pitch is whole vectors.
 * The scales of a factor are dense, with those of neighbouring lines side by side. */
typedef struct gpu_scaled_gemm {
    gpu_gemm gemm;
    gpu_scaling scaling;
    const float *scales[2];
} gpu_scaled_gemm;

/* The vendor's matrix library. */
typedef struct gpu_library {
    /* The dtype in which it takes the factors of a product of `dtype`; DT_NO_DTYPE for none. */
    dt_dtype (*factor_dtype)(dt_dtype dtype);
    /* y has the factors' dtype, or is f32. For i8 it is i32, and DT_UNSUPPORTED hands the product
     * to the backend's own kernel. If it is NULL, `absence` is the reason to show. */
    dt_status (*multiply)(const gpu_gemm *gemm, dt_error *error);
    const char *absence;
    /* It may add 0 times the old y, which is NaN if that is, so y must be zeroed first. */
    bool reads_output;
    /* If not 0, what (m + 2k) times the bytes of a row of y, or of b, must stay below. */
    int64_t most_bytes;

    /* NULL if it has no scaled products. `may_scale` gets only the extents, the factors' dtypes and
     * the scaling. DT_UNSUPPORTED still hands the product to the backend's own kernel. */
    bool (*may_scale)(const gpu_scaled_gemm *work);
    dt_status (*multiply_scaled)(const gpu_scaled_gemm *work, dt_error *error);
} gpu_library;

typedef struct gpu_device {
    /* All but the version fields and the hooks that judge or run a call. `open` gets no options.
     * Work is done in the order given, and `release` lets the work on a block finish. */
    dt_backend table;

    /* Whether it has f64, i64, u64 and c128, and so GPU_DOUBLE_KERNELS. */
    bool has_64_bits;

    /* Queues `groups` groups of GPU_GROUP threads. Of the GPU_BUFFERS operands, those that are not
     * in use are NULL. */
    dt_status (*launch)(int kernel_id, const gpu_launch *launch, char *const *operands,
                        uint32_t groups, dt_error *error);

    gpu_library library;
} gpu_device;

/* Each backend defines it. */
extern const gpu_device gpu_this_device;

#endif
