/* Counting the mismatches of one class, and keeping those worth showing. */
#ifndef DTCHECK_CLASS_TALLY_H
#define DTCHECK_CLASS_TALLY_H

#include "examples.h"

/* All zeros is the empty tally. */
typedef struct class_tally {
    int64_t count;
    int64_t nans;
    double worst_ulps; /* between two numbers */
    shown_mismatch first[MAX_EXAMPLES];
    int first_count;
    shown_mismatch worst;    /* the first NaN or inf, or else the largest error */
    shown_mismatch farthest; /* the one with `worst_ulps` */
    int64_t enlarged_count;  /* of those in enlarged calls */
    element_ref first_enlarged;
} class_tally;

void add_to_tally(class_tally *tally, const placed_mismatch *each);

/* Whether those that it keeps pass under another config; true where they cannot be judged alone. */
bool samples_pass(const class_tally *tally, const rule_config *config);

/* With its counts and examples, and no explanation. */
fault_class class_of_tally(const class_tally *tally, const char *cause);

/* Appends a sentence on the largest error, if there is one. */
void describe_worst(const class_tally *tally, char **explanation);

/* Lists the tallies that are not empty, and returns how many they are. */
size_t order_worst_first(const class_tally *tallies, int count, const class_tally **order);

/* Gives the case its count, an example of each of its worst classes, and the arguments of `eval`.
 */
void add_case_examples(const class_tally *const *order, size_t count, outcome *result);

#endif
