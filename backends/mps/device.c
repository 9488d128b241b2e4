/* Metal binds buffers, where the plugin interface has pointers. This file maps one to the other. */
#include "driver.h"
#include "job.h"

#include <stdlib.h>
#include <string.h>

/* A command buffer that runs for too long is stopped by the system. */
enum { MOST_QUEUED = 64 };

/* From 2^31, MPSMatrixMultiplication is reported to write rows of NaN (JuliaGPU/Metal.jl, issue
 * 381). The limit is not known exactly, so this is half of that. */
#ifndef MPS_MOST_PRODUCT_BYTES
#define MPS_MOST_PRODUCT_BYTES (1 << 30)
#endif

typedef struct block {
    mps_buffer buffer;
    struct block *next;
} block;

static block *blocks;
static int queued;
static double busy_seconds;

static dt_status synchronise(dt_error *error) {
    queued = 0;
    return mps_finish(&busy_seconds, error);
}

/* Follows each piece of work that is queued. */
static dt_status paced(dt_status status, dt_error *error) {
    return status == DT_OK && ++queued == MOST_QUEUED ? synchronise(error) : status;
}

static dt_status allocate(uint64_t bytes, void **memory, dt_error *error) {
    block *made = malloc(sizeof *made);
    if (!made) {
        return dt_fail(error, DT_ERROR_MEMORY, "the host is out of memory; use fewer jobs");
    }
    dt_status status = mps_new_buffer(bytes > 0 ? bytes : 1, &made->buffer, error);
    if (status != DT_OK) {
        free(made);
        return status;
    }
    made->next = blocks;
    blocks = made;
    *memory = made->buffer.contents;
    return DT_OK;
}

static void release(void *memory) {
    for (block **link = &blocks; *link; link = &(*link)->next) {
        block *found = *link;
        if (found->buffer.contents == memory) {
            *link = found->next;
            mps_free_buffer(found->buffer.handle);
            free(found);
            return;
        }
    }
}

static dt_status find_place(const void *pointer, mps_place *place, dt_error *error) {
    for (const block *each = blocks; each; each = each->next) {
        uint64_t offset = (uintptr_t)pointer - (uintptr_t)each->buffer.contents;
        if (offset < each->buffer.bytes) {
            *place = (mps_place){each->buffer.handle, offset};
            return DT_OK;
        }
    }
    return dt_fail(error, DT_ERROR_VALUE,
                   "an operand is not in device memory; upload it to a block from `allocate`");
}

/* Both ways, as the memory is shared. */
static dt_status transfer(void *to, const void *from, uint64_t bytes, dt_error *error) {
    dt_status status = synchronise(error);
    if (status == DT_OK && bytes > 0) {
        memcpy(to, from, bytes);
    }
    return status;
}

static dt_status copy(void *to, const void *from, uint64_t bytes, dt_error *error) {
    if (bytes == 0) {
        return DT_OK;
    }
    mps_place target = {NULL, 0}, source = {NULL, 0};
    dt_status status = find_place(to, &target, error);
    status = status == DT_OK ? find_place(from, &source, error) : status;
    if (status == DT_OK && (target.offset | source.offset | bytes) % 4 != 0) {
        return transfer(to, from, bytes, error); /* on macOS a blit moves whole words */
    }
    return status == DT_OK ? paced(mps_encode_copy(target, source, bytes, error), error) : status;
}

static dt_status start_timer(dt_error *error) {
    dt_status status = synchronise(error);
    busy_seconds = 0;
    return status;
}

static dt_status stop_timer(double *seconds, dt_error *error) {
    dt_status status = synchronise(error);
    *seconds = busy_seconds;
    return status;
}

/* Compiling a pipeline takes far longer than a small launch. So those share one for each kernel,
 * and only a recipe with this many elements, or terms, gets its own. */
static bool is_worth_a_pipeline(int kernel_id, const gpu_launch *launch) {
    const double threads = (double)launch->end, length = (double)launch->run.length;
    double work = threads * launch->recipe.lanes;
    if (launch->reduction.team > 0) {
        work = (double)launch->reduction.outputs.value * length;
    } else if (kernel_id == GPU_MATMUL_32 || kernel_id == GPU_MX) {
        work = threads * length;
    }
    return work >= 1 << 20;
}

