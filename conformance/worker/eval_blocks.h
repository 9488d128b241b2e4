/* The operands of `dtcheck eval` for a block format. */
#ifndef DTCHECK_EVAL_BLOCKS_H
#define DTCHECK_EVAL_BLOCKS_H

#include <dtcheck/call.h>

/* "FORMAT HEX..." for `block_dequantize`, and "DTYPE FORMAT VALUE..." for `block_quantize`. */
void read_block_operands(dt_call *call, char **operands, int64_t count);

/* "FORMAT HEX... DTYPE:X,X,..." is one row by one column; a single X stands for all. */
void read_block_product(dt_call *call, char **operands, int64_t count);

/* Prints each block of an encoder's output as one word of hex digits, and then its fields. */
void print_encoded_blocks(const dt_call *call);

#endif
