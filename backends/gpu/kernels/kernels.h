/* The body of every kernel in GPU_KERNELS; bits.h says what a platform must supply. */
#ifndef DTCHECK_GPU_KERNELS_H
#define DTCHECK_GPU_KERNELS_H

#include "block_encoders.h"
#include "map.h"
#include "matmul.h"
#include "reduce.h"
#include "rows.h"

#endif
