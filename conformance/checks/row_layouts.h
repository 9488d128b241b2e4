/* Further `layout` calls for scans, arg reductions, `prod` and the operations on rows. */
#ifndef DTCHECK_ROW_LAYOUTS_H
#define DTCHECK_ROW_LAYOUTS_H

#include "layout_calls.h"

/* Whether it is one of those. The other reductions have large calls in the pack. */
bool has_row_layouts(dt_op op);

/* Adds calls in place. Then adds, and returns, those to run under each count of threads. In f32 and
 * bf16 they have enough rows that a backend would share them out. */
call_range add_row_layouts(call_list *list, call_range packed);

/* Adds a row of `values` past 2^16 elements, if it has one, under another count of threads. It
 * borrows from `values`. */
void add_long_row(call_list *list, const call_list *values, int threads);

#endif
