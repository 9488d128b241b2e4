/* Screens a sweep of a cast to a float, several times faster than the reference can compute it.
 *
 * Inputs that share their top bits are a bucket, and lie in order on one side of zero. Rounding is
 * monotonic under every rule, so where the reference gives one code for both ends of a bucket, it
 * gives that code for all between. The first input of a bucket may be a tie, a zero or inf, and is
 * left out of it. */
#ifndef DTCHECK_CAST_TABLE_H
#define DTCHECK_CAST_TABLE_H

#include <dtcheck/rules.h>

/* All zeros is no table. */
typedef struct cast_table {
    int low_bits;       /* those in which the inputs of a bucket differ */
    uint32_t *codes;    /* by bucket */
    uint32_t *doubtful; /* room for the places of one block */
} cast_table;

/* For blocks like this one. Returns false if it is not a cast from 32 bits to a float of at
 * most 32.
 */
bool make_cast_table(cast_table *table, const dt_call *block, const dt_rules *rules);
void cast_table_free(cast_table *table);

/* Puts the places of the results that the table does not have into `doubtful`, and counts them. */
int64_t find_doubtful(cast_table *table, const dt_call *block);

/* Copies those elements of a dense vector; its first `count` if `places` is NULL. */
void gather_places(const dt_view *from, const uint32_t *places, int64_t count, void *to);

#endif
