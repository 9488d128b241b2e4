/* The kernels of casts and quantization. A specialised one costs build time for every
 * architecture, so only the dtypes in common use have them. */
#include "entry.cuh"

using namespace gpu;

template <dt_dtype From, dt_dtype To, int Op = DT_OP_CAST> constexpr cuda_kernel cast_row() {
    return vector_row < sizes[From] == 8 || sizes[To] == 8 ? GPU_CAST_64 : GPU_CAST_32, Op, To,
           From > ();
}

#define BOTH_WAYS(a, b) cast_row<a, b>(), cast_row<b, a>()
#define WITH_FLOATS(dtype)                                                                         \
    BOTH_WAYS(DT_F32, dtype), BOTH_WAYS(DT_F16, dtype), BOTH_WAYS(DT_BF16, dtype)
#define F8_CASTS(f8)                                                                               \
    WITH_FLOATS(f8), cast_row<DT_F32, f8, DT_OP_SATURATE_CAST>(),                                  \
        cast_row<DT_BF16, f8, DT_OP_SATURATE_CAST>()

#define AFFINE(codes)                                                                              \
    vector_row<GPU_QUANTIZE, DT_OP_QUANTIZE, codes, DT_F32, DT_F32, DT_I32>(),                     \
        vector_row<GPU_QUANTIZE, DT_OP_DEQUANTIZE, DT_F32, codes, DT_F32, DT_I32>()
#define MX(codes)                                                                                  \
    special_row<GPU_MX, DT_OP_MX_QUANTIZE, GPU_BLOCK_LANES, codes, DT_F32, DT_F8E8M0>(),           \
        special_row<GPU_MX, DT_OP_MX_QUANTIZE, GPU_BLOCK_LANES, codes, DT_BF16, DT_F8E8M0>(),      \
        vector_row<GPU_QUANTIZE, DT_OP_MX_DEQUANTIZE, DT_F32, codes, DT_F8E8M0>()
#define NVFP4(x)                                                                                   \
    special_row<GPU_MX, DT_OP_NVFP4_QUANTIZE, GPU_BLOCK_LANES, DT_F4E2M1, x, DT_F8E4M3FN, DT_F32>()
#define STOCHASTIC(x, y) vector_row<GPU_STOCHASTIC, DT_OP_CAST_STOCHASTIC, y, x, DT_U32>()

const cuda_kernel cuda_cast_kernels[] = {
    BOTH_WAYS(DT_F32, DT_F16),
    BOTH_WAYS(DT_F32, DT_BF16),
    BOTH_WAYS(DT_F16, DT_BF16),
    WITH_FLOATS(DT_F64),
    F8_CASTS(DT_F8E4M3FN),
    F8_CASTS(DT_F8E5M2),
    BOTH_WAYS(DT_F32, DT_F4E2M1),
    BOTH_WAYS(DT_F32, DT_BOOL),
    BOTH_WAYS(DT_F32, DT_I8),
    BOTH_WAYS(DT_F32, DT_U8),
    BOTH_WAYS(DT_F32, DT_I32),
    BOTH_WAYS(DT_F32, DT_I64),
    BOTH_WAYS(DT_I32, DT_I8),
    BOTH_WAYS(DT_I32, DT_I64),
    AFFINE(DT_QINT8),
    AFFINE(DT_QUINT8),
    AFFINE(DT_F8E4M3FN),
    MX(DT_F8E4M3FN),
    MX(DT_F4E2M1),
    NVFP4(DT_F32),
    NVFP4(DT_BF16),
    vector_row<GPU_QUANTIZE, DT_OP_NVFP4_DEQUANTIZE, DT_F32, DT_F4E2M1, DT_F8E4M3FN, DT_F32>(),
    STOCHASTIC(DT_F32, DT_BF16),
    STOCHASTIC(DT_F32, DT_F16),
    STOCHASTIC(DT_F32, DT_F8E4M3FN),
    general_row<GPU_STOCHASTIC>(),
    general_row<GPU_CAST_32>(),
    general_row<GPU_CAST_64>(),
    general_row<GPU_SCALAR>(),
    general_row<GPU_QUANTIZE>(),
    general_row<GPU_MX>(),
    general_row<GPU_PACK>(),
    {},
};
