/* A large product that is made of the rows and columns of a small one. Each of its results is the
 * same sum as one of the small product's, so the small one holds all that is expected. */
#ifndef DTCHECK_ENLARGEMENT_H
#define DTCHECK_ENLARGEMENT_H

#include "test_call.h"

/* What has been worked out for one result of the small product. */
typedef struct source_result {
    uint64_t actual[2]; /* the last that differed from the expected value, in this comparison */
    bool is_judged, is_allowed;
    bool has_input_classes;
    unsigned input_classes;
} source_result;

/* It owns its arrays, and the `recomputed` of `source`. A line is a row of `a` or a column of `b`.
 */
typedef struct enlargement {
    test_call source; /* borrows its inputs and expectation, and is never run */
    product_size size;
    int32_t *lines[2];           /* for `a` and `b`: the source of each line of each matrix */
    void *inputs[DT_MAX_INPUTS]; /* of the large call; NULL for one that it borrows */
    source_result *results;      /* by element of the source */
    void *row;                   /* room for one row of the output, in any dtype */
} enlargement;

void enlargement_free(enlargement *made);

/* The sources of the rows (side 0) or columns (side 1) of one matrix of the output. */
const int32_t *lines_of_matrix(const enlargement *made, int side, int64_t matrix);

/* The element of the small product that is the same sum. It has no actual value. */
element_ref source_element(element_ref at);

/* The source, with the result dtype that the backend chose for the large call. */
const test_call *source_call(const test_call *call);

/* Copies element `places[i]` of `from` to element `i` of `to`, for each i below `count`. */
void gather_line(void *to, const void *from, const int32_t *places, int64_t count, int size);

/* Gives one row of the large output, counted through all its matrices, from a small output. */
void gather_output_row(const test_call *call, int64_t row, const void *small, void *to);

/* As difference_is_allowed. The answer is kept for equal results of the same sum, until
 * forget_differences, which must come between two configs. */
bool enlarged_difference_is_allowed(element_ref at, const void *expected,
                                    const rule_config *config);
void forget_differences(const test_call *call);

#endif
