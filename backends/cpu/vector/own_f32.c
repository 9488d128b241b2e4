/* The kernels of own_functions.h in f32. */
#define REAL_BITS 32
#include "own_functions.h"
