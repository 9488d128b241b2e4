/* Adding up terms as an accumulator model does, with every cut and rounding on the way. */
#ifndef DTCHECK_ACCUMULATOR_SUM_H
#define DTCHECK_ACCUMULATOR_SUM_H

#include "chunk.h"

#include <dtcheck/accumulator.h>

typedef struct dt_factor {
    dt_exact value;
    int exponent; /* as its format stores it, so a subnormal has the least normal one */
} dt_factor;

static inline dt_factor dt_factor_of(dt_exact value, const dt_decoder *format) {
    bool subnormal = format->is_float && value.exponent < format->codec.min_exponent;
    return (dt_factor){value, subnormal ? format->codec.min_exponent : value.exponent};
}

/* Term k is a[k] * b[k], or a[k] alone where `b` is NULL. */
typedef struct dt_terms {
    const dt_factor *a, *b;
    int64_t count;
    const dt_exact *a_scales, *b_scales; /* one for each term; NULL for none */
    int64_t span;                        /* of terms that share both scales; it divides `count` */
    dt_exact addend;
} dt_terms;

typedef struct dt_adder {
    dt_accumulator model;
    bool narrow;      /* the running sum has the result's dtype */
    dt_codec running; /* these two round to nearest */
    dt_codec wide;
} dt_adder;

/* Fails as dt_accumulator_of does. dt_add_up needs a model whose `block` is not 0. */
dt_status dt_adder_start(dt_adder *adder, const dt_call *call, const dt_rules *rules,
                         dt_error *error);

/* The sum before its rounding to the result's dtype. */
dt_exact dt_add_up(const dt_adder *adder, const dt_terms *terms);

#endif
