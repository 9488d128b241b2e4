#define CODE_BITS 16
#include "by_scalar.h"
#include "vector/code_math.h"

FUSED_AFTER(with_sign_of_scalar, code, code, const code scalar = *c,
            STORE_VALUES(1, (x & MAGNITUDE) | (code)(scalar & SIGN)))

void CPU_PER_ISA(cpu_fill_codes_16)(cpu_kernels *table) {
    fill_code_math(table);
    cpu_by_scalar[DT_OP_COPYSIGN][DT_F16] = cpu_by_scalar[DT_OP_COPYSIGN][DT_BF16] =
        with_sign_of_scalar;
}
