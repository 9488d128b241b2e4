/* The shapes of a product's operands and scales, which its id does not give. */
#ifndef DTCHECK_BENCH_PRODUCTS_H
#define DTCHECK_BENCH_PRODUCTS_H

#include "kernels.h"

/* In the NK shapes and the batches, the second operand and its scale are stored N by K, as a linear
 * layer stores its weights. With extents, a shape says nothing else. */
enum {
    BENCH_SQUARE,
    BENCH_SQUARE_NK,
    BENCH_VECTOR,
    BENCH_VECTOR_NK,
    BENCH_BATCH_4,
    BENCH_BATCH_8,
    BENCH_BATCHED,
    BENCH_MATRIX_VECTOR,
    BENCH_SHAPES
};
enum { BENCH_TENSOR, BENCH_ROW, BENCH_GROUP, BENCH_BLOCK, BENCH_MX, BENCH_NVFP4, BENCH_SCALES };

/* NULL past the last. */
const char *bench_shape_name(int shape);
const char *bench_scales_name(int scales);

/* The shape that is timed when none is asked for. */
static inline int bench_usual_shape(const bench_kernel *kernel) {
    return kernel->op == DT_OP_BLOCK_MATMUL ? BENCH_VECTOR : BENCH_SQUARE;
}

/* Whether its work grows faster than its elements. */
static inline bool bench_is_square(const bench_kernel *kernel) {
    return kernel->shape == BENCH_SQUARE || kernel->shape == BENCH_SQUARE_NK;
}

/* Gives the call its inputs. Without extents, the matrix is square and has at most so many
 * elements, but the weights of `block_matmul` are at least a block wide. Fails with DT_ERROR_SHAPE.
 */
dt_status bench_describe_product(const bench_kernel *kernel, int64_t elements, dt_call *call,
                                 dt_error *error);

/* Whether `a` is a 16-bit float and `b` is narrower. The scale of `a` is then 1. */
bool bench_is_weight_only(const dt_call *call);

#endif
