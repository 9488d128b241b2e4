/* The forward error bound grows with the length, and in a narrow accumulator it soon passes the
 * sum itself. The limits here do not. Most follow from one fact: rounding is monotonic, so raising
 * a term never lowers the computed sum. */
#include "accumulators.h"

#include "bounds.h"
#include "element.h"
#include "operands.h"
#include "row_bounds.h"

#include <float.h>
#include <math.h>

/* The format that factors or partial sums are rounded to, and how. */
typedef struct number_grid {
    int precision;
    double least_normal;
    double roundoff; /* the relative error of one rounding */
    bool directed;
    bool flushes;
} number_grid;

static number_grid grid_of(dt_dtype dtype, int precision, const dt_rules *rules) {
    int rounding = rules->value[DT_RULE_ROUNDING];
    bool directed = !rounds_to_nearest(rounding);
    return (number_grid){.precision = precision,
                         .least_normal = least_normal_of(dtype),
                         .roundoff = ldexp(directed ? 2 : 1, -precision),
                         .directed = directed,
                         .flushes = rules->value[DT_RULE_SUBNORMALS] != DT_KEEP_SUBNORMALS};
}

static double spacing_at(const number_grid *grid, double size) {
    return ldexp(1, (int)logb(fmax(size, grid->least_normal)) + 1 - grid->precision);
}

/* What a magnitude may be rounded to. */
static interval neighbours(const number_grid *grid, double size) {
    double spacing = spacing_at(grid, size), below = (double)(int64_t)(size / spacing) * spacing;
    return (interval){grid->flushes && size < grid->least_normal ? 0 : below,
                      below < size ? below + spacing : below};
}

static const sorted_terms no_terms = {.by_sign = {{.unit = INFINITY}, {.unit = INFINITY}}};

/* Adds the terms that `sorted` lacks. TF32 rounds each factor, and a narrow accumulator may round
 * their product. */
static void sort_more(sorted_terms *sorted, const terms *factors, int inputs,
                      const number_grid *grid, bool rounds_factors) {
    while (sorted->count < factors[0].count) {
        int64_t k = sorted->count++;
        double product = 1;
        interval size = {1, 1};
        for (int i = 0; i < inputs && product != 0; i++) {
            double factor = term_value(&factors[i], k, 0);
            bool may_change = rounds_factors || fabs(factor) < grid->least_normal;
            interval each = may_change ? neighbours(grid, fabs(factor))
                                       : (interval){fabs(factor), fabs(factor)};
            size = (interval){size.low * each.low, size.high * each.high};
            product *= factor;
        }
        if (product == 0) {
            continue;
        }
        if (!rounds_factors) {
            size = (interval){neighbours(grid, size.low).low, neighbours(grid, size.high).high};
        }
        signed_terms *side = &sorted->by_sign[product < 0];
        side->count++;
        side->total.low += size.low;
        side->total.high += size.high;
        side->greatest = fmax(side->greatest, size.low);
        side->unit = fmin(side->unit, fmin(lowest_bit(size.low), lowest_bit(size.high)));
    }
}

/* Each result of a scan goes on from the one that was judged before it, if it can. Otherwise a long
 * row would take quadratic time. */
static sorted_terms sort_running_terms(element_ref at, const number_grid *grid) {
    terms so_far = row_of(at);
    so_far.count = place_in_row(at) + 1;
    sorted_terms *kept = &at.call->last_sorted;
    if (kept->first != so_far.first || kept->count > so_far.count ||
        kept->flushes != grid->flushes) {
        *kept = no_terms;
        kept->first = so_far.first;
        kept->flushes = grid->flushes;
    }
    sort_more(kept, &so_far, 1, grid, false);
    return *kept;
}

