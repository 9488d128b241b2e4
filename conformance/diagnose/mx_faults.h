/* What an MX encoder does to blocks that are too small for the least scale, 2^-127. */
#ifndef DTCHECK_MX_FAULTS_H
#define DTCHECK_MX_FAULTS_H

#include "mismatch_groups.h"
#include "patterns.h"

/* It ends with a row of zeros. */
enum { MX_SCALE_WRAPS, MX_HALVED };
extern const pattern mx_patterns[];

/* Those of the whole block that a mismatch of `mx_quantize` lies in. */
feature_set features_of_mx_block(const placed_mismatch *each);

/* Gives those patterns to the groups that have their features. */
void assign_mx_patterns(mismatch_groups *groups);

#endif
