/* The Metal library, as the host's compiler built it. */
#ifndef DTCHECK_MPS_EMULATION_LIBRARY_H
#define DTCHECK_MPS_EMULATION_LIBRARY_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Runs a kernel with subnormals flushed, as an Apple GPU does. `constants` and `buffers` are by
 * their indices in bindings.h. It gives false if only part of a SIMD-group took part in a shuffle.
 */
bool mps_emulate(int kernel_id, const int32_t *constants, void *const *buffers, uint32_t threads);

#ifdef __cplusplus
}
#endif

#endif
