/* The profile and the known-failure list that describe a run. */
#ifndef DTCHECK_DRAFT_H
#define DTCHECK_DRAFT_H

#include "record.h"

/* `run` was judged with no profile. */
void write_profile(FILE *stream, const record *run);

/* A failure that was already known keeps its reason. */
void write_known(FILE *stream, const record *run);

/* Starts either file, up to its list of entries under `key`. */
void write_draft_head(FILE *stream, const record *run, const char *format_name, int version,
                      const char *key);

/* The lines of an entry for settings that are joined by commas. */
void write_settings(FILE *stream, const char *cause);

/* Starts an entry, unless `ids` is empty. Its selectors match no other case that ran. */
bool write_selectors_for(FILE *stream, const record *run, const words *ids);

#endif
