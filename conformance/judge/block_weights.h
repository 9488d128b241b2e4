/* The weights of one row of a `block_matmul`, split into the terms that a kernel may add apart. */
#ifndef DTCHECK_BLOCK_WEIGHTS_H
#define DTCHECK_BLOCK_WEIGHTS_H

#include "rule_config.h"

/* Whether each 32 weights share a constant, which q8_1 multiplies by the activations' sum. */
bool takes_sums(dt_block_format format);

typedef struct weight {
    double value;    /* as block_dequantize gives it */
    double constant; /* the minimum's term, or that of the codes' offset */
    double size;     /* |constant| + |value - constant| */
    double doubt;    /* how far a declared departure may move the value */
} weight;

typedef struct weight_row {
    weight *items; /* the caller's, with room for the row */
    bool has_finite_scales;
    double greatest; /* of the sizes and the scales; inf if a weight may overflow */
    double unit;     /* every term is a multiple of it */
} weight_row;

/* The dtype that `matmul_operands` has the call's operands rounded to, or DT_NO_DTYPE. */
dt_dtype narrowed_block_dtype(const dt_call *call, const dt_rules *rules);

/* To the nearest number of a float dtype, or to inf. */
double nearest_in(dt_dtype dtype, double value);

/* The call has dense inputs. */
void read_weight_row(const dt_call *call, int64_t row, const dt_rules *rules, weight_row *found);

#endif
