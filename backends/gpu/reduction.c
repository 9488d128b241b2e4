/* Reductions. A long axis is cut into chunks to fill the device, and their results reduced next. */
#include "runs.h"

#include <math.h>

enum { BUSY_THREADS = 1 << 20 }; /* a few waves of the largest GPUs */

typedef struct method {
    dt_op op; /* DT_OP_SUM for a mean too */
    dt_dtype accumulator;
    int64_t mean_count;
} method;

static void submit_pass(gpu_job *job, const method *how, const dt_view *y, const gpu_runs *in,
                        int team, int64_t chunk) {
    gpu_work work;
    gpu_plan(&work, how->op, (const dt_view *[]){y, &in->x}, 2);
    int64_t outputs = work.loop.count, size = dt_size(in->x.dtype);
    gpu_launch *launch = &work.launch;
    launch->recipe.formats[2] = gpu_format_of(how->accumulator);
    if (in->stride == 1 && gpu_rows_aligned(&work, 1, 0, GPU_VECTOR)) {
        launch->recipe.lanes = gpu_elements_per_vector(in->x.dtype);
    }
    launch->run = (gpu_run){in->length, {outputs * dt_size(y->dtype), in->stride * size}};
    launch->reduction = (gpu_reduction){.outputs = gpu_divisor_of(outputs),
                                        .chunk = chunk,
                                        .team = team,
                                        .mean_count = how->mean_count};
    gpu_submit(job, dt_size(how->accumulator) == 8 ? GPU_REDUCE_64 : GPU_REDUCE_32, &work,
               outputs * gpu_groups_of(in->length, chunk) * team);
}

static void reduce_runs(gpu_job *job, const method *how, const dt_view *y, gpu_runs in) {
    const method partly = {how->op, how->accumulator, 0};
    int64_t outputs = dt_view_count(y);
    while (job->status == DT_OK) {
        int team = gpu_team_for(&in);
        int64_t chunk = gpu_chunk_for(&in, team, BUSY_THREADS);
        int64_t chunks = gpu_groups_of(in.length, chunk);
        if (chunks == 1) {
            submit_pass(job, how, y, &in, team, chunk);
            return;
        }
        void *memory = gpu_scratch(job, how->accumulator, 2, (int64_t[]){chunks, outputs}).data;
        gpu_runs partial = {dt_dense_view(memory, how->accumulator, y->rank, y->shape), chunks,
                            outputs};
        submit_pass(job, &partly, &partial.x, &in, team, chunk);
        in = partial;
    }
}

void gpu_reduce(gpu_job *job, dt_op op, const dt_view *y, const dt_view *x, int axis) {
    if (dt_view_count(x) == 0) {
        gpu_fill(job, y, op == DT_OP_MEAN ? NAN : op == DT_OP_PROD ? 1.0 : 0.0);
        return;
    }
    dt_view terms = gpu_terms_of(job, op, y->dtype, x);
    gpu_runs out = {*y, 1, 0};
    gpu_runs in =
        axis == DT_NO_AXIS ? gpu_run_of_all(job, &terms, false) : gpu_runs_along(&terms, axis);
    gpu_split_parts(&out);
    gpu_split_parts(&in);
    method how = {op == DT_OP_MEAN ? DT_OP_SUM : op, gpu_accumulator_for(out.x.dtype, in.x.dtype),
                  op == DT_OP_MEAN ? in.length : 0};
    reduce_runs(job, &how, &out.x, in);
}
