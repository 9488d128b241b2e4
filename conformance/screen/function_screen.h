/* Counting the f32 results of a function of one input at a few cycles each. The counts, the largest
 * error and its input are those that the judge would give if it saw every result. */
#ifndef DTCHECK_FUNCTION_SCREEN_H
#define DTCHECK_FUNCTION_SCREEN_H

#include "span.h"
#include "tally.h"

typedef struct function_screen function_screen;

/* Borrows the tally. The caller frees the screen. */
function_screen *new_screen(tally *totals);

/* Adds the results of a span, of LONGEST_SPAN inputs or fewer, to the tally. The floating-point
 * mode must be the default. */
void screen_span(function_screen *screen, span inputs, const float *results);

#endif
