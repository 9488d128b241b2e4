/* The loops have no branch, so that they are vectorised. */
#include "result_classes.h"

#include "rule_config.h"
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
    int64_t kind;
    double sizes[ERROR_SCALES];
} classed;

/* The limits as numbers alone, since a test of a flag would be a branch. -1 turns a test off. */
typedef struct thresholds {
    double least_ulps, most_ulps, abs_error, further_ulps;
    double up, outward;    /* the direction of the rounding: 1, -1 or 0 */
    double either_way;     /* 1 where both neighbours follow it */
    double pinned_ulps;    /* a bound up to this allows only what that rounding gives */
    double whole_margin;   /* around an error of 0 or 1, where that rounding turns */
    double power_margin;   /* around a power of two, where the ulp changes */
    double flushed_result; /* the largest magnitude that flushing concerns */
    int64_t not_finite;    /* the class of such a result */
} thresholds;

static thresholds thresholds_of(const span_limits *limits) {
    int rounding = limits->rounding;
    bool directed = !rounds_to_nearest(rounding);
    return (thresholds){.least_ulps = limits->least_ulps,
                        .most_ulps = limits->most_ulps,
                        .abs_error = limits->abs_error,
                        .further_ulps = limits->further_ulps,
                        .up = (rounding == DT_ROUND_UP) - (rounding == DT_ROUND_DOWN),
                        .outward = -(rounding == DT_TOWARD_ZERO),
                        .either_way = rounding == DT_ROUND_STOCHASTIC,
                        .pinned_ulps = directed ? CORRECTLY_ROUNDED : -1,
                        .whole_margin = directed ? ULP_MARGIN : -1,
                        .power_margin = limits->has_one_ulp ? -1 : ULP_MARGIN,
                        .flushed_result = limits->subnormals ? FLT_MIN : -1,
                        .not_finite = limits->may_overflow ? CLASS_CLOSE_CALL : CLASS_NOT_FINITE};
}

INLINE double smaller(double a, double b) {
    return a < b ? a : b;
}

/* All ones or all zeros. */
typedef int64_t mask;

INLINE mask when(bool condition) {
    return -(int64_t)condition;
}

INLINE int64_t pick(mask condition, int64_t then, int64_t otherwise) {
    return (then & condition) | (otherwise & ~condition);
}

INLINE double unless_pinned(const thresholds *at, double bound, double further) {
    return double_of(pick(when(bound <= at->pinned_ulps), bits_of(-1), bits_of(bound + further)));
}

/* Whether the result is the neighbour of the value on the side that the rounding asks for. Both
 * are in ulps, in which a neighbour is a whole number. */
INLINE mask follows_rounding(const thresholds *at, double value, double result) {
    double beyond = (result - value) * (at->up + at->outward * copysign(1, value)) +
                    at->either_way * fabs(result - value);
    return when(beyond > 0) & when(beyond < 1) &
           when(fabs(result) + 0x1p52 - 0x1p52 == fabs(result));
}

INLINE classed class_of(const thresholds *at, double value, double result) {
    const double scale = ulps_per_unit(value), error = fabs(result - value) * scale;
    const double size = fabs(value) * scale, bound = larger(at->least_ulps, at->abs_error * scale);
    const double low = unless_pinned(at, bound, 0) - ULP_MARGIN;
    const double high =
        unless_pinned(at, larger(at->most_ulps, at->abs_error * scale), at->further_ulps) +
        larger(at->flushed_result, 0) * scale + ULP_MARGIN;
    const mask other_sign = when((bits_of(result) ^ bits_of(value)) < 0),
               nearest = when(error < 0.5);
    const mask within =
        (follows_rounding(at, value * scale, result * scale) & ~other_sign) | when(error < low);
    const mask is_small = when(fabs(result) <= at->flushed_result), flushed = is_small & within;

    mask close = when(fabs(error - 0.5) <= ULP_MARGIN) | (~within & when(error <= high));
    close |= when(smaller(fabs(size - 0x1p23), 0x1p24 - size) <= at->power_margin);
    close |= when(error >= low) & when(smaller(error, fabs(error - 1)) <= at->whole_margin);
    close |= is_small & when(result != 0) & when(error <= high + 2);

    int64_t kind = pick(nearest, pick(within, CLASS_NEAREST, CLASS_NEAREST_BEYOND),
                        pick(within, CLASS_WITHIN, CLASS_BEYOND));
    kind = pick(flushed, CLASS_FLUSHED, kind);
    kind = pick(nearest & other_sign, CLASS_OTHER_ZERO, kind);
    kind = pick(close, CLASS_CLOSE_CALL, kind);
    kind = pick(when(fabs(result) <= FLT_MAX), kind, at->not_finite);
    kind = pick(when(fabs(value) < FLT_MAX), kind, CLASS_CLOSE_CALL);
    double measured = double_of(bits_of(error) & when(kind < CLASS_FLUSHED) & ~flushed);
    return (classed){kind, {measured, measured / bound}};
}

