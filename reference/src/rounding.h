/* Between the codes of a float format and exact values. Every float result is made by dt_round. */
#ifndef DTCHECK_ROUNDING_H
#define DTCHECK_ROUNDING_H

#include "exact.h"

#include <dtcheck/describe.h>
#include <dtcheck/rules.h>

/* A rounding direction. Dropped bits are moved to the top of a word, where DT_TOP_BIT is a tie, and
 * the magnitude goes up when they exceed the threshold for its sign. */
typedef struct dt_direction {
    uint64_t threshold[2];
    uint64_t ties_to_even; /* 1 lowers the threshold of an odd value, so that its tie goes up */
} dt_direction;

/* `rounding` is a value of that rule. */
static inline const dt_direction *dt_direction_of(int rounding) {
    static const dt_direction directions[] = {
        [DT_NEAREST_EVEN] = {{DT_TOP_BIT, DT_TOP_BIT}, 1},
        [DT_TOWARD_ZERO] = {{UINT64_MAX, UINT64_MAX}, 0},
        [DT_TIES_AWAY] = {{DT_TOP_BIT - 1, DT_TOP_BIT - 1}, 0},
        [DT_ROUND_UP] = {{0, UINT64_MAX}, 0},
        [DT_ROUND_DOWN] = {{UINT64_MAX, 0}, 0},
        [DT_TIES_TOWARD_ZERO] = {{DT_TOP_BIT, DT_TOP_BIT}, 0},
        /* There is no generator here, so it gives the likelier neighbour. */
        [DT_ROUND_STOCHASTIC] = {{DT_TOP_BIT, DT_TOP_BIT}, 1},
    };
    return &directions[rounding];
}

/* The magnitude of a finite value, rounded to lose the `dropped` low bits, of which there is at
 * least one, and added to `base`. It is the sum that a tie makes even. */
static inline uint64_t dt_drop_bits_onto(uint64_t base, dt_exact value, int dropped,
                                         const dt_direction *direction) {
    /* With more than 64 dropped, all that counts is that the value is under half, and not zero. */
    uint64_t bits = dt_pick(dropped > 64, 1, value.significand);
    uint64_t count = dt_pick(dropped > 64, 64, dropped);
    uint64_t kept = base + (bits >> (count - 1) >> 1);
    uint64_t rest = bits << (64 - count);
    return kept + (rest > direction->threshold[value.negative] - (kept & direction->ties_to_even));
}

static inline uint64_t dt_drop_bits(dt_exact value, int dropped, const dt_direction *direction) {
    return dt_drop_bits_onto(0, value, dropped, direction);
}

/* To a whole number, keeping the sign of a zero. */
static inline dt_exact dt_round_to_whole(dt_exact value, int rounding) {
    if (value.kind != DT_EXACT_FINITE || value.exponent >= 63) {
        return value;
    }
    uint64_t whole = dt_drop_bits(value, 63 - value.exponent, dt_direction_of(rounding));
    return dt_exact_of(value.negative, whole, 0);
}

/* A row of the dtype table and the rules, worked out once for a call. Codes here have no sign. */
typedef struct dt_codec {
    int mantissa_bits;
    int min_exponent; /* of a normal value */
    bool has_zero;
    bool has_inf;  /* in the code after the largest */
    bool lone_nan; /* in the code of -0 */
    bool signed_zero;
    uint64_t magnitude_mask;
    uint64_t negative;      /* what a negative value is written as, in a format with no sign */
    uint64_t sign;          /* the sign bit; 0 in a format without one */
    uint64_t largest;       /* the largest finite code */
    uint64_t nan;           /* what NaN is written as */
    uint64_t infinite;      /* what inf is written as */
    uint64_t overflow[2];   /* what a finite value past the range is written as, by sign */
    uint64_t least_read;    /* smaller codes are read as zero */
    uint64_t least_written; /* smaller codes are written as zero */
    dt_direction direction;
} dt_codec;

/* The reference's rules. */
extern const dt_rules dt_plain_rules;

/* How `cast` reads and writes a float dtype, or the parts of a complex one. With `saturate`, how
 * `saturate_cast` does. */
dt_codec dt_codec_of(dt_dtype dtype, const dt_rules *rules, bool saturate);

