/* Naming the faults of a block format's decoder, or of its encoder where that is a rule. Each wrong
 * block is held against a table of hypotheses, and those that fit the most blocks are named. */
#ifndef DTCHECK_BLOCK_FAULTS_H
#define DTCHECK_BLOCK_FAULTS_H

#include "block_samples.h"
#include "method_faults.h"
#include "mismatch_groups.h"

/* What a hypothesis says, in the order in which they are tried. */
typedef enum block_claim {
    PLAIN_IN_BLOCK, /* a fault that one block proves */
    EXACT_FAULT,    /* what the kernel does; it must fit a good share of the wrong blocks */
    WRONG_FIELD     /* only which field is wrong */
} block_claim;

typedef struct block_hypothesis {
    block_claim claim;
    method_fault fault;
    bool (*fits)(const block_sample *sample, int variant);
    int variant;
    const char *detail; /* may be NULL */
} block_hypothesis;

/* Each has at most 32 rows, the narrower first, and then a row of zeros. */
extern const block_hypothesis decoder_hypotheses[], encoder_hypotheses[];

/* The rows that both tables have. */
#define NIBBLE_HYPOTHESES(fits)                                                                    \
    {EXACT_FAULT, NIBBLE_ORDER, fits, LOW_THEN_HIGH,                                               \
     "It has elements 0 and 1 in the low and the high nibble of one byte, as DLPack does."},       \
        {EXACT_FAULT, NIBBLE_ORDER, fits, OTHER_NIBBLE_FIRST,                                      \
         "It swaps the two nibbles of each byte."},                                                \
        {EXACT_FAULT, NIBBLE_ORDER, fits, HIGH_THEN_LOW,                                           \
         "It has elements 0 and 1 in the high and the low nibble of one byte, as nf4 does."},      \
    {                                                                                              \
        EXACT_FAULT, NIBBLE_ORDER, fits, HALVES_OF_BLOCK,                                          \
            "It has the first half of the block in the low nibbles, as q4_0 does."                 \
    }

/* `group_at` gives each wrong place's group, whose experiments have been run. */
void find_block_faults(const call_list *list, const rule_config *config, mismatch_groups *groups,
                       const uint16_t *group_at, method_faults *faults);

#endif
