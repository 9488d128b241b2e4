/* The functions, from `exp` to `logaddexp`. */
#ifndef DTCHECK_CPU_FUNCTIONS_H
#define DTCHECK_CPU_FUNCTIONS_H

#include "program.h"

/* From here on, glibc reduces an angle with too few bits for f64. Near a multiple of pi / 2 its
 * `sin` then errs by up to 10^5 ulp, and so does libmvec's, which calls it. */
#define CPU_HUGE_ANGLE 0x1p23

#define CPU_SQRT_HALF 0.70710678118654752440

/* gelu_tanh(x) is x sigmoid(LINEAR x + CUBIC x^3). LINEAR is 2 sqrt(2 / pi). */
#define CPU_GELU_LINEAR 1.59576912160573071176
#define CPU_GELU_CUBIC (0.044715 * CPU_GELU_LINEAR)

/* Scalar loops over the C library, by operation. They compute in f64, with no formula that cancels,
 * so a result is accurate relative to its own size. */
typedef struct cpu_plain_function {
    cpu_kernel f32, f64;
} cpu_plain_function;

extern const cpu_plain_function cpu_plain_functions[DT_OP_END];

void cpu_fill_plain_functions(cpu_kernels *table);

/* Whether it is a function of one input on a float of 16 bits or fewer, with no kernel of its own.
 */
bool cpu_is_narrow_function(dt_op op, dt_dtype dtype);

/* Adds the steps that give such a function's correctly rounded result, for a call on `count`
 * elements. Any thread may call it. */
cpu_value cpu_narrow_function(cpu_program *program, dt_op op, cpu_value value, int64_t count);

#endif
