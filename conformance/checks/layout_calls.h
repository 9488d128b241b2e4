/* Making the calls of a `layout` case. */
#ifndef DTCHECK_LAYOUT_CALLS_H
#define DTCHECK_LAYOUT_CALLS_H

#include "call_list.h"

/* Some neighbouring calls of a list. */
typedef struct call_range {
    size_t first;
    size_t end;
} call_range;

/* Calls of one operation that a backend is likely to give to different kernels. */
typedef enum call_path { PATH_WHOLE, PATH_LAST_AXIS, PATH_OUTER_AXIS, PATH_END } call_path;

/* The batches of a matmul count as an outer axis, and scales that vary along K as the last. */
call_path path_of(const dt_call *call);

/* The elements of all inputs. */
int64_t input_elements(const dt_call *call);

/* Adds to `hard`, and returns, a 1-d call of `length` elements from a pointwise one: some of each
 * kind of hard value, and the rest spread evenly. `*kinds` is the count of the hard ones, which
 * come first. */
test_call *add_hard_values(call_list *hard, test_call *source, int64_t length, int64_t *kinds);

/* Adds calls made of the elements of a pointwise one. */
void add_pointwise_layouts(call_list *list, test_call *source);

/* Adds a dense matrix and a dense call of rank 3, from the calls of add_pointwise_layouts. */
call_range add_view_sources(call_list *list, call_range drawn);

/* Adds the calls from `first` to the end again, in other memory layouts. */
void add_rearrangements(call_list *list, size_t first);

#endif
