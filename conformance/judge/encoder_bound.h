/* The limits on a bounded encoder's error, which docs/encoders.md derives. */
#ifndef DTCHECK_ENCODER_BOUND_H
#define DTCHECK_ENCODER_BOUND_H

#include "compare.h"
#include "encoded_block.h"

/* On the error of a block, and of a call of WHOLE_CALL elements or more, over the plain error. */
#define BLOCK_ERROR_LIMIT 2.5
#define CALL_ERROR_LIMIT 1.5
enum { WHOLE_CALL = 2048 };

/* In steps, on the error of an element that is not rounded to a neighbour under its own scales. */
#define STRAY_ERROR_LIMIT 1.25

typedef enum block_flaw {
    NO_FLAW,
    HIGH_BITS_SET,
    SCALE_INVALID,
    BLOCK_TOO_FAR,
    ELEMENT_TOO_FAR, /* by more than any search would clip */
    ELEMENT_STRAYS,  /* a nearer value lies between it and its input */
    CALL_TOO_FAR     /* it is over the limit of a call, as its call is */
} block_flaw;

/* Of an open block, only `block` is set, and `flaw` is NO_FLAW. */
typedef struct judged_block {
    encoded_block block;
    block_flaw flaw;
    double actual[DT_MAX_BLOCK_ELEMENTS], plain[DT_MAX_BLOCK_ELEMENTS];
    double steps[DT_MAX_BLOCK_ELEMENTS];
    double error, plain_error; /* roots of mean squares */
    double ratio;              /* of the two; infinite if the block is not valid */
    int worst;                 /* the element that is past its limit, or most steps off */
} judged_block;

/* The root of the mean square of the differences from the input. */
double error_of_values(const encoded_block *block, const double *values);

/* Judges one block by itself. `plain` is the output of the plain encoder under the rules. */
void judge_block(judged_block *judged, const dt_call *call, int64_t index, expected_values plain,
                 const dt_rules *rules);

typedef struct call_error {
    double ratio;       /* the root of the mean square of those of the blocks without a flaw */
    double worst_ratio; /* of one valid block */
    int64_t elements;   /* of the blocks that are not open */
    bool has_flaw;
} call_error;

call_error measure_call(const dt_call *call, expected_values plain, const dt_rules *rules);

static inline bool call_is_too_far(const call_error *measured) {
    return measured->elements >= WHOLE_CALL && measured->ratio > CALL_ERROR_LIMIT;
}

/* Returns whether to go on. */
typedef bool flaw_visitor(const judged_block *judged, void *context);

/* Visits each block with a flaw, and returns whether there is none. `visit` may be NULL. */
bool blocks_pass(const test_call *call, const rule_config *config, flaw_visitor *visit,
                 void *context);

/* `values_pass`, with one mismatch for each such block: a byte of it, and the plain encoder's. */
bool encoding_passes(test_call *call, const rule_config *config, mismatch_visitor *visit,
                     void *context);

#endif
