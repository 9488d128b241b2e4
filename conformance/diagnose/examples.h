/* Mismatches as text. */
#ifndef DTCHECK_EXAMPLES_H
#define DTCHECK_EXAMPLES_H

#include "mismatch_groups.h"
#include "mismatch_stats.h"
#include "outcome.h"

/* A mismatch that outlasts the visit in which it was found. */
typedef struct shown_mismatch {
    mismatch found;
    int64_t place;
    uint8_t expected_scale;                     /* of its block, in an `mx_quantize` */
    uint8_t expected_block[DT_MAX_BLOCK_BYTES]; /* in a `block_quantize` */
} shown_mismatch;

shown_mismatch keep_mismatch(const placed_mismatch *each);
example describe_mismatch(const shown_mismatch *kept);

/* The arguments of `eval` for the element; NULL unless its call is pointwise, or a short
 * `scaled_matmul`. */
char *eval_arguments(element_ref at);

/* For a check that names the cause itself. Gives the outcome its count of mismatches, its examples,
 * and the arguments of `eval`. */
void add_examples(const mismatch_stats *stats, outcome *result);

#endif
