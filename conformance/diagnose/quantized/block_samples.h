/* One block of a `block_dequantize`, or of a `block_quantize` whose encoder is a rule. */
#ifndef DTCHECK_BLOCK_SAMPLES_H
#define DTCHECK_BLOCK_SAMPLES_H

#include "block_results.h"

/* The most blocks that a kernel is expected to take at once. */
enum { BLOCKS_AT_ONCE = 8 };

typedef struct block_sample {
    const test_call *call;
    int64_t block; /* among all those of the call */
    const dt_block_layout *layout;
    const dt_rules *rules;
    dt_block_fields fields; /* those of a decoder's input, or those expected of an encoder */

    /* Of a decoder. */
    const float *expected, *actual;

    /* Of an encoder. */
    const uint8_t *bytes; /* the actual ones */
    dt_block_fields found;
    double x[DT_MAX_BLOCK_ELEMENTS];
} block_sample;

static inline bool is_encoder(const test_call *call) {
    return call->args.op == DT_OP_BLOCK_QUANTIZE;
}

/* How many elements of the output one block gives. */
static inline int results_per_block(const test_call *call) {
    return is_encoder(call) ? layout_of(call)->bytes : layout_of(call)->elements;
}

/* `expected` is that block's part of the expected output. `rules` may be NULL. */
void take_block(block_sample *sample, const test_call *call, int64_t block, const void *expected,
                const dt_rules *rules);

/* The bits and the value of a scale or a minimum. The caller frees the text. */
char *describe_block_scale(const dt_block_layout *layout, uint32_t bits);

/* What a code stands for, in units of its scale. */
double level_of_code(const dt_block_layout *layout, uint32_t code);

/* The part with the low bits of the codes, and how many codes there are. */
const dt_block_part *low_code_part(const dt_block_layout *layout);
uint32_t count_codes(const dt_block_layout *layout);

/* An element is scale * sub_scale * level + minimum * sub_minimum. */
typedef struct element_terms {
    double scale, sub_scale, level, minimum, sub_minimum;
} element_terms;

element_terms terms_of_element(const dt_block_layout *layout, const dt_block_fields *fields,
                               int element);

/* The first input of an encoder's block that has the largest magnitude. */
double extreme_input(const block_sample *sample);

/* The orders in which a kernel may have the nibbles of its codes. */
enum { LOW_THEN_HIGH, HIGH_THEN_LOW, OTHER_NIBBLE_FIRST, HALVES_OF_BLOCK };

/* False if the format has no nibbles, or has them in that order. */
bool reorder_nibbles(const dt_block_layout *layout, int order, dt_block_layout *reordered);

#endif
