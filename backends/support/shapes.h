/* The shapes that each form of operation asks of its operands. */
#ifndef DTCHECK_SUPPORT_SHAPES_H
#define DTCHECK_SUPPORT_SHAPES_H

#include "support.h"

/* The call's views must be sound, its axis valid, and its blocks whole. */
bool dt_support_shapes_fit(const dt_call *call);

#endif
