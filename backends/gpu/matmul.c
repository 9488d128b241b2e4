/* matmul: by the vendor's library, in a layout that it takes, or else by the tile kernel. */
#include "job.h"

enum { Y, A, B, MATRICES };

static int64_t rows_of(const dt_view *view) {
    return view->shape[view->rank - 2];
}

static int64_t columns_of(const dt_view *view) {
    return view->shape[view->rank - 1];
}

/* The bytes from one row to the next, or with `last`, from one column to the next. */
static int64_t step_of(const dt_view *view, bool last) {
    return view->strides[view->rank - 2 + last] * dt_size(view->dtype);
}

/* Plans the loop over the batch axes. */
static void plan_batch(gpu_work *work, const dt_view *views) {
    dt_view batch[MATRICES];
    for (int i = 0; i < MATRICES; i++) {
        batch[i] = views[i];
        batch[i].rank -= 2;
    }
    gpu_plan(work, DT_OP_MATMUL, (const dt_view *[]){&batch[Y], &batch[A], &batch[B]}, MATRICES);
}

void gpu_multiply_tiles(gpu_job *job, const dt_view *views) {
    const dt_view *y = &views[Y], *a = &views[A], *b = &views[B];
    int64_t across = gpu_groups_of(columns_of(y), GPU_TILE);
    int64_t tiles = across * gpu_groups_of(rows_of(y), GPU_TILE);
    gpu_work work;
    plan_batch(&work, views);
    work.launch.run = (gpu_run){columns_of(a), {0, step_of(a, true), step_of(b, false)}};
    work.launch.product = (gpu_product){gpu_divisor_of(tiles),
                                        gpu_divisor_of(across),
                                        {rows_of(y), {step_of(y, false), step_of(a, false)}},
                                        {columns_of(y), {step_of(y, true), 0, step_of(b, true)}}};
    bool wide = work.launch.recipe.formats[Y].size == 8;
    gpu_submit(job, wide ? GPU_MATMUL_64 : GPU_MATMUL_32, &work, work.loop.count * tiles);
}

/* The pitch of a view's matrices when read in that order, or 0 if they are not stored so. */
static int64_t pitch_of(const dt_view *view, bool transposed) {
    int inner = view->rank - 1 - transposed, outer = view->rank - 2 + transposed;
    int64_t length = view->shape[inner];
    int64_t pitch = view->shape[outer] > 1 ? view->strides[outer] : length;
    return (length == 1 || view->strides[inner] == 1) && pitch >= length ? pitch : 0;
}

static bool suits_library(const dt_view *view, bool may_transpose) {
    bool suits = (uintptr_t)view->data % GPU_VECTOR == 0 &&
                 (pitch_of(view, false) > 0 || (may_transpose && pitch_of(view, true) > 0));
    for (int axis = 0; suits && axis < view->rank - 2; axis++) {
        int64_t stride = view->shape[axis] > 1 ? view->strides[axis] : 0;
        suits = stride >= 0 && stride * dt_size(view->dtype) % GPU_VECTOR == 0;
    }
    return suits;
}

/* Scratch of the view's shape whose rows are padded to whole vectors. */
static dt_view padded_like(gpu_job *job, const dt_view *view, dt_dtype dtype) {
    dt_view shape = *view;
    int64_t lanes = gpu_elements_per_vector(dtype);
    shape.shape[view->rank - 1] = gpu_groups_of(columns_of(view), lanes) * lanes;
    dt_view padded = gpu_scratch(job, dtype, shape.rank, shape.shape);
    padded.shape[view->rank - 1] = columns_of(view);
    return padded;
}

dt_view gpu_aligned_rows(gpu_job *job, const dt_view *matrix, bool copies) {
    if (suits_library(matrix, false) &&
        pitch_of(matrix, false) % gpu_elements_per_vector(matrix->dtype) == 0) {
        return *matrix;
    }
    dt_view padded = padded_like(job, matrix, matrix->dtype);
    if (copies) {
        gpu_cast(job, &padded, matrix);
    }
    return padded;
}

gpu_matrices gpu_matrices_of(const dt_view *matrix, bool transposed) {
    return (gpu_matrices){matrix->data, matrix->dtype, transposed, pitch_of(matrix, transposed), 0};
}

/* The most elements that the library allows in a row of y, or of b. */
static int64_t longest_row(const dt_view *views, dt_dtype dtype) {
    int64_t limit = gpu_this_device.library.most_bytes;
    int64_t lanes = gpu_elements_per_vector(dtype);
    int64_t rows = rows_of(&views[Y]) + 2 * columns_of(&views[A]);
    return limit == 0 ? INT64_MAX : (limit - 1) / GPU_VECTOR / rows * lanes;
}

