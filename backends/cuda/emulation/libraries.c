/* Gives the stand-ins, which are linked in, where `cuda` loads NVIDIA's libraries. */
#include "libraries.h"

#include "blas.h"

#include <cublasLt.h>
#include <cublas_v2.h>

void *cuda_function(const char *library, const char *name, dt_error *error) {
#define ROW(function) {#function, (void *)(function)},
    static const struct {
        const char *name;
        void *function;
    } rows[] = {CUBLAS_FUNCTIONS(ROW) CUBLAS_LT_FUNCTIONS(ROW)};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        if (strcmp(rows[i].name, name) == 0) {
            return rows[i].function;
        }
    }
    dt_fail(error, DT_ERROR_INTERNAL, "the stand-in for %s lacks %s", library, name);
    return NULL;
}
