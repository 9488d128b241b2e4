/* Further `layout` calls for scans, arg reductions, `prod` and the operations on rows. */
#ifndef DTCHECK_ROW_LAYOUTS_H
#define DTCHECK_ROW_LAYOUTS_H

#include "layout_calls.h"

/* For those operations, adds calls in place, and calls that a backend would share among threads:
 * of many rows, and of one long row. The other reductions have large calls in the pack. Call it
 * after add_thread_counts. It borrows from `values`. */
void add_row_layouts(call_list *list, call_range packed, const call_list *values);

#endif
