/* One call, as a series of launches. After a step fails, later ones do nothing. */
#ifndef DTCHECK_GPU_JOB_H
#define DTCHECK_GPU_JOB_H

#include "device.h"
#include "support.h"

typedef struct gpu_job {
    dt_status status;
    dt_error *error;
    int scratch_used;
} gpu_job;

/* A dense view of device memory that lasts until gpu_finish, which gives the job's status. */
dt_view gpu_scratch(gpu_job *job, dt_dtype dtype, int rank, const int64_t *shape);
dt_status gpu_finish(gpu_job *job);

/* Whether the last step gave DT_UNSUPPORTED. The job may then go on another way. */
bool gpu_was_declined(gpu_job *job);

/* `value` is from 1 to 2^63. */
gpu_divisor gpu_divisor_of(int64_t value);

static inline int64_t gpu_groups_of(int64_t count, int64_t size) {
    return count / size + (count % size != 0);
}

static inline int32_t gpu_elements_per_vector(dt_dtype dtype) {
    int size = dt_size(dtype);
    return size > 0 ? GPU_VECTOR / size : 1;
}

/* A kernel with its operands: views that broadcast to the first, which is the output. */
typedef struct gpu_work {
    gpu_launch launch;
    dt_loop loop;
    char *partials; /* for GPU_PARTIALS, or NULL */
} gpu_work;

/* Sets the recipe, with one lane, and the loop. The rest of the launch is zero. */
void gpu_plan(gpu_work *work, int op, const dt_view *const *views, int count);

/* Whether each row of an operand starts at a multiple of `bytes`, or of a vector. The axes from
 * `axis` up lead from row to row. */
bool gpu_rows_aligned(const gpu_work *work, int operand, int axis, int64_t bytes);

/* GPU_LANES, for the operands of the loop. */
int gpu_lanes_of(const gpu_work *work);

/* Runs `threads` threads, which find their operands through the loop. */
void gpu_submit(gpu_job *job, int kernel_id, gpu_work *work, int64_t threads);

/* Runs a pointwise kernel: on whole vectors where the layout allows, and singly elsewhere. */
void gpu_map(gpu_job *job, int kernel_id, gpu_work *work);

/* Casts `from`, which may be a host scalar, and broadcasts it to `to`. */
void gpu_cast(gpu_job *job, const dt_view *to, const dt_view *from);
void gpu_fill(gpu_job *job, const dt_view *to, double value);

/* The view's values in `dtype`, on the device: a dense copy, or for gpu_as, the view if it is. */
dt_view gpu_copy(gpu_job *job, const dt_view *view, dt_dtype dtype);
dt_view gpu_as(gpu_job *job, const dt_view *view, dt_dtype dtype);

void gpu_reduce(gpu_job *job, dt_op op, const dt_view *y, const dt_view *x, int axis);

/* y = a b by the backend's own kernel. `views` has those three. Real floats must be f32. */
void gpu_multiply_tiles(gpu_job *job, const dt_view *views);

/* The matrix, if each row is dense and starts a vector. Otherwise scratch that is so, and that with
 * `copies` has its values. */
dt_view gpu_aligned_rows(gpu_job *job, const dt_view *matrix, bool copies);

/* One matrix whose rows, or with `transposed` whose columns, are dense. */
gpu_matrices gpu_matrices_of(const dt_view *matrix, bool transposed);

/* Whether a family of kernels has an elementwise operation; `dtype` is as in dt_has_kernel. */
bool gpu_has_elementwise(dt_op op, dt_dtype dtype);

/* Each takes a call that passed dt_hook_check_run, which also gives `common`. */
void gpu_elementwise(gpu_job *job, const dt_call *call, dt_dtype common);
void gpu_cast_call(gpu_job *job, const dt_call *call);
void gpu_matmul(gpu_job *job, const dt_call *call);
void gpu_scaled_matmul(gpu_job *job, const dt_call *call);
void gpu_search(gpu_job *job, const dt_call *call);
void gpu_scan(gpu_job *job, const dt_call *call);
void gpu_normalise(gpu_job *job, const dt_call *call);
void gpu_blocks(gpu_job *job, const dt_call *call);
void gpu_block_matmul(gpu_job *job, const dt_call *call);
void gpu_cast_stochastic(gpu_job *job, const dt_call *call);
void gpu_scaled(gpu_job *job, const dt_call *call);
void gpu_choose_qparams(gpu_job *job, const dt_call *call);
void gpu_repack(gpu_job *job, const dt_call *call);

#endif
