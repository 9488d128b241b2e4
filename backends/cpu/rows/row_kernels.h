/* What the kernels of the operations on rows work on. A row is the elements along the axis. */
#ifndef DTCHECK_CPU_ROW_KERNELS_H
#define DTCHECK_CPU_ROW_KERNELS_H

#include <stdbool.h>
#include <stdint.h>

/* Dense lines of whole granules, `pitch` bytes apart. */
typedef struct cpu_lines {
    char *data;
    int64_t pitch;
} cpu_lines;

#define CPU_LINE_OF(type, lines, index) ((type *)((lines).data + (index) * (lines).pitch))

/* One pass over `length` elements of each of `rows` rows. A line holds the elements of one row, or
 * with `across` one element of each row. The other arrays have an element for each row, and with
 * `across` are padded to whole granules. */
typedef struct cpu_pass {
    cpu_lines in, out, weight, bias;
    int64_t rows, length;
    bool across;
    const double *scale, *center, *factor;
    void *totals; /* f64; u64 in a scan of integers; i64 keys in a search */

    /* Of a search. */
    int64_t *indices;
    int64_t begin; /* the index of the first element */
    bool wants_least;
} cpu_pass;

typedef void (*cpu_row_kernel)(const cpu_pass *pass);

/* The passes over floats, in f32 or for f64 in f64. A weight is exp(x - center) times
 * CPU_WEIGHT_UNIT, for x <= center. A deviation is x * scale - center. */
typedef enum cpu_pass_kind {
    CPU_FIND_LARGEST, /* total = max(total, x); it may pass over NaN */
    CPU_SUM_SCALED,   /* total += x * scale */
    CPU_SUM_SQUARES,  /* total += deviation^2 */
    CPU_SUM_WEIGHTS,  /* total += weight; any `out` gets the weights, as f32 or f64 */
    CPU_RESCALE,      /* out = in * factor, where `in` is such weights */
    CPU_SOFTMAX,      /* out = weight * factor */
    CPU_LOG_SOFTMAX,  /* out = (x - center) - factor */
    CPU_NORMALIZE,    /* out = deviation * factor * weight[i], plus any bias[i]; never across */
    CPU_PASS_KINDS
} cpu_pass_kind;

/* Large, so that a weight is normal wherever its share of a softmax is not zero. */
enum { CPU_WEIGHT_EXPONENT = 60 };
#define CPU_WEIGHT_UNIT ((double)((int64_t)1 << CPU_WEIGHT_EXPONENT))

#endif
