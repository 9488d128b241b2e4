/* For diagnosis, which asks what a call gives if its format were another. It is not public. */
#ifndef DTCHECK_REDESCRIBE_H
#define DTCHECK_REDESCRIBE_H

#include <dtcheck/describe.h>

/* Replaces the format that has the description's `dtype`. Returns false, and changes nothing, if
 * dt_describe would refuse it. No other thread may be in the library. */
bool dt_redescribe(const dt_description *description);

#endif
