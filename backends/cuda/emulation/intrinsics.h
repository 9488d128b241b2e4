/* What nvcc builds in, for the host's compiler. Conversions come from the toolkit's own headers,
 * which have software for the host. */
#ifndef DTCHECK_CUDA_INTRINSICS_H
#define DTCHECK_CUDA_INTRINSICS_H

#include <stdint.h>
#include <vector_types.h>

#ifndef __grid_constant__
#define __grid_constant__ /* NOLINT(clang-diagnostic-reserved-macro-identifier) */
#endif

extern "C" uint3 blockIdx, threadIdx;

/* NOLINTBEGIN(clang-diagnostic-reserved-identifier) */
inline int __clz(int x) {
    return x == 0 ? 32 : __builtin_clz(unsigned(x));
}

inline int __clzll(long long x) {
    return x == 0 ? 64 : __builtin_clzll(uint64_t(x));
}

inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
    return uint64_t(__uint128_t(a) * b >> 64);
}
/* NOLINTEND(clang-diagnostic-reserved-identifier) */

#endif
