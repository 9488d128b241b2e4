/* Products of scaled f8, by cuBLASLt. It is column-major, so it sees each matrix transposed and
 * computes y' = b' a'. Its A is therefore b, which it must be told to transpose. */
#include "blas.h"
#include "libraries.h"

#include <cublasLt.h>

#define LIBRARY "libcublasLt"

static struct { CUBLAS_LT_FUNCTIONS(CUDA_FIELD) } table;
static cublasLtHandle_t handle;
static cublasLtMatmulPreference_t preference;
static void *workspace;
static const uint64_t workspace_bytes = 32 << 20; /* as NVIDIA advises from Hopper on */

#if CUBLAS_VERSION >= 120900
#define HAS_SCALE_MODES true
#else
#define HAS_SCALE_MODES false
#endif

static bool is_f8(dt_dtype dtype) {
    return dtype == DT_F8E4M3FN || dtype == DT_F8E5M2;
}

/* Ada has f8 with a scale for each tensor, and Hopper adds the other forms. */
bool cuda_may_scale(const gpu_scaled_gemm *work, int architecture) {
    const gpu_gemm *gemm = &work->gemm;
    bool dtypes = is_f8(gemm->a.dtype) && is_f8(gemm->b.dtype) &&
                  (gemm->a.dtype == DT_F8E4M3FN || gemm->b.dtype == DT_F8E4M3FN);
    bool extents = gemm->k % 16 == 0 && gemm->n % 16 == 0 &&
                   (work->scaling != GPU_PER_128 || gemm->m % 4 == 0) &&
                   (gemm->m | gemm->n | gemm->k) <= INT32_MAX;
    return dtypes && extents &&
           (work->scaling == GPU_PER_TENSOR ? architecture >= 89
                                            : HAS_SCALE_MODES && architecture >= 90);
}

static dt_status check(cublasStatus_t status, dt_error *error) {
    if (status == CUBLAS_STATUS_SUCCESS) {
        return DT_OK;
    }
    return dt_fail(error,
                   status == CUBLAS_STATUS_NOT_SUPPORTED  ? DT_UNSUPPORTED
                   : status == CUBLAS_STATUS_ALLOC_FAILED ? DT_ERROR_MEMORY
                                                          : DT_ERROR_DEVICE,
                   "cuBLASLt failed: %s; set CUBLASLT_LOG_LEVEL=1 to see why",
                   table.cublasLtGetStatusString(status));
}

/* Each step is made only if those before it succeeded. */
#define STEP(function, ...) (status = status ? status : table.function(__VA_ARGS__))
#define PREFER(name, value)                                                                        \
    STEP(cublasLtMatmulPreferenceSetAttribute, made, CUBLASLT_MATMUL_PREF_##name, &(value),        \
         sizeof(value))
#define SET(name, value)                                                                           \
    STEP(cublasLtMatmulDescSetAttribute, product, CUBLASLT_MATMUL_DESC_##name, &(value),           \
         sizeof(value))

static dt_status start(dt_error *error) {
    if (!(CUBLAS_LT_FUNCTIONS(CUDA_FOUND) true)) {
        return DT_ERROR_DEVICE;
    }
    dt_status allocated =
        workspace ? DT_OK : gpu_this_device.table.allocate(workspace_bytes, &workspace, error);
    if (allocated != DT_OK) {
        return allocated;
    }
    /* Otherwise it expects 256 bytes, and may keep the sums of a split K in the result's dtype. */
    const uint32_t alignment = GPU_VECTOR, reductions = CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
    cublasLtMatmulPreference_t made = NULL;
    cublasStatus_t status = handle ? CUBLAS_STATUS_SUCCESS : table.cublasLtCreate(&handle);
    STEP(cublasLtMatmulPreferenceCreate, &made);
    PREFER(MAX_WORKSPACE_BYTES, workspace_bytes);
    PREFER(REDUCTION_SCHEME_MASK, reductions);
    PREFER(MIN_ALIGNMENT_A_BYTES, alignment);
    PREFER(MIN_ALIGNMENT_B_BYTES, alignment);
    PREFER(MIN_ALIGNMENT_C_BYTES, alignment);
    PREFER(MIN_ALIGNMENT_D_BYTES, alignment);
    preference = status ? NULL : made;
    return check(status, error);
}

static cudaDataType type_of(dt_dtype dtype) {
    return dtype == DT_F8E4M3FN ? CUDA_R_8F_E4M3
           : dtype == DT_F8E5M2 ? CUDA_R_8F_E5M2
           : dtype == DT_F16    ? CUDA_R_16F
           : dtype == DT_BF16   ? CUDA_R_16BF
                                : CUDA_R_32F;
}

/* Fast accumulation is off unless it is asked for. */
static cublasStatus_t describe(cublasLtMatmulDesc_t product, const gpu_scaled_gemm *work) {
    const int32_t transpose = CUBLAS_OP_T;
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    SET(TRANSA, transpose);
    SET(A_SCALE_POINTER, work->scales[1]);
    SET(B_SCALE_POINTER, work->scales[0]);
#if HAS_SCALE_MODES
    if (status == CUBLAS_STATUS_SUCCESS && work->scaling != GPU_PER_TENSOR) {
        const int32_t mode = work->scaling == GPU_PER_LINE
                                 ? CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F
                                 : CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F;
        SET(A_SCALE_MODE, mode);
        SET(B_SCALE_MODE, mode);
        return status ? CUBLAS_STATUS_NOT_SUPPORTED : status; /* by a library before 12.9 */
    }
#endif
    return status;
}

dt_status cuda_multiply_scaled(const gpu_scaled_gemm *work, dt_error *error) {
    dt_status started = preference ? DT_OK : start(error);
    if (started != DT_OK) {
        return started;
    }
    const gpu_gemm *gemm = &work->gemm;
    const gpu_matrices *all[] = {&gemm->b, &gemm->a, &gemm->y};
    const int64_t rows[] = {gemm->k, gemm->k, gemm->n}, columns[] = {gemm->n, gemm->m, gemm->m};
    cublasLtMatrixLayout_t layouts[3] = {NULL};
    cublasLtMatmulDesc_t product = NULL;
    cublasStatus_t status =
        table.cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    status = status ? status : describe(product, work);
    for (int i = 0; i < 3; i++) {
        STEP(cublasLtMatrixLayoutCreate, &layouts[i], type_of(all[i]->dtype), rows[i], columns[i],
             all[i]->pitch);
    }
    cublasLtMatmulHeuristicResult_t best;
    int found = 0;
    STEP(cublasLtMatmulAlgoGetHeuristic, handle, product, layouts[0], layouts[1], layouts[2],
         layouts[2], preference, 1, &best, &found);
    status = status || found > 0 ? status : CUBLAS_STATUS_NOT_SUPPORTED;
    /* A library that knows a form of scales, but not on this card, may call it invalid. */
    if (status == CUBLAS_STATUS_INVALID_VALUE && work->scaling != GPU_PER_TENSOR) {
        status = CUBLAS_STATUS_NOT_SUPPORTED;
    }
    const float one = 1, zero = 0;
    STEP(cublasLtMatmul, handle, product, &one, gemm->b.data, layouts[0], gemm->a.data, layouts[1],
         &zero, gemm->y.data, layouts[2], gemm->y.data, layouts[2], &best.algo, workspace,
         workspace_bytes, NULL);
    for (int i = 0; i < 3 && layouts[i]; i++) {
        table.cublasLtMatrixLayoutDestroy(layouts[i]);
    }
    if (product) {
        table.cublasLtMatmulDescDestroy(product);
    }
    return check(status, error);
}
