/* The elements of a hex file that have no value. No value could stand for them, since any might be
 * right, so they are counted here and hidden from the judge. */
#ifndef DTCHECK_UNWRITTEN_H
#define DTCHECK_UNWRITTEN_H

#include "actual_files.h"
#include "outcome.h"

/* All zeros is the empty tally. */
typedef struct unwritten_tally {
    fault_class fault;
    int64_t unjudged; /* those in calls that the judge does not get */
} unwritten_tally;

/* Counts those of a call that has its outputs, and leaves them open. Returns whether the judge can
 * take the call, which it cannot if its other results are judged together with these. */
bool set_unwritten_aside(unwritten_tally *tally, test_call *call, const actual_files *files);

/* Fails the case, which has been decided without them, if there are any. Takes the tally's class.
 */
void add_unwritten_class(unwritten_tally *tally, outcome *result);

#endif
