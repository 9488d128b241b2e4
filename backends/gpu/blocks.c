/* The block formats. The loop goes from block to block, and several threads share each. */
#include "job.h"

/* The first element, or the first byte, of each block. */
static dt_view block_starts(const dt_view *view, int length) {
    dt_view starts = *view;
    starts.shape[view->rank - 1] /= length;
    starts.strides[view->rank - 1] *= length;
    return starts;
}

/* The operands are in the order of the kernel: the output, and then the input. */
static void convert_blocks(gpu_job *job, int kernel_id, dt_block_format format,
                           const dt_view *const *views) {
    const dt_block_info *block = dt_block_of(format);
    const int values = kernel_id == GPU_ENCODE;
    if (block->elements == 0 || block->bytes == 0) {
        job->status = dt_fail(job->error, DT_UNSUPPORTED, "there is no block format %d", format);
        return;
    }
    dt_view starts[2];
    for (int i = 0; i < 2; i++) {
        starts[i] = block_starts(views[i], i == values ? block->elements : block->bytes);
    }
    gpu_work work;
    gpu_plan(&work, format, (const dt_view *[]){&starts[0], &starts[1]}, 2);
    work.launch.run.length = work.loop.count;
    for (int i = 0; i < 2; i++) {
        work.launch.run.steps[i] = views[i]->strides[views[i]->rank - 1] * dt_size(views[i]->dtype);
    }
    if (work.launch.run.steps[values] == dt_size(views[values]->dtype) &&
        gpu_rows_aligned(&work, values, 0, GPU_VECTOR)) {
        work.launch.recipe.lanes = GPU_BLOCK_LANES;
    }
    int64_t threads = work.loop.count * (block->elements / GPU_BLOCK_LANES);
    gpu_submit(job, kernel_id, &work,
               kernel_id == GPU_ENCODE ? gpu_groups_of(threads, GPU_WARP) * GPU_WARP : threads);
}

void gpu_blocks(gpu_job *job, const dt_call *call) {
    convert_blocks(job, call->op == DT_OP_BLOCK_QUANTIZE ? GPU_ENCODE : GPU_DECODE,
                   dt_call_block_format(call), (const dt_view *[]){&call->out[0], &call->in[0]});
}

void gpu_block_matmul(gpu_job *job, const dt_call *call) {
    const dt_view *y = &call->out[0], *x = &call->in[1];
    if (x->shape[0] == 0) {
        gpu_fill(job, y, 0);
        return;
    }
    dt_view weights = gpu_scratch(job, DT_F32, 2, (int64_t[]){y->shape[0], x->shape[0]});
    convert_blocks(job, GPU_DECODE, dt_call_block_format(call),
                   (const dt_view *[]){&weights, &call->in[0]});
    gpu_multiply_tiles(job, (dt_view[]){*y, weights, gpu_as(job, x, DT_F32)});
}
