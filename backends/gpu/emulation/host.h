/* What both emulators are made of: device memory on the heap, and a grid run as a loop. */
#ifndef DTCHECK_GPU_EMULATION_HOST_H
#define DTCHECK_GPU_EMULATION_HOST_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A block that is aligned as a device's are, and full of rubbish; NULL on failure. Free it. */
void *gpu_emulated_allocate(uint64_t bytes);

double gpu_emulated_seconds(void);

/* Calls `body` for each thread, a warp at a time from the last to the first. `threads` is whole
 * warps. With `flushing`, float arithmetic reads and writes subnormals as zero meanwhile, on x86-64
 * and AArch64. It gives false if the grid was abandoned. */
bool gpu_emulate_grid(uint32_t threads, bool flushing, void (*body)(void *context), void *context);

/* The rest is for the body. This is the index of the thread that is running. */
extern uint32_t gpu_emulated_thread;

/* What that lane of the warp passed to the same shuffle. If any lane ends without reaching the
 * shuffle, the grid is abandoned. */
uint32_t gpu_emulated_shuffle(uint32_t value, int lane);

__attribute__((noreturn)) void gpu_abandon_grid(void);

/* Turns flushing on or off for the calling thread of the host. */
void gpu_set_flushing(bool flushing);

#ifdef __cplusplus
}
#endif

#endif
