/* Choosing and judging the cases of an export, in this process. Whatever stops that is fatal. */
#ifndef DTCHECK_EXPORTED_RUN_H
#define DTCHECK_EXPORTED_RUN_H

#include "pack.h"
#include "pool.h"
#include "profile.h"
#include "record.h"

/* Returns the selector that `folder` stands for if it is inside the export, and else NULL. */
char *open_export(pack *exported, const char *folder);

/* The ids that both `inner` and the run's selectors match, with their files verified. Also tells
 * the record what is judged, and what is not. From here on, a signal ends the run early. */
words choose_exported_cases(const pack *exported, const char *inner, record *run);

/* As run_pool does, but it calls only the listener's `outcome` and `progress`. */
bool judge_exported_cases(const pack *exported, const words *ids, const profile *declared,
                          const pool_listener *listener);

#endif
