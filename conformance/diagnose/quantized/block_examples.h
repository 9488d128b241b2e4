/* A mismatch in a block format, in the terms of that format. */
#ifndef DTCHECK_BLOCK_EXAMPLES_H
#define DTCHECK_BLOCK_EXAMPLES_H

#include "examples.h"

/* For a call of which has_pinned_blocks holds. */
example describe_block_mismatch(const shown_mismatch *kept);

/* The arguments of `eval` for the element's block, in a `block_dequantize` or a `block_quantize`.
 */
char *eval_of_block(element_ref at);

#endif
