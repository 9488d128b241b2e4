/* Finding the parts of a profile that govern nothing. */
#ifndef DTCHECK_PROFILE_USE_H
#define DTCHECK_PROFILE_USE_H

#include "pack.h"
#include "profile.h"

/* Adds a warning for each selector that matches no case, and for each rule of an entry that touches
 * none of its cases or is overridden in all of them. `name` is the profile's file. It says nothing
 * of cases that a partial pack may lack. */
void warn_of_unused_entries(const profile *declared, const char *name, const pack *source,
                            words *warnings);

#endif
