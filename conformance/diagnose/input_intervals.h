/* Saying on which inputs a function fails, and where it is worst. */
#ifndef DTCHECK_INPUT_INTERVALS_H
#define DTCHECK_INPUT_INTERVALS_H

#include "function_points.h"

/* Appends sentences on the points whose place has `which` in `classes`. */
void describe_inputs(const function_points *all, const uint8_t *classes, uint8_t which,
                     char **explanation);

#endif
