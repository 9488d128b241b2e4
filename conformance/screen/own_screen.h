/* Counting the results of the user's own function of one f32, as function_screen.h does those of a
 * built-in one. Nothing is known of its shape, so the reference gives the value at every input. */
#ifndef DTCHECK_OWN_SCREEN_H
#define DTCHECK_OWN_SCREEN_H

#include "span.h"
#include "tally.h"

typedef struct own_screen own_screen;

/* Borrows the tally. The caller frees the screen. */
own_screen *new_own_screen(tally *totals);

/* Takes the results of LONGEST_SPAN inputs. The spans must come in order from 0, and reach the
 * tally 16 at a time. */
void screen_own_span(own_screen *screen, span inputs, const void *results);

#endif
