/* The compiled kernels, as the host finds and calls them. */
#ifndef DTCHECK_CUDA_TABLE_H
#define DTCHECK_CUDA_TABLE_H

#include <dtcheck/plugin.h>

#include "launch.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The one parameter of every kernel. */
typedef struct cuda_arguments {
    gpu_launch launch;
    uint8_t *operands[GPU_BUFFERS];
} cuda_arguments;

/* A kernel, and the recipes that it serves: a field of 0 matches anything. */
typedef struct cuda_kernel {
    void (*function)(cuda_arguments);
    int32_t id;
    int32_t op;
    int32_t lanes;
    dt_dtype dtypes[GPU_OPERANDS];
} cuda_kernel;

/* Each ends with a row that has no function. Within one, specialised kernels come first. */
extern const cuda_kernel cuda_cast_kernels[];
extern const cuda_kernel cuda_elementwise_kernels[];
extern const cuda_kernel cuda_function_kernels[];
extern const cuda_kernel cuda_reduction_kernels[];
extern const cuda_kernel cuda_row_kernels[];
extern const cuda_kernel cuda_block_kernels[];

#ifdef __cplusplus
}
#endif

#endif
