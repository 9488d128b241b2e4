/* One block of a bounded encoder's output, as numbers. docs/encoders.md defines the terms. */
#ifndef DTCHECK_ENCODED_BLOCK_H
#define DTCHECK_ENCODED_BLOCK_H

#include "expected_values.h"

#include <dtcheck/block_fields.h>

enum { NVFP4_TOP_ELEMENT = 6, NVFP4_TOP_SCALE = 448 };

/* Whether it is `nvfp4_quantize`, or `block_quantize` to a format whose encoder is a search. */
bool is_bounded_encoder(const dt_call *call);

/* They are in the order of the NVFP4 scales, or of the bytes. */
int64_t count_encoded_blocks(const dt_call *call);
int64_t encoded_block_of(element_ref at);

typedef struct encoded_block {
    const dt_call *call;
    const dt_block_layout *layout; /* NULL in NVFP4 */
    int64_t index;
    int64_t first, stride; /* of its elements in x */
    int count;
    int sub_block;       /* the elements that share a step */
    double tensor_scale; /* 1 without one */
    double amax;         /* of the input */
    bool is_open;
    double x[DT_MAX_BLOCK_ELEMENTS]; /* clamped to what NVFP4 can hold */
} encoded_block;

void read_encoded_block(encoded_block *block, const dt_call *call, int64_t index,
                        const dt_rules *rules);

/* The call's own outputs. */
expected_values actual_outputs(const dt_call *call);

/* The block's first byte in the first of the outputs. */
const uint8_t *codes_of_block(const encoded_block *block, expected_values outputs);

/* Writes what the block of those outputs decodes to. With a `shift` of 1 or -1, each element gets
 * the next value under the same scales instead, on one side or the other, if there is one. */
void decode_block(const encoded_block *block, expected_values outputs, int shift, double *values);

/* Writes the step of each element. The block is not open. */
void find_steps(const encoded_block *block, double *steps);

/* The plain encoder's scale for the whole block, before it is rounded or clamped. */
double ideal_scale(const encoded_block *block);

#endif
