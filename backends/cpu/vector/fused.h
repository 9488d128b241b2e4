/* The loop of a fused kernel, which loads, computes and stores without leaving the registers. */
#ifndef DTCHECK_CPU_VECTOR_FUSED_H
#define DTCHECK_CPU_VECTOR_FUSED_H

#include "simd.h"

/* A step takes as many elements as a vector has bytes. */
enum { STEP = VECTOR_BYTES };

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */

/* Defines a kernel. At each step `i`, the last argument writes to `results` from the arrays `a`,
 * `b` and `c`. It may use the formats `from` and `to`, which are copies, so that no store seems to
 * change them. */
#define FUSED(name, in_type, out_type, ...) FUSED_AFTER(name, in_type, out_type, , __VA_ARGS__)

/* The same, with declarations that come before the loop. */
#define FUSED_AFTER(name, in_type, out_type, declarations, ...)                                    \
    static void name(const cpu_work *work) {                                                       \
        out_type *results = work->out;                                                             \
        __attribute__((unused)) const in_type *a = work->in[0], *b = work->in[1],                  \
                                              *c = work->in[2];                                    \
        __attribute__((unused)) const cpu_format from = *work->from, to = *work->to;               \
        const int64_t count = cpu_padded(work->count);                                             \
        declarations;                                                                              \
        for (int64_t i = 0; i < count; i += STEP, results += STEP) {                               \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

/* The functions of the files of fused kernels, which cpu_fill_vector calls. */
void CPU_PER_ISA(cpu_fill_vector_casts)(cpu_kernels *table);
void CPU_PER_ISA(cpu_fill_byte_casts)(cpu_kernels *table);
void CPU_PER_ISA(cpu_fill_narrow_arithmetic)(cpu_kernels *table);
void CPU_PER_ISA(cpu_fill_f8_arithmetic)(cpu_kernels *table);
void CPU_PER_ISA(cpu_fill_codes_8)(cpu_kernels *table);
void CPU_PER_ISA(cpu_fill_codes_16)(cpu_kernels *table);

#endif
