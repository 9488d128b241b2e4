/* One block of a block format, to and from exact values. */
#ifndef DTCHECK_BLOCKS_H
#define DTCHECK_BLOCKS_H

#include "chunk.h"

#include <dtcheck/block_fields.h>

/* The values of a block's elements, before `block_dequantize` rounds them to f32. */
void dt_decode_fields(const dt_block_layout *layout, const dt_block_fields *fields,
                      const dt_rules *rules, dt_exact *values);

/* The same, of the block at the start of a line of bytes. */
void dt_decode_block(const dt_block_layout *layout, dt_line bytes, const dt_rules *rules,
                     dt_exact *values);

/* What a code stands for, in units of its scale. */
dt_exact dt_block_level(const dt_block_layout *layout, uint32_t code);

/* Sets the fields, which start as zeros, from one block of values of any kind. */
typedef void dt_block_encoder(const dt_block_layout *layout, const dt_exact *x,
                              const dt_rules *rules, dt_block_fields *fields);

dt_block_encoder dt_encode_centred;
dt_block_encoder dt_encode_from_minimum;
dt_block_encoder dt_encode_q8_0;
dt_block_encoder dt_encode_mxfp4;
dt_block_encoder dt_encode_nf4;

/* The plain encoders of the formats whose encoder is a search. */
dt_block_encoder dt_encode_with_minimums;
dt_block_encoder dt_encode_signed_sub_blocks;
dt_block_encoder dt_encode_iq4_nl;

#endif
