#define CODE_BITS 8
#include "vector/code_math.h"

void CPU_PER_ISA(cpu_fill_codes_8)(cpu_kernels *table) {
    fill_code_math(table);
}
