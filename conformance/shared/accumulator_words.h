/* An accumulator model in words, and the GPUs that have it. */
#ifndef DTCHECK_ACCUMULATOR_WORDS_H
#define DTCHECK_ACCUMULATOR_WORDS_H

#include "words.h"

#include <dtcheck/accumulator.h>

/* The matrix units, such as "H100 f8", that have the model's block, bits, rounding and order.
 * Promotion is up to the library. A GPU's unit for `operand`, which may be DT_NO_DTYPE, comes
 * before its others. */
words units_like(const dt_accumulator *model, dt_dtype operand);

/* What follows "It": "keeps 13 fraction bits in blocks of 32, as H100 f8 does". Only `in_full`
 * mentions the keys that have their default. The caller frees it. */
char *describe_accumulator(const dt_accumulator *model, dt_dtype operand, bool in_full);

/* Joins them with commas and an "and". Never NULL. */
char *listed(const words *items);

#endif
