/* Making large products from the small ones of a pack. enlargement.h says how they are judged. */
#ifndef DTCHECK_ENLARGED_CALLS_H
#define DTCHECK_ENLARGED_CALLS_H

#include "call_list.h"

/* The size of a product of two matrices, with the blocks of scales of `like`. */
product_size size_of_source(const test_call *source, const product_size *like);

/* What the rows (side 0) or columns (side 1), and the terms, must be multiples of. */
int64_t line_multiple(const test_call *source, const product_size *size, int side);
int64_t term_multiple(const test_call *source);

/* Whether the call is a product that can be given this size. */
bool can_enlarge(const test_call *source, const product_size *size);

/* Adds a call of that size, which borrows from `source`. */
test_call *add_enlarged(call_list *list, test_call *source, const product_size *size);

/* The same in two steps. The first leaves the inputs without memory. The caller gives them that,
 * and may transpose the matrices of `a` and `b`, or pad their rows. */
test_call *add_enlarged_shapes(call_list *list, test_call *source, const product_size *size);
void fill_enlarged(const test_call *call, int input);

/* How many calls of the size it takes for each line of the source to be in one. */
int64_t count_turns(const test_call *source, const product_size *size);

/* Adds the sizes of `sources`, which may be the same list: those with a transposed operand, or the
 * others. Each is added for all its turns. */
void add_enlargements(call_list *list, const call_list *sources, bool transposed);

#endif
