/* Naming the faults of a function from the graph of its results. */
#ifndef DTCHECK_FUNCTION_FAULTS_H
#define DTCHECK_FUNCTION_FAULTS_H

#include "function_points.h"

void find_function_faults(const function_points *all, method_faults *faults);

/* Its steps. Each names some of the points that those before it have left UNNAMED. */

/* other_functions.c: the results are those of something else. */
void find_other_function(function_search *search);
void find_narrower_float(function_search *search);

/* range_faults.c: the ends of the range of inputs, or of results. */
void find_missing_overflow(function_search *search);
void find_underflow_of_pairs(function_search *search);
void find_early_overflow(function_search *search);
void find_early_underflow(function_search *search);
void find_early_saturation(function_search *search);

/* accuracy_faults.c: how the size of the error goes with the input. */
void find_poor_period(function_search *search);
void find_cancellation(function_search *search);
void find_rounded_steps(function_search *search);
void find_low_accuracy(function_search *search);

/* These find nothing in a built-in function, or in the user's copy of one. */
void find_overflow_of_any_input(function_search *search);
void find_underflow_of_factor(function_search *search);
void find_rounded_terms(function_search *search);

#endif