static sorted_terms sort_terms(element_ref at, const number_grid *grid, bool rounds_factors) {
    if (keeps_rows(at.call->args.op)) {
        return sort_running_terms(at, grid);
    }
    int inputs = dt_value_count(at.call->args.op);
    terms factors[DT_MAX_INPUTS] = {0};
    for (int i = 0; i < inputs; i++) {
        factors[i] = terms_of(at, i);
    }
    sorted_terms sorted = no_terms;
    sort_more(&sorted, factors, inputs, grid, rounds_factors);
    return sorted;
}

/* The exact sum of the rounded terms, give or take `error`. */
static interval around_sum(const signed_terms by_sign[2], double error) {
    return (interval){by_sign[0].total.low - by_sign[1].total.high - error,
                      by_sign[0].total.high - by_sign[1].total.low + error};
}

static bool holds(interval range, double value) {
    return range.low <= value && value <= range.high;
}

/* The magnitude of a computed sum of terms of one sign.
 *
 * Nothing is rounded below `exact_below`, so the sum cannot stall before it. An addition to nearest
 * errs by no more than its smaller operand, nor than one roundoff of its result; by induction over
 * the order of summation, n terms then give at most n^(1 / precision) times their total. Two more
 * roundoffs cover partial sums that were kept wide for a time. */
static interval sum_of_one_sign(const signed_terms *side, const number_grid *grid, double largest) {
    double exact_below = ldexp(side->unit, grid->precision), step = 1 + grid->roundoff;
    double growth = grid->directed ? pow(step, side->count)
                                   : fmin(pow(side->count, 1.0 / grid->precision),
                                          1 + side->count * grid->roundoff);
    return (interval){fmin(fmax(side->greatest, fmin(side->total.low, exact_below)), largest),
                      side->total.high *
                          (side->total.high < exact_below ? 1 : growth * step * step)};
}

/* A mean may divide the sum or each term, by a count that is itself rounded. That moves these
 * limits by less than a factor of two, but for what each term loses to underflow. */
static interval mean_of_one_sign(interval sum, double length, double underflow) {
    return (interval){fmax(sum.low / length / 2 - underflow, 0), 2 * sum.high / length + underflow};
}

/* The forward error bound of the undivided sum. Zeros are added exactly, so they do not count. */
static double forward_error(const signed_terms by_sign[2], const number_grid *grid, bool divides) {
    double unit = fmin(by_sign[0].unit, by_sign[1].unit);
    double flushed = grid->flushes && unit < grid->least_normal ? grid->least_normal : 0;
    bool exact = fmax(by_sign[0].total.high, by_sign[1].total.high) < ldexp(unit, grid->precision);
    double each = grid->roundoff * (by_sign[0].total.high + by_sign[1].total.high);
    return (by_sign[0].count + by_sign[1].count + 3) * ((exact && !divides ? 0 : each) + flushed);
}

static bool narrow_can_give(element_ref at, double actual, const dt_rules *rules) {
    dt_dtype dtype = at.call->expected[0].dtype;
    number_grid grid = grid_of(dtype, dt_format_of(dtype)->mantissa_bits + 1, rules);
    bool divides = operation_of(at.call)->accuracy.kind == DT_ACCURACY_MEAN;
    double length = divides ? (double)terms_of(at, 0).count : 1, largest = largest_value(dtype);
    double least = grid.flushes ? grid.least_normal : spacing_at(&grid, 0);
    const sorted_terms sorted = sort_terms(at, &grid, false);
    const signed_terms *by_sign = sorted.by_sign;

    interval sizes[2];
    bool overflows[2];
    double underflow = 0;
    for (int sign = 0; sign < 2; sign++) {
        sizes[sign] = sum_of_one_sign(&by_sign[sign], &grid, largest);
        overflows[sign] = sizes[sign].high > largest;
        if (divides) {
            sizes[sign] = mean_of_one_sign(sizes[sign], length, by_sign[sign].count * least);
            underflow += by_sign[sign].count * least;
        }
    }
    if (isnan(actual)) {
        bool has_inf = has_inf_code(dt_format_of(dtype));
        return has_inf ? overflows[0] && overflows[1] : overflows[0] || overflows[1];
    }
    if (isinf(actual)) {
        return overflows[actual < 0];
    }
    interval by_signs = {by_sign[1].count ? -sizes[1].high : sizes[0].low,
                         by_sign[0].count ? sizes[0].high : -sizes[1].low};
    double error = forward_error(by_sign, &grid, divides) + underflow * length;
    /* A partial sum that saturates loses more than any rounding does. */
    return holds(by_signs, actual) &&
           (overflows[0] || overflows[1] || holds(around_sum(by_sign, error), actual * length));
}

