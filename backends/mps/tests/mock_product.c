/* Stands in for MPSMatrixMultiplication, so that tests reach the code that feeds it. It takes only
 * what an MPSMatrix can describe. It flushes subnormals as the GPU does, and multiplies the old
 * result by a beta of 0. */
#include "driver.h"
#include "host.h"

typedef struct matrix {
    float *data;
    int64_t row_stride, column_stride;
} matrix;

static bool describe(matrix *made, mps_place place, const gpu_matrices *layout, int64_t rows,
                     int64_t columns) {
    *made =
        (matrix){(float *)((char *)place.handle + place.offset),
                 layout->transposed ? 1 : layout->pitch, layout->transposed ? layout->pitch : 1};
    return layout->dtype == DT_F32 && layout->pitch >= (layout->transposed ? rows : columns) &&
           place.offset % GPU_VECTOR == 0;
}

dt_status mps_encode_product(const gpu_gemm *gemm, const mps_place *places, dt_error *error) {
    matrix y, a, b;
    if (gemm->y.transposed || !describe(&y, places[0], &gemm->y, gemm->m, gemm->n) ||
        !describe(&a, places[1], &gemm->a, gemm->m, gemm->k) ||
        !describe(&b, places[2], &gemm->b, gemm->k, gemm->n)) {
        return dt_fail(error, DT_ERROR_VALUE, "no MPSMatrix has this layout");
    }
    gpu_set_flushing(true);
    for (int64_t i = 0; i < gemm->m; i++) {
        for (int64_t j = 0; j < gemm->n; j++) {
            float sum = 0, *result = &y.data[i * y.row_stride + j];
            for (int64_t k = 0; k < gemm->k; k++) {
                sum += a.data[i * a.row_stride + k * a.column_stride] *
                       b.data[k * b.row_stride + j * b.column_stride];
            }
            *result = sum + 0 * *result;
        }
    }
    gpu_set_flushing(false);
    return DT_OK;
}
