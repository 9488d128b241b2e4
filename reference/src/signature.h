/* What each form of operation asks of its operands, and the outputs that follow from them. */
#ifndef DTCHECK_SIGNATURE_H
#define DTCHECK_SIGNATURE_H

#include "outline.h"

/* What must hold before anything else of a call is read. */
dt_status dt_check_size_and_op(const dt_call *call, dt_error *error);

/* Checks the parameters and the dtypes and shapes of the inputs, and outlines each output. Reads no
 * data. */
dt_status dt_outline_outputs(const dt_call *call, dt_outline *outputs, dt_error *error);

#endif