static dt_view library_factor(gpu_job *job, const dt_view *view, dt_dtype dtype, int64_t longest) {
    if (view->dtype == dtype && suits_library(view, true) && pitch_of(view, false) <= longest) {
        return *view;
    }
    dt_view copy = padded_like(job, view, dtype);
    gpu_cast(job, &copy, view);
    return copy;
}

/* The library takes the innermost batch axis, and the host loops over any others. */
static void call_library(gpu_job *job, const dt_view *views) {
    gpu_work work;
    plan_batch(&work, views);
    const dt_loop *loop = &work.loop;
    for (int64_t first = 0; first < loop->count && job->status == DT_OK; first += loop->shape[0]) {
        gpu_matrices all[MATRICES];
        for (int i = 0; i < MATRICES; i++) {
            all[i] = gpu_matrices_of(&views[i], pitch_of(&views[i], false) == 0);
            all[i].data = loop->data[i] + dt_loop_offset(loop, i, first) * dt_size(views[i].dtype);
            all[i].batch_stride = loop->shape[0] > 1 ? loop->strides[i][0] : 0;
        }
        gpu_gemm gemm = {.batch = loop->shape[0],
                         .m = rows_of(&views[Y]),
                         .n = columns_of(&views[Y]),
                         .k = columns_of(&views[A]),
                         .y = all[Y],
                         .a = all[A],
                         .b = all[B]};
        job->status = gpu_this_device.library.multiply(&gemm, job->error);
    }
}

static dt_view columns_from(const dt_view *view, int64_t first, int64_t most) {
    dt_view part = *view;
    part.data = (char *)view->data + first * step_of(view, true);
    part.shape[view->rank - 1] = columns_of(view) - first < most ? columns_of(view) - first : most;
    return part;
}

/* A product that is too large for the library goes in panels of columns, which share scratch. */
static void multiply_in_library(gpu_job *job, const dt_view *views, dt_dtype factors) {
    dt_dtype product = factors == views[Y].dtype || factors == DT_I8 ? views[Y].dtype : DT_F32;
    int64_t longest = longest_row(views, product);
    if (longest == 0) {
        job->status =
            dt_fail(job->error, DT_UNSUPPORTED,
                    "%s cannot multiply matrices with this many rows and terms; split them",
                    gpu_this_device.table.name);
    }
    dt_view staged[MATRICES];
    staged[A] = library_factor(job, &views[A], factors, INT64_MAX);
    const int scratch_used = job->scratch_used;
    for (int64_t first = 0; first < columns_of(&views[Y]) && job->status == DT_OK;
         first += columns_of(&staged[Y])) {
        job->scratch_used = scratch_used;
        const dt_view y = columns_from(&views[Y], first, longest);
        const dt_view b = columns_from(&views[B], first, longest);
        bool in_place =
            product == y.dtype && suits_library(&y, false) && pitch_of(&y, false) <= longest;
        staged[Y] = in_place ? y : padded_like(job, &y, product);
        staged[B] = library_factor(job, &b, factors, longest);
        if (gpu_this_device.library.reads_output) {
            gpu_fill(job, &staged[Y], 0);
        }
        call_library(job, staged);
        if (!in_place) {
            gpu_cast(job, &y, &staged[Y]);
        }
    }
}

/* A library may saturate, so it gets only sums that cannot overflow: k products of up to 2^14. */
static bool multiplied_bytes(gpu_job *job, const dt_view *views) {
    const gpu_library *library = &gpu_this_device.library;
    if (job->status != DT_OK || !library->multiply || library->factor_dtype(DT_I8) != DT_I8 ||
        views[A].dtype != DT_I8 || views[B].dtype != DT_I8 || views[Y].dtype != DT_I32 ||
        columns_of(&views[A]) >= 1 << 17) {
        return false;
    }
    multiply_in_library(job, views, DT_I8);
    return !gpu_was_declined(job);
}

void gpu_matmul(gpu_job *job, const dt_call *call) {
    dt_view views[MATRICES] = {call->out[0], call->in[0], call->in[1]};
    dt_dtype dtype = views[Y].dtype;
    if (columns_of(&views[A]) == 0) {
        gpu_fill(job, &views[Y], 0);
        return;
    }
    bool integers = dt_is(dtype, DT_INTEGERS);
    for (int i = A; i <= B; i++) {
        bool extends = integers && dt_is(views[i].dtype, DT_INTEGERS) &&
                       dt_size(views[i].dtype) < dt_size(dtype);
        views[i] = extends ? views[i] : gpu_as(job, &views[i], dtype);
    }
    dt_dtype factors = integers ? DT_NO_DTYPE : gpu_this_device.library.factor_dtype(dtype);
    if (factors != DT_NO_DTYPE) {
        multiply_in_library(job, views, factors);
    } else if (!multiplied_bytes(job, views)) {
        gpu_multiply_tiles(job, views);
    }
}
