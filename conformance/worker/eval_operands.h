/* The arguments of `dtcheck eval`, and reading views from them. Bad text is fatal, and the views
 * live until the process ends. */
#ifndef DTCHECK_EVAL_OPERANDS_H
#define DTCHECK_EVAL_OPERANDS_H

#include "words.h"

/* The places of the arguments, as cli/eval.c passes them. A flag that was not given is "". */
enum {
    TO,
    SCALE,
    ZERO_POINT,
    TENSOR_SCALE,
    B_SCALE,
    ROWS,
    AXIS,
    WEIGHT,
    BIAS,
    EPSILON,
    BLOCK_SIZE,
    BIT_COUNT,
    SYMMETRIC,
    OP,
    OPERANDS
};

dt_view new_view(dt_dtype dtype, int rank, const int64_t *shape);

/* "f16:1.5" gives f16, and moves `*text` on to "1.5". */
dt_dtype take_dtype(const char **text);

/* The operands, which are of one dtype, as one view. */
dt_view read_operands(char **texts, int rank, const int64_t *shape);

/* One value for all `count` elements; 0-d where `count` is 0. */
dt_view read_parameter(dt_dtype dtype, const char *text, const char *otherwise, int64_t count);

/* Fills a view from a list that has a value for each element, or one for all. */
void read_list(const words *each, const dt_view *view);

#endif
