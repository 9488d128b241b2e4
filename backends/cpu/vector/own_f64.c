/* The kernels on reals in f64. */
#define REAL_BITS 64
#include "real_kernels.h"

#include "circular.h"
#include "own_functions.h"
#include "powers.h"
#include "real_arithmetic.h"

void CPU_PER_ISA(cpu_fill_own_f64)(cpu_kernels *table) {
    fill_arithmetic(table);
    fill_circular(table);
    fill_functions(table);
    fill_powers(table);
}
