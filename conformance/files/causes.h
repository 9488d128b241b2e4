/* A cause made of rule values, as a sentence and as a line of a profile. The caller frees both.
 * Parts of the cause that are no rule value are passed over; with none, the result is NULL. */
#ifndef DTCHECK_CAUSES_H
#define DTCHECK_CAUSES_H

#include <stdbool.h>

/* Whether every part of the cause is a rule value. */
bool is_rule_cause(const char *cause);

char *explain_rules(const char *cause);
char *profile_line_for(const char *cause, const char *id);

/* The cause that such a class had before its own was added, or NULL. It is not to be freed. */
const char *wider_cause_of(const char *cause);

/* A comment for the end of a line that declares a bug, or else "". It is not to be freed. */
const char *warning_for(const char *cause);

#endif
