/* What an accumulator model can lose of one sum or product, in any order of its terms. */
#ifndef DTCHECK_ACCUMULATOR_LOSS_H
#define DTCHECK_ACCUMULATOR_LOSS_H

#include "test_call.h"

#include <dtcheck/accumulator.h>

/* Whether the actual value is the rounding of a sum that the model can reach. The terms are those
 * of the config, with its narrowed and flushed operands, and a model whose `block` is 0 stands for
 * plain f32 additions. False where nothing can be lost, since the expected value then stands alone;
 * and for all but finite real floats. */
bool is_within_loss_of(const dt_accumulator *model, element_ref at, const rule_config *config);

#endif
