/* Loading a C backend, and the hosted program that uses it. Both stay loaded until exit. */
#ifndef DTCHECK_LOAD_H
#define DTCHECK_LOAD_H

#include "hosted.h"

/* Loads the library at `path`, checks its table and opens it with `options`, which end with NULL.
 * `*backend` gets every field of this version, as dt_backend_copy gives them. */
dt_status load_backend(const char *path, const char *const *options, dt_backend *backend,
                       dt_error *error);

/* Loads a library and finds one function. ISO C has no cast from a data pointer to a function
 * pointer, so `function`, the address of one, is copied into. */
dt_status find_function(const char *path, const char *name, void *function, dt_error *error);

typedef int hosted_main(const dt_backend *backend, int argc, char **argv);

dt_status load_hosted(const char *path, hosted_main **entry, dt_error *error);

#endif
