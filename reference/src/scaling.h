/* What quantization and the block formats share: bringing each element together with its scale. */
#ifndef DTCHECK_SCALING_H
#define DTCHECK_SCALING_H

#include "chunk.h"
#include "integer.h"

typedef struct dt_scaling dt_scaling;

/* Gives the word of one result. `third` is a zero point or a tensor scale, where there is one. */
typedef uint64_t dt_scaling_function(dt_exact element, dt_exact scale, dt_exact third,
                                     const dt_scaling *scaling);

struct dt_scaling {
    const dt_rules *rules;
    dt_codec f32;    /* of an intermediate */
    dt_codec step;   /* of a step of `quantize` or `dequantize`, by its rule of precision */
    dt_codec target; /* of a float result; codes saturate */
    dt_range range;  /* of integer codes */
};

/* Writes the call's first output from its first input, the scales and, unless it is NULL, `third`.
 */
void dt_scaling_apply(const dt_call *call, const dt_view *scales, const dt_view *third,
                      dt_scaling_function *function, const dt_rules *rules);

/* Checks that each scale is finite and positive. */
dt_status dt_scaling_check(const dt_call *call, const dt_view *scales, dt_error *error);

#endif
