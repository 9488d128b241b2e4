/* Quantization of runs of elements that share a scale, by kernels that keep it in a register. */
#ifndef DTCHECK_CPU_AFFINE_H
#define DTCHECK_CPU_AFFINE_H

#include "kernels.h"

/* The kernels are those of the two blocked operations, by the dtype of the codes, and their second
 * input is this. Their count is whole groups, and at least a granule; no padding follows. */
typedef struct cpu_groups {
    int64_t length; /* 16, 32, or at least a granule */
    const float *scales;
    const int32_t *zero_points;
    int64_t scale_stride, zero_point_stride;
    bool rounds_to_odd; /* the results of dequantizing integers, which will be rounded again */
} cpu_groups;

/* The views are the output, the data, the scales and the zero points. Returns false, having done
 * nothing, where their layout or the instruction set does not suit. */
bool cpu_run_groups(const dt_view views[4], bool quantizes, bool rounds_to_odd);

#endif
