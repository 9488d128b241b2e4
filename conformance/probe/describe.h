/* A probe's result in words, and as the settings of a profile. */
#ifndef DTCHECK_DESCRIBE_H
#define DTCHECK_DESCRIBE_H

#include "accumulation.h"
#include "probe.h"

/* Whether the running sum has fewer bits than f32, or than f64 where the result is f64. */
bool keeps_few_bits(const probe_result *result);

/* Whether a profile can declare the model, and has reason to: it fits all results, or it fits most
 * and keeps few bits. */
bool is_declarable(const probe_result *result);

/* The caller owns the result. */
accumulation describe_result(const probe_result *result);

#endif
