/* The CUDA runtime's calls on the device as a whole, which is made to look like an H100. */
#include "host.h"
#include "state.h"

#include <stdlib.h>

cudaError_t emulated_fault;

struct CUevent_st {
    double seconds;
};

const char *cudaGetErrorString(cudaError_t error) {
    switch (error) {
    case cudaErrorMemoryAllocation:
        return "out of memory";
    case cudaErrorMisalignedAddress:
        return "a kernel used a misaligned address";
    case cudaErrorIllegalAddress:
        return "a kernel used an address outside device memory";
    case cudaErrorIllegalInstruction:
        return "only part of a warp took part in a shuffle";
    case cudaErrorLaunchFailure:
        return "a kernel trapped";
    default:
        return "invalid argument";
    }
}

cudaError_t cudaGetDeviceCount(int *count) {
    *count = 1;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device) {
    *prop = (struct cudaDeviceProp){.name = "CUDA kernels on the host", .major = 9};
    return device == 0 ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaGetLastError(void) {
    return emulated_fault;
}

cudaError_t cudaDeviceSynchronize(void) {
    return emulated_fault;
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
    *event = calloc(1, sizeof(struct CUevent_st));
    return *event ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    (void)stream;
    event->seconds = gpu_emulated_seconds();
    return emulated_fault;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return event ? emulated_fault : cudaErrorInvalidResourceHandle;
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end) {
    *ms = (float)(1e3 * (end->seconds - start->seconds));
    return emulated_fault;
}