/* A factor that has no more bits than TF32 loses nothing, and another goes to a neighbour. */
static bool tf32_can_give(element_ref at, double actual, const dt_rules *rules) {
    number_grid grid = grid_of(DT_F32, TF32_PRECISION, rules);
    const sorted_terms sorted = sort_terms(at, &grid, true);
    const signed_terms *by_sign = sorted.by_sign;
    double error = 2 * at.call->expected[0].bounds[DT_ACCUMULATE_WIDE][at.index] +
                   (grid.flushes ? 2 * (by_sign[0].count + by_sign[1].count) * FLT_MIN : 0);
    return isfinite(actual) ? holds(around_sum(by_sign, error), actual)
                            : fmax(by_sign[0].total.high, by_sign[1].total.high) + error > FLT_MAX;
}

/* The long sums of a described format can pass its range, while a narrow running sum stops growing
 * before it. The largest value is left to `f8_overflow`, or else shows that the sum saturates. */
static bool may_stall_below_overflow(element_ref at) {
    const dt_dtype dtype = at.call->expected[0].dtype;
    const int kind = operation_of(at.call)->accuracy.kind;
    return dt_is_described(dt_builtin_twin(dtype)) &&
           (kind == DT_ACCURACY_SUM || kind == DT_ACCURACY_MEAN) &&
           (dt_is(dtype, DT_KIND_SMALL_FLOAT) ||
            !(classify(dtype_at(at), actual_at(at)) & IS_EXTREME));
}

bool narrow_can_miss_overflow(element_ref at, const void *expected, const rule_config *config) {
    dt_dtype dtype = at.call->expected[0].dtype;
    const bool may_stall = may_stall_below_overflow(at);
    if (config->rules.value[DT_RULE_ACCUMULATE] != DT_ACCUMULATE_NARROW ||
        !(at.call->args.op == DT_OP_MATMUL || may_stall) || !dt_is(dtype, DT_FLOATS) ||
        !is_narrow(dtype) || !(classify(dtype_at(at), expected) & (IS_NAN | IS_INF))) {
        return false;
    }
    for (int i = 0; i < dt_value_count(at.call->args.op); i++) {
        terms factors = terms_of(at, i);
        for (int64_t k = 0; k < factors.count; k++) {
            if (!isfinite(term_value(&factors, k, 0))) {
                return false;
            }
        }
    }
    number_grid grid = grid_of(dtype, dt_format_of(dtype)->mantissa_bits + 1, &config->rules);
    const sorted_terms sorted = sort_terms(at, &grid, false);
    return (may_stall || (sorted.by_sign[0].count && sorted.by_sign[1].count)) &&
           accumulator_can_give(at, config);
}

bool accumulator_can_give(element_ref at, const rule_config *config) {
    if (operation_of(at.call)->accuracy.kind == DT_ACCURACY_PRODUCT) {
        return narrow_product_can_give(at);
    }
    double actual = part_value(dtype_at(at), actual_at(at), 0);
    return config->rules.value[DT_RULE_ACCUMULATE] == DT_ACCUMULATE_TF32
               ? tf32_can_give(at, actual, &config->rules)
               : narrow_can_give(at, actual, &config->rules);
}
