/* Making the calls of a `layout` case. */
#ifndef DTCHECK_LAYOUT_CALLS_H
#define DTCHECK_LAYOUT_CALLS_H

#include "call_list.h"

/* Adds to `hard`, and returns, a 1-d call of `length` elements from a pointwise one: some of each
 * kind of hard value, and the rest spread evenly. `*kinds` is the count of the hard ones, which
 * come first. */
test_call *add_hard_values(call_list *hard, test_call *source, int64_t length, int64_t *kinds);

/* Adds calls made of the elements of a pointwise one. */
void add_pointwise_layouts(call_list *list, test_call *source);

/* Adds the calls from `first` to the end again, in other memory layouts. */
void add_rearrangements(call_list *list, size_t first);

#endif
