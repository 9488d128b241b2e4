/* The usual values check little of a long row. The error bound of its sum admits almost any number,
 * and its extremes lie in its first period. So such a call is also made on BENCH_LONG_ROW_DATA,
 * where the result is exact and depends on the whole row. */
#ifndef DTCHECK_BENCH_LONG_ROWS_H
#define DTCHECK_BENCH_LONG_ROWS_H

#include "periods.h"
#include "rule_config.h"

/* The most terms for which the usual values serve. */
enum { BENCH_LONG_ROW = 6000 };

/* Whether the call is made on BENCH_LONG_ROW_DATA. */
bool bench_has_long_rows(const dt_call *call);

/* Turns BENCH_PERIOD random numbers within (-1, 1) into the values of such a call's first input,
 * and appends the mark. */
void bench_make_long_row_values(const dt_call *call, double *values);

/* The mark takes the place of a row's last element, and of those that lie a multiple of this before
 * it. 0 for none. */
int64_t bench_mark_spacing(const dt_call *call);

/* Whether a profile lets sums be less accurate than in f32. */
bool bench_accumulates_narrowly(const rule_config *config);

/* DT_UNSUPPORTED if the rows are so long that no values would show a wrong result. */
dt_status bench_check_row_length(const dt_call *call, const rule_config *config, dt_error *error);

#endif
