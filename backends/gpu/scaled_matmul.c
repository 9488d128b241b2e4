/* scaled_matmul: by the vendor's library where it takes the dtypes and the scales. Otherwise each
 * operand is scaled in f32, and the tile kernel multiplies them. */
#include "job.h"

enum { A, B, SIDES };
enum { SCALED_TERMS = 128 }; /* that share a scale in GPU_PER_128 */

static dt_view transposed(dt_view matrix) {
    dt_view turned = matrix;
    for (int axis = 0; axis < matrix.rank; axis++) {
        turned.shape[axis] = matrix.shape[1 - axis];
        turned.strides[axis] = matrix.strides[1 - axis];
    }
    return turned;
}

/* A factor or its scales, with the terms along the rows. */
static dt_view by_lines(const dt_call *call, int input) {
    return input % SIDES == B ? transposed(call->in[input]) : call->in[input];
}

/* [r, c] as [blocks down, rows of a block, blocks across, columns of a block]. */
static dt_view in_blocks(const dt_view *matrix, const dt_view *scales) {
    dt_view blocks = *matrix;
    blocks.rank = 4;
    for (int axis = 0; axis < 2; axis++) {
        int64_t count = scales->rank ? scales->shape[axis] : 1, span = matrix->shape[axis] / count;
        blocks.shape[2 * axis] = count;
        blocks.shape[2 * axis + 1] = span;
        blocks.strides[2 * axis] = span * matrix->strides[axis];
        blocks.strides[2 * axis + 1] = matrix->strides[axis];
    }
    return blocks;
}

/* The scales as a view that broadcasts to such blocks. */
static dt_view one_per_block(const dt_view *scales) {
    return scales->rank ? in_blocks(scales, scales) : *scales;
}

static dt_view scaled(gpu_job *job, const dt_view *x, const dt_view *scales) {
    dt_view y = gpu_scratch(job, DT_F32, 2, x->shape);
    dt_view views[] = {in_blocks(&y, scales), in_blocks(x, scales), one_per_block(scales)};
    gpu_work work;
    gpu_plan(&work, DT_OP_DEQUANTIZE, (const dt_view *[]){&views[0], &views[1], &views[2]}, 3);
    gpu_map(job, GPU_QUANTIZE, &work);
    return y;
}

/* The coarsest of the library's forms that can hold these scales; GPU_NO_SCALING if none can. */
static gpu_scaling scaling_of(const dt_call *call) {
    int64_t k = call->in[A].shape[1];
    int64_t of_a = dt_scale_span(call, A, 1), of_b = dt_scale_span(call, B, 0);
    if (of_a == k && of_b == k) {
        bool single =
            dt_view_count(&call->in[SIDES + A]) * dt_view_count(&call->in[SIDES + B]) == 1;
        return single ? GPU_PER_TENSOR : GPU_PER_LINE;
    }
    return of_a % SCALED_TERMS == 0 && of_b % SCALED_TERMS == 0 ? GPU_PER_128 : GPU_NO_SCALING;
}

static const float *library_scales(gpu_job *job, const dt_call *call, int side,
                                   gpu_scaling scaling) {
    const dt_view lines = by_lines(call, side), given = by_lines(call, SIDES + side);
    const int64_t shape[] = {scaling == GPU_PER_128 ? lines.shape[1] / SCALED_TERMS : 1,
                             scaling == GPU_PER_TENSOR ? 1 : lines.shape[0]};
    const dt_view copy = transposed(gpu_scratch(job, DT_F32, 2, shape));
    const dt_view to = in_blocks(&copy, &given), from = one_per_block(&given);
    gpu_cast(job, &to, &from);
    return copy.data;
}

/* Gives false, having written nothing to the output, if the library declines. */
static bool multiplied_in_library(gpu_job *job, const dt_call *call) {
    const gpu_library *library = &gpu_this_device.library;
    const dt_view *y = &call->out[0];
    gpu_scaled_gemm work = {.gemm = {.batch = 1,
                                     .m = y->shape[0],
                                     .n = y->shape[1],
                                     .k = call->in[A].shape[1],
                                     .a.dtype = call->in[A].dtype,
                                     .b.dtype = call->in[B].dtype},
                            .scaling = scaling_of(call)};
    if (work.scaling == GPU_NO_SCALING || !library->may_scale || !library->may_scale(&work)) {
        return false;
    }
    dt_view staged[SIDES], out = gpu_aligned_rows(job, y, false);
    for (int side = A; side < SIDES; side++) {
        dt_view lines = by_lines(call, side);
        staged[side] = gpu_aligned_rows(job, &lines, true);
        work.scales[side] = library_scales(job, call, side, work.scaling);
    }
    staged[B] = transposed(staged[B]);
    work.gemm.y = gpu_matrices_of(&out, false);
    work.gemm.a = gpu_matrices_of(&staged[A], false);
    work.gemm.b = gpu_matrices_of(&staged[B], true);
    job->status = job->status == DT_OK ? library->multiply_scaled(&work, job->error) : job->status;
    if (gpu_was_declined(job)) {
        return false;
    }
    if (out.data != y->data) {
        gpu_cast(job, y, &out);
    }
    return true;
}

void gpu_scaled_matmul(gpu_job *job, const dt_call *call) {
    if (call->in[A].shape[1] == 0) {
        gpu_fill(job, &call->out[0], 0);
    } else if (!multiplied_in_library(job, call)) {
        dt_view views[] = {call->out[0], {0}, {0}};
        for (int side = A; side < SIDES; side++) {
            views[1 + side] = scaled(job, &call->in[side], &call->in[SIDES + side]);
        }
        gpu_multiply_tiles(job, views);
    }
}
