/* The kernels of reductions, whose warps CUB combines, and of the products that cuBLAS is not
 * given. */
#include "entry.cuh"

#include <cub/warp/warp_reduce.cuh>

namespace gpu {

template <class Word, class Combine> GPU_FUNCTION Word warp_reduce(Word value, Combine combine) {
    using Warp = cub::WarpReduce<Word>;
    __shared__ typename Warp::TempStorage storage[GPU_GROUP / GPU_WARP];
    return Warp(storage[threadIdx.x / GPU_WARP]).Reduce(value, combine);
}

} // namespace gpu

using namespace gpu;

template <int Op, dt_dtype X, dt_dtype Accumulator, int Lanes = GPU_VECTOR / sizes[X]>
constexpr cuda_kernel reduce_row() {
    return special_row < sizes[Accumulator] == 8 ? GPU_REDUCE_64 : GPU_REDUCE_32, Op, Lanes,
           DT_NO_DTYPE, X, Accumulator > ();
}

#define COMMON_FLOAT(dtype)                                                                        \
    reduce_row<DT_OP_SUM, dtype, DT_F32>(), reduce_row<DT_OP_SUM, dtype, DT_F32, 1>(),             \
        reduce_row<DT_OP_MAX, dtype, DT_F32>(), reduce_row<DT_OP_MIN, dtype, DT_F32>()
#define PRODUCT(id, y, a, b) special_row<id, DT_OP_MATMUL, 1, y, a, b>()

const cuda_kernel cuda_reduction_kernels[] = {
    COMMON_FLOAT(DT_F32),
    COMMON_FLOAT(DT_F16),
    COMMON_FLOAT(DT_BF16),
    reduce_row<DT_OP_SUM, DT_F8E4M3FN, DT_F32>(),
    reduce_row<DT_OP_SUM, DT_F64, DT_F64>(),
    reduce_row<DT_OP_SUM, DT_I32, DT_I64>(),
    reduce_row<DT_OP_SUM, DT_I8, DT_I64>(),
    PRODUCT(GPU_MATMUL_32, DT_I32, DT_U8, DT_I8),
    PRODUCT(GPU_MATMUL_32, DT_I32, DT_I32, DT_I32),
    PRODUCT(GPU_MATMUL_32, DT_NO_DTYPE, DT_F32, DT_F32),
    general_row<GPU_REDUCE_32>(),
    general_row<GPU_REDUCE_64>(),
    general_row<GPU_MATMUL_32>(),
    general_row<GPU_MATMUL_64>(),
    {},
};
