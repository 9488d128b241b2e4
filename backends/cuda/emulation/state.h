/* The emulated device's memory, and its fault. */
#ifndef DTCHECK_CUDA_STATE_H
#define DTCHECK_CUDA_STATE_H

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

/* As on a real device, once a kernel has faulted every later call of the process gives this. */
extern cudaError_t emulated_fault;

/* Whether all the bytes lie in one block from cudaMalloc. */
bool is_on_device(const void *start, uint64_t bytes);

#endif
