#include "bounds.h"

#include "cast_view.h"
#include "element.h"
#include "function_bounds.h"
#include "operands.h"

#include <dtcheck/compute.h>
#include <math.h>
#include <string.h>

/* Elements of any dtype, or their values as f64 or c128. */
typedef double batch[2 * MOST_BOUNDS_AT_ONCE];

static dt_status cast(dt_view from, dt_dtype dtype, batch to, const dt_rules *rules) {
    return cast_view(from, dt_dense_view(to, dtype, from.rank, from.shape), rules, NULL);
}

/* The dtype that an operand is cast to before the operation. */
static dt_dtype operand_dtype(const dt_call *call, const dt_view *in, dt_dtype result,
                              const dt_rules *rules) {
    int scalar = rules && in->rank == 0 ? rules->value[DT_RULE_SCALAR_PRECISION] : DT_SCALAR_RESULT;
    bool mixed =
        rules && rules->value[DT_RULE_MIXED_OPERANDS] != DT_MIXED_CAST && mixes_tensors(call);
    if (!dt_is(result, DT_KIND_COMPLEX) &&
        (dt_is(in->dtype, DT_KIND_COMPLEX) || mixed || scalar == DT_SCALAR_EXACT)) {
        return in->dtype;
    }
    return scalar == DT_SCALAR_WIDE && is_narrow(result) ? working_dtype(result) : result;
}

/* Reads one input of the elements as the operation sees it, and widens that to f64 or c128. */
static dt_status widen_input(element_ref first, int64_t count, int input, dt_dtype result,
                             const dt_rules *rules, batch wide, dt_view *view) {
    const dt_view *in = &first.call->args.in[input];
    batch original, working;
    for (element_ref at = first; at.index < first.index + count; at.index++) {
        memcpy(element_at(original, in->dtype, at.index - first.index), input_of(at, input),
               (size_t)dt_size(in->dtype));
    }
    dt_dtype dtype = operand_dtype(&first.call->args, in, result, rules);
    *view = dt_dense_view(wide, dt_is(dtype, DT_KIND_COMPLEX) ? DT_C128 : DT_F64, 1, &count);
    dt_status status = cast(dt_dense_view(original, in->dtype, 1, &count), dtype, working, rules);
    return status == DT_OK ? cast(dt_dense_view(working, dtype, 1, &count), view->dtype, wide, NULL)
                           : status;
}

dt_status read_real_operands(element_ref at, dt_dtype dtype, const dt_rules *rules,
                             double *inputs) {
    dt_status status = DT_OK;
    for (int i = 0; status == DT_OK && i < operation_of(at.call)->inputs; i++) {
        batch wide;
        dt_view view;
        if (at.call->args.in[i].dtype == dtype) {
            inputs[i] = part_value(dtype, input_of(at, i), 0);
        } else if ((status = widen_input(at, 1, i, dtype, rules, wide, &view)) == DT_OK) {
            inputs[i] = dt_to_double(DT_F64, wide);
        }
    }
    return status;
}

static bool is_large_quotient(double a, double b, dt_dtype dtype) {
    return isfinite(a) && b != 0 && fabs(a) >= ldexp(fabs(b), dtype == DT_F64 ? 50 : 21);
}

/* A result that is out of range by more than the bound overflows, and stays pinned. */
static void set_bound(double bound, dt_dtype dtype, element_bound *found) {
    found->bounds[0] = bound;
    double exact = found->exact[0],
           rest = found->exact_rest * copysign(ulp_at(DT_F64, exact), exact);
    found->marks = fabs(exact) - largest_value(dtype) + rest <= bound ? MARK_BOUNDED : 0;
}

/* The last term covers the rounding of the exact result to f64. */
static void bound_by_ulps(double ulps, dt_dtype dtype, element_bound *found) {
    double size = fmin(fabs(found->exact[0]), largest_value(dtype));
    set_bound(ulps * ulp_at(dtype, size) + ulp_at(DT_F64, size) / 2, dtype, found);
}

static void bound_function(dt_op op, const double *inputs, dt_dtype dtype,
                           const dt_accuracy *accuracy, element_bound *found) {
    exact_result exact = exact_function_result(op, dtype, inputs[0], inputs[1], NULL);
    found->exact[0] = exact.value;
    found->exact_rest = exact.rest;
    if (exact.is_special) {
        bool has_no_value = isnan(exact.value) && dt_format_of(dtype)->specials == DT_FINITE;
        found->marks = has_no_value && op != DT_OP_POW ? MARK_OPEN : 0;
    } else if (op == DT_OP_POW) {
        bound_by_ulps(ulps_in(dtype, accuracy->ulps), dtype, found);
    } else {
        set_bound(exact.bound, dtype, found);
    }
}

static void bound_complex(dt_dtype dtype, const dt_accuracy *accuracy, element_bound *found) {
    double modulus = hypot(found->exact[0], found->exact[1]);
    /* The last term covers the rounding of the exact result, and of its modulus, to f64. */
    found->bounds[0] = modulus * (accuracy->roundoffs * unit_roundoff(dtype) + 1.01 * 0x1p-53);
    found->marks = accuracy->roundoffs > 0 && isfinite(modulus) ? MARK_BOUNDED : 0;
}

dt_status bound_pointwise(element_ref first, int64_t count, dt_dtype dtype,
                          const dt_accuracy *accuracy, const dt_rules *rules,
                          element_bound *found) {
    int inputs = operation_of(first.call)->inputs, parts = parts_of(dtype);
    batch operands[DT_MAX_INPUTS], exact = {0};
    dt_call wide = dt_call_of(first.call->args.op);
    wide.out[0] = dt_dense_view(exact, parts > 1 ? DT_C128 : DT_F64, 1, &count);
    dt_status status = DT_OK;
    for (int i = 0; status == DT_OK && i < inputs; i++) {
        status = widen_input(first, count, i, dtype, rules, operands[i], &wide.in[i]);
    }
    bool is_function = dt_op_is_function(wide.op) && wide.in[0].dtype != DT_C128 && parts == 1;
    status = status == DT_OK && !is_function ? dt_compute(&wide, NULL, NULL) : status;
    for (int64_t at = 0; status == DT_OK && at < count; at++) {
        found[at] = (element_bound){0};
        memcpy(found[at].exact, &exact[at * parts], (size_t)parts * sizeof(double));
        if (wide.in[0].dtype == DT_C128) {
            bound_complex(dtype, accuracy, &found[at]);
            continue;
        }
        double values[DT_MAX_INPUTS] = {0};
        for (int i = 0; i < inputs; i++) {
            values[i] = dt_to_double(DT_F64, &operands[i][at]);
        }
        if (is_function) {
            bound_function(wide.op, values, dtype, accuracy, &found[at]);
        } else if (accuracy->kind == DT_ACCURACY_QUOTIENT &&
                   is_large_quotient(values[0], values[1], dtype)) {
            bound_by_ulps(accuracy->ulps, dtype, &found[at]);
        }
    }
    return status;
}
