/* Matrix products whose sums are exact in any order, though their scales are not powers of two. */
#ifndef DTCHECK_CPU_TESTS_SAMPLE_PRODUCT_H
#define DTCHECK_CPU_TESTS_SAMPLE_PRODUCT_H

#include "sample_call.h"

/* A group of 0 elements along an axis spans it, and one that spans both makes a 0-d scale. */
typedef struct sample_factor {
    dt_dtype dtype, scale_dtype; /* the second is DT_NO_DTYPE in a plain matmul */
    int64_t group_lines, group_depth;
    layout layout;
} sample_factor;

typedef struct sample_product {
    sample_factor a, b;
    int64_t m, k, n;
    dt_dtype result; /* with scales */
    layout layout;   /* of the result */
} sample_product;

/* With random layouts, and for `scaled_matmul` random scales, groups and result. */
sample_product any_product(dt_op op, dt_dtype a, dt_dtype b, const int64_t mkn[3]);

/* Its factors are small integers, or any integers in a plain product of two. */
sample_call begin_product(sample_product product);

/* The products that cpu_agreement checks, with `dtype` as one factor. */
void check_narrow_products(dt_op op, dt_dtype dtype, void (*check)(sample_call *sample));

#endif
