/* Finding the input elements that an output element comes from. */
#ifndef DTCHECK_OPERANDS_H
#define DTCHECK_OPERANDS_H

#include "element.h"
#include "test_call.h"

/* Whether a whole row of the input goes into each element of the output. */
bool has_many_terms(dt_op op);

/* Whether each element of the input gives one of the output, which depends on others of its row. */
bool keeps_rows(dt_op op);

/* Whether the terms of one element of a `scaled_matmul` have several scales. */
bool scales_vary_along_k(const dt_call *call);

/* The index of an element's scale or zero point, in a call that has an axis. */
int64_t scale_index(element_ref at);

/* The element of one input that an output element comes from; NULL where no single one is. */
const void *input_of(element_ref at, int input);

/* All the elements of one input that go into an output element. */
typedef struct terms {
    const void *first;
    dt_dtype dtype;
    int64_t count;
    int64_t stride;
    const void *scales; /* of an operand of `scaled_matmul`; else NULL */
    dt_dtype scale_dtype;
    int64_t scale_stride;
    int64_t scale_span; /* the count of terms that share one */
} terms;

/* An operation that keeps rows has one here: the element in the same place. */
terms terms_of(element_ref at, int input);

/* The rest are for a reduction, or an operation that keeps rows. */

/* The whole row of the first input that an output element comes from. */
terms row_of(element_ref at);

/* How many output elements a row gives, and which of them this one is. */
int64_t results_per_row(const test_call *call);
int64_t place_in_row(element_ref at);

/* The output element that lies `steps` further along the row. */
element_ref result_in_row(element_ref at, int64_t steps);

static inline const void *term_at(const terms *all, int64_t index) {
    return element_at(all->first, all->dtype, index * all->stride);
}

static inline double term_scale(const terms *all, int64_t index) {
    if (!all->scales) {
        return 1;
    }
    int64_t place = index / all->scale_span * all->scale_stride;
    return part_value(all->scale_dtype, element_at(all->scales, all->scale_dtype, place), 0);
}

/* The real (0) or imaginary (1) part of an element, times its scale, which is exact. */
static inline double term_value(const terms *all, int64_t index, int part) {
    return part_value(all->dtype, term_at(all, index), part) * term_scale(all, index);
}

#endif
