/* Describes a product, tries its methods from the fastest to the most general, and shares a
 * method's jobs among threads. */
#include "execute.h"
#include "operations.h"
#include "product.h"
#include "threads.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { STACK_BYTES = 16 << 10 }; /* buffers that fit in this are not allocated */

static cpu_matrix matrix_of(const dt_view *view, bool transposed) {
    cpu_matrix matrix = {.view = view, .dtype = view->dtype};
    for (int axis = 0; axis < 2 && view->rank >= 2; axis++) {
        matrix.strides[axis ^ transposed] = view->strides[view->rank - 2 + axis];
    }
    return matrix;
}

static void describe_factor(cpu_factor *factor, const dt_view *values, const dt_view *scales,
                            bool transposed) {
    factor->values = matrix_of(values, transposed);
    factor->scales = scales ? matrix_of(scales, transposed) : (cpu_matrix){0};
    for (int axis = 0; axis < 2; axis++) {
        const int64_t length = values->shape[values->rank - 2 + axis];
        factor->group[axis ^ transposed] =
            scales && scales->rank == 2 ? length / scales->shape[axis] : length;
    }
}

static int64_t batch_stride(const dt_view *view, int from_end) {
    const int axis = view->rank - from_end;
    return axis >= 0 && view->shape[axis] > 1 ? view->strides[axis] : 0;
}

/* Takes the axes of the batch from the innermost. One that shares b, and continues the rows of a
 * and y, makes more rows. */
static void describe_batch(cpu_product *p) {
    cpu_matrix *const matrices[] = {&p->a.values, &p->b.values, &p->y};
    const dt_view *y = p->y.view;
    int rank = 0;
    p->batches = p->batch_shape[0] = 1;
    for (int i = 0; i < 3; i++) {
        matrices[i]->batch_strides = p->batch_strides[i];
        p->batch_strides[i][0] = 0;
    }
    for (int from_end = 3; from_end <= y->rank; from_end++) {
        const int64_t length = y->shape[y->rank - from_end];
        int64_t strides[3];
        bool joins = rank > 0;
        for (int i = 0; i < 3; i++) {
            strides[i] = batch_stride(matrices[i]->view, from_end);
            joins = joins && strides[i] == p->batch_strides[i][rank - 1] * p->batch_shape[rank - 1];
        }
        if (length == 1) {
            continue;
        }
        if (strides[1] == 0 && p->m == 1) {
            p->a.values.strides[CPU_LINES] = strides[0];
            p->y.strides[0] = strides[2];
        }
        if (strides[1] == 0 && strides[0] == p->m * p->a.values.strides[CPU_LINES] &&
            strides[2] == p->m * p->y.strides[0]) {
            p->m *= length;
            continue;
        }
        p->batches *= length;
        if (joins) {
            p->batch_shape[rank - 1] *= length;
            continue;
        }
        for (int i = 0; i < 3; i++) {
            p->batch_strides[i][rank] = strides[i];
        }
        p->batch_shape[rank++] = length;
    }
    p->batch_rank = rank > 0 ? rank : 1;
}

static void describe(cpu_product *p, const dt_call *call) {
    const dt_view *y = &call->out[0];
    p->scaled = call->op == DT_OP_SCALED_MATMUL;
    describe_factor(&p->a, &call->in[0], p->scaled ? &call->in[2] : NULL, false);
    describe_factor(&p->b, &call->in[1], p->scaled ? &call->in[3] : NULL, true);
    p->y = matrix_of(y, false);
    p->m = y->shape[y->rank - 2];
    p->n = y->shape[y->rank - 1];
    p->k = call->in[0].shape[call->in[0].rank - 1];
    describe_batch(p);
    p->sum_dtype = !dt_is(y->dtype, DT_INTEGERS) ? cpu_working_dtype(y->dtype)
                   : dt_size(y->dtype) == 8      ? DT_U64
                                                 : DT_U32;
}

void cpu_exchange_factors(cpu_product *p) {
    cpu_factor a = p->a;
    p->a = p->b;
    p->b = a;
    int64_t m = p->m, stride = p->y.strides[0];
    p->m = p->n;
    p->n = m;
    p->y.strides[0] = p->y.strides[1];
    p->y.strides[1] = stride;
}

static bool is_narrow(dt_dtype dtype) {
    return dt_size(dtype) == 1 ? dt_is(dtype, DT_INTEGERS | DT_KIND_SMALL_FLOAT)
                               : dt_size(dtype) == 2 && dt_is(dtype, DT_KIND_FLOAT);
}

