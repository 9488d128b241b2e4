/* Finding what a `scaled_matmul` does to its scales. The reference computes parts of the calls
 * again with scales that are ignored, rounded or misread, and the results are compared. */
#ifndef DTCHECK_SCALE_FAULTS_H
#define DTCHECK_SCALE_FAULTS_H

#include "patterns.h"

typedef struct scale_fault {
    const pattern *named; /* NULL where none was found */
    char *explanation;
    bool *in_call;      /* for each call of the list, whether it explains that one's mismatches */
    bool explains_most; /* of the calls that fail */
} scale_fault;

/* The fault that explains the most calls. `wrong` has a byte for each place of the list, which is
 * not 0 at a mismatch. */
scale_fault find_scale_fault(const call_list *list, const rule_config *config,
                             const uint8_t *wrong);

void scale_fault_free(scale_fault *fault);

/* The rules that would explain mismatches of a product only by chance. Some value of each
 * fits a part of what a misread scale gives. And the bound of a narrow accumulator takes in any
 * error of one ulp, though such an accumulator would give far greater ones in these calls.
 * Of other operations, they are those of rules_without_evidence. */
rule_set unlikely_rules(const call_list *list, const rule_config *config);

#endif
