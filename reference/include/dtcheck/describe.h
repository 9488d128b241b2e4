/* Float formats of your own. Once described, one is a dtype wherever the library takes one.
 *
 * The inline functions, such as dt_size, know them where DT_LINKS_LIBRARY is defined. The CMake
 * targets define it; otherwise include this header, or dtcheck.h, before the others.
 */
#ifndef DTCHECK_DESCRIBE_H
#define DTCHECK_DESCRIBE_H

#ifndef DT_LINKS_LIBRARY
#define DT_LINKS_LIBRARY
#endif

#include <dtcheck/call.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Gives a format its id, for the life of the process. It copies the description, and ignores its
 * `dtype`, `bits` and `size`. The same description again gives the same id. No other thread may be
 * in the library meanwhile. Fails with DT_ERROR_VALUE for a description that contradicts itself or
 * is past a limit, for a name that is taken, and after DT_MAX_DESCRIBED formats. */
DT_API dt_status dt_describe(const dt_description *description, dt_dtype *dtype, dt_error *error);

/* The whole description, in static storage. NULL unless the dtype is a described format. */
DT_API const dt_description *dt_description_of(dt_dtype dtype);

/* The built-in float with the same codes and values as a described format; else `dtype` itself. */
DT_API dt_dtype dt_builtin_twin(dt_dtype dtype);

/* The dtype after this one: built-in ones, then described ones. DT_NO_DTYPE starts and ends it. */
DT_API dt_dtype dt_next_dtype(dt_dtype dtype);

/* For a host: puts into a call what a plugin needs to know of its described formats. Fails with
 * DT_UNSUPPORTED if the call has no room for them. */
DT_API dt_status dt_attach_descriptions(dt_call *call, dt_error *error);

/* For a plugin that links the library: describes a call's formats, under the ids that they have in
 * the call. Fails as dt_describe does, and if an id already stands for another format. */
DT_API dt_status dt_adopt_descriptions(const dt_call *call, dt_error *error);

#ifdef __cplusplus
}
#endif

#endif
