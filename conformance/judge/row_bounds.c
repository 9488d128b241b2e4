/* The first-order error of the two-pass forms, as docs/rows.md derives it and with its letters. */
#include "row_bounds.h"

#include "element.h"
#include "operands.h"

#include <math.h>

/* A row, and the arithmetic that it is worked out in. */
typedef struct row_work {
    terms x;
    double u;       /* the unit roundoff */
    double tiny;    /* the least subnormal number */
    double largest; /* finite number */
    bool has_nan;
} row_work;

static row_work work_on(element_ref first) {
    dt_dtype working = working_dtype(first.call->expected[0].dtype);
    row_work row = {row_of(first), unit_roundoff(working), ulp_at(working, 0),
                    largest_value(working), false};
    for (int64_t k = 0; k < row.x.count; k++) {
        row.has_nan |= isnan(term_value(&row.x, k, 0));
    }
    return row;
}

static double ulps_of(dt_op op) {
    return dt_operation_of(op)->accuracy.ulps;
}

static double exact_at(element_ref at) {
    return at.call->expected[0].exact[at.index];
}

/* Adds the ulp of the result. One that is not finite is pinned. */
static dt_status give(element_ref at, double error_before, bound_visitor *visit, dt_error *error) {
    double exact = exact_at(at);
    double bound = error_before + ulp_at(at.call->expected[0].dtype, fabs(exact) + error_before);
    element_bound found = {.marks = MARK_BOUNDED, .exact = {exact}, .bounds = {bound}};
    return isfinite(exact) ? visit(at, &found, error) : DT_OK;
}

static dt_status give_open(element_ref at, bound_visitor *visit, dt_error *error) {
    return visit(at, &(element_bound){.marks = MARK_OPEN}, error);
}

static dt_status leave_row_open(element_ref first, bound_visitor *visit, dt_error *error) {
    dt_status status = DT_OK;
    for (int64_t k = 0; status == DT_OK && k < results_per_row(first.call); k++) {
        status = give_open(result_in_row(first, k), visit, error);
    }
    return status;
}

/* The relative error of exp(x - m). Past the limit the weight is 0 in any dtype. */
static double weight_error(const row_work *row, double distance) {
    const double limit = 2000;
    return (3 * fmin(distance, limit) + 2 * ulps_of(DT_OP_EXP)) * row->u;
}

static dt_status bound_exponentials(element_ref first, bound_visitor *visit, dt_error *error) {
    const row_work row = work_on(first);
    double top = -INFINITY, sum = 0, weighted = 0, unmasked = 0;
    for (int64_t k = 0; k < row.x.count; k++) {
        top = fmax(top, term_value(&row.x, k, 0));
    }
    if (row.has_nan || isinf(top)) {
        return row.has_nan ? DT_OK : leave_row_open(first, visit, error);
    }
    for (int64_t k = 0; k < row.x.count; k++) {
        double x = term_value(&row.x, k, 0), weight = exp(x - top);
        sum += weight;
        weighted += weight * weight_error(&row, top - x);
        unmasked += isfinite(x);
    }
    double of_sum = weighted / sum + (unmasked - 1) * row.u;
    double of_log = of_sum + 2 * ulps_of(DT_OP_LOG) * row.u * log(sum);
    if (first.call->args.op == DT_OP_LOGSUMEXP) {
        return give(first, of_log + row.u * fabs(exact_at(first)), visit, error);
    }
    dt_status status = DT_OK;
    for (int64_t k = 0; status == DT_OK && k < row.x.count; k++) {
        element_ref at = result_in_row(first, k);
        double x = term_value(&row.x, k, 0), size = fabs(exact_at(at));
        double before = at.call->args.op == DT_OP_LOG_SOFTMAX
                            ? of_log + row.u * (top - x) + row.u * size
                            : size * (weight_error(&row, top - x) + of_sum + 2 * row.u) +
                                  (ulps_of(DT_OP_EXP) + 1) * row.tiny;
        status = isfinite(x) ? give(at, before, visit, error) : DT_OK;
    }
    return status;
}

