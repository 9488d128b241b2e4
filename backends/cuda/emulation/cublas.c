/* Stands in for cuBLAS. It takes only the arguments that cuBLAS documents, and of those, only the
 * ones that keep full precision. f16 and bf16 go through the tensor cores. */
#include "state.h"
#include "tensor_core.h"

#include <complex.h>
#include <cublas_v2.h>
#include <stdlib.h>
#include <string.h>

struct cublasContext {
    cublasMath_t mode;
};

cublasStatus_t cublasCreate_v2(cublasHandle_t *handle) {
    static struct cublasContext only;
    *handle = &only;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
    handle->mode = mode;
    return CUBLAS_STATUS_SUCCESS;
}

const char *cublasGetStatusString(cublasStatus_t status) {
    return status == CUBLAS_STATUS_NOT_SUPPORTED  ? "not supported"
           : status == CUBLAS_STATUS_ALLOC_FAILED ? "out of memory"
                                                  : "invalid value";
}

/* One matrix of a batch, as the rows of op(A) or the columns of op(B) or C. */
typedef struct lines {
    char *data;
    cudaDataType type;
    int64_t count, stride, terms, term_stride;
} lines;

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define DEFINE_PLAIN(name, Factor, Sum)                                                            \
    static bool name(const lines *a, const lines *b, const lines *c) {                             \
        for (int64_t j = 0; j < b->count; j++) {                                                   \
            for (int64_t i = 0; i < a->count; i++) {                                               \
                const Factor *x = (Factor *)a->data + i * a->stride;                               \
                const Factor *y = (Factor *)b->data + j * b->stride;                               \
                Sum sum = 0;                                                                       \
                for (int64_t k = 0; k < a->terms; k++) {                                           \
                    sum += x[k * a->term_stride] * y[k * b->term_stride];                          \
                }                                                                                  \
                ((Sum *)c->data)[j * c->stride + i] = sum;                                         \
            }                                                                                      \
        }                                                                                          \
        return true;                                                                               \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
DEFINE_PLAIN(of_i8, int8_t, int32_t)
DEFINE_PLAIN(of_f32, float, float)
DEFINE_PLAIN(of_f64, double, double)
DEFINE_PLAIN(of_c64, float complex, float complex)
DEFINE_PLAIN(of_c128, double complex, double complex)

static bool on_tensor_cores(const lines *a, const lines *b, const lines *c) {
    factor *x = read_factors(a->data, a->type, a->count, a->stride, a->terms, a->term_stride);
    factor *y = read_factors(b->data, b->type, b->count, b->stride, b->terms, b->term_stride);
    const bool has_memory = x && y;
    for (int64_t j = 0; has_memory && j < b->count; j++) {
        for (int64_t i = 0; i < a->count; i++) {
            write_result(c->data, c->type, j * c->stride + i,
                         tensor_core_dot(x + i * a->terms, y + j * a->terms, a->terms, a->type));
        }
    }
    free(x);
    free(y);
    return has_memory;
}

static const int32_t one_i32 = 1;
static const float one_f32[2] = {1, 0};
static const double one_f64[2] = {1, 0}, zero[2];

static const struct combination {
    cublasComputeType_t compute;
    cudaDataType factors, product;
    int factor_size, product_size, alpha_size;
    const void *one;
    bool (*multiply)(const lines *a, const lines *b, const lines *c);
} combinations[] = {
    {CUBLAS_COMPUTE_32I, CUDA_R_8I, CUDA_R_32I, 1, 4, 4, &one_i32, of_i8},
    {CUBLAS_COMPUTE_32F, CUDA_R_16F, CUDA_R_16F, 2, 2, 4, one_f32, on_tensor_cores},
    {CUBLAS_COMPUTE_32F, CUDA_R_16F, CUDA_R_32F, 2, 4, 4, one_f32, on_tensor_cores},
    {CUBLAS_COMPUTE_32F, CUDA_R_16BF, CUDA_R_16BF, 2, 2, 4, one_f32, on_tensor_cores},
    {CUBLAS_COMPUTE_32F_PEDANTIC, CUDA_R_32F, CUDA_R_32F, 4, 4, 4, one_f32, of_f32},
    {CUBLAS_COMPUTE_32F_PEDANTIC, CUDA_C_32F, CUDA_C_32F, 8, 8, 8, one_f32, of_c64},
    {CUBLAS_COMPUTE_64F_PEDANTIC, CUDA_R_64F, CUDA_R_64F, 8, 8, 8, one_f64, of_f64},
    {CUBLAS_COMPUTE_64F_PEDANTIC, CUDA_C_64F, CUDA_C_64F, 16, 16, 16, one_f64, of_c128},
};

static const struct combination *find(cublasComputeType_t compute, cudaDataType factors,
                                      cudaDataType product) {
    for (size_t i = 0; i < sizeof combinations / sizeof *combinations; i++) {
        const struct combination *each = &combinations[i];
        if (each->compute == compute && each->factors == factors && each->product == product) {
            return each;
        }
    }
    return NULL;
}

/* False if the leading dimension or the address is wrong. i8 moves four at a time. */
static bool describe(lines *made, const char *data, cudaDataType type, int size, int64_t count,
                     int64_t terms, bool terms_dense, int64_t leading) {
    *made = (lines){
        (char *)data, type, count, terms_dense ? leading : 1, terms, terms_dense ? 1 : leading};
    int64_t span = (count - 1) * made->stride + (terms - 1) * made->term_stride + 1;
    uint64_t unit = size == 1 ? 4 : size;
    return count > 0 && terms > 0 && leading >= (terms_dense ? terms : count) &&
           ((uintptr_t)data | leading * size) % unit == 0 && is_on_device(data, span * size);
}

cublasStatus_t cublasGemmStridedBatchedEx_64(
    cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int64_t m, int64_t n,
    int64_t k, const void *alpha, const void *A, cudaDataType Atype, int64_t lda, long long strideA,
    const void *B, cudaDataType Btype, int64_t ldb, long long strideB, const void *beta, void *C,
    cudaDataType Ctype, int64_t ldc, long long strideC, int64_t batchCount,
    cublasComputeType_t computeType, cublasGemmAlgo_t algo) {
    const struct combination *types = find(computeType, Atype, Ctype);
    if (!types || Atype != Btype || algo != CUBLAS_GEMM_DEFAULT || transa == CUBLAS_OP_C ||
        transb == CUBLAS_OP_C || handle->mode != CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION ||
        memcmp(alpha, types->one, types->alpha_size) != 0 ||
        memcmp(beta, zero, types->alpha_size) != 0) {
        return CUBLAS_STATUS_NOT_SUPPORTED;
    }
    const int size = types->factor_size, wide = types->product_size;
    for (int64_t i = 0; i < batchCount; i++) {
        lines a, b, c;
        if (strideA < 0 || strideB < 0 || strideC < 0 ||
            !describe(&a, (char *)A + i * strideA * size, Atype, size, m, k, transa == CUBLAS_OP_T,
                      lda) ||
            !describe(&b, (char *)B + i * strideB * size, Btype, size, n, k, transb == CUBLAS_OP_N,
                      ldb) ||
            !describe(&c, (char *)C + i * strideC * wide, Ctype, wide, n, m, true, ldc)) {
            return CUBLAS_STATUS_INVALID_VALUE;
        }
        if (!types->multiply(&a, &b, &c)) {
            return CUBLAS_STATUS_ALLOC_FAILED;
        }
    }
    return CUBLAS_STATUS_SUCCESS;
}
