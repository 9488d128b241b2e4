/* A view as runs of elements along one axis, and how threads share them. */
#ifndef DTCHECK_GPU_RUNS_H
#define DTCHECK_GPU_RUNS_H

#include "job.h"

/* Each element of `x` starts a run. */
typedef struct gpu_runs {
    dt_view x;
    int64_t length;
    int64_t stride;
} gpu_runs;

gpu_runs gpu_runs_along(const dt_view *x, int axis);

/* One run of all the elements: in row-major order if `ordered`, and else in any. */
gpu_runs gpu_run_of_all(gpu_job *job, const dt_view *x, bool ordered);

/* Complex runs as real ones, with the parts as a last axis. A real view is left as it is. */
void gpu_split_parts(gpu_runs *runs);

/* The threads that share a run: 1 or GPU_WARP. */
int gpu_team_for(const gpu_runs *runs);

/* The elements of a chunk, if `threads` are to have work. It is whole vectors for each member. */
int64_t gpu_chunk_for(const gpu_runs *runs, int team, int64_t threads);

/* The dtype in which elements of `x` are added or multiplied for a result of `y`. */
dt_dtype gpu_accumulator_for(dt_dtype y, dt_dtype x);

/* The view, or a copy of it in `y`, from which a kernel reads straight into that accumulator. */
dt_view gpu_terms_of(gpu_job *job, dt_op op, dt_dtype y, const dt_view *x);

#endif
