/* What a correct decoder of a block format, or an encoder with a simple rule, may differ in. */
#ifndef DTCHECK_BLOCK_RESULTS_H
#define DTCHECK_BLOCK_RESULTS_H

#include "test_call.h"

#include <dtcheck/block_fields.h>

static inline bool converts_blocks(dt_op op) {
    return op == DT_OP_BLOCK_DEQUANTIZE || op == DT_OP_BLOCK_QUANTIZE;
}

/* Whether it is `block_dequantize`, or `block_quantize` to a format whose encoder is a rule. */
bool has_pinned_blocks(const dt_call *call);

static inline const dt_block_layout *layout_of(const test_call *call) {
    return dt_block_layout_of(call->args.block_format);
}

/* What the bits of a scale or a minimum stand for. */
double block_scale_value(const dt_block_layout *layout, uint32_t bits);

/* Whether a field of an encoder's block is the expected one, or differs in a way that is allowed.
 */
bool field_passes(const dt_block_layout *layout, const dt_block_fields *expected,
                  const dt_block_fields *actual, int field);

/* False of any other operation. `expected` points into the array of all the expected values. */
bool is_allowed_in_block(element_ref at, const void *expected, const rule_config *config);

/* How many bytes are open, at the end of the block of such an encoder's output that holds `at`. The
 * expected values must be there. */
int count_open_bytes(element_ref at);

#endif
