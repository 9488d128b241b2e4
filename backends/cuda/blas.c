/* Plain products, by cuBLAS. */
#include "blas.h"
#include "libraries.h"

#include <cublas_v2.h>

#define LIBRARY "libcublas"

static struct { CUBLAS_FUNCTIONS(CUDA_FIELD) } table;
static cublasHandle_t handle;
static bool ready;

static dt_status check(cublasStatus_t status, const char *call, dt_error *error) {
    if (status == CUBLAS_STATUS_SUCCESS) {
        return DT_OK;
    }
    return dt_fail(
        error, status == CUBLAS_STATUS_ALLOC_FAILED ? DT_ERROR_MEMORY : DT_ERROR_DEVICE,
        "%s failed: %s; set CUBLAS_LOGINFO_DBG=1 and CUBLAS_LOGDEST_DBG=stderr to see why", call,
        table.cublasGetStatusString(status));
}

static dt_status start(dt_error *error) {
    if (!(CUBLAS_FUNCTIONS(CUDA_FOUND) true)) {
        return DT_ERROR_DEVICE;
    }
    dt_status status =
        handle ? DT_OK : check(table.cublasCreate_v2(&handle), "cublasCreate", error);
    if (status == DT_OK) {
        /* Otherwise, the partial sums of a split inner axis may be rounded to f16 or bf16. */
        cublasMath_t mode = CUBLAS_DEFAULT_MATH | CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
        status = check(table.cublasSetMathMode(handle, mode), "cublasSetMathMode", error);
    }
    ready = status == DT_OK;
    return status;
}

static const float one_f32[2] = {1, 0};
static const double one_f64[2] = {1, 0}, zero[2] = {0, 0};
static const int32_t one_i32 = 1;

/* PEDANTIC keeps f32 from TF32, and f64 from emulation in fixed point, whatever the environment
 * asks for. */
static const struct {
    cudaDataType type;
    cublasComputeType_t compute;
    const void *one;
} types[DT_DTYPE_END] = {
    [DT_I8] = {CUDA_R_8I, CUBLAS_COMPUTE_32I, &one_i32},
    [DT_I32] = {CUDA_R_32I, CUBLAS_COMPUTE_32I, &one_i32},
    [DT_F16] = {CUDA_R_16F, CUBLAS_COMPUTE_32F, one_f32},
    [DT_BF16] = {CUDA_R_16BF, CUBLAS_COMPUTE_32F, one_f32},
    [DT_F32] = {CUDA_R_32F, CUBLAS_COMPUTE_32F_PEDANTIC, one_f32},
    [DT_C64] = {CUDA_C_32F, CUBLAS_COMPUTE_32F_PEDANTIC, one_f32},
    [DT_F64] = {CUDA_R_64F, CUBLAS_COMPUTE_64F_PEDANTIC, one_f64},
    [DT_C128] = {CUDA_C_64F, CUBLAS_COMPUTE_64F_PEDANTIC, one_f64},
};

static cublasOperation_t operation_of(const gpu_matrices *matrices) {
    return matrices->transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

dt_status cuda_multiply(const gpu_gemm *gemm, dt_error *error) {
    const gpu_matrices *y = &gemm->y, *a = &gemm->a, *b = &gemm->b;
    bool bytes = a->dtype == DT_I8;
    if (bytes && (a->pitch | b->pitch | y->pitch | gemm->m | gemm->n | gemm->k) % 4 != 0) {
        return dt_fail(error, DT_UNSUPPORTED, "cuBLAS takes i8 in multiples of 4");
    }
    dt_status status = ready ? DT_OK : start(error);
    if (status != DT_OK) {
        return status;
    }
    /* cuBLAS is column-major, so it sees each matrix transposed, and computes y' = b' a'. */
    cublasStatus_t outcome = table.cublasGemmStridedBatchedEx_64(
        handle, operation_of(b), operation_of(a), gemm->n, gemm->m, gemm->k, types[a->dtype].one,
        b->data, types[b->dtype].type, b->pitch, b->batch_stride, a->data, types[a->dtype].type,
        a->pitch, a->batch_stride, zero, y->data, types[y->dtype].type, y->pitch, y->batch_stride,
        gemm->batch, types[a->dtype].compute, CUBLAS_GEMM_DEFAULT);
    if (bytes && outcome == CUBLAS_STATUS_NOT_SUPPORTED) {
        return dt_fail(error, DT_UNSUPPORTED, "cuBLAS has no i8 kernel for this layout");
    }
    return check(outcome, "cublasGemmStridedBatchedEx", error);
}
