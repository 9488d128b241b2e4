/* The kernels of row_passes.h that compute in f64. */
#define REAL_BITS 64
#include "row_passes.h"
