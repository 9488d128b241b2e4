/* Finding a wrong formula that gives the results of an operation on rows. */
#ifndef DTCHECK_ROW_FORMULAS_H
#define DTCHECK_ROW_FORMULAS_H

#include "row_samples.h"

/* Names the rows of the formula that most of them follow. Returns whether there was one. */
bool find_wrong_formula(const row_search *search);

#endif
