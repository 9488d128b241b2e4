/* The kernels of the operations on rows. A row is the elements along the axis. */
#ifndef DTCHECK_CPU_ROW_KERNELS_H
#define DTCHECK_CPU_ROW_KERNELS_H

#include "kernels.h"

/* Dense lines of any length, `pitch` bytes apart. */
typedef struct cpu_lines {
    char *data;
    int64_t pitch;
} cpu_lines;

/* The most lines of a pass across rows. A signed byte can count them, and 32 bits hold their sum.
 * A pass along rows takes at most CPU_LONGEST_BLOCK elements of each. */
enum { CPU_MOST_LINES = 128 };

/* One pass over `length` elements of each of `rows` rows. A line holds the elements of one row, or
 * in a pass across rows one element of each. The other arrays have an element for each row, and
 * room for a granule more, which a kernel may read and write back. */
typedef struct cpu_pass {
    cpu_lines in, out, weight, bias;
    int64_t rows, length;
    int64_t ahead;            /* the bytes from an element to one that is worth fetching, or 0 */
    const cpu_format *format; /* of `in` */
    bool is_first;            /* the totals are yet to be set */
    bool wants_least;         /* of the extremes */
    bool in_pairs;            /* a row of a sum has two totals: of the real and imaginary parts */
    bool in_f32;              /* the totals of this only pass across rows stay as its f32 lanes */
    void *totals;
    double *scale, *center, *factor; /* if they are NULL, the scale is 1 and the center 0 */

    /* Of a search. */
    int64_t *indices;
    int64_t begin; /* the index of the first element */
} cpu_pass;

typedef void (*cpu_row_kernel)(const cpu_pass *pass);

/* Totals are f64, or u64 for integers, except where they are elements.
 *
 * From CPU_FIND_LARGEST on, passes take floats and compute in f32, or for f64 in f64. A weight is
 * exp(x - center) times CPU_WEIGHT_UNIT, for x <= center. A deviation is x * scale - center. */
typedef enum cpu_pass_kind {
    CPU_SUM,
    CPU_PRODUCT,
    CPU_F32_PRODUCT, /* in f32 lanes; where one leaves the range of f32, as CPU_PRODUCT */
    CPU_EXTREME,     /* the total is the greatest or least element, or a NaN */
    CPU_GREATEST,    /* it, for i64, f32 and f64 along rows, where a constant direction pays */
    CPU_LEAST,
    CPU_SEARCH,       /* the index of the first of those; along rows, the total is that element */
    CPU_SCAN,         /* total += x; out = total, in 64 bits or rounded to the float dtype */
    CPU_FIND_LARGEST, /* total = max(total, x, the least finite number); it may pass over NaN */
    CPU_SUM_SCALED,   /* total += x * scale */
    CPU_SUM_SQUARES,  /* total += deviation^2 */
    CPU_SUM_WEIGHTS,  /* total += weight; any `out` gets the weights, as f32 or f64 */
    CPU_RESCALE,      /* out = in * factor, where `in` is such weights */
    CPU_SOFTMAX,      /* out = weight * factor */
    CPU_LOG_SOFTMAX,  /* out = (x - center) - factor */
    CPU_NORMALIZE,    /* out = deviation * factor * weight[i], plus any bias[i] */
    CPU_PASS_KINDS
} cpu_pass_kind;

/* Large, so that a weight is normal wherever its share of a softmax is not zero. */
enum { CPU_WEIGHT_EXPONENT = 60 };
#define CPU_WEIGHT_UNIT ((double)((int64_t)1 << CPU_WEIGHT_EXPONENT))

/* Below these, the squares of a row may have underflowed. Around a mean that is not small, every
 * deviation but zero has a normal square. */
typedef struct cpu_tiny {
    double mean_square, mean;
} cpu_tiny;

typedef struct cpu_row_kernels {
    /* By dtype, kind, and whether it goes across rows. NULL where x must be cast first. */
    cpu_row_kernel pass[DT_DTYPE_END][CPU_PASS_KINDS][2];

    /* The work between passes, on a value for each row. */
    void (*divide)(double *values, int64_t rows, double divisor);
    void (*invert)(double *values, int64_t rows);
    void (*invert_roots)(double *values, int64_t rows, double epsilon);
    void (*take_logarithms[2])(double *sums, int64_t rows); /* of weights; in f32, and in f64 */
    /* The same in f64, plus the centers. Returns whether one of those is +inf. */
    bool (*add_logarithms)(double *sums, const double *centers, int64_t rows);
    /* Whether a mean square is not finite, or is tiny with its mean, if it has one. */
    bool (*any_out_of_range)(const double *mean_squares, const double *means, int64_t rows,
                             cpu_tiny tiny);
} cpu_row_kernels;

extern cpu_row_kernels cpu_for_rows;

/* Each file's function, which puts its kernels in the table. The first calls the others. */
void CPU_PER_ISA(cpu_fill_rows)(void);
void CPU_PER_ISA(cpu_fill_row_sums)(void);
void CPU_PER_ISA(cpu_fill_row_extremes)(void);
void CPU_PER_ISA(cpu_fill_row_scans)(void);
void CPU_PER_ISA(cpu_fill_rows_f32)(void);

#endif
