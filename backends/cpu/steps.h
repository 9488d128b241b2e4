/* Adds the steps of a cast or an elementwise operation to a program. */
#ifndef DTCHECK_CPU_STEPS_H
#define DTCHECK_CPU_STEPS_H

#include "program.h"

/* All the steps from the call's inputs to its output's dtype. */
cpu_value cpu_result_of(cpu_program *program, const dt_call *call, const cpu_value *in,
                        dt_dtype operand_dtype);

/* The dtype to which the program first casts an input; DT_NO_DTYPE if there is no one such. */
dt_dtype cpu_first_cast(const dt_call *call, int input, dt_dtype operand_dtype);

/* The dtype of the kernel that does `op` for operands of `dtype`. */
dt_dtype cpu_computing_dtype(dt_op op, dt_dtype dtype);

/* `less` for `greater`, and likewise with `_equal`; any other operation as it is. */
dt_op cpu_unmirrored(dt_op op);

cpu_value cpu_bring(cpu_program *program, cpu_value value, dt_dtype dtype, dt_dtype working);
cpu_value cpu_arithmetic(cpu_program *program, dt_op op, const cpu_value *in, dt_dtype dtype);
cpu_value cpu_truth(cpu_program *program, dt_op op, const cpu_value *in);

#endif
