/* Showing a block of a bounded encoder, and the errors of a case of one. */
#ifndef DTCHECK_ENCODER_EXAMPLES_H
#define DTCHECK_ENCODER_EXAMPLES_H

#include "encoder_bound.h"
#include "outcome.h"

/* The block of a mismatch, with its worst element. */
example describe_encoded_block(element_ref at, const rule_config *config);

/* The arguments of `eval` for that block; NULL if it is too long for a command. */
char *eval_of_encoded_block(element_ref at);

/* Gives a `values` case of a bounded encoder its worst ratios. */
void add_error_ratios(const call_list *list, const rule_config *config, outcome *result);

#endif
