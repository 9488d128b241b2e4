/* The one cause that release 0.1.0 names for a case. Known-failure lists of version 1 hold that
 * cause, and must go on matching the same failure, so this diagnosis does not change. */
#ifndef DTCHECK_FORMER_CAUSE_H
#define DTCHECK_FORMER_CAUSE_H

#include "fault_class.h"
#include "rerunner.h"
#include "words.h"

/* The cause and those that fit as well; none if the release's calls all pass.
 * `rerun` may be NULL. */
words find_former_causes(const rerunner *rerun, const call_list *list, rule_config config);

/* Adds to `also` the wider cause that a class had before its own was added, if there is one, so
 * that a known-failure list with counts still matches it. */
void add_wider_cause(fault_class *fault);

#endif
