/* Failures grouped by fault, so that one bug in many cases reads as one. */
#ifndef DTCHECK_FINDINGS_H
#define DTCHECK_FINDINGS_H

#include "record.h"

typedef struct finding {
    const char *cause;    /* borrowed from the record, as `first` and `fault` are */
    const outcome *first; /* a case to show */
    fault_class fault;    /* its class with this cause */
    char *explanation;
    words ids;
} finding;

typedef struct findings {
    finding *items;
    size_t count;
} findings;

typedef enum grouping { BY_CLASS, BY_CASE } grouping;

/* Groups the failed cases, the largest group first. BY_CLASS, a case is in a group for each of its
 * classes. Where several causes fit, it goes to the one that fits most others. */
findings group_findings(const record *run, grouping how);
void findings_free(findings *found);

#endif
