/* The rule values that a backend is judged by, and which rules can change a call's result. */
#ifndef DTCHECK_RULE_CONFIG_H
#define DTCHECK_RULE_CONFIG_H

#include "declared_accuracy.h"

#include <dtcheck/accumulator.h>

/* Bit N is rule N. */
typedef uint64_t rule_set;

static inline rule_set rule_bit(dt_rule rule) {
    return UINT64_C(1) << rule;
}

/* All zeros is the specification alone. A declared rule is pinned, even where it would be a choice
 * or open. */
typedef struct rule_config {
    dt_rules rules;
    rule_set declared;
    rule_set optional; /* declared, but a call may follow the reference's value instead */
    declared_accuracy accuracy;
} rule_config;

static inline rule_config with_rule(rule_config config, dt_rule rule, int value) {
    config.rules.value[rule] = (uint8_t)value;
    config.declared |= rule_bit(rule);
    config.optional &= ~rule_bit(rule);
    return config;
}

/* Whether a search may try the value as a cause. Any error of an ulp fits `rounding=stochastic`, so
 * only a test of the backend's generator names that. */
static inline bool is_searched(dt_rule rule, int value) {
    return rule != DT_RULE_ROUNDING || value != DT_ROUND_STOCHASTIC;
}

/* The same with the value that `from` has, which may be a custom accumulator. */
rule_config with_rule_of(rule_config config, dt_rule rule, const dt_rules *from);

/* The rules whose answer is DT_PINNED, DT_CHOICE or DT_OPEN. */
rule_set rules_that_are(int answer);

/* Whether a value of `rounding` gives a nearest number, whatever it does with ties. */
static inline bool rounds_to_nearest(int rounding) {
    return rounding == DT_NEAREST_EVEN || rounding == DT_TIES_AWAY ||
           rounding == DT_TIES_TOWARD_ZERO;
}

/* Whether it is a binary elementwise call on tensors of two dtypes. */
bool mixes_tensors(const dt_call *call);

/* Whether it is `quantize` or `quantize_blocked` to f4e2m1, where a quotient of -0 may give either
 * zero. */
bool quantizes_to_f4(const dt_call *call);

/* Those of the operation's row, and those that come with the operands. It may name too many, which
 * only costs time. */
rule_set rules_of_call(const dt_call *call);

#endif
