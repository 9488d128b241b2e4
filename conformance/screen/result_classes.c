/* The loops have no branch, and join their conditions with & and |, so that they are vectorised. */
#include "result_classes.h"

#include "declared_accuracy.h"
#include "vectorised.h"

#include <dtcheck/rules.h>
#include <float.h>
#include <math.h>

INLINE int64_t bits_of(double value) {
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

INLINE double double_of(int64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

INLINE double larger(double a, double b) {
    return a > b ? a : b;
}

/* 1 / ulp_at(DT_F32, value), by negating the exponent. */
INLINE double ulps_per_unit(double value) {
    const int64_t exponent = bits_of(larger(fabs(value), FLT_MIN)) & bits_of(INFINITY);
    return double_of(bits_of(0x1p23) - exponent + bits_of(1));
}

typedef struct classed {
    int64_t kind; /* as wide as the rest, which spares the loop shuffles */
    double sizes[ERROR_SCALES];
} classed;

/* Whether the result is the neighbour of the value on the side that the rounding asks for. Both
 * are in ulps, in which a neighbour is a whole number. */
INLINE bool follows_rounding(int rounding, double value, double result) {
    double side = (rounding == DT_ROUND_UP) - (rounding == DT_ROUND_DOWN) -
                  (rounding == DT_TOWARD_ZERO) * copysign(1, value);
    double beyond = (result - value) * side;
    return (beyond > 0) & (beyond < 1) & (fabs(result) + 0x1p52 - 0x1p52 == fabs(result));
}

/* `is_plain` is a constant, and says that there is no rule and no absolute error. */
INLINE classed class_of(const span_limits *limits, bool is_plain, double value, double result) {
    const double scale = ulps_per_unit(value), error = fabs(result - value) * scale;
    const double size = fabs(value) * scale, absolute = is_plain ? 0 : limits->abs_error * scale;
    const double bound = is_plain ? limits->least_ulps : larger(limits->least_ulps, absolute);
    double low = bound, high = is_plain ? limits->most_ulps : larger(limits->most_ulps, absolute);
    bool finite = fabs(result) <= FLT_MAX, other_sign = (bits_of(result) ^ bits_of(value)) < 0;
    bool follows = false, flushed = false, close = fabs(error - 0.5) <= ULP_MARGIN;
    if (!is_plain) {
        bool directed = (limits->rounding != DT_NEAREST_EVEN) & (limits->rounding != DT_TIES_AWAY);
        bool flushes = limits->subnormals != DT_KEEP_SUBNORMALS;
        low = directed & (low <= CORRECTLY_ROUNDED) ? -1 : low;
        high = directed & (high <= CORRECTLY_ROUNDED) ? -1 : high + limits->further_ulps;
        high += flushes ? FLT_MIN * scale : 0;
        follows = follows_rounding(limits->rounding, value * scale, result * scale) & !other_sign;
        flushed = flushes & (result == 0);
        close |= directed & (error >= low - ULP_MARGIN) &
                 ((error <= ULP_MARGIN) | (fabs(error - 1) <= ULP_MARGIN));
        close |= flushes & (result != 0) & (fabs(result) <= FLT_MIN) & (error <= high + 1);
    }
    bool within = follows | (error < low - ULP_MARGIN), nearest = error < 0.5;
    close |= !within & !(error > high + ULP_MARGIN);
    /* The value may lie in the next binade, whose ulp is another. */
    close |= (!limits->has_one_ulp) &
             ((fabs(size - 0x1p23) <= ULP_MARGIN) | (size >= 0x1p24 - ULP_MARGIN));

    int64_t kind = within ? CLASS_WITHIN : CLASS_BEYOND;
    kind = nearest ? (is_plain | within ? CLASS_NEAREST : CLASS_NEAREST_BEYOND) : kind;
    kind = flushed & within ? CLASS_FLUSHED : kind;
    kind = nearest & other_sign ? CLASS_OTHER_ZERO : kind;
    kind = close ? CLASS_CLOSE_CALL : kind;
    kind = finite ? kind : (limits->may_overflow ? CLASS_CLOSE_CALL : CLASS_NOT_FINITE);
    kind = fabs(value) < FLT_MAX ? kind : CLASS_CLOSE_CALL;
    double measured = (kind < CLASS_FLUSHED) & !(flushed & within) ? error : 0;
    return (classed){kind, {measured, is_plain ? 0 : measured / bound}};
}

static bool are_plain(const span_limits *limits) {
    return !limits->rounding && !limits->subnormals && limits->abs_error == 0;
}

/* The bits of doubles that are not negative are in the order of their values. */
INLINE piece_summary class_all(span_limits limits, bool is_plain, const double *restrict values,
                               const float *restrict results, int count,
                               result_class *restrict classes) {
    int64_t present = 0, in_ulps = 0, over_bound = 0;
    for (int i = 0; i < count; i++) {
        classed each = class_of(&limits, is_plain, values[i], results[i]);
        int64_t ulps = bits_of(each.sizes[IN_ULPS]), share = bits_of(each.sizes[OVER_BOUND]);
        classes[i] = (result_class)each.kind;
        present |= each.kind;
        in_ulps = ulps > in_ulps ? ulps : in_ulps;
        over_bound = share > over_bound ? share : over_bound;
    }
    return (piece_summary){(result_class)present, {double_of(in_ulps), double_of(over_bound)}};
}

INLINE piece_summary class_piece_loop(const span_limits *limits, const double *values,
                                      const float *results, int count, result_class *classes) {
    return are_plain(limits) ? class_all(*limits, true, values, results, count, classes)
                             : class_all(*limits, false, values, results, count, classes);
}

INLINE result_class class_kinds_loop(const float *restrict results, int count, uint32_t of_finite,
                                     result_class *restrict classes) {
    const uint32_t largest = word_of(FLT_MAX), infinite = word_of(INFINITY);
    uint32_t present = 0;
    for (int i = 0; i < count; i++) {
        uint32_t word = word_of(results[i]), size = word & INT32_MAX;
        uint32_t kind = size == largest ? 1 << 0 : 1 << 2;
        kind = word == size ? kind : kind << 1;
        kind = size < largest ? of_finite : kind;
        kind = size > infinite ? CLASS_NOT_FINITE : kind;
        classes[i] = (result_class)kind;
        present |= kind;
    }
    return (result_class)present;
}

INLINE uint32_t differing_bits_loop(const float *results, int count) {
    uint32_t differing = 0;
    for (int i = 0; i < count; i++) {
        differing |= word_of(results[i]) ^ word_of(results[0]);
    }
    return differing;
}

INLINE int count_members_loop(const result_class *classes, int count, result_class wanted) {
    enum { RUN = 128 }; /* whose count fits a byte */
    int total = 0, i = 0;
    for (; i + RUN <= count; i += RUN) {
        uint8_t in_run = 0;
        for (int k = 0; k < RUN; k++) {
            in_run += classes[i + k] == wanted;
        }
        total += in_run;
    }
    for (; i < count; i++) {
        total += classes[i] == wanted;
    }
    return total;
}

VECTORISED(piece_summary, class_piece,
           (const span_limits *limits, const double *values, const float *results, int count,
            result_class *classes),
           (limits, values, results, count, classes))
VECTORISED(result_class, class_kinds,
           (const float *results, int count, uint32_t of_finite, result_class *classes),
           (results, count, of_finite, classes))
VECTORISED(uint32_t, differing_bits, (const float *results, int count), (results, count))
VECTORISED(int, count_members, (const result_class *classes, int count, result_class wanted),
           (classes, count, wanted))

piece_summary class_results(const span_limits *limits, const double *values, const float *results,
                            int count, result_class *classes) {
    return class_piece(limits, values, results, count, classes);
}

result_class class_by_kind(const float *results, int count, bool errors_matter,
                           result_class *classes) {
    return class_kinds(results, count, errors_matter ? CLASS_CLOSE_CALL : 1 << 4, classes);
}

double screened_error(const span_limits *limits, double value, float result, int scale) {
    return are_plain(limits) ? class_of(limits, true, value, result).sizes[scale]
                             : class_of(limits, false, value, result).sizes[scale];
}

bool results_are_equal(const float *results, int count) {
    return word_of(results[0]) == word_of(results[count - 1]) && !differing_bits(results, count);
}

int count_in_class(const result_class *classes, int count, result_class wanted) {
    return count_members(classes, count, wanted);
}