/* Whether a matrix of f16 or bf16 by a vector has dense runs so short that the kernels of narrow
 * factors would mostly multiply padding. */
static bool has_short_runs(const cpu_product *p) {
    enum { SHORT_RUN = 24 };
    const cpu_matrix *matrix = p->n == 1 ? &p->a.values : &p->b.values;
    const int64_t lines = p->n == 1 ? p->m : p->n;
    const int64_t run = matrix->strides[CPU_DEPTH] == 1 && p->k > 1 ? p->k : lines;
    return cpu_min(p->m, p->n) == 1 && run <= SHORT_RUN && !p->scaled &&
           dt_size(matrix->dtype) == 2;
}

static cpu_outcome multiply_narrow(cpu_product *p) {
    cpu_outcome outcome = cpu_multiply_by_vector(p);
    outcome = outcome == CPU_DECLINED ? cpu_multiply_few_rows(p) : outcome;
    const cpu_packed_kernels *const fastest_first[] = {cpu.packed_bytes, cpu.packed_bf16,
                                                       cpu.packed_f32};
    for (int i = 0; i < 3 && outcome == CPU_DECLINED; i++) {
        outcome = fastest_first[i] ? cpu_multiply_packed(p, fastest_first[i]) : CPU_DECLINED;
    }
    return outcome;
}

static void fill_with_zeros(const dt_view *y) {
    const dt_view zero = dt_dense_view(&(uint8_t){0}, DT_U8, 0, NULL);
    cpu_program cast;
    cpu_cast_program(&cast, DT_U8, y->dtype);
    cpu_execute(&cast, (const dt_view *[]){y, &zero});
}

dt_status cpu_matmul(const dt_call *call, dt_error *error) {
    if (dt_view_count(&call->out[0]) == 0) {
        return DT_OK;
    }
    if (call->in[0].shape[call->in[0].rank - 1] == 0) {
        fill_with_zeros(&call->out[0]);
        return DT_OK;
    }
    cpu_product p;
    describe(&p, call);
    cpu_outcome outcome = CPU_DECLINED;
    if (is_narrow(p.a.values.dtype) && is_narrow(p.b.values.dtype) && dt_size(p.sum_dtype) == 4 &&
        !cpu_is_small_product(&p) && !has_short_runs(&p)) {
        outcome = multiply_narrow(&p);
    }
#if defined(CPU_HAS_ACCELERATE)
    outcome = outcome == CPU_DECLINED ? cpu_multiply_by_library(&p) : outcome;
#endif
    if (outcome == CPU_DECLINED) {
        outcome = cpu_multiply_general(&p);
    }
    if (outcome == CPU_OUT_OF_MEMORY) {
        return dt_fail(error, DT_ERROR_MEMORY, "%s: no memory for its panels; free some",
                       dt_operation_of(call->op)->name);
    }
    return DT_OK;
}

typedef struct progress {
    const cpu_jobs *jobs;
    _Atomic cpu_outcome outcome;
} progress;

static void run_range(void *context, int64_t begin, int64_t end) {
    progress *shared = context;
    const cpu_jobs *jobs = shared->jobs;
    int64_t starts[CPU_BUFFERS], bytes = 0;
    for (int i = 0; i < CPU_BUFFERS; i++) {
        starts[i] = bytes;
        bytes += cpu_round_up(jobs->bytes[i], CPU_LINE);
    }
    _Alignas(CPU_LINE) char stack[STACK_BYTES];
    char *heap = bytes > STACK_BYTES ? malloc(bytes + CPU_LINE) : NULL;
    if (bytes > STACK_BYTES && !heap) {
        shared->outcome = CPU_OUT_OF_MEMORY;
        return;
    }
    char *memory = heap ? heap + -(uintptr_t)heap % CPU_LINE : stack;
    cpu_scratch scratch;
    for (int i = 0; i < CPU_BUFFERS; i++) {
        scratch.buffers[i] = memory + starts[i];
    }
    cpu_take_range_flags();
    for (int64_t index = begin; index < end && shared->outcome == CPU_DONE; index++) {
        if (!jobs->run(jobs->plan, index, scratch)) {
            shared->outcome = CPU_DECLINED;
        }
    }
    free(heap);
}

cpu_outcome cpu_run_jobs(const cpu_product *p, const cpu_jobs *jobs) {
    progress shared = {.jobs = jobs, .outcome = CPU_DONE};
    /* A multiplication and its addition take about as long as moving a byte. */
    cpu_parallel(run_range, &shared, jobs->count, 1,
                 (double)p->batches * (double)p->m * (double)p->n * (double)p->k);
    return shared.outcome;
}
