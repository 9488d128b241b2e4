/* The products of a `huge` case that are enlarged from a small one of its `values` case. */
#ifndef DTCHECK_HUGE_PRODUCTS_H
#define DTCHECK_HUGE_PRODUCTS_H

#include "catalog.h"
#include "checks.h"

/* Fills an outcome, whose id is set, for one product. The small one runs first. */
void check_huge_product(check_context *context, const call_list *values, huge_product which,
                        outcome *result);

#endif
