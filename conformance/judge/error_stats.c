#include "error_stats.h"

#include "compare.h"
#include "element.h"
#include "exact_results.h"
#include "expected_values.h"
#include "result_dtype.h"
#include "single_element.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Each binade from 2^-16 to 2^16 has a bin. These are the exponents at which the others start. */
static const int bin_starts[] = {-1022, -512, -256, -126, -96, -64, -48, -32, -24, -20, -16,
                                 16,    20,   24,   32,   48,  64,  96,  128, 256, 512};
enum { STARTS = sizeof bin_starts / sizeof *bin_starts, PLAIN_BINADES = 16 };
_Static_assert(ERROR_BINS == 2 * (STARTS + 2 * PLAIN_BINADES), "a bin for each start and binade");

int error_bin_of(double input) {
    int exponent = ilogb(input), place = 0;
    while (place < STARTS && exponent >= bin_starts[place]) {
        place++;
    }
    if (exponent >= -PLAIN_BINADES) {
        place += (exponent < PLAIN_BINADES ? exponent : PLAIN_BINADES - 1) + PLAIN_BINADES;
    }
    return signbit(input) ? ERROR_BINS / 2 - 1 - place : ERROR_BINS / 2 + place;
}

static void add_to_bin(error_bin *bin, double input, double error, double allowed) {
    if (!bin->is_used) {
        *bin = (error_bin){true, input, input, error, allowed};
    }
    bin->low = input < bin->low ? input : bin->low;
    bin->high = input > bin->high ? input : bin->high;
    if (error > bin->max_ulp) {
        bin->max_ulp = error;
        bin->bound = allowed;
    }
}

void add_error(error_stats *stats, const exact_result *exact, double error, double allowed,
               bool correctly_rounded) {
    /* An error in ulps of a tiny f64 can pass the range of a double. */
    error = error < DBL_MAX ? error : DBL_MAX;
    allowed = allowed < DBL_MAX ? allowed : DBL_MAX;
    if (stats->measured++ == 0 || error > stats->max_ulp) {
        stats->max_ulp = error;
        stats->input_count = exact->input_count;
        memcpy(stats->worst_inputs, exact->inputs, sizeof exact->inputs);
    }
    stats->correctly_rounded += correctly_rounded;
    if (allowed > 0 && error > stats->bound_used * allowed) {
        stats->bound_used = fmin(error / allowed, DBL_MAX);
    }
    if (exact->input_count && isfinite(exact->inputs[0])) {
        add_to_bin(&stats->bins[error_bin_of(exact->inputs[0])], exact->inputs[0], error, allowed);
    }
}

double ulps_to_declare(const error_stats *stats, bool all) {
    if (all && stats->correctly_rounded == stats->measured) {
        return CORRECTLY_ROUNDED;
    }
    double steps = stats->max_ulp >= 16 ? 1 : all ? 10 : 2; /* in one ulp */
    return (floor(fmax(stats->max_ulp, CORRECTLY_ROUNDED) * steps) + 1) / steps;
}

static bool passes(element_ref at, const rule_config *config) {
    single_element alone;
    return dt_op_is_pointwise(at.call->args.op) &&
           values_pass(isolate_element(&alone, at), config, NULL, NULL);
}

static double error_of(element_ref at, const exact_result *exact) {
    dt_dtype dtype = dtype_at(at);
    double real = part_value(dtype, actual_at(at), 0);
    if (parts_of(dtype) == 1) {
        return error_in_ulps(exact, real);
    }
    const double *value = at.call->expected[0].exact + 2 * at.index;
    return hypot(real - value[0], part_value(dtype, actual_at(at), 1) - value[1]) / exact->ulp;
}

/* Whether the result says nothing of accuracy, as it is flushed or saturated by the rules. */
static bool is_out_of_range(element_ref at, const exact_result *exact, bool is_expected,
                            const rule_config *config) {
    dt_dtype dtype = dtype_at(at);
    unsigned classes = classify(dtype, actual_at(at));
    if (config->rules.value[DT_RULE_SUBNORMALS] && (classes & IS_ZERO) && exact->value != 0) {
        return is_expected || passes(at, config);
    }
    return is_expected && (classes & IS_EXTREME) &&
           fabs(exact->value) > largest_value(dtype) + ulp_at(dtype, largest_value(dtype)) / 2;
}

static void measure_element(error_stats *stats, element_ref at, const void *expected,
                            const rule_config *config) {
    dt_dtype dtype = dtype_at(at);
    bool is_expected = same_element(dtype, actual_at(at), expected, true);
    if (classify(dtype, actual_at(at)) & (IS_NAN | IS_INF)) {
        stats->not_finite += !is_expected && !passes(at, config);
        return;
    }
    exact_result exact;
    if (!find_exact_result(at, config, &exact) ||
        is_outside_domain(&config->accuracy, exact.inputs, exact.input_count)) {
        return;
    }
    if (!isfinite(exact.value)) {
        stats->not_finite += !is_expected && !passes(at, config);
    } else if (!(exact.is_special && is_expected) &&
               !is_out_of_range(at, &exact, is_expected, config)) {
        double error = error_of(at, &exact);
        bool nearest = config->rules.value[DT_RULE_ROUNDING] ? error <= 0.5 : is_expected;
        add_error(stats, &exact, error, allowed_ulps(&exact, &config->accuracy), nearest);
    }
}

/* Quicker than memcmp on so few. */
static bool same_bytes(const char *a, const char *b, int size) {
    int at = 0;
    while (at < size && a[at] == b[at]) {
        at++;
    }
    return at == size;
}

void measure_errors(error_stats *stats, test_call *call, const rule_config *config,
                    bool pinned_too) {
    const expectation *stored = &call->expected[0];
    dt_dtype dtype = call->args.out[0].dtype;
    bool all = pinned_too && has_function_value(call);
    if (call->status != DT_OK || call->enlargement || !(all || (call->marks & MARK_BOUNDED)) ||
        !dt_is(dtype, DT_FLOATS | DT_KIND_COMPLEX) || parts_of(dtype) != parts_of(stored->dtype)) {
        return;
    }
    /* The stored exact results are not those of quantized activations. */
    if (call->args.op == DT_OP_BLOCK_MATMUL && config->rules.value[DT_RULE_BLOCK_ACTIVATIONS]) {
        return;
    }
    const char *expected = expected_under(call, config).of[0], *actual = call->args.out[0].data;
    int size = dt_size(dtype);
    mark_set open = open_marks(config);
    int64_t count = expected ? dt_view_count(&call->args.out[0]) : 0;
    for (element_ref at = {call, 0, 0}; at.index < count; at.index++) {
        mark_set marks = stored->marks ? stored->marks[at.index] : 0;
        const char *one = expected + at.index * size;
        if (marks & open) {
            continue;
        }
        bool is_bounded = all || (marks & MARK_BOUNDED);
        bool is_expected = same_bytes(one, actual + at.index * size, size);
        if (is_bounded && is_expected && stats->enough && stats->measured >= stats->enough) {
            stats->measured++;
            stats->correctly_rounded++;
        } else if (is_bounded || !(is_expected || same_element(dtype, actual_at(at), one, true))) {
            measure_element(stats, at, one, config);
        }
    }
}
