/* Large products by Apple's Accelerate, which has matrix units that no other code can use. */
#include "product.h"

#include <Accelerate/Accelerate.h>

enum { SHORTEST_SIDE = 32, TILE = 512 };

/* Whether BLAS can read a matrix as rows that are dense along `axis`. */
static bool has_rows(const cpu_matrix *matrix, int axis, int64_t length) {
    return matrix->strides[axis] == 1 && matrix->strides[!axis] >= length &&
           matrix->strides[!axis] <= INT32_MAX;
}

static bool suits(const cpu_product *p, const cpu_matrix *factor, int64_t lines) {
    return factor->dtype == p->y.dtype && lines >= SHORTEST_SIDE &&
           (has_rows(factor, CPU_DEPTH, p->k) || has_rows(factor, CPU_LINES, lines));
}

static int64_t tiles_in(int64_t length) {
    return (length + TILE - 1) / TILE;
}

/* The library's last multiplication, by a complex 1, may turn a sum of +0 into -0. */
#define DEFINE_PLUS_ZERO(type)                                                                     \
    static void plus_zero_##type(void *y, int m, int n, int64_t pitch) {                           \
        for (int row = 0; row < m; row++) {                                                        \
            for (int i = 0; i < 2 * n; i++) {                                                      \
                ((type *)y)[2 * row * pitch + i] += 0;                                             \
            }                                                                                      \
        }                                                                                          \
    }
DEFINE_PLUS_ZERO(float)
DEFINE_PLUS_ZERO(double)

static bool compute_tile(const void *plan, int64_t index, cpu_scratch scratch) {
    (void)scratch;
    const cpu_product *p = plan;
    const int64_t column = index % tiles_in(p->n) * TILE;
    const int64_t row = index / tiles_in(p->n) % tiles_in(p->m) * TILE;
    const int64_t batch = index / tiles_in(p->n) / tiles_in(p->m);
    const int m = (int)cpu_min(TILE, p->m - row), n = (int)cpu_min(TILE, p->n - column);
    const bool a_rows = has_rows(&p->a.values, CPU_DEPTH, p->k);
    const bool b_rows = has_rows(&p->b.values, CPU_LINES, p->n);
    const void *a = cpu_element_at(p, &p->a.values, (cpu_place){batch, {row, 0}});
    const void *b = cpu_element_at(p, &p->b.values, (cpu_place){batch, {column, 0}});
    void *y = cpu_element_at(p, &p->y, (cpu_place){batch, {row, column}});
#define GEMM(name, one, zero)                                                                      \
    name(CblasRowMajor, a_rows ? CblasNoTrans : CblasTrans, b_rows ? CblasNoTrans : CblasTrans, m, \
         n, (int)p->k, one, a, (int)p->a.values.strides[!a_rows], b,                               \
         (int)p->b.values.strides[b_rows], zero, y, (int)p->y.strides[0])
    if (p->y.dtype == DT_F32) {
        GEMM(cblas_sgemm, 1, 0);
    } else if (p->y.dtype == DT_F64) {
        GEMM(cblas_dgemm, 1, 0);
    } else if (p->y.dtype == DT_C64) {
        GEMM(cblas_cgemm, &(float _Complex){1}, &(float _Complex){0});
        plus_zero_float(y, m, n, p->y.strides[0]);
    } else {
        GEMM(cblas_zgemm, &(double _Complex){1}, &(double _Complex){0});
        plus_zero_double(y, m, n, p->y.strides[0]);
    }
    return true;
}

cpu_outcome cpu_multiply_by_library(cpu_product *p) {
    if (p->y.strides[0] == 1) {
        cpu_exchange_factors(p);
    }
    if (p->y.dtype != p->sum_dtype || dt_is(p->y.dtype, DT_INTEGERS) || p->k > INT32_MAX ||
        !has_rows(&p->y, 1, p->n) || !suits(p, &p->a.values, p->m) ||
        !suits(p, &p->b.values, p->n)) {
        return CPU_DECLINED;
    }
    return cpu_run_jobs(p, &(cpu_jobs){.run = compute_tile,
                                       .plan = p,
                                       .count = p->batches * tiles_in(p->m) * tiles_in(p->n)});
}