/* The same for a result that needs no rounding, on which `f8_overflow` does not act. */
dt_codec dt_codec_unrounded(dt_dtype dtype, const dt_rules *rules);

/* Applies `f4_zero` to the codec of a dtype. Only casts and quantization follow that rule. */
static inline void dt_codec_follow_f4_zero(dt_codec *codec, dt_dtype dtype, const dt_rules *rules) {
    if (dt_builtin_twin(dtype) == DT_F4E2M1) {
        codec->signed_zero = rules->value[DT_RULE_F4_ZERO] == DT_F4_ZERO_SIGNED;
    }
}

/* What steps toward a float result are worked in: f32, unless that lacks some of its values. */
dt_dtype dt_step_dtype(dt_dtype dtype);

/* Whether the rules have a wider dtype to work a float in. */
static inline bool dt_is_narrow(dt_dtype dtype) {
    return dt_format_of(dtype)->bits < 32;
}

/* Under the reference's rules. */
static inline dt_codec dt_codec_plain(dt_dtype dtype) {
    return dt_codec_of(dtype, &dt_plain_rules, false);
}

static inline dt_exact dt_decode(uint64_t code, const dt_codec *from) {
    bool negative = (code & from->sign) != 0;
    uint64_t magnitude = code & from->magnitude_mask;
    if (magnitude > from->largest) {
        bool inf = from->has_inf && magnitude == from->largest + 1;
        return inf ? dt_exact_inf(negative) : dt_exact_nan();
    }
    if (!from->has_zero) {
        return dt_exact_of(false, 1, (int)magnitude + from->min_exponent);
    }
    if (magnitude < from->least_read) {
        return from->lone_nan && negative && !magnitude
                   ? dt_exact_nan()
                   : dt_exact_zero(negative && (from->signed_zero || magnitude));
    }
    /* Taking all but one from a normal exponent field leaves the leading one in its place. A
     * subnormal has the exponent of field 1, and no leading one. */
    uint64_t field = magnitude >> from->mantissa_bits;
    uint64_t steps = field - (field != 0);
    return dt_exact_of(negative, magnitude - (steps << from->mantissa_bits),
                       from->min_exponent + (int)steps - from->mantissa_bits);
}

/* Whether the sign bit is set, in a NaN too; but the NaN of a `fnuz` format has no sign. */
static inline bool dt_code_is_negative(uint64_t code, const dt_codec *from) {
    return (code & from->sign) && (from->signed_zero || code != from->nan);
}

/* The code of a finite magnitude, as if the exponent field had no top. */
static inline uint64_t dt_round_magnitude(dt_exact value, const dt_codec *to) {
    /* No format has 2^11 exponents, and the cap keeps the shifted field within the word. */
    int steps = value.exponent - to->min_exponent;
    int short_of_normal = (int)dt_pick(steps < 0, -steps, 0);
    uint64_t field = steps > 2048 ? 2048 : steps + short_of_normal;
    /* The leading one adds the last 1 to the field, and a carry out of the mantissa one more. */
    return dt_drop_bits_onto(field << to->mantissa_bits, value,
                             63 - to->mantissa_bits + short_of_normal, &to->direction);
}

/* dt_round, for a format with no sign. */
uint64_t dt_round_unsigned(dt_exact value, const dt_codec *to);

static inline uint64_t dt_round(dt_exact value, const dt_codec *to) {
    if (!to->sign) {
        return dt_round_unsigned(value, to);
    }
    uint64_t code = 0;
    if (value.kind == DT_EXACT_FINITE) {
        code = dt_round_magnitude(value, to);
        code = dt_pick(code < to->least_written, 0, code);
        code = dt_pick(code > to->largest, to->overflow[value.negative], code);
    } else if (value.kind == DT_EXACT_INF) {
        code = to->infinite;
    } else if (value.kind == DT_EXACT_NAN) {
        return to->nan;
    }
    bool negative = value.negative & (to->signed_zero | (code != 0));
    return code | dt_pick(negative, to->sign, 0);
}

/* The value that is left after rounding: one step of a calculation in that format. */
dt_exact dt_rounded(dt_exact value, const dt_codec *to);

/* To the nearest double, and back. */
double dt_exact_to_double(dt_exact value, const dt_codec *f64);
dt_exact dt_exact_of_double(double value, const dt_codec *f64);

#endif
