/* A profile: the rule values that a backend declares, scoped by selectors. */
#ifndef DTCHECK_PROFILE_H
#define DTCHECK_PROFILE_H

#include "document.h"
#include "rule_config.h"
#include "words.h"

#define PROFILE_FORMAT "dtcheck-profile"
enum { PROFILE_VERSION = 1 };

typedef struct profile_entry {
    words selectors;
    rule_config declares;
    int line;
} profile_entry;

/* All zeros is the empty profile. */
typedef struct profile {
    profile_entry *entries;
    size_t count;
} profile;

/* `source` is a file or, failing that, the name of a promotion profile; "" is the empty profile.
 * Free the profile whether or not these succeed. */
dt_status profile_load(profile *loaded, const char *source, dt_error *error);
dt_status profile_read(profile *loaded, const document *read, dt_error *error);
void profile_free(profile *loaded);

/* Where entries disagree, the later one holds. */
rule_config profile_rules(const profile *loaded, const char *id);

#endif
