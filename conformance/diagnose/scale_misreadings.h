/* The ways in which a `scaled_matmul` is known to get a scale wrong. */
#ifndef DTCHECK_SCALE_MISREADINGS_H
#define DTCHECK_SCALE_MISREADINGS_H

#include "patterns.h"

/* One scale of operand 0 or 1: that of a row of `a` or a column of `b`, in a block along K. */
typedef struct scale_ref {
    const dt_call *call;
    int operand;
    int64_t line, block;
} scale_ref;

/* How many scales its line has. */
int64_t count_blocks(scale_ref at);

double given_scale(scale_ref at);

typedef struct misreading {
    double (*read)(scale_ref at);
    const pattern *named;
    const char *phrase; /* follows the name of the scale */
} misreading;

/* Ends with a row of zeros. Of two that explain as much, the first is named. */
extern const misreading misreadings[];

#endif
