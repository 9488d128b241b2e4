/* A known-failure list. An entry has the classes of a failure, so that neither a new fault nor more
 * of an old one can pass for it. One of version 1 has only the cause. */
#ifndef DTCHECK_KNOWN_H
#define DTCHECK_KNOWN_H

#include "outcome.h"

#define KNOWN_FORMAT "dtcheck-known"
enum { KNOWN_VERSION = 2 };

typedef struct known_entry {
    words selectors;
    char *cause;
    char *reason;
    fault_class *classes; /* the most that each may get wrong */
    size_t class_count;
} known_entry;

/* All zeros is the empty list. */
typedef struct known_list {
    known_entry *entries;
    size_t count;
} known_list;

/* Free the list whether or not these succeed. */
dt_status known_load(known_list *known, const char *path, dt_error *error);
dt_status known_read(known_list *known, const document *read, dt_error *error);
void known_free(known_list *known);

/* Marks a listed failure as known, and a listed case that passed as an unexpected pass. */
void known_apply(const known_list *known, outcome *result);

#endif
