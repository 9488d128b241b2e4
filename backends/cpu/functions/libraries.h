/* SLEEF and glibc's libmvec, which are loaded when the backend opens if the machine has them. */
#ifndef DTCHECK_CPU_LIBRARIES_H
#define DTCHECK_CPU_LIBRARIES_H

#include "kernels.h"

/* Loads the libraries, or only the one named: "sleef", "libmvec" or "none". NULL or an empty name
 * takes what there is. Fails with DT_ERROR_VALUE for an unknown name, and DT_ERROR_DEVICE for a
 * library that the machine lacks. */
dt_status cpu_load_libraries(const char *name, dt_error *error);

/* To be cast to a function of a vector. */
typedef void (*cpu_library_function)(void);

/* A loaded version of `op`, for this processor's vectors of `vector_bytes`. NULL if there is none,
 * and for all but `sin`, `cos` and `tan` of f32 and `erf` of f64. */
cpu_library_function cpu_find_in_libraries(dt_op op, dt_dtype dtype, int vector_bytes);

#endif
