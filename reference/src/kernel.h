/* The arithmetic of the elementwise operations, on chunks that are already in the working dtype. */
#ifndef DTCHECK_KERNEL_H
#define DTCHECK_KERNEL_H

#include "chunk.h"
#include "integer.h"

enum { DT_KERNEL_VALUES = 3 };

typedef struct dt_kernel dt_kernel;
struct dt_kernel {
    /* Gets a chunk for each value operand, and leaves the result in the first. */
    void (*apply)(const dt_kernel *kernel, dt_chunk *values, int count);
    dt_op op;
    dt_dtype dtype; /* of the operands */
    const dt_rules *rules;
    dt_decoder source[2];
    dt_codec target;
    dt_codec step; /* of an intermediate result */
    dt_range range;
};

/* Whether the operation has arithmetic for operands of the working dtype `dtype`. */
bool dt_kernel_exists(dt_op op, dt_dtype dtype);

/* Each family says whether its rows have an operation, and completes a kernel for one that they
 * have, whose `op`, `dtype` and `rules` are set. */

/* Bool and integers. */
bool dt_integers_have(dt_op op);
void dt_kernel_for_integers(dt_kernel *kernel);

/* Floats; and complex numbers part by part, for dt_kernel_for_complex. */
bool dt_floats_have(dt_op op);
void dt_kernel_for_floats(dt_kernel *kernel);

/* Has a complete kernel for two floats or complex numbers read operands of these dtypes instead. */
void dt_kernel_read_as(dt_kernel *kernel, dt_dtype first, dt_dtype second);

/* `result` is a float for `abs`, and else the operands' dtype. */
bool dt_complex_has(dt_op op);
void dt_kernel_for_complex(dt_kernel *kernel, dt_dtype result);

/* Comparisons and tests such as `isnan`, which give bool. `second` is the second value's dtype. */
bool dt_predicates_have(dt_op op);
void dt_kernel_for_predicates(dt_kernel *kernel, dt_dtype second);

#endif
