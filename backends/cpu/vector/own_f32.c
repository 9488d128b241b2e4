/* The kernels on reals in f32. */
#define REAL_BITS 32
#include "real_kernels.h"

#include "circular.h"
#include "half_functions.h"
#include "own_functions.h"
#include "powers.h"
#include "real_arithmetic.h"

void CPU_PER_ISA(cpu_fill_own_f32)(cpu_kernels *table) {
    fill_arithmetic(table);
    fill_circular(table);
    fill_functions(table);
    fill_half_functions(table);
    fill_powers(table);
}
