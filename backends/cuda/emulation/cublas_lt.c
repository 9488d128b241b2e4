/* Stands in for cuBLASLt on an H100: products of f8, under the conditions that NVIDIA documents.
 * The running sum moves to f32 only where a scale changes. A card may move it more often. */
#include "state.h"
#include "tensor_core.h"

#include <cublasLt.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 16, SCALED_TERMS = 128 };

/* The values of cublasLtMatmulMatrixScale_t and their attributes, which older headers lack. */
enum { PER_TENSOR = 0, PER_LINE = 3, PER_128 = 4, A_SCALE_MODE = 31, B_SCALE_MODE = 32 };

typedef struct product {
    int32_t transpose_a, modes[2];
    const float *scales[2];
} product;

typedef struct layout {
    cudaDataType type;
    int64_t rows, columns, leading;
} layout;

/* What the caller has promised or ruled out. The defaults are the library's. */
static struct {
    uint32_t alignments[4], reductions;
    uint64_t workspace_bytes;
} preferred = {{256, 256, 256, 256}, CUBLASLT_REDUCTION_SCHEME_MASK, 0};

static cublasStatus_t made(const void *memory) {
    return memory ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED;
}

static cublasStatus_t set(void *field, size_t size, const void *value, size_t given) {
    return size == given && memcpy(field, value, size) ? CUBLAS_STATUS_SUCCESS
                                                       : CUBLAS_STATUS_INVALID_VALUE;
}
#define SET(field) set(&(field), sizeof(field), buf, sizeInBytes)

cublasStatus_t cublasLtCreate(cublasLtHandle_t *lightHandle) {
    return made(*lightHandle = (void *)&preferred);
}

const char *cublasLtGetStatusString(cublasStatus_t status) {
    return cublasGetStatusString(status);
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *pref) {
    return made(*pref = (void *)&preferred);
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t pref,
                                                    cublasLtMatmulPreferenceAttributes_t attr,
                                                    const void *buf, size_t sizeInBytes) {
    (void)pref;
    unsigned matrix = attr - CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES;
    return attr == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES     ? SET(preferred.workspace_bytes)
           : attr == CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK ? SET(preferred.reductions)
           : matrix < 4                                         ? SET(preferred.alignments[matrix])
                                                                : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *matmulDesc,
                                        cublasComputeType_t computeType, cudaDataType_t scaleType) {
    return computeType == CUBLAS_COMPUTE_32F && scaleType == CUDA_R_32F
               ? made(*matmulDesc = calloc(1, sizeof(product) + sizeof **matmulDesc))
               : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t matmulDesc,
                                              cublasLtMatmulDescAttributes_t attr, const void *buf,
                                              size_t sizeInBytes) {
    product *it = (product *)matmulDesc;
    switch ((int)attr) {
    case CUBLASLT_MATMUL_DESC_TRANSA:
        return SET(it->transpose_a);
    case CUBLASLT_MATMUL_DESC_A_SCALE_POINTER:
    case CUBLASLT_MATMUL_DESC_B_SCALE_POINTER:
        return SET(it->scales[attr == CUBLASLT_MATMUL_DESC_B_SCALE_POINTER]);
    case A_SCALE_MODE:
    case B_SCALE_MODE:
        return SET(it->modes[attr - A_SCALE_MODE]);
    default:
        return CUBLAS_STATUS_INVALID_VALUE;
    }
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t matmulDesc) {
    free(matmulDesc);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *matLayout, cudaDataType type,
                                          uint64_t rows, uint64_t cols, int64_t ld) {
    if (rows == 0 || cols == 0 || ld < (int64_t)rows) {
        return CUBLAS_STATUS_INVALID_VALUE;
    }
    *matLayout = malloc(sizeof(layout) + sizeof **matLayout);
    if (*matLayout) {
        *(layout *)*matLayout = (layout){type, (int64_t)rows, (int64_t)cols, ld};
    }
    return made(*matLayout);
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t matLayout) {
    free(matLayout);
    return CUBLAS_STATUS_SUCCESS;
}

static int size_of(const layout *matrix) {
    return matrix->type == CUDA_R_8F_E4M3 || matrix->type == CUDA_R_8F_E5M2 ? 1
           : matrix->type == CUDA_R_16F || matrix->type == CUDA_R_16BF      ? 2
           : matrix->type == CUDA_R_32F                                     ? 4
                                                                            : 0;
}

static bool is_in_vectors(const layout *matrix) {
    return (matrix->rows | matrix->leading) * size_of(matrix) % ALIGNMENT == 0;
}

