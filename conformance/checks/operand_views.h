/* Giving each operand of a call each kind of view. */
#ifndef DTCHECK_OPERAND_VIEWS_H
#define DTCHECK_OPERAND_VIEWS_H

#include "layout_calls.h"

/* For each operand, kind of view and call_path, adds the largest small call of `sources` that can
 * have that view. The sources are dense, and have not run. */
void add_operand_views(call_list *list, call_range sources);

#endif
