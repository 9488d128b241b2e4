/* Running the same call under several counts of threads. */
#ifndef DTCHECK_THREAD_COUNTS_H
#define DTCHECK_THREAD_COUNTS_H

#include "layout_calls.h"

/* Adds the largest of `sources` for each call_path under counts other than `usual`. For a reduction
 * or matmul of floats it also adds long random calls, whose results show the order of the
 * additions. */
void add_thread_counts(call_list *list, call_range sources, int usual);

/* Whether a call passed under two counts, with different results. */
bool varies_with_threads(const call_list *list, const rule_config *config);

#endif
