/* Reading an export as a pack, so that load_calls gives the calls of its cases. Its formats are
 * described as it opens. Every failure is DT_ERROR_VALUE, and names the file. */
#ifndef DTCHECK_EXPORT_H
#define DTCHECK_EXPORT_H

#include "hex_words.h"
#include "npy.h"
#include "pack.h"

/* `folder` is an export, or a folder inside one. `*inner` then gets its path from the export, which
 * is a selector, and is otherwise NULL. Close the pack and free that whether or not this succeeds.
 */
dt_status export_open(pack *opened, const char *folder, char **inner, dt_error *error);

/* Loads the case, and compares its files with their checksums; or, in an export that has none, its
 * results with the reference's. */
dt_status export_verify(const pack *opened, const char *id, dt_error *error);
bool export_has_checksums(const pack *opened);

/* A copy of `opened` that owns nothing, through which to read the arrays of one case. */
pack export_case(const pack *opened, const char *id);

/* Reads the file whose path `at` holds. The caller frees the elements. */
dt_status export_read_array(const pack *of_case, const node *at, dt_dtype dtype, int64_t count,
                            void **array, dt_error *error);

/* npy_parse and hex_parse, of a file. */
dt_status npy_load(npy_array *read, const char *path, dt_error *error);
dt_status hex_load(hex_elements *read, const char *path, dt_dtype dtype, int64_t count,
                   dt_error *error);

/* The bytes of a regular file, and then a 0. The caller frees them. NULL on failure. */
char *read_array_file(const char *path, size_t *size, dt_error *error);

#endif
