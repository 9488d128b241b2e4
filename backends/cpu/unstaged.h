/* Work so cheap that a kernel call for each row, or a trip through a buffer, would take much of its
 * time. It runs a matrix at a time, where the operands lie. */
#ifndef DTCHECK_CPU_UNSTAGED_H
#define DTCHECK_CPU_UNSTAGED_H

#include "moves/moves.h"

/* `out` may be the very matrix of an input. */
typedef struct cpu_matrices {
    cpu_matrix out, a, b;
    int64_t length, rows;
} cpu_matrices;

typedef void (*cpu_matrix_kernel)(const cpu_matrices *matrices);

typedef struct cpu_unstaged_kernels {
    /* The output's stride is 1, and so is an input's; the other's is 1 or 0. A row has at least
     * `vector_bytes`. */
    cpu_matrix_kernel by_vectors;
    cpu_matrix_kernel by_elements;
    int vector_bytes;
} cpu_unstaged_kernels;

/* cpu_choose_isa fills it. Most entries are NULL. */
extern const cpu_unstaged_kernels *cpu_unstaged[DT_OP_END][DT_DTYPE_END];

/* These return false, having done nothing, where a program is better. */
bool cpu_compute_unstaged(const dt_call *call);
bool cpu_copy_unstaged(const dt_view *to, const dt_view *from);

#endif
