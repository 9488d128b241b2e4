/* The kernels of functions, specialised for those that models use most. */
#include "entry.cuh"

using namespace gpu;

#define FUNCTION(op, dtype) vector_row<GPU_FUNCTION_32, DT_OP_##op, dtype, dtype>()
#define COMMON_FLOAT(dtype)                                                                        \
    FUNCTION(EXP, dtype), FUNCTION(LOG, dtype), FUNCTION(RSQRT, dtype), FUNCTION(TANH, dtype),     \
        FUNCTION(SIGMOID, dtype), FUNCTION(SILU, dtype), FUNCTION(GELU, dtype),                    \
        FUNCTION(GELU_TANH, dtype)

const cuda_kernel cuda_function_kernels[] = {
    COMMON_FLOAT(DT_F32),           COMMON_FLOAT(DT_F16),           COMMON_FLOAT(DT_BF16),
    general_row<GPU_FUNCTION_32>(), general_row<GPU_FUNCTION_64>(), {},
};
