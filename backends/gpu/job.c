/* Scratch memory, and the way from views to launches. */
#include "job.h"

#include <string.h>

static_assert((int)GPU_MAX_RANK == DT_MAX_RANK && (int)GPU_OPERANDS == DT_LOOP_OPERANDS, "loops");

/* Blocks are kept from call to call, as allocating one stalls the device. */
enum { SCRATCH_BLOCKS = 16 };
static const int64_t most_scratch_kept = INT64_C(1) << 31;
static struct {
    void *memory;
    int64_t bytes;
} scratch[SCRATCH_BLOCKS];

static void release_scratch(int block) {
    if (scratch[block].memory) {
        gpu_this_device.table.release(scratch[block].memory);
    }
    scratch[block].memory = NULL;
    scratch[block].bytes = 0;
}

dt_view gpu_scratch(gpu_job *job, dt_dtype dtype, int rank, const int64_t *shape) {
    dt_view view = dt_dense_view(NULL, dtype, rank, shape);
    int block = job->scratch_used++;
    int64_t bytes = 0;
    if (job->status == DT_OK &&
        (block >= SCRATCH_BLOCKS ||
         __builtin_mul_overflow(dt_view_count(&view), dt_size(dtype), &bytes))) {
        job->status = dt_fail(job->error, DT_ERROR_MEMORY,
                              "the call needs too much scratch memory; split its operands");
    }
    if (job->status == DT_OK && scratch[block].bytes < bytes) {
        void *memory = NULL;
        release_scratch(block);
        job->status = gpu_this_device.table.allocate((uint64_t)bytes, &memory, job->error);
        if (job->status == DT_OK) {
            scratch[block].memory = memory;
            scratch[block].bytes = bytes;
        }
    }
    view.data = job->status == DT_OK ? scratch[block].memory : NULL;
    return view;
}

dt_status gpu_finish(gpu_job *job) {
    int64_t kept = 0;
    for (int block = 0; block < SCRATCH_BLOCKS; block++) {
        if (scratch[block].bytes > most_scratch_kept - kept) {
            release_scratch(block);
        }
        kept += scratch[block].bytes;
    }
    return job->status;
}

bool gpu_was_declined(gpu_job *job) {
    bool declined = job->status == DT_UNSUPPORTED;
    job->status = declined ? DT_OK : job->status;
    return declined;
}

/* With s = ceil(log2 d) and m = floor(2^(64+s) / d) + 1, n / d is (n m) >> (64 + s) for any 64-bit
 * n. m has 65 bits; `reciprocal` is the low 64, and the kernel adds n for the top one. */
gpu_divisor gpu_divisor_of(int64_t value) {
    gpu_divisor divisor = {(uint64_t)value, 0, 0};
    while (UINT64_C(1) << divisor.shift < divisor.value) {
        divisor.shift++;
    }
    divisor.reciprocal = (uint64_t)(((__uint128_t)1 << (64 + divisor.shift)) / divisor.value) + 1;
    return divisor;
}

void gpu_plan(gpu_work *work, int op, const dt_view *const *views, int count) {
    memset(work, 0, sizeof *work);
    work->launch.recipe.op = op;
    work->launch.recipe.lanes = 1;
    for (int operand = 0; operand < count; operand++) {
        work->launch.recipe.formats[operand] = gpu_format_of(views[operand]->dtype);
    }
    dt_loop_plan(&work->loop, views, count);
}

static int64_t element_size(const gpu_work *work, int operand) {
    return dt_size(work->launch.recipe.formats[operand].dtype);
}

bool gpu_rows_aligned(const gpu_work *work, int operand, int axis, int64_t bytes) {
    uint64_t offsets = (uintptr_t)work->loop.data[operand];
    for (; axis < work->loop.rank; axis++) {
        if (work->loop.shape[axis] > 1) {
            offsets |= (uint64_t)(work->loop.strides[operand][axis] * element_size(work, operand));
        }
    }
    return (offsets & (uint64_t)((bytes < GPU_VECTOR ? bytes : GPU_VECTOR) - 1)) == 0;
}

