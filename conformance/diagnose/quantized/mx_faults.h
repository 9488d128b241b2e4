/* What an MX encoder does to blocks that are too small for the least scale, 2^-127, and to those
 * just below a power of two. */
#ifndef DTCHECK_MX_FAULTS_H
#define DTCHECK_MX_FAULTS_H

#include "mismatch_groups.h"
#include "patterns.h"

/* It ends with a row of zeros. */
enum { MX_SCALE_WRAPS, MX_HALVED, MX_ROUNDED_LOGARITHM };
extern const pattern mx_patterns[];

/* The greatest magnitude in the block of a result. */
double greatest_in_block(element_ref at);

/* Those of the whole block that a mismatch of `mx_quantize` lies in. */
feature_set features_of_mx_block(const placed_mismatch *each);

/* Whether an `mx_quantize` has the scales of the config, but for a logarithm rounded to f32. */
bool rounds_mx_logarithm(const call_list *list, const rule_config *config);

bool has_wrapped_mx_scale(const mismatch_groups *groups);

/* Gives those patterns to the groups that have their features. */
void assign_mx_patterns(mismatch_groups *groups);

#endif
