#include "threads.h"

#include "kernels.h"

#if defined(_OPENMP)
#include <omp.h>
#endif

#if defined(__x86_64__)
#include <xmmintrin.h>

/* fesetenv would also reload the x87 unit, which is slow and which nothing here uses. */
void cpu_in_default_mode(cpu_task task, void *context, int64_t begin, int64_t end) {
    const unsigned mode = _mm_getcsr(), usual = _MM_MASK_MASK | (mode & _MM_EXCEPT_MASK);
    if (mode != usual) {
        _mm_setcsr(usual);
    }
    task(context, begin, end);
    _mm_setcsr(mode);
}

bool cpu_take_range_flags(void) {
    const unsigned flags = _MM_EXCEPT_OVERFLOW | _MM_EXCEPT_UNDERFLOW, mode = _mm_getcsr();
    if (mode & flags) {
        _mm_setcsr(mode & ~flags);
    }
    return (mode & flags) != 0;
}

#else
#include <fenv.h>

void cpu_in_default_mode(cpu_task task, void *context, int64_t begin, int64_t end) {
    fenv_t mode;
    fegetenv(&mode);
    fesetenv(FE_DFL_ENV);
    task(context, begin, end);
    fesetenv(&mode);
}

bool cpu_take_range_flags(void) {
    bool raised = fetestexcept(FE_OVERFLOW | FE_UNDERFLOW) != 0;
    feclearexcept(FE_OVERFLOW | FE_UNDERFLOW);
    return raised;
}

#endif

static int32_t thread_limit;

void cpu_set_threads(int32_t count) {
    thread_limit = count;
}

void cpu_parallel(cpu_task task, void *context, int64_t count, int64_t unit, double bytes) {
#if defined(_OPENMP)
    if (bytes >= 2.0 * CPU_BYTES_PER_THREAD && count > unit && thread_limit != 1) {
        int64_t units = (count + unit - 1) / unit;
        int64_t most = cpu_min(units, thread_limit > 0 ? thread_limit : omp_get_max_threads());
        double worthwhile = bytes / CPU_BYTES_PER_THREAD;
        int threads = worthwhile < (double)most ? (int)worthwhile : (int)most;
#pragma omp parallel for num_threads(threads) schedule(static)
        for (int thread = 0; thread < threads; thread++) {
            int64_t share = units / threads, spare = units % threads;
            int64_t first = thread * share + cpu_min(thread, spare);
            int64_t end = cpu_min((first + share + (thread < spare)) * unit, count);
            cpu_in_default_mode(task, context, first * unit, end);
        }
        return;
    }
#else
    (void)unit;
    (void)bytes;
#endif
    task(context, 0, count);
}
