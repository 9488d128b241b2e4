#include "expect.h"

#include "block_product.h"
#include "block_results.h"
#include "bounds.h"
#include "element.h"
#include "operands.h"
#include "own_results.h"
#include "row_bounds.h"

#include <dtcheck/compute.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void *zeros(int64_t count, size_t size) {
    return calloc(count ? (size_t)count : 1, size ? size : 1);
}

static dt_status out_of_memory(dt_error *error) {
    return dt_fail(error, DT_ERROR_MEMORY, "out of memory");
}

dt_status expect_values(test_call *call, dt_error *error) {
    dt_call args = call->args;
    dt_status status = dt_prepare(&args, NULL, error);
    for (int i = 0; status == DT_OK && i < operation_of(call)->outputs; i++) {
        dt_view *out = &args.out[i];
        call->expected[i].dtype = out->dtype;
        call->expected[i].values = out->data = zeros(dt_view_count(out), dt_size(out->dtype));
        status = out->data ? DT_OK : out_of_memory(error);
    }
    return status == DT_OK ? dt_compute(&args, NULL, error) : status;
}

static dt_status mark(element_ref at, mark_set marks, dt_error *error) {
    expectation *expected = &at.call->expected[0];
    if (!expected->marks) {
        expected->marks = zeros(dt_view_count(&at.call->args.out[0]), sizeof(mark_set));
    }
    if (!expected->marks) {
        return out_of_memory(error);
    }
    expected->marks[at.index] |= marks;
    at.call->marks |= marks;
    return DT_OK;
}

static dt_status store_bound(element_ref at, const element_bound *found, dt_error *error) {
    if (!found->marks) {
        return DT_OK;
    }
    expectation *expected = &at.call->expected[0];
    int parts = parts_of(expected->dtype);
    memcpy(expected->exact + at.index * parts, found->exact, (size_t)parts * sizeof(double));
    if (expected->exact_rest) {
        expected->exact_rest[at.index] = found->exact_rest;
    }
    for (int i = 0; i < dt_rule_of(DT_RULE_ACCUMULATE)->value_count; i++) {
        if (i != DT_ACCUMULATE_WIDE && found->bounds[i] == 0) {
            continue;
        }
        if (!expected->bounds[i]) {
            expected->bounds[i] = zeros(dt_view_count(&at.call->args.out[0]), sizeof(double));
        }
        if (!expected->bounds[i]) {
            return out_of_memory(error);
        }
        expected->bounds[i][at.index] = found->bounds[i];
    }
    return mark(at, found->marks, error);
}

static dt_status expect_pointwise_bounds(test_call *call, const dt_accuracy *accuracy,
                                         dt_error *error) {
    int64_t total = dt_view_count(&call->args.out[0]);
    if (call->expected[0].dtype == DT_F64 && dt_op_is_function(call->args.op) &&
        !(call->expected[0].exact_rest = zeros(total, sizeof(double)))) {
        return out_of_memory(error);
    }
    dt_status status = DT_OK;
    for (int64_t first = 0; status == DT_OK && first < total; first += MOST_BOUNDS_AT_ONCE) {
        int64_t count = total - first < MOST_BOUNDS_AT_ONCE ? total - first : MOST_BOUNDS_AT_ONCE;
        element_bound found[MOST_BOUNDS_AT_ONCE];
        status = bound_pointwise((element_ref){call, 0, first}, count, call->expected[0].dtype,
                                 accuracy, NULL, found);
        if (status != DT_OK) {
            return dt_fail(error, status, "the reference has no exact result of %s",
                           operation_of(call)->name);
        }
        for (int64_t i = 0; status == DT_OK && i < count; i++) {
            status = store_bound((element_ref){call, 0, first + i}, &found[i], error);
        }
    }
    return status;
}

static dt_status compute_exact(const test_call *call, dt_error *error) {
    dt_call wide = call->args;
    wide.out[0].dtype = parts_of(call->expected[0].dtype) > 1 ? DT_C128 : DT_F64;
    wide.out[0].data = call->expected[0].exact;
    return dt_compute_wide(&wide, error);
}