typedef struct moments {
    double origin, mean; /* the row's mean is their sum, which a double may not hold */
    double variance;
    double mean_error, variance_error;
    bool overflows; /* a sum may, in the working dtype */
} moments;

static double deviation(const row_work *row, const moments *of, int64_t k) {
    return term_value(&row->x, k, 0) - of->origin - of->mean;
}

/* Without `centred`, they are taken about 0, which has no error. */
static moments moments_of(const row_work *row, bool centred) {
    double n = (double)row->x.count, mass = 0, spread = 0, squares = 0;
    moments of = {.origin = centred ? term_value(&row->x, 0, 0) : 0};
    for (int64_t k = 0; centred && k < row->x.count; k++) {
        double x = term_value(&row->x, k, 0);
        of.mean += (x - of.origin) / n;
        mass += fabs(x);
    }
    for (int64_t k = 0; k < row->x.count; k++) {
        double c = deviation(row, &of, k);
        spread += fabs(c);
        squares += c * c;
    }
    of.variance = squares / n;
    of.mean_error = centred ? (n + 3) * (row->u * mass / n + row->tiny) : 0;
    of.variance_error = (n + 4) * (row->u * of.variance + row->tiny) +
                        of.mean_error * (2 * spread / n + of.mean_error);
    of.overflows = !(mass + squares + n * of.variance_error <= row->largest / 2);
    return of;
}

/* The weight, bias or epsilon of an element; 0 if the operation has none. */
static double parameter_of(element_ref at, int role) {
    int input = dt_input_with_role(at.call->args.op, role);
    return input < 0 ? 0 : part_value(at.call->args.in[input].dtype, input_of(at, input), 0);
}

static dt_status bound_norms(element_ref first, const row_work *row, const moments *of,
                             bound_visitor *visit, dt_error *error) {
    double radicand = of->variance + parameter_of(first, DT_ROLE_EPSILON);
    if (!(radicand > 0 && radicand <= row->largest / 2)) {
        return leave_row_open(first, visit, error);
    }
    double factor = 1 / sqrt(radicand);
    double relative = of->variance_error / (2 * radicand) + (2 * ulps_of(DT_OP_RSQRT) + 4) * row->u;
    dt_status status = DT_OK;
    for (int64_t k = 0; status == DT_OK && k < row->x.count; k++) {
        element_ref at = result_in_row(first, k);
        double weight = fabs(parameter_of(at, DT_ROLE_WEIGHT));
        double scaled = fabs(deviation(row, of, k)) * factor;
        double before = weight * (scaled * relative + of->mean_error * factor + row->tiny) +
                        row->u * fabs(exact_at(at)) + row->tiny;
        bool overflows = isinf(weight) || weight * scaled > row->largest / 2;
        status = overflows ? give_open(at, visit, error) : give(at, before, visit, error);
    }
    return status;
}

static dt_status bound_moments(element_ref first, bound_visitor *visit, dt_error *error) {
    const row_work row = work_on(first);
    dt_op op = first.call->args.op;
    if (row.has_nan || row.x.count == 0) {
        return row.has_nan ? DT_OK : leave_row_open(first, visit, error);
    }
    const moments of = moments_of(&row, op != DT_OP_RMS_NORM);
    if (of.overflows) {
        return leave_row_open(first, visit, error);
    }
    return op == DT_OP_VAR ? give(first, of.variance_error, visit, error)
                           : bound_norms(first, &row, &of, visit, error);
}

row_bounder *row_bounder_of(dt_op op) {
    static row_bounder *const bounders[DT_OP_END] = {[DT_OP_CUMULATIVE_SUM] = bound_running_sums,
                                                     [DT_OP_PROD] = bound_product,
                                                     [DT_OP_SOFTMAX] = bound_exponentials,
                                                     [DT_OP_LOG_SOFTMAX] = bound_exponentials,
                                                     [DT_OP_LOGSUMEXP] = bound_exponentials,
                                                     [DT_OP_VAR] = bound_moments,
                                                     [DT_OP_RMS_NORM] = bound_moments,
                                                     [DT_OP_LAYER_NORM] = bound_moments};
    return op < DT_OP_END ? bounders[op] : NULL;
}
