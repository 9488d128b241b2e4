/* Failures grouped by cause, so that one bug in many cases reads as one. */
#ifndef DTCHECK_FINDINGS_H
#define DTCHECK_FINDINGS_H

#include "record.h"

typedef struct finding {
    const char *cause;    /* borrowed from the record, as `first` is */
    const outcome *first; /* a case to show */
    char *explanation;
    words ids;
} finding;

typedef struct findings {
    finding *items;
    size_t count;
} findings;

/* Groups the cases whose status has its bit in `statuses`, the largest group first. A case that
 * several causes fit goes to the one that fits most others. */
findings group_findings(const record *run, unsigned statuses);
void findings_free(findings *found);

#endif
