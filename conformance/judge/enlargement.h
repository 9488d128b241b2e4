/* A large product that is made of the rows and columns of a small one. Each of its results is the
 * same sum as one of the small product's, so the small one holds all that is expected. */
#ifndef DTCHECK_ENLARGEMENT_H
#define DTCHECK_ENLARGEMENT_H

#include "test_call.h"

/* What has been worked out for one result of the small product. */
typedef struct source_result {
    uint64_t actual[2]; /* the last that differed from the expected value */
    int64_t terms;      /* of the sum for which that was judged; 0 if none was */
    bool is_allowed;
    bool has_input_classes;
    bool has_sum;
    unsigned input_classes;
    double sum;
} source_result;

/* A small product, and what all its enlargements have found under the latest config. */
typedef struct source_product {
    test_call call; /* is never run, and owns only its `recomputed` */
    rule_config config;
    const void *expected;
    source_result *results;
} source_product;

/* It owns its arrays. A line is a row of `a` or a column of `b`. */
typedef struct enlargement {
    source_product *source;
    product_size size;
    int32_t *lines[2];           /* for `a` and `b`: the source of each line of each matrix */
    void *inputs[DT_MAX_INPUTS]; /* of the large call; NULL for one that it borrows */
    void *row;                   /* room for one row of the output, in any dtype */
} enlargement;

/* These take NULL too. */
void source_product_free(source_product *source);
void enlargement_free(enlargement *made);

/* The sources of the rows (side 0) or columns (side 1) of one matrix of the output. */
const int32_t *lines_of_matrix(const enlargement *made, int side, int64_t matrix);

/* The element of the small product that is the same sum. It has no actual value. */
element_ref source_element(element_ref at);

/* As expected_under, for the source, in the result dtype of the large call. */
const void *expected_of_source(const test_call *call, const rule_config *config);

/* Copies element `places[i]` of `from` to element `i` of `to`, for each i below `count`. */
void gather_line(void *to, const void *from, const int32_t *places, int64_t count, int size);

/* Gives one row of the large output, counted through all its matrices, from a small output. */
void gather_output_row(const test_call *call, int64_t row, const void *small, void *to);

/* As difference_is_allowed, under the config that expected_of_source last had. The answer is kept
 * for equal results of the same sum. */
bool enlarged_difference_is_allowed(element_ref at, const void *expected);

#endif
