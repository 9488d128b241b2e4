/* Changes to the table of described formats, for diagnosis and for fuzzing. It is not public. */
#ifndef DTCHECK_REDESCRIBE_H
#define DTCHECK_REDESCRIBE_H

#include <dtcheck/describe.h>

/* Replaces the format that has the description's `dtype`. Returns false, and changes nothing, if
 * dt_describe would refuse it. No other thread may be in the library. */
bool dt_redescribe(const dt_description *description);

void dt_forget_formats(void);

#endif
