/* NVIDIA's libraries, which are loaded by the first call that needs them. cuBLAS is over 500 MB,
 * too much to ship in a bundle or to map into every worker. */
#ifndef DTCHECK_CUDA_LIBRARIES_H
#define DTCHECK_CUDA_LIBRARIES_H

#include <dtcheck/plugin.h>

/* A function of a library such as "libcublas". If either is missing it gives NULL, with a message.
 */
void *cuda_function(const char *library, const char *name, dt_error *error);

/* For a list of functions: a field for each, and a condition that fills them in a `table`. */
#define CUDA_FIELD(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
#define CUDA_FOUND(name)                                                                           \
    (table.name = (__typeof__(table.name))cuda_function(LIBRARY, #name, error)) &&

#endif
