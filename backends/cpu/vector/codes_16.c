#define CODE_BITS 16
#include "vector/code_math.h"

void CPU_PER_ISA(cpu_fill_codes_16)(cpu_kernels *table) {
    fill_code_math(table);
}
