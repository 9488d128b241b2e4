/* Deciding a case of an export from the actual files beside its calls. */
#ifndef DTCHECK_EXPORTED_CASE_H
#define DTCHECK_EXPORTED_CASE_H

#include "outcome.h"
#include "pack.h"
#include "profile.h"

/* Whether any call of the case has a file. */
bool has_actual_files(const pack *exported, const char *id);

/* Fills an outcome whose id is set. A damaged export is fatal. */
void check_exported_case(const pack *exported, const profile *declared, outcome *result);

#endif