static bool is_supported(const product *it, const layout *a, const layout *b, const layout *d) {
    int mode = it->modes[0];
    bool types = size_of(a) == 1 && size_of(b) == 1 && size_of(d) > 1 &&
                 (a->type == CUDA_R_8F_E4M3 || b->type == CUDA_R_8F_E4M3);
    bool scales = mode == it->modes[1] && (mode == PER_TENSOR || mode == PER_LINE ||
                                           (mode == PER_128 && (d->rows | d->columns) % 4 == 0));
    return types && scales && it->transpose_a == CUBLAS_OP_T && is_in_vectors(a) &&
           is_in_vectors(b) && is_in_vectors(d) &&
           preferred.reductions == CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t operationDesc, cublasLtMatrixLayout_t Adesc,
    cublasLtMatrixLayout_t Bdesc, cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
    cublasLtMatmulPreference_t preference, int requestedAlgoCount,
    cublasLtMatmulHeuristicResult_t heuristicResultsArray[], int *returnAlgoCount) {
    const layout *a = (layout *)Adesc, *b = (layout *)Bdesc, *d = (layout *)Ddesc;
    if (!lightHandle || !preference || Cdesc != Ddesc || requestedAlgoCount < 1 ||
        a->rows != b->rows || a->columns != d->rows || b->columns != d->columns) {
        return CUBLAS_STATUS_INVALID_VALUE;
    }
    heuristicResultsArray[0] = (cublasLtMatmulHeuristicResult_t){.state = CUBLAS_STATUS_SUCCESS};
    *returnAlgoCount = is_supported((product *)operationDesc, a, b, d);
    return *returnAlgoCount ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_SUPPORTED;
}

static bool is_usable(const void *data, int64_t bytes, uint32_t alignment) {
    return (uintptr_t)data % alignment == 0 && is_on_device(data, (uint64_t)bytes);
}

static bool has_matrix(const void *data, const layout *matrix, int index) {
    int64_t span = (matrix->columns - 1) * matrix->leading + matrix->rows;
    return is_usable(data, span * size_of(matrix), preferred.alignments[index]);
}

static bool has_scales(const product *it, int side, const layout *matrix) {
    int64_t along =
        it->modes[side] == PER_128 ? (matrix->rows + SCALED_TERMS - 1) / SCALED_TERMS : 1;
    int64_t count = it->modes[side] == PER_TENSOR ? 1 : along * matrix->columns;
    return is_usable(it->scales[side], count * (int64_t)sizeof(float), ALIGNMENT);
}

static void multiply(const product *it, const factor *a, const factor *b, int64_t k, void *data,
                     const layout *d) {
    const int64_t span = it->modes[0] == PER_128 ? SCALED_TERMS : k;
    const int varies = it->modes[0] != PER_TENSOR;
    for (int64_t j = 0; j < d->columns; j++) {
        for (int64_t i = 0; i < d->rows; i++) {
            float total = 0;
            for (int64_t first = 0, block = 0; first < k; first += span, block++) {
                float scale = it->scales[0][(block * d->rows + i) * varies] *
                              it->scales[1][(block * d->columns + j) * varies];
                total +=
                    scale * tensor_core_dot(a + i * k + first, b + j * k + first,
                                            k - first < span ? k - first : span, CUDA_R_8F_E4M3);
            }
            write_result(data, d->type, j * d->leading + i, total);
        }
    }
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t computeDesc,
                              const void *alpha, const void *A, cublasLtMatrixLayout_t Adesc,
                              const void *B, cublasLtMatrixLayout_t Bdesc, const void *beta,
                              const void *C, cublasLtMatrixLayout_t Cdesc, void *D,
                              cublasLtMatrixLayout_t Ddesc, const cublasLtMatmulAlgo_t *algo,
                              void *workspace, size_t workspaceSizeInBytes, cudaStream_t stream) {
    const product *it = (product *)computeDesc;
    const layout *a = (layout *)Adesc, *b = (layout *)Bdesc, *d = (layout *)Ddesc;
    if (!lightHandle || !algo || stream || !is_supported(it, a, b, d) || *(float *)alpha != 1 ||
        *(float *)beta != 0 || !has_matrix(A, a, 0) || !has_matrix(B, b, 1) ||
        !has_matrix(C, (layout *)Cdesc, 2) || !has_matrix(D, d, 3) || !has_scales(it, 0, a) ||
        !has_scales(it, 1, b) || workspaceSizeInBytes < preferred.workspace_bytes ||
        !is_usable(workspace, (int64_t)workspaceSizeInBytes, 256)) {
        return CUBLAS_STATUS_INVALID_VALUE;
    }
    factor *x = read_factors(A, a->type, a->columns, a->leading, a->rows, 1);
    factor *y = read_factors(B, b->type, b->columns, b->leading, b->rows, 1);
    const cublasStatus_t status = made(x ? y : NULL);
    if (status == CUBLAS_STATUS_SUCCESS) {
        multiply(it, x, y, a->rows, D, d);
    }
    free(x);
    free(y);
    return status;
}
