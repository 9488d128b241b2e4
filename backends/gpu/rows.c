/* Arg reductions, cumulative_sum, the softmax family, var and the norms. One launch does a row
 * whole. Only where the rows are too few to fill the device are they cut into chunks. */
#include "runs.h"

#include <math.h>
#include <string.h>

enum { BUSY_THREADS = 1 << 16 };

/* The output, x, and any weight and bias. An output that has lost the axis has a stride of 0. */
typedef struct rows {
    gpu_runs all[GPU_OPERANDS];
    int count;
    bool reduces;
} rows;

static rows rows_of(gpu_job *job, const dt_call *call, const dt_view *x, bool ordered) {
    int form = dt_operation_of(call->op)->form;
    int axis = form == DT_FORM_NORM ? x->rank - 1 : call->axis;
    rows made = {.count = 2, .reduces = form == DT_FORM_REDUCE};
    made.all[0] = made.reduces ? (gpu_runs){call->out[0], 1, 0} : gpu_runs_along(call->out, axis);
    made.all[1] = axis == DT_NO_AXIS ? gpu_run_of_all(job, x, ordered) : gpu_runs_along(x, axis);
    return made;
}

/* More than 1 if every row is whole packets, dense and aligned. */
static int lanes_of(const rows *it, const gpu_work *work) {
    int lanes = it->reduces ? gpu_elements_per_vector(it->all[1].x.dtype) : gpu_lanes_of(work);
    bool whole = it->all[1].length % lanes == 0;
    for (int i = it->reduces; whole && i < it->count; i++) {
        whole = it->all[i].stride == 1 &&
                gpu_rows_aligned(work, i, 0, lanes * dt_size(it->all[i].x.dtype));
    }
    return whole ? lanes : 1;
}

/* Every team of a later pass reads the results of all the chunks of its row, so those must be few
 * beside the elements of one. */
static int64_t chunk_of(const gpu_runs *x, int team) {
    int64_t chunk = gpu_chunk_for(x, team, BUSY_THREADS);
    while (gpu_groups_of(x->length, chunk) > chunk / 8) {
        chunk *= 2;
    }
    return chunk;
}

static void plan_rows(gpu_work *work, dt_op op, const rows *it) {
    const gpu_runs *all = it->all;
    gpu_plan(work, op, (const dt_view *[]){&all[0].x, &all[1].x, &all[2].x, &all[3].x}, it->count);
    gpu_launch *launch = &work->launch;
    launch->recipe.lanes = lanes_of(it, work);
    launch->run.length = all[1].length;
    for (int i = 0; i < it->count; i++) {
        launch->run.steps[i] = all[i].stride * dt_size(all[i].x.dtype);
    }
    int team = gpu_team_for(&all[1]);
    int64_t chunk = chunk_of(&all[1], team);
    launch->reduction = (gpu_reduction){.outputs = gpu_divisor_of(work->loop.count),
                                        .chunk = chunk,
                                        .team = team,
                                        .chunks = (int32_t)gpu_groups_of(all[1].length, chunk)};
}

/* Rows of several chunks first get the passes from `first` to `last`. */
static void submit_passes(gpu_job *job, int kernel_id, gpu_work *work, const rows *it, int first,
                          int last) {
    gpu_reduction *plan = &work->launch.reduction;
    int64_t threads = work->loop.count * plan->team;
    if (plan->chunks > 1) {
        const int64_t shape[] = {last + 1, plan->chunks, work->loop.count};
        work->partials = gpu_scratch(job, DT_U64, 3, shape).data;
        for (plan->pass = first; plan->pass <= last; plan->pass++) {
            gpu_submit(job, kernel_id, work, threads * plan->chunks);
        }
    }
    plan->pass = GPU_LAST_PASS;
    gpu_submit(job, kernel_id, work, it->reduces ? threads : threads * plan->chunks);
}

void gpu_search(gpu_job *job, const dt_call *call) {
    if (dt_view_count(&call->in[0]) == 0) {
        gpu_fill(job, &call->out[0], 0);
        return;
    }
    dt_view x = gpu_as(job, &call->in[0], call->in[0].dtype);
    rows it = rows_of(job, call, &x, true);
    gpu_work work;
    plan_rows(&work, call->op, &it);
    submit_passes(job, dt_size(x.dtype) == 8 ? GPU_SEARCH_64 : GPU_SEARCH_32, &work, &it,
                  GPU_FIRST_PASS, GPU_FIRST_PASS);
}

void gpu_scan(gpu_job *job, const dt_call *call) {
    dt_view x = gpu_terms_of(job, call->op, call->out[0].dtype, &call->in[0]);
    rows it = rows_of(job, call, &x, true);
    gpu_split_parts(&it.all[0]);
    gpu_split_parts(&it.all[1]);
    dt_dtype accumulator = gpu_accumulator_for(it.all[0].x.dtype, it.all[1].x.dtype);
    gpu_work work;
    plan_rows(&work, call->op, &it);
    work.launch.recipe.formats[2] = gpu_format_of(accumulator);
    submit_passes(job, dt_size(accumulator) == 8 ? GPU_SCAN_64 : GPU_SCAN_32, &work, &it,
                  GPU_FIRST_PASS, GPU_FIRST_PASS);
}

void gpu_normalise(gpu_job *job, const dt_call *call) {
    const dt_dtype dtype = call->out[0].dtype;
    if (dt_view_count(&call->in[0]) == 0) {
        gpu_fill(job, &call->out[0], call->op == DT_OP_VAR ? NAN : -INFINITY);
        return;
    }
    const int epsilon = dt_input_with_role(call->op, DT_ROLE_EPSILON);
    if (epsilon > 0 && !(call->in[epsilon].flags & DT_HOST_SCALAR)) {
        job->status =
            dt_fail(job->error, DT_ERROR_VALUE, "%s: epsilon is a tensor; give a host scalar",
                    dt_operation_of(call->op)->name);
        return;
    }
    dt_view x = gpu_as(job, &call->in[0], dtype);
    rows it = rows_of(job, call, &x, false);
    for (int input = 1; input < epsilon; input++) {
        dt_view vector = gpu_as(job, &call->in[input], dtype);
        it.all[it.count++] = gpu_runs_along(&vector, 0);
    }
    gpu_work work;
    plan_rows(&work, call->op, &it);
    if (epsilon > 0) {
        memcpy(work.launch.scalar, call->in[epsilon].data, sizeof(double));
    }
    submit_passes(job, dtype == DT_F64 ? GPU_ROW_64 : GPU_ROW_32, &work, &it,
                  call->op == DT_OP_RMS_NORM ? GPU_SECOND_PASS : GPU_FIRST_PASS, GPU_SECOND_PASS);
}
