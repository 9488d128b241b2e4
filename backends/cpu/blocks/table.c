#include "kernels.h"

void CPU_PER_ISA(cpu_fill_decoders)(cpu_kernels *table);
void CPU_PER_ISA(cpu_fill_pinned_encoders)(cpu_kernels *table);
void CPU_PER_ISA(cpu_fill_nvfp4)(cpu_kernels *table);
void CPU_PER_ISA(cpu_fill_searching_encoders)(cpu_kernels *table);

void CPU_PER_ISA(cpu_fill_blocks)(cpu_kernels *table) {
    CPU_PER_ISA(cpu_fill_decoders)(table);
    CPU_PER_ISA(cpu_fill_pinned_encoders)(table);
    CPU_PER_ISA(cpu_fill_nvfp4)(table);
    CPU_PER_ISA(cpu_fill_searching_encoders)(table);
}
