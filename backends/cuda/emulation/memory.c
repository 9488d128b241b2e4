/* The CUDA runtime's calls on memory, carried out on the heap. */
#include "host.h"
#include "state.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BLOCKS = 4096 };

static struct block {
    char *start;
    uint64_t bytes;
} blocks[MOST_BLOCKS];
static int block_count;

/* A block that is found moves up a place, so those of the running kernel come first. */
bool is_on_device(const void *start, uint64_t bytes) {
    for (int i = 0; i < block_count; i++) {
        struct block found = blocks[i];
        uint64_t offset = (uintptr_t)start - (uintptr_t)found.start;
        if (offset <= found.bytes && bytes <= found.bytes - offset) {
            if (i >= 4) {
                blocks[i] = blocks[i - 1];
                blocks[i - 1] = found;
            }
            return true;
        }
    }
    return false;
}

cudaError_t cudaMalloc(void **devPtr, size_t size) {
    if (emulated_fault) {
        return emulated_fault;
    }
    *devPtr = block_count < MOST_BLOCKS ? gpu_emulated_allocate(size) : NULL;
    if (!*devPtr) {
        return cudaErrorMemoryAllocation;
    }
    blocks[block_count++] = (struct block){*devPtr, size};
    return cudaSuccess;
}

cudaError_t cudaFree(void *devPtr) {
    for (int i = 0; i < block_count; i++) {
        if (blocks[i].start == devPtr) {
            blocks[i] = blocks[--block_count];
            free(devPtr);
            return emulated_fault;
        }
    }
    return devPtr ? cudaErrorInvalidValue : emulated_fault;
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind) {
    if (emulated_fault || count == 0) {
        return emulated_fault;
    }
    if (is_on_device(dst, count) != (kind != cudaMemcpyDeviceToHost) ||
        is_on_device(src, count) != (kind != cudaMemcpyHostToDevice)) {
        return cudaErrorInvalidValue;
    }
    memcpy(dst, src, count);
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    (void)stream;
    return cudaMemcpy(dst, src, count, kind);
}

/* Nothing is locked, as nothing is transferred. */
cudaError_t cudaHostRegister(void *ptr, size_t size, unsigned int flags) {
    bool valid = ptr && size > 0 && flags == cudaHostRegisterDefault && !is_on_device(ptr, size);
    return valid ? emulated_fault : cudaErrorInvalidValue;
}

cudaError_t cudaHostUnregister(void *ptr) {
    return ptr ? emulated_fault : cudaErrorInvalidValue;
}
