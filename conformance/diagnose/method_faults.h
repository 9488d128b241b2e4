/* Faults in the way that a result is computed, such as an intermediate that overflows. They are
 * wrong in any place, and the values of the results are their evidence. */
#ifndef DTCHECK_METHOD_FAULTS_H
#define DTCHECK_METHOD_FAULTS_H

#include "patterns.h"

/* What is known of an output element. */
typedef enum method_fault {
    NO_MISMATCH,
    UNNAMED,
    HAS_OTHER_CAUSE, /* such as its place */

    OTHER_FUNCTION,
    GELU_FORM,
    NARROWER_FLOAT,
    NARROW_INTERMEDIATE,
    RANGE_REDUCTION,
    EARLY_OVERFLOW,
    MISSING_OVERFLOW,
    EARLY_UNDERFLOW,
    EARLY_SATURATION,
    CANCELLATION,
    LOW_ACCURACY,
    SPECIAL_VALUE,

    NO_MAX_SUBTRACTION,
    MASK_GIVES_NAN,
    ONE_PASS_VARIANCE,
    SAMPLE_VARIANCE,
    MISSING_EPSILON,
    MISPLACED_EPSILON,
    WRONG_EPSILON,
    DROPPED_TAIL,

    DOUBLE_ROUNDING,
    SIGN_OF_DIVISOR,
    SIGN_OF_NAN,
    LAST_EXTREME,
    LATER_EXTREME,
    NARROW_INDEX,
    WRONG_BIAS,

    ZERO_SCALE,
    INVALID_ZERO_RANGE,
    OWN_ZERO_SCALE,
    SCALE_FLOOR,
    ROUNDED_LIMIT,

    NIBBLE_ORDER,
    MISSING_OFFSET,
    READ_AS_UNSIGNED,
    NEIGHBOUR_SCALE,
    WRONG_TABLE,
    MOVED_THRESHOLDS,
    WRAPPED_POWER,
    ZERO_BLOCK,
    WRONG_TIES,
    TRUNCATED_CODES,
    UNCLAMPED_CODE,
    STORED_SCALE,
    TIED_EXTREMES,
    EXTREME_SIGN,
    SCALE_ROUNDING,
    WRONG_SCALE,
    WRONG_MINIMUM,
    WRONG_SUB_SCALE,
    WRONG_SUB_MINIMUM,
    WRONG_HIGH_BITS,
    WRONG_CODES,
    SUBNORMAL_SCALE,
    NONFINITE_SCALE,
    LAST_BLOCKS,
    METHOD_FAULT_END,
    FIRST_METHOD_FAULT = OTHER_FUNCTION
} method_fault;

typedef struct method_faults {
    uint8_t *at;                     /* a method_fault for each place */
    char *details[METHOD_FAULT_END]; /* sentences that follow the pattern's own */
    bool found[METHOD_FAULT_END];
    bool under_tiny_scales; /* some block with a subnormal or zero scale is wrong */
} method_faults;

/* Whether these faults are looked for in the operation. The others keep their released causes. */
static inline bool has_method_faults(dt_op op) {
    return op >= DT_OP_SQUARE;
}

/* Whether it has them, and its results have a bound that does not come from a sum. */
static inline bool is_function_or_row(dt_op op) {
    return has_method_faults(op) &&
           (dt_op_is_function(op) || dt_operation_of(op)->accuracy.kind == DT_ACCURACY_ROW);
}

const pattern *pattern_of_method(method_fault fault);

/* These leave a place that is not UNNAMED as it is. */
void name_place(method_faults *faults, int64_t place, method_fault fault);

/* Appends a sentence to a fault that was found, and frees it in any case. */
void add_detail(method_faults *faults, method_fault fault, char *sentence);

/* The fault in the use of epsilon that was found, or NO_MISMATCH. */
method_fault fault_of_epsilon(const method_faults *faults);

/* Whether one that was found gives results which flushing would explain too. */
bool may_look_like_flushing(const method_faults *faults);

void method_faults_free(method_faults *faults);

/* The nearest number of a float dtype, or inf past its range. */
double rounded_to(dt_dtype dtype, double value);

typedef struct code_limits {
    double lowest, highest;
} code_limits;

/* The least and the greatest finite value of an integer or float dtype. */
code_limits limits_of_codes(dt_dtype dtype);

/* The floats that hold fewer bits than `dtype` and that a kernel might work in, narrowest first.
 * The list ends with DT_NO_DTYPE. */
const dt_dtype *narrower_floats(dt_dtype dtype);

#endif