static dt_status expect_row_bounds(test_call *call, row_bounder *bound_row, dt_error *error) {
    int64_t count = dt_view_count(&call->args.out[0]);
    dt_status status = compute_exact(call, error);
    for (element_ref at = {call, 0, 0}; status == DT_OK && at.index < count; at.index++) {
        status = place_in_row(at) == 0 ? bound_row(at, store_bound, error) : DT_OK;
    }
    return status;
}

static dt_status expect_sum_bounds(test_call *call, const dt_accuracy *accuracy, dt_error *error) {
    const expectation *expected = &call->expected[0];
    int parts = parts_of(expected->dtype);
    int64_t count = dt_view_count(&call->args.out[0]);
    dt_status status = compute_exact(call, error);
    for (element_ref at = {call, 0, 0}; status == DT_OK && at.index < count; at.index++) {
        const double *exact = expected->exact + at.index * parts;
        element_bound found = {.exact = {exact[0], parts > 1 ? exact[1] : 0}};
        const void *rounded = element_at(expected->values, expected->dtype, at.index);
        if (!(classify(expected->dtype, rounded) & (IS_NAN | IS_INF))) {
            bound_sum(at, expected->dtype, accuracy, &found);
            status = store_bound(at, &found, error);
        }
    }
    return status;
}

static bool has_complex_input(const test_call *call) {
    bool found = false;
    for (int i = 0; i < operation_of(call)->inputs; i++) {
        found = found || dt_is(call->args.in[i].dtype, DT_KIND_COMPLEX);
    }
    return found;
}

dt_status expect_bounds(test_call *call, const dt_accuracy *accuracy, dt_error *error) {
    expectation *expected = &call->expected[0];
    bool adds = accuracy->kind == DT_ACCURACY_SUM || accuracy->kind == DT_ACCURACY_MEAN;
    bool in_ulps = dt_op_is_function(call->args.op) || accuracy->kind == DT_ACCURACY_QUOTIENT;
    row_bounder *bound_row = row_bounder_of(call->args.op);
    bool bounded =
        adds || bound_row || (has_complex_input(call) ? accuracy->roundoffs > 0 : in_ulps);
    if (!bounded || !dt_is(expected->dtype, DT_FLOATS | DT_KIND_COMPLEX)) {
        return DT_OK;
    }
    int64_t count = dt_view_count(&call->args.out[0]) * parts_of(expected->dtype);
    if (!(expected->exact = zeros(count, sizeof(double)))) {
        return out_of_memory(error);
    }
    if (call->args.op == DT_OP_BLOCK_MATMUL) {
        return bound_block_product(call, store_bound, error);
    }
    if (bound_row) {
        return expect_row_bounds(call, bound_row, error);
    }
    return (adds ? expect_sum_bounds : expect_pointwise_bounds)(call, accuracy, error);
}

static bool has_both_zeros(element_ref at) {
    bool seen[2] = {false, false};
    for (int i = 0; i < operation_of(at.call)->inputs; i++) {
        terms all = terms_of(at, i);
        for (int64_t k = 0; k < all.count; k++) {
            unsigned classes = classify(all.dtype, term_at(&all, k));
            seen[(classes & IS_NEGATIVE) != 0] |= (classes & IS_ZERO) != 0;
        }
    }
    return seen[0] && seen[1];
}

/* A sum that only rounds to zero keeps its sign. An operation that picks one of several terms has
 * a choice only if both zeros are among them. */
static bool has_open_zero_sign(element_ref at, unsigned classes) {
    const expectation *expected = &at.call->expected[0];
    const dt_operation *operation = operation_of(at.call);
    if (expected->exact) {
        int parts = parts_of(expected->dtype);
        const double *exact = expected->exact + at.index * parts;
        return exact[0] == 0 || exact[parts - 1] == 0;
    }
    if (at.call->args.op == DT_OP_RELU) { /* its other operand is +0 */
        return classify(at.call->args.in[0].dtype, input_of(at, 0)) == (IS_ZERO | IS_NEGATIVE);
    }
    if (quantizes_to_f4(&at.call->args)) { /* only a quotient of -0 loses its sign */
        return classes == IS_ZERO &&
               signbit(dt_to_double(at.call->args.in[0].dtype, input_of(at, 0)));
    }
    bool picks = operation->accuracy.kind == DT_ACCURACY_EXACT &&
                 (operation->inputs > 1 || has_many_terms(at.call->args.op));
    return (classes & IS_ZERO) && (!picks || has_both_zeros(at));
}

