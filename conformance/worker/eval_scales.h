/* The scales and zero points of `dtcheck eval`. */
#ifndef DTCHECK_EVAL_SCALES_H
#define DTCHECK_EVAL_SCALES_H

#include <dtcheck/call.h>

/* Gives a call whose first input is a vector its axis, block size, scales and zero points, as far
 * as its operation has them. */
void read_scales(dt_call *call, char **argv);

#endif
