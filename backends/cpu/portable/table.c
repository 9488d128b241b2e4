#include "loops.h"

void CPU_PER_ISA(cpu_fill_integer_division)(cpu_kernels *table);
void CPU_PER_ISA(cpu_fill_integer_powers)(cpu_kernels *table);
void CPU_PER_ISA(cpu_fill_predicates)(cpu_kernels *table);
void CPU_PER_ISA(cpu_fill_cheap_arithmetic)(cpu_kernels *table);
void CPU_PER_ISA(cpu_fill_matrix_arithmetic)(void);

void CPU_PER_ISA(cpu_fill_portable)(cpu_kernels *table) {
    CPU_PER_ISA(cpu_fill_integer_casts)(table);
    CPU_PER_ISA(cpu_fill_float_casts)(table);
    CPU_PER_ISA(cpu_fill_integer_math)(table);
    CPU_PER_ISA(cpu_fill_integer_division)(table);
    CPU_PER_ISA(cpu_fill_integer_powers)(table);
    CPU_PER_ISA(cpu_fill_float_math)(table);
    CPU_PER_ISA(cpu_fill_float_codes)(table);
    CPU_PER_ISA(cpu_fill_predicates)(table);
    CPU_PER_ISA(cpu_fill_cheap_arithmetic)(table);
    CPU_PER_ISA(cpu_fill_matrix_arithmetic)();
    CPU_PER_ISA(cpu_fill_stochastic)(table);
    CPU_PER_ISA(cpu_fill_complex)(table);
    CPU_PER_ISA(cpu_fill_scaling)(table);
    CPU_PER_ISA(cpu_fill_moves)(table);
}
