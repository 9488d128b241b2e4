/* The linker puts these between the backend and its stand-ins. CUDA_FAULT is one of
 *
 *   missing      the libraries cannot be found
 *   declines     they have no kernel for any product
 *   misaligned   `negative` reads one byte further on
 *   outside      `negative` reads the host's memory */
#include "libraries.h"
#include "table.h"

#include <cublas_v2.h>
#include <stdlib.h>

static bool has(const char *fault) {
    const char *given = getenv("CUDA_FAULT");
    return given && strcmp(given, fault) == 0;
}

static cublasStatus_t decline(void) {
    return CUBLAS_STATUS_NOT_SUPPORTED;
}

/* NOLINTBEGIN(clang-diagnostic-reserved-identifier) */
__typeof__(cuda_function) __real_cuda_function, __wrap_cuda_function;
__typeof__(cudaLaunchKernel) __real_cudaLaunchKernel, __wrap_cudaLaunchKernel;

void *__wrap_cuda_function(const char *library, const char *name, dt_error *error) {
    if (has("missing")) {
        dt_fail(error, DT_ERROR_DEVICE, "no %s", library);
        return NULL;
    }
    bool multiplies = strstr(name, "Gemm") || strstr(name, "Heuristic");
    return has("declines") && multiplies ? (void *)decline
                                         : __real_cuda_function(library, name, error);
}

cudaError_t __wrap_cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                                    size_t sharedMem, cudaStream_t stream) {
    static _Alignas(GPU_VECTOR) uint8_t on_host[1];
    cuda_arguments *arguments = args[0];
    if (arguments->launch.recipe.op == DT_OP_NEGATIVE) {
        arguments->operands[1] =
            has("outside") ? on_host : arguments->operands[1] + has("misaligned");
    }
    return __real_cudaLaunchKernel(func, gridDim, blockDim, args, sharedMem, stream);
}
/* NOLINTEND(clang-diagnostic-reserved-identifier) */
