/* Judging results of a function one by one, and keeping in constant memory what a verdict needs. */
#ifndef DTCHECK_TALLY_H
#define DTCHECK_TALLY_H

#include "call_list.h"
#include "error_stats.h"

/* One result, with its operands. All are bits of the tally's dtypes. */
typedef struct point {
    uint64_t inputs[2];
    uint64_t result;
    int64_t weight; /* how many results it stands for, itself included */
} point;

/* What the judge made of one. */
typedef struct judgement {
    bool passes, is_measured, is_correctly_rounded, is_not_finite;
    double ulps, bound_used; /* 0 unless it is measured */
} judgement;

enum { SAMPLE_SIZE = 2048 };

/* One point for every `stride` of weight. The stride doubles when it is full. */
typedef struct even_sample {
    point items[SAMPLE_SIZE];
    int count;
    int64_t stride, due;
} even_sample;

/* By the first operand. */
typedef struct wrong_bin {
    int64_t checked, wrong;
    point lowest, highest; /* of the wrong ones */
} wrong_bin;

enum { NAN_BIN = ERROR_BINS };

typedef struct tally {
    dt_op op;
    dt_dtype dtype, result_dtype;
    rule_config config;
    int64_t checked, wrong;
    error_stats errors;
    even_sample right_sample, wrong_sample;
    point worst[2];       /* in ulps, and over the bound; their weight is 0 until there is one */
    point kept_subnormal; /* a right result, which shows that the backend does not flush them all */
    wrong_bin bins[ERROR_BINS + 1];
} tally;

/* The caller frees it. */
tally *new_tally(dt_op op, dt_dtype dtype, const rule_config *config);

/* Judges each point with values_pass and measure_errors, and counts it by its weight. `judged` may
 * be NULL. */
void judge_points(tally *totals, const point *points, int count, judgement *judged);

/* Adds a call that has run, with a few thousand of the points: an even sample of the right and of
 * the wrong ones, the worst, and the ends of each bin's wrong ones. It adds none if it has none. */
void add_sample_call(const tally *totals, call_list *list);

/* A sentence on where the inputs of the wrong results lie. The caller frees it. */
char *describe_wrong_inputs(const tally *totals);

#endif
