/* Copying between a strided view and a dense row-major array of the same elements. */
#ifndef DTCHECK_DENSE_COPY_H
#define DTCHECK_DENSE_COPY_H

#include <dtcheck/call.h>

void scatter(const dt_view *view, const void *dense);
void gather(const dt_view *view, void *dense);

#endif
