/* Fetching the inputs of a loop into the cache before it needs them. */
#ifndef DTCHECK_CPU_FETCH_H
#define DTCHECK_CPU_FETCH_H

#include "kernels.h"

enum { CPU_FETCH_DISTANCE = 2048 }; /* in bytes */

/* Asks for the lines that a loop now at these bytes will soon read. They may lie past the operand:
 * that cannot fault, but adding to a pointer would be undefined. */
static inline void cpu_fetch_ahead(const void *at, int64_t bytes) {
    for (int64_t line = 0; line < bytes; line += CPU_LINE) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        __builtin_prefetch((const void *)((uintptr_t)at + CPU_FETCH_DISTANCE + (uintptr_t)line));
    }
}

#endif
