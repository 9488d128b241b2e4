/* Finding the sizes at which a product goes wrong, by running it at other sizes. */
#ifndef DTCHECK_SIZE_LIMITS_H
#define DTCHECK_SIZE_LIMITS_H

#include "element_features.h"
#include "rerunner.h"

/* Adds the product that an enlarged call was made from, and returns the same sum as `at`. */
element_ref add_source_sized(call_list *list, element_ref at);

/* What a mismatch of an enlarged call needs: NEEDS_SIZE for its rows, columns or batch, and TAIL or
 * LONG for its count of terms. 0 if the small product is wrong too. */
feature_set test_sizes(const rerunner *rerun, const rule_config *config, element_ref at);

/* Appends a sentence on the sizes at which this mismatch of an enlarged call comes and goes, unless
 * its source is wrong too. */
void describe_sizes(const rerunner *rerun, const rule_config *config, element_ref at,
                    char **explanation);

#endif
