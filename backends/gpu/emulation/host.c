#include "host.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ALIGNMENT = 256, RUBBISH = 0xa5, MOST_RUBBISH = 1 << 20 };

void *gpu_emulated_allocate(uint64_t bytes) {
    void *memory = NULL;
    if (posix_memalign(&memory, ALIGNMENT, bytes) != 0) {
        return NULL;
    }
    return memset(memory, RUBBISH, bytes < MOST_RUBBISH ? bytes : MOST_RUBBISH);
}

double gpu_emulated_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#if defined(__x86_64__)
enum { FLUSH_MODE = 0x8040 }; /* MXCSR: flush to zero, and denormals are zero */

static uint64_t float_mode(void) {
    return __builtin_ia32_stmxcsr();
}

static void set_float_mode(uint64_t mode) {
    __builtin_ia32_ldmxcsr((unsigned)mode);
}
#elif defined(__aarch64__)
enum { FLUSH_MODE = 1 << 24 }; /* FPCR: FZ */

static uint64_t float_mode(void) {
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static void set_float_mode(uint64_t mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"(mode));
}
#else
enum { FLUSH_MODE = 0 };

static uint64_t float_mode(void) {
    return 0;
}

static void set_float_mode(uint64_t mode) {
    (void)mode;
}
#endif

void gpu_set_flushing(bool flushing) {
    set_float_mode(flushing ? float_mode() | FLUSH_MODE : float_mode() & ~(uint64_t)FLUSH_MODE);
}
