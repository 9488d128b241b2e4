/* The kernels of operations on rows. */
#include "entry.cuh"

using namespace gpu;

#define ROW(op, dtype, weight, bias)                                                               \
    vector_row<GPU_ROW_32, DT_OP_##op, dtype, dtype, weight, bias>()
#define COMMON_FLOAT(dtype)                                                                        \
    ROW(SOFTMAX, dtype, DT_NO_DTYPE, DT_NO_DTYPE),                                                 \
        ROW(LOG_SOFTMAX, dtype, DT_NO_DTYPE, DT_NO_DTYPE),                                         \
        ROW(RMS_NORM, dtype, dtype, DT_NO_DTYPE), ROW(LAYER_NORM, dtype, dtype, dtype),            \
        special_row<GPU_SEARCH_32, DT_OP_ARGMAX, GPU_VECTOR / sizes[dtype], DT_I64, dtype>()

const cuda_kernel cuda_row_kernels[] = {
    COMMON_FLOAT(DT_F32),
    COMMON_FLOAT(DT_F16),
    COMMON_FLOAT(DT_BF16),
    vector_row<GPU_SCAN_32, DT_OP_CUMULATIVE_SUM, DT_F32, DT_F32, DT_F32>(),
    general_row<GPU_SEARCH_32>(),
    general_row<GPU_SEARCH_64>(),
    general_row<GPU_SCAN_32>(),
    general_row<GPU_SCAN_64>(),
    general_row<GPU_ROW_32>(),
    general_row<GPU_ROW_64>(),
    {},
};
