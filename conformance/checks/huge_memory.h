/* Memory for the operands of a `huge` case. */
#ifndef DTCHECK_HUGE_MEMORY_H
#define DTCHECK_HUGE_MEMORY_H

#include <dtcheck/call.h>

#define GIB 1073741824.0

/* What the machine, its container and DTCHECK_MEMORY_GIB leave free. */
double bytes_available(void);

/* Gives a view with no negative stride its data, or NULL and false. Pages that are never written
 * cost nothing, and read as zero. */
bool map_view(dt_view *view);
void unmap_view(const dt_view *view);

#endif
