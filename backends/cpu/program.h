/* A program is the short list of kernels that turns a block of inputs into a block of output. */
#ifndef DTCHECK_CPU_PROGRAM_H
#define DTCHECK_CPU_PROGRAM_H

#include "kernels.h"

/* Room for the longest: three values that are cast and widened in six steps each, their kernel, and
 * a cast of two steps. Every step but the last has a slot of its own. */
enum { CPU_MAX_STEPS = 21, CPU_MAX_SLOTS = DT_LOOP_OPERANDS + CPU_MAX_STEPS };

/* What a slot holds for each element of the loop: `lanes` values of `dtype`. There are several
 * where complex numbers are seen as their parts, and where an element is a block of a format. */
typedef struct cpu_value {
    _Alignas(8) int16_t slot; /* as a whole word, a value is passed without a trip through memory */
    int16_t dtype;
    int16_t lanes; /* 0 for no value */
} cpu_value;

typedef struct cpu_step {
    cpu_kernel kernel;
    cpu_value in[3];
    cpu_value out;        /* its lanes default to those of the first input */
    const cpu_format *to; /* defaults to the format of `out` */
    const void *table;    /* if set, the kernel gets it for its third input */
} cpu_step;

/* The first slots are the operands of the loop, outputs first. */
typedef struct cpu_program {
    int outputs, operands, slots, steps;
    /* The inputs, as bits, that are constant along each row, and of which kernels read only the
     * first element. The other operands must be dense along the rows. */
    uint32_t columns;
    bool provisional;         /* another call of the same dtypes may need another program */
    int sizes[CPU_MAX_SLOTS]; /* bytes for each element of the loop */
    cpu_step step[CPU_MAX_STEPS];
} cpu_program;

void cpu_begin(cpu_program *program, int outputs);

/* Adds the next operand, before any step. */
cpu_value cpu_operand(cpu_program *program, dt_dtype dtype, int lanes);

/* Adds a step, and gives its result a slot. */
cpu_value cpu_emit(cpu_program *program, cpu_step step);

/* Adds a step of one input, or of two, that gives `dtype`. */
cpu_value cpu_unary(cpu_program *program, cpu_kernel kernel, dt_dtype dtype, cpu_value a);
cpu_value cpu_binary(cpu_program *program, cpu_kernel kernel, dt_dtype dtype, cpu_value a,
                     cpu_value b);

/* Makes `value`, which is the last step's result or an input, the output in `slot`. */
cpu_value cpu_store(cpu_program *program, int slot, cpu_value value);

/* Add the steps of a cast, if it takes any. */
cpu_value cpu_cast(cpu_program *program, cpu_value value, dt_dtype to);
cpu_value cpu_saturate_cast(cpu_program *program, cpu_value value, dt_dtype to);

/* A whole program that casts operand 1 to operand 0. */
void cpu_cast_program(cpu_program *program, dt_dtype from, dt_dtype to);

/* The dtype that kernels compute in for `dtype`: one that C has, and that holds its values. */
dt_dtype cpu_working_dtype(dt_dtype dtype);

/* The same bits, read as another dtype. */
static inline cpu_value cpu_as(cpu_value value, dt_dtype dtype) {
    value.lanes = (int16_t)(value.lanes * cpu_format_of(value.dtype)->row.size /
                            cpu_format_of(dtype)->row.size);
    value.dtype = (int16_t)dtype;
    return value;
}

#endif
