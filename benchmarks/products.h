/* The shapes of a product's operands and scales, which its id does not give. */
#ifndef DTCHECK_BENCH_PRODUCTS_H
#define DTCHECK_BENCH_PRODUCTS_H

#include "kernels.h"

/* In the NK shapes and the batches, the second operand and its scale are stored N by K, as a linear
 * layer stores its weights. */
enum {
    BENCH_SQUARE,
    BENCH_SQUARE_NK,
    BENCH_VECTOR,
    BENCH_VECTOR_NK,
    BENCH_BATCH_4,
    BENCH_BATCH_8,
    BENCH_SHAPES
};
enum { BENCH_TENSOR, BENCH_ROW, BENCH_GROUP, BENCH_BLOCK, BENCH_MX, BENCH_NVFP4, BENCH_SCALES };

/* NULL past the last. */
const char *bench_shape_name(int shape);
const char *bench_scales_name(int scales);

/* Steps through the shapes and scales of a kernel of bench_next_kernel; false ends. */
bool bench_next_variant(bench_kernel *kernel);

/* The shape that is timed when none is asked for. */
static inline int bench_usual_shape(const bench_kernel *kernel) {
    return kernel->op == DT_OP_BLOCK_MATMUL ? BENCH_VECTOR : BENCH_SQUARE;
}

/* By one vector, or by a small batch of them. */
static inline bool bench_is_by_vector(const bench_kernel *kernel) {
    return kernel->shape >= BENCH_VECTOR;
}

/* The whole blocks in a length, and at least one. A `block` of 0 is the whole length. */
static inline int64_t bench_blocks_in(int64_t length, int block) {
    return block > 0 && length >= block ? length / block : 1;
}

/* Gives the call its inputs. `b` is square, and has at most so many elements. */
void bench_describe_product(const bench_kernel *kernel, int64_t elements, dt_call *call);

/* The same for `block_matmul`, whose weights are square unless that is less than a block wide. */
void bench_describe_block_product(const bench_kernel *kernel, int64_t elements, dt_call *call);

/* Whether `a` is a 16-bit float and `b` is narrower. The scale of `a` is then 1. */
bool bench_is_weight_only(const dt_call *call);

#endif
