/* One element of a pointwise call as a call of its own, which is quick to judge again. */
#ifndef DTCHECK_SINGLE_ELEMENT_H
#define DTCHECK_SINGLE_ELEMENT_H

#include "test_call.h"

/* The call points into the rest, so it must stay where it is. There is nothing to free. */
typedef struct single_element {
    test_call call;
    uint64_t recomputed[2];
} single_element;

/* What is expected of the first output, from this element on. It borrows from `at.call`. */
expectation expectation_at(element_ref at);

/* Fills `room` and returns its call, which borrows the element's values from `at.call`. */
test_call *isolate_element(single_element *room, element_ref at);

#endif
