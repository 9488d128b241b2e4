/* Describes a product, tries its methods from the fastest to the most general, and shares a
 * method's jobs among threads. */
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

static cpu_factor factor_of(const dt_view *values, const dt_view *scales, bool transposed) {
    cpu_factor factor = {.values = matrix_of(values, transposed)};
    if (scales) {
        factor.scales = matrix_of(scales, transposed);
    }
    for (int axis = 0; axis < 2; axis++) {
        int64_t groups = scales && scales->rank == 2 ? scales->shape[axis] : 1;
        factor.group[axis ^ transposed] =
            groups ? values->shape[values->rank - 2 + axis] / groups : 1;
    }
    return factor;
}

static void describe(cpu_product *p, const dt_call *call) {
    const dt_view *y = &call->out[0];
    p->scaled = call->op == DT_OP_SCALED_MATMUL;
    p->a = factor_of(&call->in[0], p->scaled ? &call->in[2] : NULL, false);
    p->b = factor_of(&call->in[1], p->scaled ? &call->in[3] : NULL, true);
    p->y = matrix_of(y, false);
    p->m = y->shape[y->rank - 2];
    p->n = y->shape[y->rank - 1];
    p->k = call->in[0].shape[call->in[0].rank - 1];
    p->batches = dt_view_count(y) / p->m / p->n;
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

static cpu_outcome multiply_narrow(cpu_product *p) {
    cpu_outcome outcome = cpu_multiply_by_vector(p);
    const cpu_packed_kernels *const fastest_first[] = {cpu.packed_bytes, cpu.packed_bf16,
                                                       cpu.packed_f32};
    for (int i = 0; i < 3 && outcome == CPU_DECLINED; i++) {
        outcome = fastest_first[i] ? cpu_multiply_packed(p, fastest_first[i]) : CPU_DECLINED;
    }
    return outcome;
}

dt_status cpu_matmul(const dt_call *call, dt_error *error) {
    if (dt_view_count(&call->out[0]) == 0) {
        return DT_OK;
    }
    cpu_product p;
    describe(&p, call);
    bool narrow = is_narrow(p.a.values.dtype) && is_narrow(p.b.values.dtype) &&
                  dt_size(p.sum_dtype) == 4 && !cpu_is_small_product(&p);
    cpu_outcome outcome = narrow ? multiply_narrow(&p) : CPU_DECLINED;
    if (outcome == CPU_DECLINED) {
        describe(&p, call);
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
