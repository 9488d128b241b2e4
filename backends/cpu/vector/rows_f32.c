/* The kernels of row_passes.h that compute in f32. */
#define REAL_BITS 32
#include "row_passes.h"

void CPU_PER_ISA(cpu_fill_rows_f32)(void) {
    cpu_for_rows.take_logarithms[false] = take_logarithms;
    PASSES(PUT_KERNELS)
}
