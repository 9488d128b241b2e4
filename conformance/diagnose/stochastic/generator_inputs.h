/* Inputs whose fractions show most about a backend's generator. */
#ifndef DTCHECK_GENERATOR_INPUTS_H
#define DTCHECK_GENERATOR_INPUTS_H

#include "odds.h"

/* Rung k has a fraction just below 2^-k, or as near to 1, which k random bits cannot tell from 0.
 */
enum { DRAW_KINDS = 4, RUNGS = 12, ENDS = 2 };

/* A draw whose `at.call` is NULL is one that no input was found for. */
typedef struct generator_inputs {
    draw halves[DRAW_KINDS]; /* positive and negative, then the same in the subnormal range */
    draw rungs[DRAW_KINDS][RUNGS][ENDS];
    call_list candidates; /* owned; never run */
} generator_inputs;

/* Searches the calls of the list, and random operands like those of `model`, which is one of them.
 * The caller frees `candidates`. */
void find_generator_inputs(const call_list *list, const test_call *model, const rule_config *config,
                           generator_inputs *found);

#endif
