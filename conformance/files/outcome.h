/* The result of one case. As a line of JSON it is both what a worker sends and what a result
 * file stores; docs/formats.md explains the fields. */
#ifndef DTCHECK_OUTCOME_H
#define DTCHECK_OUTCOME_H

#include "accumulation.h"
#include "error_stats.h"
#include "fault_class.h"

typedef enum case_status {
    CASE_PASSED,
    CASE_DECLARED,
    CASE_FAILED,
    CASE_KNOWN,
    CASE_SKIPPED,
    CASE_STATUS_END
} case_status;

extern const char *const case_status_names[CASE_STATUS_END];

#define LAYOUTS_UNCHECKED                                                                          \
    "layouts went unchecked: the backend asks for dense operands, so no view was strided, "        \
    "broadcast, unaligned or in place"

/* The causes of a call in an export whose actual file gives no results to judge. */
#define MISSING_FILE "missing_file"
#define BAD_FILE "bad_file"

/* Owns its strings, any of which but `id` may be NULL. */
typedef struct outcome {
    char *id;
    int64_t index;
    case_status status;
    char *reason;
    int64_t checked;
    int64_t wrong;
    int64_t skipped_calls;
    words unchecked; /* why a part of it was not checked: declined, sampled or cut short */
    words choices;   /* these three hold "RULE=VALUE" */
    words departures;
    words open;
    char *cause;
    words also;
    char *explanation;
    char *profile_line;
    examples examples;
    fault_class *classes; /* worst first */
    size_t class_count;
    char *former_cause; /* the one cause that release 0.1.0 names, where that is not `cause` */
    words former_also;
    char *worse;   /* how it differs from its entry in the known list */
    bool unpinned; /* it is known through an entry that has no counts */
    char *reproduce;
    char *eval;
    bool mended; /* an unexpected pass */
    bool sampled;
    bool machine_limit;       /* what was skipped is what the machine lacks, not the backend */
    bool varies_with_threads; /* its results are allowed, but change with the thread count */
    bool layouts_unchecked;   /* `unchecked` then has a reason, such as LAYOUTS_UNCHECKED */
    words dtypes;
    accumulations accumulation;
    double block_error_ratio, call_error_ratio; /* a bounded encoder's worst, or 0 */
    error_stats *errors;                        /* of a bounded case; else NULL */
} outcome;

/* Fails the case for a fault in one whole call, such as a crash. That becomes its cause and its
 * first class. Takes ownership of `explanation`. */
void outcome_fail(outcome *result, const char *cause, char *explanation);

/* Takes ownership of the class, and puts it last. */
fault_class *outcome_add_class(outcome *result, const fault_class *fault);

/* The class with just that cause, or NULL. */
fault_class *outcome_class(const outcome *result, const char *cause);

static inline bool outcome_passes(const outcome *result) {
    return result->status == CASE_PASSED || result->status == CASE_DECLARED;
}

static inline bool outcome_is_wrong(const outcome *result) {
    return result->status == CASE_FAILED || result->status == CASE_KNOWN;
}

/* Nothing is known of the results that such a file lacks, so no known-failure list covers it. */
static inline bool has_file_fault(const outcome *result) {
    return outcome_class(result, MISSING_FILE) || outcome_class(result, BAD_FILE);
}

void outcome_write(FILE *stream, const outcome *result);

/* Free the outcome whether or not this succeeds. */
dt_status outcome_read(const node *map, outcome *result, dt_error *error);
void outcome_free(outcome *result);

#endif
