/* One column of the activations of a `block_matmul`, as a kernel may have prepared it. */
#ifndef DTCHECK_BLOCK_ACTIVATIONS_H
#define DTCHECK_BLOCK_ACTIVATIONS_H

#include "rule_config.h"

enum { SUM_SPAN = 32, MOST_SCHEMES = 4 };

/* One of the variants that a value of `block_activations` stands for. */
typedef struct activation_scheme {
    int span; /* of the activations that share a scale; 0 if they are not quantized */
    bool has_f16_scale;
    enum { NO_SUM, SUM_OF_CODES, SUM_OF_INPUTS } sum; /* kept in f16, for the weights' constant */
} activation_scheme;

/* Fills `schemes` and counts them. The first is the reference's. */
int schemes_of_choice(int block_activations, activation_scheme schemes[MOST_SCHEMES]);

/* Every implementation of the scheme has a number within `doubt` of `value`. */
typedef struct estimate {
    double value, doubt;
} estimate;

typedef struct activation_column {
    estimate *items;  /* the caller's, with room for the column */
    estimate *shifts; /* likewise; what the sum of each SUM_SPAN items has beyond their total */
    bool has_nan;
    bool overflows; /* an activation, a scale or a sum is inf */
    double count;   /* of the items that may not be zero */
    double total;   /* of their magnitudes */
    double unit;    /* every item is a multiple of it; 0 unless all are exactly the inputs */
} activation_column;

/* The call has dense inputs. They are first rounded to `narrowed`, unless that is DT_NO_DTYPE. */
void read_activation_column(const dt_call *call, int64_t column, activation_scheme scheme,
                            dt_dtype narrowed, const dt_rules *rules, activation_column *found);

#endif