static dt_status launch_kernel(int kernel_id, const gpu_launch *launch, char *const *operands,
                               uint32_t groups, dt_error *error) {
    mps_dispatch dispatch = {.kernel_id = kernel_id, .launch = launch, .groups = groups};
    if (is_worth_a_pipeline(kernel_id, launch)) {
        dispatch.constants[MPS_CONSTANT_OP] = launch->recipe.op;
        dispatch.constants[MPS_CONSTANT_LANES] = launch->recipe.lanes;
        for (int i = 0; i < GPU_OPERANDS; i++) {
            dispatch.constants[MPS_CONSTANT_OUT + i] = launch->recipe.formats[i].dtype;
        }
    }
    for (int i = 0; i < GPU_BUFFERS; i++) {
        /* Every buffer must be bound, so the output stands in for an operand that is not in use. */
        mps_place place = {NULL, 0};
        dt_status status = find_place(operands[i] ? operands[i] : operands[0], &place, error);
        if (status != DT_OK) {
            return status;
        }
        dispatch.buffers[MPS_BUFFER_OUT + i] = place.handle;
        dispatch.offsets.bytes[MPS_BUFFER_OUT + i] = place.offset;
    }
    return paced(mps_encode_kernel(&dispatch, error), error);
}

/* Apple does not say in what precision f16 products accumulate, so all are done in f32. */
static dt_dtype factor_dtype(dt_dtype dtype) {
    return dt_is(dtype, DT_FLOATS) ? DT_F32 : DT_NO_DTYPE;
}

#ifdef MPS_HAS_PRODUCTS
/* A batched MPSMatrix can neither broadcast nor have just any stride, so each goes on its own. */
static dt_status multiply(const gpu_gemm *gemm, dt_error *error) {
    const gpu_matrices *all[] = {&gemm->y, &gemm->a, &gemm->b};
    dt_status status = DT_OK;
    for (int64_t matrix = 0; matrix < gemm->batch && status == DT_OK; matrix++) {
        mps_place places[3];
        for (int i = 0; i < 3 && status == DT_OK; i++) {
            status = find_place((float *)all[i]->data + matrix * all[i]->batch_stride, &places[i],
                                error);
        }
        status = status == DT_OK ? paced(mps_encode_product(gemm, places, error), error) : status;
    }
    return status;
}
#endif

/* Metal lets a device round toward zero, and the kernels need it to round to nearest even. Each sum
 * is of 1 or -1 and three quarters of an ulp, or is a tie. */
static dt_status check_rounding(dt_error *error) {
    enum { SUMS = 4 };
    static const float terms[2][SUMS] = {{1, -1, 1, 0x1.000002p0F},
                                         {0x1.8p-24F, -0x1.8p-24F, 0x1p-24F, 0x1p-24F}};
    static const float expected[SUMS] = {0x1.000002p0F, -0x1.000002p0F, 1, 0x1.000004p0F};
    gpu_job job = {DT_OK, error, 0};
    dt_call add = dt_call_of(DT_OP_ADD);
    for (int i = 0; i < 2; i++) {
        add.in[i] = gpu_scratch(&job, DT_F32, 1, (int64_t[]){SUMS});
        job.status =
            job.status ? job.status : transfer(add.in[i].data, terms[i], sizeof terms[i], error);
    }
    add.out[0] = add.in[0];
    gpu_elementwise(&job, &add, DT_F32);
    float sums[SUMS] = {0};
    job.status = job.status ? job.status : transfer(sums, add.out[0].data, sizeof sums, error);
    for (int i = 0; job.status == DT_OK && i < SUMS; i++) {
        if (sums[i] != expected[i]) {
            job.status =
                dt_fail(error, DT_ERROR_DEVICE,
                        "%s does not round to nearest even: %a + %a gave %a; use another GPU",
                        mps_device_name(), terms[0][i], terms[1][i], sums[i]);
        }
    }
    return gpu_finish(&job);
}

static dt_status open_device(const char *const *options, dt_error *error) {
    dt_status status = mps_open(options, error);
    return status == DT_OK ? check_rounding(error) : status;
}

const gpu_device gpu_this_device = {
    .table = {.name = MPS_BACKEND_NAME,
              .version = DTCHECK_VERSION,
              .evidence = MPS_EVIDENCE,
              .open = open_device,
              .device = mps_device_name,
              .allocate = allocate,
              .release = release,
              .upload = transfer,
              .download = transfer,
              .synchronise = synchronise,
              .copy = copy,
              .start_timer = start_timer,
              .stop_timer = stop_timer},
    .has_64_bits = false,
    .launch = launch_kernel,
    .library = {.factor_dtype = factor_dtype,
#ifdef MPS_HAS_PRODUCTS
                .multiply = multiply,
#endif
                .absence =
                    "only MetalPerformanceShaders computes this matmul, and it is not emulated",
                .reads_output = true,
                .most_bytes = MPS_MOST_PRODUCT_BYTES},
};
