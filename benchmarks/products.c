#include "products.h"

#include <math.h>

static const struct shape {
    const char *name;
    int vectors; /* 0 for as many as the weights' side */
    bool transposed;
} shapes[BENCH_SHAPES] = {
    [BENCH_SQUARE] = {"square", 0, false}, [BENCH_SQUARE_NK] = {"square_nk", 0, true},
    [BENCH_VECTOR] = {"vector", 1, false}, [BENCH_VECTOR_NK] = {"vector_nk", 1, true},
    [BENCH_BATCH_4] = {"batch4", 4, true}, [BENCH_BATCH_8] = {"batch8", 8, true},
};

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

bool bench_next_variant(bench_kernel *kernel) {
    if (kernel->op == DT_OP_SCALED_MATMUL && ++kernel->scales < BENCH_SCALES) {
        return true;
    }
    kernel->scales = BENCH_TENSOR;
    return bench_is_product(kernel->op) && ++kernel->shape < BENCH_SHAPES;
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

static int64_t vector_count(const bench_kernel *kernel, int64_t side) {
    return bench_is_by_vector(kernel) ? shapes[kernel->shape].vectors : side;
}

void bench_describe_block_product(const bench_kernel *kernel, int64_t elements, dt_call *call) {
    const dt_block_info *block = dt_block_of(kernel->format);
    int64_t side = (int64_t)sqrt((double)elements), blocks = bench_blocks_in(side, block->elements);
    int64_t depth = blocks * block->elements, rows = depth < side ? depth : side;
    call->in[0] = matrix(DT_U8, rows, blocks * block->bytes, false);
    call->in[1] =
        matrix(kernel->first, depth, vector_count(kernel, rows), shapes[kernel->shape].transposed);
}

void bench_describe_product(const bench_kernel *kernel, int64_t elements, dt_call *call) {
    const struct granularity *scales = &granularities[kernel->scales];
    bool transposed = shapes[kernel->shape].transposed;
    int64_t side = (int64_t)sqrt((double)elements);
    side -= scales->depth > 0 && side > scales->depth ? side % scales->depth : 0;
    int64_t rows = vector_count(kernel, side), steps = bench_blocks_in(side, scales->depth);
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
        call->in[3] = matrix(dtype, steps, bench_blocks_in(side, scales->width), transposed);
    }
}
