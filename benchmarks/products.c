#include "products.h"

#include <math.h>

static const char *const shape_names[BENCH_SHAPES] = {"square", "square_nk", "vector", "vector_nk"};

/* A scale covers `depth` terms, or all if that is 0, of one row of `a` or `width` columns of `b`.
 */
static const struct granularity {
    const char *name;
    int depth;
    int width;
    dt_dtype dtype; /* where the format fixes it */
} granularities[BENCH_SCALES] = {
    [BENCH_TENSOR] = {"tensor", 0, 0, DT_NO_DTYPE},
    [BENCH_ROW] = {"row", 0, 1, DT_NO_DTYPE},
    [BENCH_GROUP] = {"group", 128, 1, DT_NO_DTYPE},
    [BENCH_BLOCK] = {"block", 128, 128, DT_NO_DTYPE},
    [BENCH_MX] = {"mx", DT_MX_BLOCK, 1, DT_F8E8M0},
    [BENCH_NVFP4] = {"nvfp4", DT_NVFP4_BLOCK, 1, DT_F8E4M3FN},
};

const char *bench_shape_name(int shape) {
    return shape < BENCH_SHAPES ? shape_names[shape] : NULL;
}

const char *bench_scales_name(int scales) {
    return scales < BENCH_SCALES ? granularities[scales].name : NULL;
}

bool bench_next_variant(bench_kernel *kernel) {
    if (kernel->op == DT_OP_SCALED_MATMUL && ++kernel->scales < BENCH_SCALES) {
        return true;
    }
    kernel->scales = BENCH_TENSOR;
    return dt_op_is_product(kernel->op) && ++kernel->shape < BENCH_SHAPES;
}

bool bench_is_weight_only(const dt_call *call) {
    return dt_size(call->in[0].dtype) == 2 && dt_size(call->in[1].dtype) == 1;
}

static dt_view matrix(dt_dtype dtype, int64_t rows, int64_t columns, bool transposed) {
    dt_view view = dt_dense_view(NULL, dtype, 2, (int64_t[]){rows, columns});
    if (transposed) {
        view.strides[0] = 1;
        view.strides[1] = rows;
    }
    return view;
}

/* A side that is shorter than one block has one scale. */
static int64_t blocks_in(int64_t side, int block) {
    return block > 0 && side >= block ? side / block : 1;
}

void bench_describe_product(const bench_kernel *kernel, int64_t elements, dt_call *call) {
    const struct granularity *scales = &granularities[kernel->scales];
    bool transposed = kernel->shape == BENCH_SQUARE_NK || kernel->shape == BENCH_VECTOR_NK;
    int64_t side = (int64_t)sqrt((double)elements);
    side -= scales->depth > 0 && side > scales->depth ? side % scales->depth : 0;
    int64_t rows = bench_is_by_vector(kernel) ? 1 : side, steps = blocks_in(side, scales->depth);
    call->in[0] = matrix(kernel->first, rows, side, false);
    call->in[1] = matrix(kernel->second, side, side, transposed);
    if (kernel->op != DT_OP_SCALED_MATMUL) {
        return;
    }
    bool weight_only = bench_is_weight_only(call);
    dt_dtype dtype = scales->dtype ? scales->dtype : weight_only ? kernel->first : DT_F32;
    call->dtype = kernel->result;
    call->in[2] = dt_dense_view(NULL, DT_F32, 0, NULL);
    call->in[3] = dt_dense_view(NULL, dtype, 0, NULL);
    if (kernel->scales != BENCH_TENSOR) {
        call->in[2] = weight_only ? call->in[2] : matrix(dtype, rows, steps, false);
        call->in[3] = matrix(dtype, steps, blocks_in(side, scales->width), transposed);
    }
}
