#include "method_faults.h"

#include "element.h"
#include "words.h"

#include <math.h>
#include <stdlib.h>

static const pattern patterns[METHOD_FAULT_END] = {
    [OTHER_FUNCTION] = {0, "other_function", "It computes something else."},
    [GELU_FORM] = {0, "gelu_form", "It computes another form of gelu."},
    [NARROWER_FLOAT] = {0, "narrower_float", "It computes in a narrower float than its dtype."},
    [NARROW_INTERMEDIATE] = {0, "narrow_intermediate",
                             "The error is that of an intermediate in a narrow dtype."},
    [RANGE_REDUCTION] = {0, "range_reduction",
                         "It loses accuracy as it reduces an argument to a small range."},
    [EARLY_OVERFLOW] = {0, "early_overflow", "It overflows where the result is in range."},
    [MISSING_OVERFLOW] = {0, "missing_overflow",
                          "It does not overflow where the result is out of range."},
    [EARLY_UNDERFLOW] = {0, "early_underflow", "It underflows where the result is in range."},
    [EARLY_SATURATION] = {0, "early_saturation",
                          "Past some input its result stays the same, as if clamped."},
    [CANCELLATION] =
        {0, "cancellation",
         "It cancels near zero: a small result has the absolute error of a large one."},
    [LOW_ACCURACY] = {0, "low_accuracy", "It approximates the result too coarsely."},
    [SPECIAL_VALUE] = {0, "special_value", "It gets a special value wrong."},
    [NO_MAX_SUBTRACTION] = {0, "no_max_subtraction",
                            "It does not subtract the row's maximum before it takes exp."},
    [MASK_GIVES_NAN] = {0, "mask_gives_nan",
                        "It gives NaN in rows that have -inf, which should have the weight 0."},
    [ONE_PASS_VARIANCE] = {0, "one_pass_variance",
                           "The variance is wrong where the mean is far above the spread, as "
                           "mean(x*x) - mean(x)^2 is."},
    [SAMPLE_VARIANCE] = {0, "sample_variance", "It divides by n - 1 instead of n."},
    [MISSING_EPSILON] = {0, "missing_epsilon", "It leaves out epsilon."},
    [MISPLACED_EPSILON] = {0, "misplaced_epsilon", "It does not add epsilon to the mean square."},
    [WRONG_EPSILON] = {0, "wrong_epsilon", "It uses an epsilon of its own."},
    [DOUBLE_ROUNDING] = {0, "double_rounding", "It rounds twice."},
    [SIGN_OF_DIVISOR] = {0, "sign_of_divisor",
                         "Its result has the sign of the divisor, as that of `remainder` does."},
    [SIGN_OF_NAN] = {0, "sign_of_nan", "It ignores the sign of a NaN."},
    [LAST_EXTREME] = {0, "last_extreme", "Of equal extremes it gives the last, not the first."},
    [LATER_EXTREME] = {0, "later_extreme", "Of equal extremes it does not always give the first."},
    [NARROW_INDEX] = {0, "narrow_index", "It keeps the index in a dtype that does not hold it."},
};

const pattern *pattern_of_method(method_fault fault) {
    if (fault != DROPPED_TAIL) {
        return &patterns[fault];
    }
    const pattern *row = position_patterns;
    while (row->feature != FEATURE_BIT(TAIL)) {
        row++;
    }
    return row;
}

void name_place(method_faults *faults, int64_t place, method_fault fault) {
    if (faults->at[place] == UNNAMED) {
        faults->at[place] = (uint8_t)fault;
        faults->found[fault] = true;
    }
}

void add_detail(method_faults *faults, method_fault fault, char *sentence) {
    if (faults->found[fault] && sentence) {
        append(&faults->details[fault], " %s", sentence);
    }
    free(sentence);
}

method_fault fault_of_epsilon(const method_faults *faults) {
    return faults->found[MISSING_EPSILON]     ? MISSING_EPSILON
           : faults->found[MISPLACED_EPSILON] ? MISPLACED_EPSILON
           : faults->found[WRONG_EPSILON]     ? WRONG_EPSILON
                                              : NO_MISMATCH;
}

bool may_look_like_flushing(const method_faults *faults) {
    return faults->found[CANCELLATION] || faults->found[EARLY_UNDERFLOW] ||
           faults->found[NARROWER_FLOAT] || faults->found[OTHER_FUNCTION] ||
           faults->found[DROPPED_TAIL] || fault_of_epsilon(faults);
}

void method_faults_free(method_faults *faults) {
    free(faults->at);
    for (int i = 0; i < METHOD_FAULT_END; i++) {
        free(faults->details[i]);
    }
    *faults = (method_faults){0};
}

double rounded_to(dt_dtype dtype, double value) {
    if (!isfinite(value)) {
        return value;
    }
    double ulp = ulp_at(dtype, value), rounded = nearbyint(value / ulp) * ulp;
    return fabs(rounded) > largest_value(dtype) ? copysign(INFINITY, value) : rounded;
}

dt_dtype working_dtype(dt_dtype dtype) {
    return dtype == DT_F64 ? DT_F64 : DT_F32;
}

const dt_dtype *narrower_floats(dt_dtype dtype) {
    static const dt_dtype of_f64[] = {DT_BF16, DT_F16, DT_F32, DT_NO_DTYPE};
    static const dt_dtype of_f32[] = {DT_BF16, DT_F16, DT_NO_DTYPE};
    static const dt_dtype of_f16[] = {DT_BF16, DT_NO_DTYPE};
    return dtype == DT_F64 ? of_f64 : dtype == DT_F32 ? of_f32 : of_f16 + (dtype != DT_F16);
}
