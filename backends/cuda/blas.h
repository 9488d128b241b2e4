/* gpu_library's products, by cuBLAS and cuBLASLt. */
#ifndef DTCHECK_CUDA_BLAS_H
#define DTCHECK_CUDA_BLAS_H

#include "device.h"

/* The functions that are called. */
/* clang-format off */
#define CUBLAS_FUNCTIONS(X) \
    X(cublasCreate_v2) X(cublasSetMathMode) X(cublasGetStatusString) X(cublasGemmStridedBatchedEx_64)
#define CUBLAS_LT_FUNCTIONS(X) \
    X(cublasLtCreate) X(cublasLtGetStatusString) X(cublasLtMatmul) X(cublasLtMatmulAlgoGetHeuristic) \
    X(cublasLtMatmulDescCreate) X(cublasLtMatmulDescSetAttribute) X(cublasLtMatmulDescDestroy) \
    X(cublasLtMatrixLayoutCreate) X(cublasLtMatrixLayoutDestroy) \
    X(cublasLtMatmulPreferenceCreate) X(cublasLtMatmulPreferenceSetAttribute)
/* clang-format on */

dt_status cuda_multiply(const gpu_gemm *gemm, dt_error *error);

/* `architecture` is the number in a name such as sm_90. */
bool cuda_may_scale(const gpu_scaled_gemm *work, int architecture);
dt_status cuda_multiply_scaled(const gpu_scaled_gemm *work, dt_error *error);

#endif
