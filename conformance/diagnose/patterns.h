/* The causes of mismatches that no rule value reproduces. */
#ifndef DTCHECK_PATTERNS_H
#define DTCHECK_PATTERNS_H

#include "element_features.h"

typedef struct pattern {
    feature_set feature; /* that all of its mismatches have; 0 outside the tables */
    const char *cause;
    const char *sentence;
} pattern;

/* Each ends with a row of zeros. The first row that fits is named, so the narrower come first. */
extern const pattern position_patterns[], value_patterns[];

/* What scale_faults.c finds. It ends with a row of zeros too. */
enum {
    SCALES_IGNORED,
    SCALES_INVERTED,
    SCALES_APPLIED_TWICE,
    SCALES_UNSIGNED,
    SCALES_FIRST_ONLY,
    SCALES_TRANSPOSED,
    SCALES_SWAPPED,
    SCALES_ROUNDED
};
extern const pattern scale_patterns[];

extern const pattern not_written, in_body, by_position, with_threads, not_repeatable, stochastic;
extern const pattern at_size;

/* These say how far off the results are, and not which are wrong. */
extern const pattern off_by_one, wrong_values;

static inline bool is_specific(const pattern *named) {
    return named != &off_by_one && named != &wrong_values;
}

/* The greatest chance of a coincidence at which a pattern is still named. Where running an input
 * again has shown that its position matters, it is enough that some element lacks the feature. */
#define UNLIKELY 0.101
#define NOT_CERTAIN 0.999

#endif
