/* What a run did not check, and why. */
#ifndef DTCHECK_UNCHECKED_H
#define DTCHECK_UNCHECKED_H

#include "record.h"

/* For --strict: fails a case that the backend skipped, or of which it declined a part. */
void fail_if_unchecked(outcome *result);

/* Whether or not --strict has then failed it. */
bool was_skipped(const outcome *result);

/* Whether --strict added the class. */
bool is_of_unchecked(const fault_class *fault);

/* These give the commonest reasons, each on a line with its count and a case; NULL if there are
 * none. The last is of cases that ran in part. */
char *describe_skips(const record *run);
char *describe_partly_checked(const record *run);

#endif
