/* Building a call_list, which then owns its calls. They stay where they are, and all zeros is the
 * empty list. A lack of memory is fatal. */
#ifndef DTCHECK_CALL_LIST_H
#define DTCHECK_CALL_LIST_H

#include "test_call.h"

/* Adds a blank call. */
test_call *add_call(call_list *list);
void drop_last_call(call_list *list);
void call_list_free(call_list *list);

/* Adds a call that borrows the inputs and expectations of `source`, which has not run. */
test_call *add_variant(call_list *list, const test_call *source);

/* Adds a call with the parameters of `args` and dense copies of its inputs, which may have any
 * strides. Its expectation is the reference's, so no input may be one whose result is open. */
test_call *add_from_reference(call_list *list, const dt_call *args);

/* These make pointwise calls from the elements of another. 0-d inputs stay as they are.
 * add_like leaves the elements unset, for copy_elements; `from` then broadcasts no other input. */
test_call *add_like(call_list *list, const test_call *source, int rank, const int64_t *shape);
void copy_elements(test_call *to, int64_t at, const test_call *from, int64_t first, int64_t count);
test_call *add_cycle(call_list *list, const test_call *source, int64_t first, int rank,
                     const int64_t *shape);
test_call *add_repeat(call_list *list, element_ref element, int64_t count);

#endif
