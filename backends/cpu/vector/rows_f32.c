/* The kernels of row_passes.h that compute in f32. */
#define REAL_BITS 32
#include "row_passes.h"
