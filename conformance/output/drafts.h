/* The profile and the known-failure list that describe a run. */
#ifndef DTCHECK_DRAFTS_H
#define DTCHECK_DRAFTS_H

#include "record.h"

/* `run` was judged with no profile. */
void write_profile(FILE *stream, const record *run);

/* A failure that was already known keeps its reason. */
void write_known(FILE *stream, const record *run);

#endif
