/* Formats of the user's own, as files hold them. What is read here is described to the library, and
 * put into the environment, from which every process that this one starts inherits it. Failures are
 * DT_ERROR_VALUE, with the file and line. */
#ifndef DTCHECK_DESCRIBED_FORMATS_H
#define DTCHECK_DESCRIBED_FORMATS_H

#include "document.h"

/* A `dtcheck-formats` file. */
dt_status formats_load(const char *path, dt_error *error);
dt_status formats_read(const document *read, dt_error *error);

/* The `formats` of a pack, an export or results; NULL is none. One that has the name of a format
 * already described must be that format. */
dt_status formats_adopt(const node *list, dt_error *error);

/* Takes up those of the process that started this one. Failure is fatal. */
void inherit_formats(void);

/* What a file calls the `specials` of a description. */
const char *specials_name(int value);

/* Writes `, "formats": [...]` with every described format, unless there is none. */
void write_formats_field(FILE *stream);

#endif
