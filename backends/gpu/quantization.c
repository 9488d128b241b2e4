/* Quantization, MX, NVFP4 and packing. */
#include "job.h"

/* The first two operands hold a value for each element. The rest hold one for the tensor, for
 * each place on the axis, or for each block. */
enum { DATA_OPERANDS = 2 };
typedef struct operands {
    dt_view views[GPU_OPERANDS];
    int count;
} operands;

static void plan(gpu_work *work, int op, const operands *all) {
    const dt_view *views = all->views;
    gpu_plan(work, op, (const dt_view *[]){&views[0], &views[1], &views[2], &views[3]}, all->count);
}

static void map(gpu_job *job, dt_op op, const operands *all) {
    gpu_work work;
    plan(&work,
         op == DT_OP_QUANTIZE_BLOCKED     ? DT_OP_QUANTIZE
         : op == DT_OP_DEQUANTIZE_BLOCKED ? DT_OP_DEQUANTIZE
                                          : op,
         all);
    gpu_map(job, GPU_QUANTIZE, &work);
}

/* Adds axes of length 1 behind a 1-d view, so that it broadcasts along `axis` of `data`. */
static void align_with_axis(dt_view *view, const dt_view *data, int axis) {
    for (; view->rank < data->rank - axis; view->rank++) {
        view->shape[view->rank] = 1;
    }
}

/* The same operands with `axis` running over `count` blocks from `first`, at the start of each. */
static operands block_starts(const operands *whole, int axis, int64_t size, int64_t first,
                             int64_t count) {
    operands blocks = *whole;
    for (int i = 0; i < blocks.count; i++) {
        dt_view *view = &blocks.views[i];
        if (view->rank > 0) {
            int64_t step = i < DATA_OPERANDS ? size : 1;
            view->data =
                (char *)view->data + first * step * view->strides[axis] * dt_size(view->dtype);
            view->strides[axis] *= count > 1 ? step : 1;
            view->shape[axis] = count;
        }
    }
    return blocks;
}

/* An axis that is free to run through a block: one of length 1, or a new one. */
static int spare_axis(const dt_view *x, int axis) {
    int spare = 0;
    while (spare < x->rank && (spare == axis || x->shape[spare] != 1)) {
        spare++;
    }
    return spare;
}

static void map_blocks(gpu_job *job, const dt_call *call, const operands *whole, operands *blocks,
                       int64_t length) {
    int spare = spare_axis(&whole->views[0], call->axis);
    if (spare == DT_MAX_RANK) {
        job->status = dt_fail(job->error, DT_UNSUPPORTED,
                              "%s needs an axis to spare; reshape to fewer than %d",
                              dt_operation_of(call->op)->name, DT_MAX_RANK);
        return;
    }
    for (int i = 0; i < blocks->count; i++) {
        dt_view *view = &blocks->views[i];
        if (view->rank > 0) {
            view->rank += spare == view->rank;
            view->shape[spare] = i < DATA_OPERANDS ? length : 1;
            view->strides[spare] = whole->views[i].strides[call->axis];
        }
    }
    map(job, call->op, blocks);
}

static void quantize_blocks(gpu_job *job, const dt_call *call, const operands *blocks,
                            int64_t length) {
    gpu_work work;
    plan(&work, call->op, blocks);
    work.launch.run.length = length;
    bool vectors = length % GPU_BLOCK_LANES == 0;
    for (int i = 0; i < DATA_OPERANDS; i++) {
        const dt_view *view = i == 0 ? &call->out[0] : &call->in[0];
        int64_t stride = view->strides[call->axis], size = dt_size(view->dtype);
        work.launch.run.steps[i] = stride * size;
        vectors = vectors && stride == 1 && gpu_rows_aligned(&work, i, 0, GPU_BLOCK_LANES * size);
    }
    work.launch.recipe.lanes = vectors ? GPU_BLOCK_LANES : 1;
    gpu_submit(job, GPU_MX, &work, work.loop.count);
}

static void run_blocks(gpu_job *job, const dt_call *call, const operands *whole, int64_t first,
                       int64_t count, int64_t length) {
    if (count == 0 || length == 0) {
        return;
    }
    operands blocks = block_starts(whole, call->axis, dt_call_block_size(call), first, count);
    if (dt_operation_of(call->op)->outputs == 2) {
        quantize_blocks(job, call, &blocks, length);
    } else {
        map_blocks(job, call, whole, &blocks, length);
    }
}

void gpu_scaled(gpu_job *job, const dt_call *call) {
    const dt_operation *operation = dt_operation_of(call->op);
    const bool makes_scales = operation->outputs == 2;
    operands all = {{call->out[0], call->in[0], makes_scales ? call->out[1] : call->in[1],
                     call->in[makes_scales ? 1 : 2]},
                    operation->inputs + operation->outputs};
    int64_t size = dt_call_block_size(call);
    if (size > 0) {
        int64_t length = call->in[0].shape[call->axis];
        run_blocks(job, call, &all, 0, length / size, size);
        run_blocks(job, call, &all, length / size, 1, length % size);
        return;
    }
    for (int i = DATA_OPERANDS; call->axis != DT_NO_AXIS && i < all.count; i++) {
        align_with_axis(&all.views[i], &call->in[0], call->axis);
    }
    map(job, call->op, &all);
}

static void choose(gpu_job *job, int op, const dt_call *call, int output, const dt_view *extremes) {
    gpu_work work;
    gpu_plan(&work, op, (const dt_view *[]){&call->out[output], &extremes[0], &extremes[1]}, 3);
    work.launch.parameter = call->dtype;
    gpu_map(job, GPU_QUANTIZE, &work);
}

void gpu_choose_qparams(gpu_job *job, const dt_call *call) {
    dt_view extremes[2];
    for (int i = 0; i < 2; i++) {
        extremes[i] = gpu_scratch(job, DT_F32, 0, NULL);
        gpu_reduce(job, i == 0 ? DT_OP_MIN : DT_OP_MAX, &extremes[i], &call->in[0], DT_NO_AXIS);
    }
    if (call->symmetric || dt_is(call->dtype, DT_FLOATS)) {
        choose(job, GPU_OP_SYMMETRIC_SCALE, call, 0, extremes);
        gpu_fill(job, &call->out[1], 0);
    } else {
        choose(job, GPU_OP_AFFINE_SCALE, call, 0, extremes);
        choose(job, GPU_OP_AFFINE_ZERO_POINT, call, 1, extremes);
    }
}

void gpu_repack(gpu_job *job, const dt_call *call) {
    const dt_view *y = &call->out[0], *x = &call->in[0];
    dt_view fields = x->rank == 1 || dt_view_is_dense(x) ? *x : gpu_copy(job, x, x->dtype);
    dt_view first = dt_dense_view(fields.data, x->dtype, 0, NULL);
    gpu_work work;
    gpu_plan(&work, call->op, (const dt_view *[]){y, &first}, 2);
    /* A thread's index is its place in the stream, so the loop must not be turned round. */
    work.loop.data[0] = y->data;
    work.loop.strides[0][0] = y->strides[0];
    work.launch.run = (gpu_run){dt_view_count(x), {0, x->rank == 1 ? x->strides[0] : 1}};
    gpu_submit(job, GPU_PACK, &work, work.loop.count);
}
