/* In a short cast or elementwise call, checking the dtypes and building the program take longer
 * than the work. Both depend on the operation and the dtypes alone, so the program of the first
 * such call is kept for the others. Any thread may call the first two functions. */
#ifndef DTCHECK_CPU_SHORT_CALLS_H
#define DTCHECK_CPU_SHORT_CALLS_H

#include "program.h"

/* Up to this many elements, a short call may have inputs that are strided, broadcast or scalar. */
enum { CPU_FEW_ELEMENTS = 256 };

/* Runs a call that has not been checked, if it is short and valid, its output is dense, and its
 * program has been kept. Otherwise it returns false, and has done nothing. */
bool cpu_run_short_call(const dt_call *call);

/* Keeps the program of a checked call, unless it is provisional. It must take the call's operands
 * as they stand, and point to nothing of the caller's. */
void cpu_keep_program(const dt_call *call, const cpu_program *program);

/* For when the table of kernels changes. */
void cpu_drop_programs(void);

#endif
