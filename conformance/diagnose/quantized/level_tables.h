/* What the wrong blocks of a format with a table of levels, such as nf4, say of the backend's own
 * table. No one block shows it. */
#ifndef DTCHECK_LEVEL_TABLES_H
#define DTCHECK_LEVEL_TABLES_H

#include "block_samples.h"
#include "method_faults.h"

enum { MOST_LEVELS = 16 };

/* All zeros is no evidence. */
typedef struct level_evidence {
    const dt_block_layout *layout;
    int64_t blocks;

    /* Of a decoder: the least and the greatest value over its scale, for each code. */
    bool is_seen[MOST_LEVELS];
    double least[MOST_LEVELS], greatest[MOST_LEVELS];

    /* Of an encoder. */
    int64_t near_blocks; /* whose wrong codes are all those of inputs near a midpoint */
    int64_t past_ties;   /* of those inputs, the ones that a rounding error does not explain */
    double farthest, farthest_midpoint;
} level_evidence;

/* Takes a wrong block whose scale is normal. */
void add_level_evidence(level_evidence *evidence, const block_sample *sample);

/* WRONG_TABLE or MOVED_THRESHOLDS, with a sentence that the caller frees; or else NO_MISMATCH. */
method_fault fault_of_levels(const level_evidence *evidence, char **detail);

#endif
