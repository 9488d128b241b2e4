/* What a backend does to operands and results apart from adding them, and so which terms a probe
 * can use. */
#ifndef DTCHECK_OPERAND_TESTS_H
#define DTCHECK_OPERAND_TESTS_H

#include "dot_table.h"

typedef struct operand_traits {
    int subnormals;       /* the value of that rule */
    bool narrow_range;    /* a running sum overflows where the result's dtype does */
    int operand_bits;     /* the fraction bits left of an operand that is cut; 0 if none is */
    bool rounds_operands; /* to nearest, where it cuts them */
} operand_traits;

enum { TF32_FRACTION_BITS = 10 };

static inline bool is_tf32(const operand_traits *traits) {
    return traits->operand_bits == TF32_FRACTION_BITS;
}

/* The exponents of the terms that a probe uses. The result's dtype holds 2^low. */
typedef struct term_range {
    int low, high;
} term_range;

/* Finds `subnormals` and `narrow_range`. Returns false if a call was declined or went wrong. */
bool test_range(const probed_backend *backend, operand_traits *traits);

/* Finds the other two. An accumulator that keeps few bits cuts a lone term too, so a cut counts
 * only if it leaves fewer than `accumulator_bits`. */
bool test_operand_bits(const probed_backend *backend, int accumulator_bits, operand_traits *traits);

term_range usable_terms(const probe_site *site, const operand_traits *traits);

/* The exponents of two factors of 2^exponent. Neither falls as `exponent` rises, and they are
 * normal where they can be. */
void split_exponent(const probe_site *site, int exponent, int factors[2]);

/* The operand that carries the signs of the terms. */
int signed_side(const probe_site *site);

#endif
