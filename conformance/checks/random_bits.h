/* The calls of `cast_stochastic` that the pack does not hold. `values` are those that it does, and
 * have not run. */
#ifndef DTCHECK_RANDOM_BITS_H
#define DTCHECK_RANDOM_BITS_H

#include "execute.h"

/* Adds to a `values` case the calls that give an input many random values; and for each bit count,
 * one that must give what an earlier call did. It runs the earlier ones. */
void add_random_bit_calls(executor *exec, call_list *values);

/* Adds a call, not run, with the elements of `source` from `first` on. Each must give the neighbour
 * that the backend gives it in a dense call, which this runs. Returns NULL, and adds nothing, if
 * the backend does not run that. */
test_call *add_pinned_call(executor *exec, call_list *list, const test_call *source, int64_t first);

/* Adds to `sources` such a call for each bit count that the backend takes, or if it takes none, a
 * plain one. Adds to `list` a few calls for the others, so that they are reported. */
void add_pinned_sources(executor *exec, const call_list *values, call_list *sources,
                        call_list *list);

#endif
