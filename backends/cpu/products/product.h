/* A matrix product, with or without scales, and what the methods that compute it share. */
#ifndef DTCHECK_CPU_PRODUCT_H
#define DTCHECK_CPU_PRODUCT_H

#include "program.h"

/* The axes of a factor. b is seen transposed, so that a and b are treated alike. */
enum { CPU_LINES, CPU_DEPTH };

/* The last two axes of a view, in either order. */
typedef struct cpu_matrix {
    const dt_view *view;
    dt_dtype dtype;
    int64_t strides[2];
    const int64_t *batch_strides;
} cpu_matrix;

typedef struct cpu_factor {
    cpu_matrix values, scales;
    int64_t group[2]; /* the elements along each axis that share a scale */
} cpu_factor;

typedef struct cpu_product {
    cpu_factor a, b;
    cpu_matrix y;
    int64_t batches, m, n, k;
    int batch_rank;                        /* at least 1 */
    int64_t batch_shape[DT_MAX_RANK];      /* joined where they can be, and the innermost first */
    int64_t batch_strides[3][DT_MAX_RANK]; /* that the matrices point to */
    bool scaled;
    dt_dtype sum_dtype;    /* f32 with scales */
    dt_dtype stored_dtype; /* of the sums that `store` casts to y */
    cpu_program store;
} cpu_product;

/* An element of a matrix of the batch. */
typedef struct cpu_place {
    int64_t batch, at[2];
} cpu_place;

typedef enum cpu_outcome {
    CPU_DONE,
    CPU_DECLINED, /* the method does not suit the call, or its values; y may be partly written */
    CPU_OUT_OF_MEMORY
} cpu_outcome;

/* The methods. Each may exchange a and b. The last never declines. */
cpu_outcome cpu_multiply_by_vector(cpu_product *p);
cpu_outcome cpu_multiply_few_rows(cpu_product *p);
cpu_outcome cpu_multiply_packed(cpu_product *p, const cpu_packed_kernels *kernels);
cpu_outcome cpu_multiply_by_library(cpu_product *p);
cpu_outcome cpu_multiply_general(cpu_product *p);

/* Whether panels would take longer to set up than the general method to finish. */
static inline bool cpu_is_small_product(const cpu_product *p) {
    return (double)p->m * (double)p->n * (double)p->k <= 4096;
}

static inline bool cpu_has_integer_factors(const cpu_product *p) {
    return dt_is(p->a.values.dtype, DT_INTEGERS) && dt_is(p->b.values.dtype, DT_INTEGERS);
}

static inline bool cpu_scales_vary_in_depth(const cpu_product *p, const cpu_factor *factor) {
    return factor->group[CPU_DEPTH] < p->k;
}

/* Makes it the product of the transposes, which is the transpose of y. */
void cpu_exchange_factors(cpu_product *p);

/* A method's work, as jobs that any thread may run. Each thread has buffers of the given sizes,
 * which start cache lines. A job returns false to decline the whole product. */
enum { CPU_BUFFERS = 6 };

typedef struct cpu_scratch {
    void *buffers[CPU_BUFFERS];
} cpu_scratch;

typedef struct cpu_jobs {
    bool (*run)(const void *plan, int64_t index, cpu_scratch scratch);
    const void *plan;
    int64_t count;
    int64_t bytes[CPU_BUFFERS];
} cpu_jobs;

cpu_outcome cpu_run_jobs(const cpu_product *p, const cpu_jobs *jobs);

char *cpu_element_at(const cpu_product *p, const cpu_matrix *matrix, cpu_place place);

/* A view of rank 2 that starts at `first`. */
dt_view cpu_part(const cpu_product *p, const cpu_matrix *matrix, cpu_place first, int64_t rows,
                 int64_t columns);
dt_view cpu_transposed(dt_view part);

/* Runs a program of cpu_cast_program on two views of rank 2. */
void cpu_cast_part(const cpu_program *cast, const dt_view *to, const dt_view *from);

/* Casts sums, whose rows are `pitch` elements apart, into a part of y. It leaves the range flags
 * clear. The plan comes first, and gives the dtype of the sums. */
void cpu_plan_store(cpu_product *p, dt_dtype sums);
void cpu_store_sums(const cpu_product *p, const dt_view *part, void *sums, int64_t pitch);

/* These write as f32 the scales of `count` elements along `axis` from `first`: one for each group
 * that they touch, or one for each element. They may write a granule further. They return false if
 * a scale is infinite, since such a scale cannot be taken out of a sum. */
bool cpu_group_scales(const cpu_factor *factor, cpu_place first, int axis, int64_t count,
                      float *scales);
bool cpu_element_scales(const cpu_factor *factor, cpu_place first, int axis, int64_t count,
                        float *scales);

/* The same for each group that a block of elements touches, in row-major order. */
bool cpu_block_scales(const cpu_factor *factor, cpu_place first, int64_t lines, int64_t depth,
                      float *scales);

#endif
