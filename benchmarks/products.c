#include "products.h"

#include <math.h>

static const struct shape {
    const char *name;
    int vectors; /* 0 for as many as the weights' side */
    bool transposed;
} shapes[BENCH_SHAPES] = {
    [BENCH_SQUARE] = {"square", 0, false},   [BENCH_SQUARE_NK] = {"square_nk", 0, true},
    [BENCH_VECTOR] = {"vector", 1, false},   [BENCH_VECTOR_NK] = {"vector_nk", 1, true},
    [BENCH_BATCH_4] = {"batch4", 4, true},   [BENCH_BATCH_8] = {"batch8", 8, true},
    [BENCH_BATCHED] = {"batched", 0, false}, [BENCH_MATRIX_VECTOR] = {"matrix_vector", 1, false},
};

enum { BATCHED_SIDE = 16 };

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
    return shape < BENCH_SHAPES ? shapes[shape].name : NULL;
}

const char *bench_scales_name(int scales) {
    return scales < BENCH_SCALES ? granularities[scales].name : NULL;
}

static bool has_shape(const bench_kernel *kernel) {
    return kernel->shape == BENCH_BATCHED
               ? kernel->op == DT_OP_MATMUL
               : kernel->shape != BENCH_MATRIX_VECTOR || kernel->op != DT_OP_BLOCK_MATMUL;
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

/* `a` is [m, k] and `b` is [k, n]. */
typedef struct sizes {
    int64_t batch; /* 0 for no such axis */
    int64_t m;
    int64_t k;
    int64_t n;
} sizes;

/* The terms that share a scale; 0 for all. */
static int block_depth(const bench_kernel *kernel) {
    return kernel->format ? dt_block_of(kernel->format)->elements
                          : granularities[kernel->scales].depth;
}

static sizes usual_sizes(const bench_kernel *kernel, int64_t elements) {
    int64_t side = (int64_t)sqrt((double)elements), vectors = shapes[kernel->shape].vectors;
    int depth = block_depth(kernel);
    if (kernel->shape == BENCH_BATCHED) {
        int64_t batch = bench_blocks_in(elements, BATCHED_SIDE * BATCHED_SIDE);
        return (sizes){batch, BATCHED_SIDE, BATCHED_SIDE, BATCHED_SIDE};
    }
    int64_t k = depth > 0 ? bench_blocks_in(side, depth) * depth : side;
    side = bench_least(side, k);
    vectors = vectors ? vectors : side;
    if (kernel->op == DT_OP_BLOCK_MATMUL) {
        return (sizes){0, side, k, vectors};
    }
    return kernel->shape == BENCH_MATRIX_VECTOR ? (sizes){0, side, side, 1}
                                                : (sizes){0, vectors, side, side};
}

static dt_status read_extents(const bench_kernel *kernel, sizes *size, dt_error *error) {
    bool has_batch = kernel->rank == 4;
    if (kernel->rank < 3 || (has_batch && kernel->op != DT_OP_MATMUL)) {
        return dt_fail(error, DT_ERROR_SHAPE, "a product takes MxKxN, and matmul also BxMxKxN");
    }
    const int64_t *extents = kernel->extents + has_batch;
    *size = (sizes){has_batch ? kernel->extents[0] : 0, extents[0], extents[1], extents[2]};
    int depth = block_depth(kernel), width = granularities[kernel->scales].width;
    if (depth > 0 && size->k % depth != 0) {
        return dt_fail(error, DT_ERROR_SHAPE, "K must be a multiple of %d, the terms in a block",
                       depth);
    }
    if (width > 0 && size->n % width != 0) {
        return dt_fail(error, DT_ERROR_SHAPE, "N must be a multiple of %d, the columns in a block",
                       width);
    }
    return DT_OK;
}

static void add_batch(dt_view *view, int64_t batch) {
    dt_view each = *view;
    *view = dt_dense_view(NULL, each.dtype, 3, (int64_t[]){batch, each.shape[0], each.shape[1]});
    view->strides[1] = each.strides[0];
    view->strides[2] = each.strides[1];
}

static void describe_scales(const bench_kernel *kernel, sizes size, dt_call *call) {
    const struct granularity *scales = &granularities[kernel->scales];
    bool weight_only = bench_is_weight_only(call), transposed = shapes[kernel->shape].transposed;
    dt_dtype dtype = scales->dtype ? scales->dtype : weight_only ? kernel->first : DT_F32;
    int64_t steps = bench_blocks_in(size.k, scales->depth);
    call->dtype = kernel->result;
    call->in[2] = dt_dense_view(NULL, DT_F32, 0, NULL);
    call->in[3] = dt_dense_view(NULL, dtype, 0, NULL);
    if (kernel->scales != BENCH_TENSOR) {
        call->in[2] = weight_only ? call->in[2] : matrix(dtype, size.m, steps, false);
        call->in[3] = matrix(dtype, steps, bench_blocks_in(size.n, scales->width), transposed);
    }
}

dt_status bench_describe_product(const bench_kernel *kernel, int64_t elements, dt_call *call,
                                 dt_error *error) {
    if (!has_shape(kernel)) {
        return dt_fail(error, DT_ERROR_SHAPE, "%s",
                       kernel->shape == BENCH_BATCHED
                           ? "batched is for matmul"
                           : "in block_matmul, a matrix by a vector is the shape vector");
    }
    sizes size = usual_sizes(kernel, elements);
    if (kernel->rank > 0 && read_extents(kernel, &size, error) != DT_OK) {
        return DT_ERROR_SHAPE;
    }
    bool transposed = shapes[kernel->shape].transposed;
    if (kernel->op == DT_OP_BLOCK_MATMUL) {
        const dt_block_info *block = dt_block_of(kernel->format);
        call->in[0] =
            matrix(DT_U8, size.m, bench_blocks_in(size.k, block->elements) * block->bytes, false);
        call->in[1] = matrix(kernel->first, size.k, size.n, transposed);
        return DT_OK;
    }
    call->in[0] = matrix(kernel->first, size.m, size.k, false);
    call->in[1] = matrix(kernel->second, size.k, size.n, transposed);
    if (size.batch > 0) {
        add_batch(&call->in[0], size.batch);
        add_batch(&call->in[1], size.batch);
    }
    if (kernel->op == DT_OP_SCALED_MATMUL) {
        describe_scales(kernel, size, call);
    }
    return DT_OK;
}
