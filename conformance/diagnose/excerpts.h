/* Calls that put the inputs of one element in another place, to test whether the place matters.
 * Each function adds one call, and returns the element that corresponds to `at`. Its `call` is NULL
 * where there is no such call. */
#ifndef DTCHECK_EXCERPTS_H
#define DTCHECK_EXCERPTS_H

#include "test_call.h"

/* With the same neighbours, and its row or sum padded to whole vectors. */
element_ref add_padded_excerpt(call_list *list, element_ref at);

/* Of a pointwise call: with the same tail, after one more whole vector. */
element_ref add_later_excerpt(call_list *list, element_ref at);

/* With its nearest neighbours alone, in a call that is not long. Of a sum it takes up to `terms`
 * terms, from `first` on. For other operations `first` is 0. */
element_ref add_short_excerpt(call_list *list, element_ref at, int64_t first, int64_t terms);

#endif
