/* Finds the scales and codes of a batch, for the formats whose encoder is bounded. */
#ifndef DTCHECK_CPU_BLOCKS_SEARCH_H
#define DTCHECK_CPU_BLOCKS_SEARCH_H

#include "encoding.h"

/* A group is the elements that share a scale. Each decodes to scale * level - offset. */
enum { MOST_GROUPS = CPU_BATCH / 16, MOST_CANDIDATES = 8 };

typedef enum coding_kind {
    CENTRED,     /* levels are integers of either sign, and there is no offset */
    WITH_OFFSET, /* levels are integers from 0, and the offset is not negative */
    BY_TABLE     /* the levels of iq4_nl, and no offset */
} coding_kind;

typedef struct coding {
    coding_kind kind;
    int length;                  /* of a group: 16 or 32 */
    f32 least_level, most_level; /* of an element */
    f32 least_count, most_count; /* of the f16 steps in a group's scale or offset, in a K format */
    /* The scales to try: the level of the group's extreme, or with an offset, its range in levels.
     * A 0 ends them. */
    f32 candidates[MOST_CANDIDATES];
} coding;

/* The steps of a block stand at each of its groups. Without counts, a step is the scale. */
typedef struct encoded {
    ALIGNED u8 codes[CPU_BATCH]; /* from 0 */
    ALIGNED i32 scale_counts[MOST_GROUPS], offset_counts[MOST_GROUPS];
    u16 scale_steps[MOST_GROUPS], offset_steps[MOST_GROUPS];
} encoded;

/* Every step is finite. NaN counts as 0, and other values that are out of range saturate. */
void CPU_PER_ISA(cpu_search_batch)(encoded *found, const f32 *batch, const coding *how);

#endif
