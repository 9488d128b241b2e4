/* The custom accumulator that a dt_rules holds. */
#ifndef DTCHECK_SRC_ACCUMULATOR_H
#define DTCHECK_SRC_ACCUMULATOR_H

#include <dtcheck/accumulator.h>

dt_accumulator dt_stored_accumulator(const dt_rules *rules);

/* DT_ERROR_VALUE if a field is out of range, or two contradict each other. */
dt_status dt_check_accumulator(const dt_accumulator *model, dt_error *error);

#endif
