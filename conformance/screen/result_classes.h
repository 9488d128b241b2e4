/* Sorting the f32 results of a span into classes, each of which the judge treats alike. No class
 * is a verdict: the judge decides on a member. */
#ifndef DTCHECK_RESULT_CLASSES_H
#define DTCHECK_RESULT_CLASSES_H

#include "approximation.h"

/* Each has a bit of its own, so a set of them fits a byte too. */
typedef uint8_t result_class;
enum {
    CLASS_NEAREST = 1 << 0,
    CLASS_WITHIN = 1 << 1, /* not the nearest, but allowed */
    CLASS_BEYOND = 1 << 2,
    CLASS_NEAREST_BEYOND = 1 << 3, /* where the rules pin another rounding */
    CLASS_OTHER_ZERO = 1 << 4,     /* the nearest, but for its sign */
    CLASS_FLUSHED = 1 << 5,
    CLASS_NOT_FINITE = 1 << 6,
    CLASS_CLOSE_CALL = 1 << 7 /* each of these is judged alone */
};

/* What an approximate value leaves unknown of an error, in ulps. */
#define ULP_MARGIN (APPROXIMATION_ERROR * 0x1p24)

/* What holds for every input of a span. */
typedef struct span_limits {
    double least_ulps, most_ulps; /* the bound lies between these */
    double abs_error;             /* is allowed where it is more */
    double further_ulps;          /* may be allowed, around a value that a rule has moved */
    bool may_overflow;            /* within the bound */
    bool has_one_ulp;             /* every value is known to have the same */
    int rounding, subnormals;     /* the values of these rules */
} span_limits;

/* The two sizes of an error: in ulps, and over the bound. */
enum { IN_ULPS, OVER_BOUND, ERROR_SCALES };

typedef struct piece_summary {
    result_class present;
    double largest[ERROR_SCALES]; /* outside the close calls; the second may be 0 without
                                     `abs_error` */
} piece_summary;

/* Classes `count` results, of PIECE or fewer, by their approximate values. */
piece_summary class_results(const span_limits *limits, const double *values, const float *results,
                            int count, result_class *classes);

/* The same for results of a span where the values are all NaN, or all far past the range. Only the
 * classes' bits differ from one another. Returns those present. */
result_class class_by_kind(const float *results, int count, bool errors_matter,
                           result_class *classes);

typedef struct classed_piece {
    _Alignas(64)
        int64_t kinds[PIECE]; /* the classes, as wide as the rest, which spares a loop shuffles */
    double errors[ERROR_SCALES][PIECE]; /* 0 for those that a summary leaves out */
} classed_piece;

/* What class_results sums up. */
void class_in_detail(const span_limits *limits, const double *values, const float *results,
                     int count, classed_piece *piece);

bool results_are_equal(const float *results, int count);
int count_in_class(const result_class *classes, int count, result_class wanted);

#endif
