/* Launches translated kernels. The host code that nvcc writes registers each kernel's name with the
 * runtime, beside the address by which the host knows it. */
#include "ptx.h"
#include "state.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_KERNELS = 4096, MOST_THREADS = 1024, WARP = 32 };

uint32_t r_ntid_x, r_nctaid_x;
ptx_variable *ptx_variables;

static ptx_kernel *translated;
static struct registration {
    const void *function;
    const char *name;
    const ptx_kernel *kernel;
} registrations[MOST_KERNELS];
static int registered;

void ptx_add_kernels(ptx_kernel *kernels, size_t count) {
    for (size_t i = 0; i < count; i++) {
        kernels[i].next = translated;
        translated = &kernels[i];
    }
}

/* NOLINTBEGIN(bugprone-reserved-identifier,clang-diagnostic-reserved-identifier) */
void __cudaRegisterFunction(void **module, const char *function, char *symbol, const char *name,
                            int limit, uint3 *thread, uint3 *block, dim3 *threads, dim3 *blocks,
                            int *warp) {
    (void)module, (void)symbol, (void)limit, (void)thread, (void)block, (void)threads;
    (void)blocks, (void)warp;
    if (registered < MOST_KERNELS) {
        registrations[registered++] = (struct registration){function, name, NULL};
    }
}

void **__cudaRegisterFatBinary(void *binary) {
    return binary;
}

/* That code also names these. The last three serve only a launch that is written with <<< >>>. */
#define IGNORED(name)                                                                              \
    void name(void) {                                                                              \
    }
#define NEVER_CALLED(name)                                                                         \
    void name(void) {                                                                              \
        abort();                                                                                   \
    }
IGNORED(__cudaRegisterFatBinaryEnd)
IGNORED(__cudaUnregisterFatBinary)
IGNORED(__cudaRegisterVar)
NEVER_CALLED(__cudaPopCallConfiguration)
NEVER_CALLED(__cudaGetKernel)
NEVER_CALLED(__cudaLaunchKernel)
/* NOLINTEND(bugprone-reserved-identifier,clang-diagnostic-reserved-identifier) */

static const ptx_kernel *find_kernel(const void *function) {
    for (struct registration *each = registrations; each < registrations + registered; each++) {
        if (each->function == function) {
            for (const ptx_kernel *kernel = translated; kernel && !each->kernel;
                 kernel = kernel->next) {
                each->kernel = strcmp(kernel->name, each->name) == 0 ? kernel : NULL;
            }
            return each->kernel;
        }
    }
    return NULL;
}

static _Noreturn void fault(cudaError_t error) {
    emulated_fault = error;
    gpu_abandon_grid();
}

void ptx_trap(void) {
    fault(cudaErrorLaunchFailure);
}

void *ptx_generic(uint64_t address, uint64_t bytes) {
    if (address & (bytes - 1)) {
        fault(cudaErrorMisalignedAddress);
    }
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

static bool is_in_variable(uint64_t address, uint64_t bytes) {
    const ptx_variable *each = ptx_variables;
    while (each && !(address >= each->start && address + bytes <= each->start + each->bytes)) {
        each = each->next;
    }
    return each != NULL;
}

void *ptx_global(uint64_t address, uint64_t bytes) {
    void *at = ptx_generic(address, bytes);
    if (!is_on_device(at, bytes) && !is_in_variable(address, bytes)) {
        fault(cudaErrorIllegalAddress);
    }
    return at;
}

static int segment_start(uint32_t limits) {
    return (int)(r_laneid & limits >> 8);
}

/* The last lane that may be read, or for a shuffle upward, the first. */
static int bound_of(uint32_t limits) {
    return segment_start(limits) | (int)(limits & ~(limits >> 8) & (WARP - 1));
}

static int unless_past(uint32_t lane, uint32_t limits) {
    return (int)lane <= bound_of(limits) ? (int)lane : -1;
}

int ptx_lane_down(uint32_t distance, uint32_t limits) {
    return unless_past(r_laneid + distance % WARP, limits);
}

int ptx_lane_up(uint32_t distance, uint32_t limits) {
    int lane = (int)r_laneid - (int)(distance % WARP);
    return lane >= bound_of(limits) ? lane : -1;
}

int ptx_lane_across(uint32_t mask, uint32_t limits) {
    return unless_past(r_laneid ^ mask % WARP, limits);
}

int ptx_lane_at(uint32_t lane, uint32_t limits) {
    return unless_past((uint32_t)segment_start(limits) | (lane % WARP & ~(limits >> 8)), limits);
}

uint32_t ptx_shuffle(uint32_t value, int lane, uint32_t members) {
    if (members != UINT32_MAX) {
        fault(cudaErrorIllegalInstruction); /* only whole warps are emulated */
    }
    return gpu_emulated_shuffle(value, lane < 0 ? (int)r_laneid : lane);
}

typedef struct launch {
    const ptx_kernel *kernel;
    void *const *parameters;
} launch;

static void run_thread(void *context) {
    const launch *running = context;
    running->kernel->run(running->parameters);
}

/* A fault shows in the next call, as it does when the kernel runs on a device. */
cudaError_t cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                             size_t sharedMem, cudaStream_t stream) {
    (void)stream;
    launch running = {find_kernel(func), args};
    uint64_t threads = (uint64_t)gridDim.x * blockDim.x;
    if (emulated_fault || !running.kernel) {
        return emulated_fault ? emulated_fault : cudaErrorInvalidDeviceFunction;
    }
    if (threads == 0 || threads > UINT32_MAX || blockDim.x > MOST_THREADS ||
        blockDim.x % WARP != 0 || gridDim.y * gridDim.z * blockDim.y * blockDim.z != 1 ||
        sharedMem != 0) {
        return cudaErrorInvalidConfiguration;
    }
    r_nctaid_x = gridDim.x;
    r_ntid_x = blockDim.x;
    if (!gpu_emulate_grid((uint32_t)threads, false, run_thread, &running) && !emulated_fault) {
        emulated_fault = cudaErrorIllegalInstruction;
    }
    return cudaSuccess;
}
