/* The first CUDA device, through the runtime API. All work goes on the default stream. */
#include "blas.h"
#include "table.h"

#include <cuda_runtime_api.h>

enum { LEAST_MAJOR = 8 };

static struct cudaDeviceProp properties;
static cudaEvent_t started, stopped;

/* `release` cannot report a failure, so the next `synchronise` does. */
static cudaError_t failed_release;

static dt_status check(cudaError_t status, const char *call, dt_error *error) {
    if (status == cudaSuccess) {
        return DT_OK;
    }
    cudaGetLastError(); /* or cuBLAS would take the error for its own */
    bool memory = status == cudaErrorMemoryAllocation;
    return dt_fail(error, memory ? DT_ERROR_MEMORY : DT_ERROR_DEVICE, "%s failed: %s; %s", call,
                   cudaGetErrorString(status),
                   memory ? "free the device's memory, or use fewer jobs"
                          : "run it under compute-sanitizer to see where");
}
#define CHECK(function, ...) check(function(__VA_ARGS__), #function, error)

static dt_status open_device(const char *const *options, dt_error *error) {
    (void)options;
    int count = 0;
    cudaError_t found = cudaGetDeviceCount(&count);
    if (found != cudaSuccess || count == 0) {
        return dt_fail(error, DT_ERROR_DEVICE,
                       "no CUDA driver or device (%s); install a driver for CUDA %d, or use "
                       "--backend cuda-emulated",
                       cudaGetErrorString(found == cudaSuccess ? cudaErrorNoDevice : found),
                       CUDART_VERSION / 1000);
    }
    dt_status status = CHECK(cudaGetDeviceProperties, &properties, 0);
    if (status == DT_OK && properties.major < LEAST_MAJOR) {
        return dt_fail(error, DT_ERROR_DEVICE,
                       "%s is sm_%d%d, older than sm_80; pick another with CUDA_VISIBLE_DEVICES",
                       properties.name, properties.major, properties.minor);
    }
    status = status == DT_OK ? CHECK(cudaEventCreate, &started) : status;
    return status == DT_OK ? CHECK(cudaEventCreate, &stopped) : status;
}

static const char *device_name(void) {
    return properties.name;
}

static dt_status allocate(uint64_t bytes, void **memory, dt_error *error) {
    return CHECK(cudaMalloc, memory, bytes > 0 ? bytes : 1);
}

static void release(void *memory) {
    cudaError_t status = cudaDeviceSynchronize(), freed = cudaFree(memory);
    if (failed_release == cudaSuccess) {
        failed_release = status == cudaSuccess ? freed : status;
    }
}

static dt_status synchronise(dt_error *error) {
    cudaError_t earlier = failed_release;
    failed_release = cudaSuccess;
    dt_status status = check(earlier, "cudaFree", error);
    return status == DT_OK ? check(cudaDeviceSynchronize(), "cudaDeviceSynchronize", error)
                           : status;
}

static dt_status upload(void *device, const void *host, uint64_t bytes, dt_error *error) {
    return CHECK(cudaMemcpy, device, host, bytes, cudaMemcpyHostToDevice);
}

/* The copy waits for the work before it. */
static dt_status download(void *host, const void *device, uint64_t bytes, dt_error *error) {
    return CHECK(cudaMemcpy, host, device, bytes, cudaMemcpyDeviceToHost);
}

static dt_status pin(void *host, uint64_t bytes, dt_error *error) {
    return CHECK(cudaHostRegister, host, bytes, cudaHostRegisterDefault);
}

static void unpin(void *host) {
    check(cudaHostUnregister(host), "cudaHostUnregister", NULL);
}

static dt_status copy(void *to, const void *from, uint64_t bytes, dt_error *error) {
    return CHECK(cudaMemcpyAsync, to, from, bytes, cudaMemcpyDeviceToDevice, NULL);
}

static dt_status start_timer(dt_error *error) {
    return CHECK(cudaEventRecord, started, NULL);
}

static dt_status stop_timer(double *seconds, dt_error *error) {
    float milliseconds = 0;
    dt_status status = CHECK(cudaEventRecord, stopped, NULL);
    status = status == DT_OK ? CHECK(cudaEventSynchronize, stopped) : status;
    status =
        status == DT_OK ? CHECK(cudaEventElapsedTime, &milliseconds, started, stopped) : status;
    *seconds = milliseconds / 1e3;
    return status;
}

static bool matches(int32_t wanted, int32_t given) {
    return wanted == 0 || wanted == given;
}

static bool serves(const cuda_kernel *kernel, int id, const gpu_recipe *recipe) {
    bool all = kernel->id == id && matches(kernel->op, recipe->op) &&
               matches(kernel->lanes, recipe->lanes);
    for (int operand = 0; all && operand < GPU_OPERANDS; operand++) {
        all = matches(kernel->dtypes[operand], recipe->formats[operand].dtype);
    }
    return all;
}

static const cuda_kernel *find_kernel(int id, const gpu_recipe *recipe) {
    const cuda_kernel *tables[] = {cuda_cast_kernels,
                                   cuda_elementwise_kernels,
                                   cuda_function_kernels,
                                   cuda_reduction_kernels,
                                   cuda_row_kernels,
                                   cuda_block_kernels,
                                   NULL};
    for (const cuda_kernel **table = tables; *table; table++) {
        for (const cuda_kernel *kernel = *table; kernel->function; kernel++) {
            if (serves(kernel, id, recipe)) {
                return kernel;
            }
        }
    }
    return NULL;
}

static dt_status launch_kernel(int kernel_id, const gpu_launch *launch, char *const *operands,
                               uint32_t groups, dt_error *error) {
    const cuda_kernel *kernel = find_kernel(kernel_id, &launch->recipe);
    if (!kernel) {
        return dt_fail(error, DT_ERROR_INTERNAL, "kernel %d is in no table; add its general_row",
                       kernel_id);
    }
    cuda_arguments arguments = {*launch, {NULL}};
    for (int operand = 0; operand < GPU_BUFFERS; operand++) {
        arguments.operands[operand] = (uint8_t *)operands[operand];
    }
    dim3 grid = {groups, 1, 1}, block = {GPU_GROUP, 1, 1};
    void *parameters[] = {&arguments};
    return CHECK(cudaLaunchKernel, (const void *)kernel->function, grid, block, parameters, 0,
                 NULL);
}

/* f16 holds every small float exactly. */
static dt_dtype factor_dtype(dt_dtype dtype) {
    return dt_is(dtype, DT_KIND_SMALL_FLOAT) ? DT_F16 : dtype;
}

static bool may_scale(const gpu_scaled_gemm *work) {
    return cuda_may_scale(work, 10 * properties.major + properties.minor);
}

const gpu_device gpu_this_device = {
    .table = {.name = CUDA_BACKEND_NAME,
              .version = DTCHECK_VERSION,
              .open = open_device,
              .device = device_name,
              .allocate = allocate,
              .release = release,
              .upload = upload,
              .download = download,
              .synchronise = synchronise,
              .copy = copy,
              .start_timer = start_timer,
              .stop_timer = stop_timer,
              .pin = pin,
              .unpin = unpin,
              .evidence = CUDA_EVIDENCE},
    .has_64_bits = true,
    .launch = launch_kernel,
    .library = {.factor_dtype = factor_dtype,
                .multiply = cuda_multiply,
                .may_scale = may_scale,
                .multiply_scaled = cuda_multiply_scaled},
};
