/* Running the backend again, to learn what a mismatch depends on. */
#ifndef DTCHECK_EXPERIMENTS_H
#define DTCHECK_EXPERIMENTS_H

#include "mismatch_groups.h"
#include "rerunner.h"

/* A byte of these for each place. */
enum { TO_TEST = 1, UNREPEATABLE = 2, NEEDS_THREADS = 4, NEEDS_VIEW = 8 };

/* Runs each call that has a place TO_TEST again: as it was, on one thread, and on dense operands.
 * Marks the places whose result then changes. */
void repeat_calls(const rerunner *rerun, const call_list *list, const rule_config *config,
                  uint8_t *places);

feature_set features_of_repeats(uint8_t place);

/* Whether a mismatch of a pointwise call is wrong in a vector of its own, and alone. */
bool is_wrong_in_any_place(const rerunner *rerun, const rule_config *config, element_ref at);

/* Runs the samples of each group in other places. A group gains NEEDS_POSITION or NEEDS_VECTOR, and
 * has TAIL and LONG ruled out unless its samples lose their error without them. With no `rerun`,
 * both are ruled out. */
void move_samples(const rerunner *rerun, const rule_config *config, mismatch_groups *groups);

/* Adds a call that is to run as `ran` did, and borrows from it. */
test_call *add_again(call_list *list, const test_call *ran);

#endif
