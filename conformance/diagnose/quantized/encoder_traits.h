/* What a bounded encoder may have done to a block that fails. */
#ifndef DTCHECK_ENCODER_TRAITS_H
#define DTCHECK_ENCODER_TRAITS_H

#include "encoder_bound.h"
#include "patterns.h"

/* A block may have several. The earlier say more, and every block has the last. */
typedef enum encoder_trait {
    TRAIT_NOT_WRITTEN,
    TRAIT_HIGH_BITS,
    TRAIT_INVALID_SCALE,
    TRAIT_TENSOR_SCALE_IGNORED,
    TRAIT_TENSOR_SCALE_INVERTED,
    TRAIT_SCALE_WRAPS,
    TRAIT_ZEROED,
    TRAIT_HALVED,
    TRAIT_DOUBLED,
    TRAIT_NEGATED,
    TRAIT_SWAPPED_NIBBLES,
    TRAIT_MINIMUM_DROPPED,
    TRAIT_WRONG_ELEMENT,
    TRAIT_WRONG_SUB_BLOCK,
    TRAIT_TRUNCATED,
    TRAIT_BLOCK_SCALE,
    TRAIT_TOO_FAR,
    TRAIT_END
} encoder_trait;

/* By trait. */
extern const pattern encoder_patterns[TRAIT_END];

/* Bit N is trait N. The block has a flaw. `was_poisoned` says that POISON filled its output. */
unsigned traits_of(const judged_block *judged, bool was_poisoned);

/* Whether an NVFP4 block's scale is about what the tensor scale to this power would make it. The
 * right power is -1. */
bool scale_follows_power(const encoded_block *block, int power);

#endif
