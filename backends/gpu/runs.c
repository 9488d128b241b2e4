#include "runs.h"

#include <stdlib.h>

enum { LEAST_SHARE = 64 }; /* elements that make a thread worth starting */

gpu_runs gpu_runs_along(const dt_view *x, int axis) {
    gpu_runs along = {*x, x->shape[axis], x->strides[axis]};
    for (along.x.rank--; axis < along.x.rank; axis++) {
        along.x.shape[axis] = x->shape[axis + 1];
        along.x.strides[axis] = x->strides[axis + 1];
    }
    return along;
}

gpu_runs gpu_run_of_all(gpu_job *job, const dt_view *x, bool ordered) {
    dt_view dense = dt_dense_view(x->data, x->dtype, x->rank, x->shape);
    dt_loop loop;
    dt_loop_plan(&loop, (const dt_view *[]){ordered ? &dense : x, x}, 2);
    void *data = loop.rank == 1 ? loop.data[1] : gpu_copy(job, x, x->dtype).data;
    return (gpu_runs){dt_dense_view(data, x->dtype, 0, NULL), loop.count,
                      loop.rank == 1 ? loop.strides[1][0] : 1};
}

/* Taking out the axis of the runs made room for the new one. */
void gpu_split_parts(gpu_runs *runs) {
    dt_view *view = &runs->x;
    if (!dt_is(view->dtype, DT_KIND_COMPLEX)) {
        return;
    }
    for (int axis = 0; axis < view->rank; axis++) {
        view->strides[axis] *= 2;
    }
    runs->stride *= 2;
    view->dtype = dt_format_of(view->dtype)->part;
    view->shape[view->rank] = 2;
    view->strides[view->rank++] = 1;
}

/* A warp shares a run where that reads memory more densely than a thread for each run would. */
int gpu_team_for(const gpu_runs *runs) {
    const dt_view *x = &runs->x;
    dt_loop loop;
    dt_loop_plan(&loop, &x, 1);
    bool denser = loop.count < GPU_WARP || llabs(runs->stride) < loop.strides[0][0];
    return denser && runs->length >= GPU_WARP ? GPU_WARP : 1;
}

int64_t gpu_chunk_for(const gpu_runs *runs, int team, int64_t threads) {
    int64_t wanted = gpu_groups_of(threads / team, dt_view_count(&runs->x));
    int64_t least = (int64_t)team * LEAST_SHARE;
    return gpu_groups_of(gpu_groups_of(runs->length, wanted), least) * least;
}

dt_dtype gpu_accumulator_for(dt_dtype y, dt_dtype x) {
    bool wide = dt_size(y) == 8 || dt_size(x) == 8;
    if (dt_is(y, DT_FLOATS)) {
        return wide || (dt_is(x, DT_INTEGERS) && gpu_this_device.has_64_bits) ? DT_F64 : DT_F32;
    }
    if (dt_is(y, DT_KIND_SIGNED)) {
        return wide ? DT_I64 : DT_I32;
    }
    return wide ? DT_U64 : DT_U32;
}

/* Reading straight must give what casting x to `y` first would. That is so in all the reference's
 * promotions. */
dt_view gpu_terms_of(gpu_job *job, dt_op op, dt_dtype y, const dt_view *x) {
    bool of_integers = op != DT_OP_MAX && op != DT_OP_MIN &&
                       dt_is(x->dtype, DT_KIND_BOOL | DT_INTEGERS) && !dt_is(y, DT_KIND_COMPLEX);
    bool widens = y == DT_F32 && dt_is(x->dtype, DT_KIND_FLOAT) && dt_size(x->dtype) < 4;
    return !(x->flags & DT_HOST_SCALAR) && (of_integers || widens) ? *x : gpu_as(job, x, y);
}
