/* Which cases a pack lacks. */
#ifndef DTCHECK_PACK_COVERAGE_H
#define DTCHECK_PACK_COVERAGE_H

#include "pack.h"

bool pack_is_partial(const pack *opened);

/* Whether the pack surely has every case that the selector names. */
bool pack_covers(const pack *opened, const char *selector);

/* A warning if the selectors, or none, reach beyond the pack; else NULL. The caller frees it. */
char *describe_missing_cases(const pack *opened, const words *selectors);

#endif