void gpu_submit(gpu_job *job, int kernel_id, gpu_work *work, int64_t threads) {
    /* Metal counts the threads of a grid in 32 bits. */
    const int64_t piece = INT64_C(1) << 30;
    gpu_launch *launch = &work->launch;
    const dt_loop *loop = &work->loop;
    launch->rank = loop->rank;
    launch->end = (uint64_t)threads;
    for (int axis = 0; threads > 0 && axis < loop->rank; axis++) {
        launch->axes[axis].length = gpu_divisor_of(loop->shape[axis]);
        for (int operand = 0; operand < loop->operands; operand++) {
            launch->axes[axis].strides[operand] =
                loop->strides[operand][axis] * element_size(work, operand);
        }
    }
    char *buffers[GPU_BUFFERS] = {[GPU_PARTIALS] = work->partials};
    memcpy(buffers, loop->data, sizeof loop->data);
    for (int64_t first = 0; first < threads && job->status == DT_OK; first += piece) {
        int64_t groups =
            gpu_groups_of(threads - first < piece ? threads - first : piece, GPU_GROUP);
        launch->first = (uint64_t)first;
        job->status =
            gpu_this_device.launch(kernel_id, launch, buffers, (uint32_t)groups, job->error);
    }
}

/* The same work on `length` elements of each row, from `start`. */
static gpu_work columns_of(const gpu_work *whole, int64_t start, int64_t length) {
    gpu_work work = *whole;
    work.loop.count = whole->loop.count / whole->loop.shape[0] * length;
    work.loop.shape[0] = length;
    for (int operand = 0; operand < work.loop.operands; operand++) {
        work.loop.data[operand] +=
            start * work.loop.strides[operand][0] * element_size(whole, operand);
    }
    return work;
}

static void map_columns(gpu_job *job, int kernel_id, const gpu_work *whole, int64_t start,
                        int64_t length, int lanes) {
    if (length == 0) {
        return;
    }
    gpu_work work = columns_of(whole, start, length);
    work.launch.recipe.lanes = lanes;
    work.loop.shape[0] /= lanes;
    for (int operand = 0; operand < work.loop.operands; operand++) {
        work.loop.strides[operand][0] *= lanes;
    }
    gpu_submit(job, kernel_id, &work, work.loop.count / lanes);
}

int gpu_lanes_of(const gpu_work *work) {
    int64_t least = GPU_VECTOR, greatest = 1;
    for (int operand = 0; operand < work->loop.operands; operand++) {
        int64_t size = element_size(work, operand);
        least = size > 0 && size < least ? size : least;
        greatest = size > greatest ? size : greatest;
    }
    return (int)GPU_LANES(least, greatest);
}

static bool has_vectors_from(const gpu_work *whole, int64_t start, int lanes) {
    gpu_work work = columns_of(whole, start, lanes);
    for (int operand = 0; operand < work.loop.operands; operand++) {
        int64_t stride = work.loop.strides[operand][0];
        bool broadcast = stride == 0 && operand > 0;
        if (!broadcast &&
            (stride != 1 ||
             !gpu_rows_aligned(&work, operand, 1, lanes * element_size(whole, operand)))) {
            return false;
        }
    }
    return true;
}

/* The ends of the rows get launches of their own, so that a vector kernel has no special cases. */
void gpu_map(gpu_job *job, int kernel_id, gpu_work *work) {
    if (job->status != DT_OK || work->loop.count == 0) {
        return;
    }
    int lanes = gpu_lanes_of(work);
    int64_t length = work->loop.shape[0];
    for (int64_t head = 0; head < lanes && head + lanes <= length; head++) {
        if (has_vectors_from(work, head, lanes)) {
            int64_t body = (length - head) / lanes * lanes;
            map_columns(job, kernel_id, work, 0, head, 1);
            map_columns(job, kernel_id, work, head, body, lanes);
            map_columns(job, kernel_id, work, head + body, length - head - body, 1);
            return;
        }
    }
    gpu_submit(job, kernel_id, work, work->loop.count);
}
