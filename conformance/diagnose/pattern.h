/* Naming the pattern in mismatches that no rule value reproduces. */
#ifndef DTCHECK_PATTERN_H
#define DTCHECK_PATTERN_H

#include "mismatch_stats.h"

/* Runs more calls on the backend, and records in each what happened. */
typedef struct rerunner {
    void (*run)(void *context, const call_list *calls);
    void *context;
} rerunner;

typedef struct pattern {
    const char *cause;
    char *explanation; /* the caller frees it */
    bool specific;     /* it says which elements are wrong, and not just by how much */
} pattern;

/* May run the first mismatch again, to learn whether its position matters. Where `rerun` is NULL,
 * it goes by the features of the mismatches alone. */
pattern find_pattern(const rerunner *rerun, const call_list *list, const rule_config *config,
                     const mismatch_stats *stats);

#endif
