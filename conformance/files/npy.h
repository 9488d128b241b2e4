/* The files of `numpy.save`, in versions 1 to 3. */
#ifndef DTCHECK_NPY_H
#define DTCHECK_NPY_H

#include <dtcheck/call.h>

typedef struct npy_array {
    char kind; /* numpy's letter: b, i, u, f or c; or V, which most dtypes of ml_dtypes get */
    int size;  /* of an element, in bytes */
    int rank;
    int64_t shape[DT_MAX_RANK];
    int64_t count;
    void *data; /* row-major and little-endian; the caller frees it, and it is NULL on failure */
} npy_array;

/* Fails with DT_ERROR_VALUE and a message that starts with the name. */
dt_status npy_parse(npy_array *read, const char *name, const char *bytes, size_t size,
                    dt_error *error);

/* The dtype that the file names; DT_NO_DTYPE if it names none of the table, or several. */
dt_dtype npy_dtype(const npy_array *array);

/* Whether numpy itself has the dtype, so that an export stores its values and not its bits. */
bool numpy_has(dt_dtype dtype);

#endif
