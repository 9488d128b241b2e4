/* Making a call's expectation from the reference, for inputs that the oracle has not seen. The
 * call has dense inputs and no expectation yet. They fail with DT_ERROR_MEMORY or as dt_compute
 * does. The call owns what they add. */
#ifndef DTCHECK_EXPECT_H
#define DTCHECK_EXPECT_H

#include "test_call.h"

/* The reference's outputs, in the reference's dtype. By these alone, every element is pinned. */
dt_status expect_values(test_call *call, dt_error *error);

/* Then the bounds of an accuracy: that of the operation's row, or a tighter one. */
dt_status expect_bounds(test_call *call, const dt_accuracy *accuracy, dt_error *error);

/* Both, with the row's accuracy. It also marks the open results that ordinary, finite inputs can
 * have: the sign of a zero, a value that f8e8m0 lacks, and an MX element of -128. On other open
 * inputs the reference's result is pinned. */
dt_status expect_from_reference(test_call *call, dt_error *error);

/* After expect_values, for elementwise arithmetic: marks as open the results that are NaN in a
 * float with no NaN, or negative in one with no sign. */
dt_status expect_open_without_code(test_call *call, dt_error *error);

#endif
