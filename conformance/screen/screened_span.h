/* Choosing the results of a span that the judge sees, and what each of them stands for. */
#ifndef DTCHECK_SCREENED_SPAN_H
#define DTCHECK_SCREENED_SPAN_H

#include "result_classes.h"
#include "tally.h"

enum { BATCH = 256 };

typedef struct screened_span {
    tally *totals;
    span inputs;
    const float *results;
    exact_result ends[2]; /* at the first input and the last */
    result_class classes[LONGEST_SPAN];
    point batch[BATCH]; /* waiting for the judge, also from earlier spans */
    int batched;
} screened_span;

/* Each of these three counts every result once, at the latest when judge_batch is next called. */
void judge_each(screened_span *part, int first, int end);

/* For a span whose inner results are judged as its ends are, provided that those agree. */
void judge_by_ends(screened_span *part);

/* By `classes`, which it changes. The `usual` ones hold no wrong results. */
void judge_classes(screened_span *part, result_class present, result_class usual);

void judge_batch(screened_span *part);

#endif
