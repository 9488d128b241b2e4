/* The values that kernels are timed on. */
#ifndef DTCHECK_BENCH_DATA_H
#define DTCHECK_BENCH_DATA_H

#include "periods.h"

typedef enum bench_data {
    BENCH_TIMED_DATA,
    BENCH_OTHER_DATA,    /* shows a result that is out of date */
    BENCH_EXACT_DATA,    /* zeros, and so few ones that a row's sum is exact in its own dtype */
    BENCH_LONG_ROW_DATA, /* see long_rows.h */
    BENCH_DATA_SETS
} bench_data;

/* A large number in most dtypes, and a NaN in most floats. */
enum { BENCH_POISON = 0x5a, BENCH_OTHER_POISON = 0xff };

/* BENCH_PERIOD elements for the call's input `index`: seeded, bell-shaped, finite, not zero, and
 * within the range that the operation and its result can take. BENCH_EXACT_DATA is for
 * the floats of a reduction, and for a product, alone. Of a block format they are the whole blocks
 * that fit. The memory is static, and holds
 * them until the next call of this function. */
const void *bench_values(const dt_call *call, int index, bench_data set);

/* The bytes of those values. */
int64_t bench_value_bytes(const dt_call *call, int index);

/* The functions below take the views of bench_describe in host memory, and leave host scalars out.
 * The gaps in a view hold values too. */

/* The bytes after which an input repeats, or all of them if it is shorter. */
int64_t bench_period_bytes(const dt_call *call, int index);

/* Repeats the values through the first `bytes` of an input. */
void bench_fill_input(const dt_call *call, int index, bench_data set, int64_t bytes);

/* The first element of an input's memory that is not as it was filled, or -1. */
int64_t bench_find_change(const dt_call *call, int index, bench_data set);

/* Fills every input with BENCH_TIMED_DATA, and the outputs with BENCH_POISON. */
void bench_fill(const dt_call *call);

#endif
