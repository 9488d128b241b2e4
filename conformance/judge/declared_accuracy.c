#include "declared_accuracy.h"

#include <math.h>
#include <string.h>

unsigned accuracy_keys_of(dt_op op) {
    if (dt_op_is_function(op) || op == DT_OP_DIVIDE || op == DT_OP_SQRT || op == DT_OP_RECIPROCAL) {
        return DECLARES_END - 1;
    }
    switch (dt_operation_of(op)->accuracy.kind) {
    case DT_ACCURACY_QUOTIENT:
    case DT_ACCURACY_SUM:
    case DT_ACCURACY_MEAN:
    case DT_ACCURACY_PRODUCT:
    case DT_ACCURACY_ROW:
        return DECLARES_MAX_ULP | DECLARES_ABS_ERROR;
    default:
        return 0;
    }
}

void override_accuracy(declared_accuracy *accuracy, const declared_accuracy *later) {
    accuracy->keys |= later->keys;
    if (later->keys & DECLARES_MAX_ULP) {
        accuracy->max_ulp = later->max_ulp;
    }
    if (later->keys & DECLARES_ULP_GROWTH) {
        accuracy->ulp_growth = later->ulp_growth;
    }
    if (later->keys & DECLARES_ABS_ERROR) {
        accuracy->abs_error = later->abs_error;
        memcpy(accuracy->abs_error_domain, later->abs_error_domain, sizeof later->abs_error_domain);
    }
    if (later->keys & DECLARES_DOMAIN) {
        memcpy(accuracy->domain, later->domain, sizeof later->domain);
    }
}

static bool is_inside(const double interval[2], double x) {
    return x >= interval[0] && x <= interval[1];
}

bool is_outside_domain(const declared_accuracy *accuracy, const double *inputs, int count) {
    bool outside = false;
    for (int i = 0; i < count && (accuracy->keys & DECLARES_DOMAIN); i++) {
        outside = outside || !is_inside(accuracy->domain, inputs[i]);
    }
    return outside;
}

double declared_abs_error(const declared_accuracy *accuracy, double x) {
    bool applies =
        (accuracy->keys & DECLARES_ABS_ERROR) && is_inside(accuracy->abs_error_domain, x);
    return applies ? accuracy->abs_error : 0;
}

double declared_ulps(const declared_accuracy *accuracy, double x, double ulp, double usual) {
    double ulps = accuracy->keys & DECLARES_MAX_ULP ? accuracy->max_ulp : usual;
    if ((accuracy->keys & DECLARES_ULP_GROWTH) && isfinite(x)) {
        ulps += accuracy->ulp_growth * fabs(x);
    }
    return fmax(ulps, declared_abs_error(accuracy, x) / ulp);
}
