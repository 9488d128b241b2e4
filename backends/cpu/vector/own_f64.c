/* The kernels of own_functions.h in f64. */
#define REAL_BITS 64
#include "own_functions.h"
