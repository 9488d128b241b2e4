#include "unstaged.h"

#include "threads.h"

#include <stdlib.h>

enum {
    SMALL_MATRIX = 512, /* in bytes */
    SHORT_ROW = 16,     /* a loop over fewer strided elements costs more than they do */
    REPEATED_ROW = 512  /* in bytes; a shorter broadcast row is better repeated in a buffer */
};

const cpu_unstaged_kernels *cpu_unstaged[DT_OP_END][DT_DTYPE_END];

typedef struct job {
    dt_loop loop;
    int size;
    cpu_matrix_kernel kernel; /* NULL for a copy */
} job;

/* Runs the matrix of the first two axes at each step of the others. */
static void run(const job *job) {
    const dt_loop *loop = &job->loop;
    const int64_t length = loop->shape[0], rows = loop->rank > 1 ? loop->shape[1] : 1;
    for (int64_t first = 0; first < loop->count; first += length * rows) {
        cpu_matrix m[3] = {{0}};
        for (int i = 0; i < loop->operands; i++) {
            const int64_t offset = first > 0 ? dt_loop_offset(loop, i, first) : 0;
            m[i] = (cpu_matrix){loop->data[i] + offset * job->size, loop->strides[i][0],
                                loop->rank > 1 ? loop->strides[i][1] : 0};
        }
        if (job->kernel) {
            job->kernel(&(cpu_matrices){m[0], m[1], m[2], length, rows});
        } else {
            cpu_mover->copy_rows(&(cpu_move){m[0], m[1], length, rows, job->size});
        }
    }
}

/* Programs take larger calls, which they share among threads, and those of many small matrices. */
static bool plan(job *job, const dt_view *const *views, int operands) {
    job->size = dt_size(views[0]->dtype);
    dt_loop_plan(&job->loop, views, operands);
    const dt_loop *loop = &job->loop;
    return loop->count <= CPU_BYTES_PER_THREAD / job->size &&
           (loop->rank <= 2 || loop->shape[0] * loop->shape[1] * job->size >= SMALL_MATRIX);
}

static bool repeats_short_row(const job *job, int operand) {
    const dt_loop *loop = &job->loop;
    return loop->rank > 1 && loop->strides[operand][1] == 0 &&
           loop->shape[0] * job->size < REPEATED_ROW;
}

static bool suits_vectors(const job *job, int vector_bytes) {
    const dt_loop *loop = &job->loop;
    const int64_t a = loop->strides[1][0], b = loop->strides[2][0];
    return loop->strides[0][0] == 1 && (a | b) == 1 && loop->shape[0] * job->size >= vector_bytes &&
           !(a == b && (repeats_short_row(job, 1) || repeats_short_row(job, 2)));
}

/* That is where no operand is transposed, and some would be moved an element at a time anyway. */
static bool suits_elements(const job *job) {
    const dt_loop *loop = &job->loop;
    bool is_spread = llabs(loop->strides[0][0]) > 1;
    for (int i = 0; i < loop->operands; i++) {
        const int64_t *strides = loop->strides[i];
        is_spread |= llabs(strides[0]) * job->size > 16;
        for (int axis = 1; axis < loop->rank; axis++) {
            if (strides[axis] != 0 && llabs(strides[axis]) < llabs(strides[0])) {
                return false;
            }
        }
    }
    return is_spread && loop->shape[0] >= SHORT_ROW;
}

bool cpu_compute_unstaged(const dt_call *call) {
    const dt_view *out = &call->out[0], *a = &call->in[0], *b = &call->in[1];
    const cpu_unstaged_kernels *kernels = cpu_unstaged[call->op][out->dtype];
    job job;
    if (!kernels || a->dtype != out->dtype || b->dtype != out->dtype ||
        (a->flags | b->flags) & DT_HOST_SCALAR || !plan(&job, (const dt_view *[]){out, a, b}, 3)) {
        return false;
    }
    const dt_loop *loop = &job.loop;
    if (loop->rank == 1 && loop->strides[0][0] == 1 && loop->strides[1][0] == 1 &&
        loop->strides[2][0] == 1) {
        return false; /* its program is kept for later short calls */
    }
    job.kernel = suits_vectors(&job, kernels->vector_bytes) ? kernels->by_vectors
                 : suits_elements(&job)                     ? kernels->by_elements
                                                            : NULL;
    if (job.kernel) {
        run(&job);
    }
    return job.kernel;
}

bool cpu_copy_unstaged(const dt_view *to, const dt_view *from) {
    job job;
    job.kernel = NULL;
    if (to->data == from->data || !plan(&job, (const dt_view *[]){to, from}, 2) ||
        job.loop.strides[0][0] != 1 || job.loop.strides[1][0] != 1 ||
        job.loop.shape[0] * job.size < CPU_LINE || repeats_short_row(&job, 1)) {
        return false;
    }
    run(&job);
    return true;
}