static bool has_nan_input(element_ref at) {
    bool found = false;
    for (int i = 0; i < operation_of(at.call)->inputs; i++) {
        found = found || (classify(at.call->args.in[i].dtype, input_of(at, i)) & IS_NAN);
    }
    return found;
}

/* An i8 element of MX stands for a 64th of its scale. */
static bool rounds_to_minus_128(element_ref at) {
    const void *scale = element_at(at.call->expected[1].values, DT_F8E8M0, scale_index(at));
    double x = dt_to_double(at.call->args.in[0].dtype, input_of(at, 0));
    return 64 * x / dt_to_double(DT_F8E8M0, scale) <= -127.5;
}

static dt_status expect_open_results(test_call *call, dt_error *error) {
    const expectation *expected = &call->expected[0];
    const dt_operation *operation = operation_of(call);
    bool signed_zeros = ((operation->rules & DT_BY(ZERO_SIGN)) || quantizes_to_f4(&call->args)) &&
                        has_minus_zero(dt_format_of(dt_format_of(expected->dtype)->part)) &&
                        dt_is(expected->dtype, DT_FLOATS | DT_KIND_COMPLEX);
    bool scales = dt_op_is_pointwise(call->args.op) && dt_is(expected->dtype, DT_KIND_SCALE);
    bool mx_integers = operation->form == DT_FORM_MX_QUANTIZE && expected->dtype == DT_I8;
    int64_t count = signed_zeros || scales || mx_integers ? dt_view_count(&call->args.out[0]) : 0;
    dt_status status = DT_OK;
    for (element_ref at = {call, 0, 0}; status == DT_OK && at.index < count; at.index++) {
        unsigned classes =
            classify(expected->dtype, element_at(expected->values, expected->dtype, at.index));
        if (signed_zeros && has_open_zero_sign(at, classes)) {
            status = mark(at, DT_BY(ZERO_SIGN), error);
        } else if ((scales && (classes & IS_NAN) && !has_nan_input(at)) ||
                   (mx_integers && rounds_to_minus_128(at))) {
            status = mark(at, MARK_OPEN, error);
        }
    }
    return status;
}

dt_status expect_open_without_code(test_call *call, dt_error *error) {
    const dt_format *format = dt_format_of(call->expected[0].dtype);
    bool lacks_nan = format->specials == DT_FINITE, lacks_sign = !has_sign_bit(format);
    if (!(format->kind & DT_FLOATS) || !(lacks_nan || lacks_sign)) {
        return DT_OK;
    }
    const int64_t count = dt_view_count(&call->args.out[0]);
    double *exact = zeros(count, sizeof *exact);
    dt_call wide = call->args;
    wide.out[0] = dt_dense_view(exact, DT_F64, wide.out[0].rank, wide.out[0].shape);
    dt_status status = exact ? dt_compute(&wide, NULL, error) : out_of_memory(error);
    for (element_ref at = {call, 0, 0}; exact && status == DT_OK && at.index < count; at.index++) {
        if (isnan(exact[at.index]) ? lacks_nan : lacks_sign && exact[at.index] < 0) {
            status = mark(at, MARK_OPEN, error);
        }
    }
    free(exact);
    return status;
}

static dt_status expect_open_blocks(test_call *call, dt_error *error) {
    bool encodes = call->args.op == DT_OP_BLOCK_QUANTIZE && has_pinned_blocks(&call->args);
    int64_t count = encodes ? dt_view_count(&call->args.out[0]) : 0;
    dt_status status = DT_OK;
    for (element_ref at = {call, 0, 0}; status == DT_OK && at.index < count;) {
        int64_t end = at.index + layout_of(call)->bytes;
        for (at.index = end - count_open_bytes(at); status == DT_OK && at.index < end; at.index++) {
            status = mark(at, MARK_OPEN, error);
        }
    }
    return status;
}

dt_status expect_from_reference(test_call *call, dt_error *error) {
    if (call->args.op == DT_OP_OWN) {
        return expect_own_results(call, error);
    }
    dt_status status = expect_values(call, error);
    status = status == DT_OK ? expect_open_blocks(call, error) : status;
    status = status == DT_OK ? expect_bounds(call, &operation_of(call)->accuracy, error) : status;
    return status == DT_OK ? expect_open_results(call, error) : status;
}
