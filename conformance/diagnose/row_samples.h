/* The rows of a case of softmax, var, a norm or their kin, as numbers, with their results. */
#ifndef DTCHECK_ROW_SAMPLES_H
#define DTCHECK_ROW_SAMPLES_H

#include "method_faults.h"

typedef struct row_result {
    double exact, actual, bound;
    int64_t place;
} row_result;

typedef struct row_sample {
    int64_t length;
    double *x, *weight, *bias; /* weights of 1 and biases of 0 where the operation has none */
    double epsilon;
    int64_t count; /* of results: 1, or `length` */
    row_result *results;
    double greatest;
    long double mean, variance; /* a mean of 0 in `rms_norm`, which subtracts none */
    bool has_mask;              /* some input is -inf */
} row_sample;

/* The rows that are not open and have no NaN, and what is known of their results. */
typedef struct row_search {
    dt_op op;
    dt_dtype dtype;
    row_sample *rows;
    size_t count;
    method_faults *faults;
} row_search;

row_search collect_rows(const call_list *list, const rule_config *config, method_faults *faults);
void row_search_free(row_search *search);

/* UNNAMED if a result of the row is. Otherwise the fault of one, or NO_MISMATCH. */
method_fault fault_of_row(const row_search *search, const row_sample *row);

void name_row(const row_search *search, const row_sample *row, method_fault fault);

/* Whether it is softmax, log_softmax or logsumexp. The others take a mean of squares. */
static inline bool takes_exp(dt_op op) {
    return op == DT_OP_SOFTMAX || op == DT_OP_LOG_SOFTMAX || op == DT_OP_LOGSUMEXP;
}

#define EACH_ROW(row, search)                                                                      \
    for (const row_sample *(row) = (search)->rows; (row) < (search)->rows + (search)->count;       \
         (row)++)

#endif
