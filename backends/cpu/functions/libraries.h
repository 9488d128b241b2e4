/* SLEEF and glibc's libmvec, which are loaded when the backend opens if the machine has them. */
#ifndef DTCHECK_CPU_LIBRARIES_H
#define DTCHECK_CPU_LIBRARIES_H

#include "kernels.h"

/* X(id, name, operands, SLEEF's variant, the dtypes in which SLEEF is the faster with AVX-512).
 * Each library states an error within the function's bound: libmvec 4 ulp, and SLEEF the tenths of
 * an ulp in the variant's name, on every input. */
/* clang-format off */
#define CPU_LIBRARY_FUNCTIONS(X)    \
    X(SIN,   sin,   1, u35, F32)    \
    X(COS,   cos,   1, u35, F32)    \
    X(TAN,   tan,   1, u35, F32)    \
    X(ASIN,  asin,  1, u35, BOTH)   \
    X(ACOS,  acos,  1, u35, BOTH)   \
    X(ATAN,  atan,  1, u35, F32)    \
    X(ATANH, atanh, 1, u10, NEITHER) \
    X(ERF,   erf,   1, u10, NEITHER) \
    X(ATAN2, atan2, 2, u35, F32)    \
    X(HYPOT, hypot, 2, u35, NEITHER)
/* clang-format on */

/* Loads the libraries, or only the one named: "sleef", "libmvec" or "none". NULL or an empty name
 * takes what there is. Fails with DT_ERROR_VALUE for an unknown name, and DT_ERROR_DEVICE for a
 * library that the machine lacks. */
dt_status cpu_load_libraries(const char *name, dt_error *error);

/* To be cast to a function of one or two vectors. */
typedef void (*cpu_library_function)(void);

/* The faster loaded version of `op` in f32 or f64, for this processor's vectors of `vector_bytes`.
 * NULL if there is none. */
cpu_library_function cpu_find_in_libraries(dt_op op, dt_dtype dtype, int vector_bytes);

#endif