INLINE int class_each_loop(const thresholds *limits, const double *restrict values,
                           const float *restrict results, int count,
                           classed_piece *restrict piece) {
    const thresholds at = *limits;
    for (int i = 0; i < count; i++) {
        classed each = class_of(&at, values[i], results[i]);
        piece->kinds[i] = each.kind;
        piece->errors[IN_ULPS][i] = each.sizes[IN_ULPS];
        piece->errors[OVER_BOUND][i] = each.sizes[OVER_BOUND];
    }
    return count;
}

/* The bits of doubles that are not negative are in the order of their values, and a NaN's last. */
INLINE int64_t greater(int64_t a, int64_t b) {
    return a > b ? a : b;
}

INLINE int64_t lesser(int64_t a, int64_t b) {
    return a < b ? a : b;
}

INLINE piece_summary summarise_loop(const classed_piece *restrict piece, int count,
                                    result_class *restrict classes) {
    int64_t present = 0, in_ulps = 0, over_bound = 0;
    for (int i = 0; i < count; i++) {
        classes[i] = (result_class)piece->kinds[i];
        present |= piece->kinds[i];
        in_ulps = greater(in_ulps, bits_of(piece->errors[IN_ULPS][i]));
        over_bound = greater(over_bound, bits_of(piece->errors[OVER_BOUND][i]));
    }
    return (piece_summary){(result_class)present, {double_of(in_ulps), double_of(over_bound)}};
}

/* Nearly every piece has only normal results that are well within the bound, and no close call. A
 * few extremes show that, in a third of the time. For any other piece no class is present. */
INLINE piece_summary class_if_ordinary_loop(const span_limits *limits,
                                            const double *restrict values,
                                            const float *restrict results, int count,
                                            result_class *restrict classes) {
    const int64_t fraction = (INT64_C(1) << 52) - 1, edge = (int64_t)(APPROXIMATION_ERROR * 0x1p53);
    int64_t largest = 0, from_tie = INT64_MAX, from_power = INT64_MAX, least_result = INT64_MAX;
    for (int i = 0; i < count; i++) {
        double value = values[i], result = results[i];
        double error = fabs((result - value) * ulps_per_unit(value));
        classes[i] = error < 0.5 ? CLASS_NEAREST : CLASS_WITHIN;
        largest = greater(largest, bits_of(error));
        from_tie = lesser(from_tie, bits_of(fabs(error - 0.5)));
        from_power = lesser(from_power, (bits_of(value) + edge) & fraction);
        least_result = lesser(least_result, bits_of(fabs(result)));
    }
    bool is_ordinary = double_of(largest) < limits->least_ulps - ULP_MARGIN &&
                       double_of(from_tie) > ULP_MARGIN && double_of(least_result) > FLT_MIN &&
                       (limits->has_one_ulp || from_power > 2 * edge);
    result_class present = CLASS_NEAREST | (double_of(largest) < 0.5 ? 0 : CLASS_WITHIN);
    return (piece_summary){is_ordinary ? present : 0, {double_of(largest)}};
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

VECTORISED(int, class_each,
           (const thresholds *limits, const double *values, const float *results, int count,
            classed_piece *piece),
           (limits, values, results, count, piece))
VECTORISED(piece_summary, summarise, (const classed_piece *piece, int count, result_class *classes),
           (piece, count, classes))
VECTORISED(piece_summary, class_if_ordinary,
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
    bool pins_rounding = limits->rounding && limits->least_ulps <= CORRECTLY_ROUNDED;
    if (limits->abs_error == 0 && !limits->may_overflow && !pins_rounding) {
        piece_summary summary = class_if_ordinary(limits, values, results, count, classes);
        if (summary.present) {
            return summary;
        }
    }
    classed_piece piece;
    class_in_detail(limits, values, results, count, &piece);
    return summarise(&piece, count, classes);
}

result_class class_by_kind(const float *results, int count, bool errors_matter,
                           result_class *classes) {
    return class_kinds(results, count, errors_matter ? CLASS_CLOSE_CALL : 1 << 4, classes);
}

void class_in_detail(const span_limits *limits, const double *values, const float *results,
                     int count, classed_piece *piece) {
    thresholds at = thresholds_of(limits);
    class_each(&at, values, results, count, piece);
}

bool results_are_equal(const float *results, int count) {
    return word_of(results[0]) == word_of(results[count - 1]) && !differing_bits(results, count);
}

int count_in_class(const result_class *classes, int count, result_class wanted) {
    return count_members(classes, count, wanted);
}
