/* A model cuts to multiples of 2^(E - F), and E is at most the exponent of the greatest partial sum
 * or term. So that one grid limits every cut. docs/accumulators.md derives the rest. */
#include "accumulator_loss.h"

#include "bounds.h"
#include "cast_view.h"
#include "element.h"
#include "operands.h"

#include <math.h>

/* One operand, as the accumulator gets it. */
typedef struct operand {
    terms all;
    dt_dtype narrowed;
    double least_normal; /* 0 for integers */
    bool flushes, cut_to_tf32;
} operand;

typedef struct term {
    double value;
    double stored; /* its size by the exponents that its factors' formats store */
    double unit;   /* the greatest power of two that divides it */
    bool is_cut_to_tf32, has_odd_scale;
} term;

typedef struct sum {
    operand operands[2];
    int factors;
    int64_t length;
    dt_dtype wide;
    double count;      /* of terms that are not zero */
    double by_sign[2]; /* the totals of their magnitudes */
    double greatest;   /* of their stored sizes */
    double unit;       /* of them all */
    double tf32_error;
    bool has_odd_scale; /* one that is no power of two */
} sum;

static double rounded_to(dt_dtype dtype, double value, const dt_rules *rules, void *element) {
    dt_view from = dt_dense_view(&value, DT_F64, 0, NULL),
            to = dt_dense_view(element, dtype, 0, NULL);
    return cast_view(from, to, rules, NULL) == DT_OK ? part_value(dtype, element, 0) : NAN;
}

static term term_of(const sum *all, int64_t k, const dt_rules *rules) {
    term found = {1, 1, 1, false, false};
    for (int i = 0; i < all->factors && found.value != 0; i++) {
        const operand *each = &all->operands[i];
        double value = part_value(each->all.dtype, term_at(&each->all, k), 0);
        double scale = term_scale(&each->all, k), least = each->least_normal * fabs(scale);
        value = (each->flushes && fabs(value) < each->least_normal ? 0 : value) * scale;
        if (each->narrowed != DT_NO_DTYPE) {
            uint64_t element;
            value = rounded_to(each->narrowed, value, rules, &element);
            least = least_normal_of(each->narrowed);
        }
        double unit = lowest_bit(value), stored = fmax(fabs(value), least);
        found.value *= value;
        found.stored *= stored;
        found.unit *= unit;
        found.is_cut_to_tf32 |= each->cut_to_tf32 && stored >= unit * (1 << TF32_PRECISION);
        found.has_odd_scale |= scale != 1 && lowest_bit(scale) != fabs(scale);
    }
    return found;
}

static sum sum_of(element_ref at, const dt_rules *rules) {
    const dt_call *args = &at.call->args;
    sum all = {
        .factors = dt_value_count(args->op), .wide = working_dtype(dtype_at(at)), .unit = INFINITY};
    for (int i = 0; i < all.factors; i++) {
        dt_dtype dtype = args->in[i].dtype;
        all.operands[i] =
            (operand){.all = terms_of(at, i),
                      .narrowed = dt_narrowed_operand(args, rules, i),
                      .least_normal = least_normal_of(dtype),
                      .flushes = rules->value[DT_RULE_SUBNORMALS] & DT_FLUSH_INPUTS,
                      .cut_to_tf32 = args->op == DT_OP_MATMUL && dt_builtin_twin(dtype) == DT_F32 &&
                                     rules->value[DT_RULE_ACCUMULATE] == DT_ACCUMULATE_TF32};
    }
    all.length = all.operands[0].all.count;
    for (int64_t k = 0; k < all.length; k++) {
        term each = term_of(&all, k, rules);
        if (each.value != 0) {
            all.count++;
            all.by_sign[each.value < 0] += fabs(each.value);
            all.greatest = fmax(all.greatest, each.stored);
            all.unit = fmin(all.unit, each.unit);
            all.tf32_error +=
                each.is_cut_to_tf32 ? ldexp(2.01 * each.stored, 1 - TF32_PRECISION) : 0;
            all.has_odd_scale |= each.has_odd_scale;
        }
    }
    return all;
}

/* How many times a running sum is scaled or promoted, and added to a wide total. */
static double stretches_of(const sum *all, const dt_accumulator *model) {
    double count = model->promote_every ? ceil((double)all->length / model->promote_every) : 0;
    for (int i = 0; i < all->factors; i++) {
        const terms *factors = &all->operands[i].all;
        count += factors->scales ? (double)factors->count / (double)factors->scale_span : 0;
    }
    return count;
}

/* A power of two that no E passes. Rounding to nearest may raise a sum, but never doubles it. */
static double greatest_power(const sum *all, const dt_accumulator *model) {
    double peak = fmax(all->by_sign[0], all->by_sign[1]) + all->tf32_error;
    peak = model->promote_every ? fmin(peak, model->promote_every * all->greatest) : peak;
    double least = fmax(least_normal_of(all->wide),
                        model->least_exponent ? ldexp(1, model->least_exponent) : 0);
    double power = exp2(logb(fmax(fmax(peak, all->greatest), least)));
    bool may_grow =
        model->rounding == DT_CUT_NEAREST_EVEN && all->unit < ldexp(power, -model->fraction_bits);
    return may_grow ? 2 * power : power;
}

/* Adds how far the cuts can lower the sum to `loss[0]`, and how far they can raise it to `loss[1]`.
 * A scale that is no power of two moves the grid by less than a factor of two. */
static void add_cuts(const sum *all, const dt_accumulator *model, const dt_rules *rules,
                     double loss[2]) {
    int most_bits = dt_format_of(all->wide)->mantissa_bits;
    double power = greatest_power(all, model), widening = all->has_odd_scale ? 2 : 1;
    double grid = ldexp(power, -model->fraction_bits),
           running_grid = fmax(grid, ldexp(power, -most_bits));
    bool truncates = model->rounding == DT_CUT_TOWARD_ZERO;
    if (all->unit >= running_grid && all->tf32_error == 0) {
        return;
    }
    for (int64_t k = 0; model->cuts != DT_CUTS_SUM && k < all->length; k++) {
        term each = term_of(all, k, rules);
        if (each.value != 0 && (each.unit < grid || each.is_cut_to_tf32)) {
            bool is_known = truncates && !all->has_odd_scale && !each.is_cut_to_tf32;
            double size = fabs(each.value),
                   cut = is_known ? fmod(size, grid) : fmin(size, widening * grid);
            loss[each.value < 0] += cut;
            loss[each.value > 0] += truncates ? 0 : cut;
        }
    }
    double steps =
        fmin(all->count, ceil((double)all->length / model->block) + stretches_of(all, model));
    bool joins = model->lanes > 1 || model->order == DT_ORDER_PAIRWISE;
    for (int sign = 0; sign < 2; sign++) {
        bool may_lose = all->by_sign[sign] > 0 || !truncates;
        loss[sign] += may_lose ? (joins ? 2 : 1) * steps * widening * running_grid : 0;
    }
}

/* Of the additions, scalings and any division that round to nearest in the wide dtype. */
static double rounding_error(const sum *all, double roundings, bool divides) {
    double peak = fmax(all->by_sign[0], all->by_sign[1]), least = ulp_at(all->wide, 0);
    bool exact = peak < all->unit / unit_roundoff(all->wide) && all->unit >= least;
    double each = unit_roundoff(all->wide) * (all->by_sign[0] + all->by_sign[1]) + least;
    return exact && !divides ? 0 : (roundings + 3) * each;
}

/* An end that overflows to NaN, in a dtype without inf, stands for inf. */
static bool is_rounded_from(element_ref at, const double ends[2], const dt_rules *rules) {
    double actual = part_value(dtype_at(at), actual_at(at), 0), rounded[2];
    for (int i = 0; i < 2; i++) {
        uint64_t element;
        rounded[i] = rounded_to(dtype_at(at), ends[i], rules, &element);
        if (isnan(rounded[i]) && isnan(actual)) {
            return true;
        }
        rounded[i] = isnan(rounded[i]) ? copysign(INFINITY, ends[i]) : rounded[i];
    }
    return rounded[0] <= actual && actual <= rounded[1];
}

bool is_within_loss_of(const dt_accumulator *model, element_ref at, const rule_config *config) {
    const dt_call *args = &at.call->args;
    bool real = dt_is(dtype_at(at), DT_FLOATS);
    for (int i = 0; i < dt_value_count(args->op); i++) {
        real = real && dt_is(args->in[i].dtype, dt_op_is_product(args->op) ? DT_REALS : DT_FLOATS);
    }
    sum all = real ? sum_of(at, &config->rules) : (sum){0};
    if (all.count == 0 || !isfinite(all.by_sign[0] + all.by_sign[1])) {
        return false;
    }
    double loss[2] = {all.tf32_error, all.tf32_error};
    if (model->block) {
        add_cuts(&all, model, &config->rules, loss);
    }
    bool divides = operation_of(at.call)->accuracy.kind == DT_ACCURACY_MEAN;
    if (model->block && loss[0] + loss[1] == 0 && divides) {
        return false;
    }
    double error =
        rounding_error(&all, model->block ? stretches_of(&all, model) : all.count, divides);
    double exact = all.by_sign[0] - all.by_sign[1], divisor = divides ? (double)all.length : 1;
    double ends[] = {(exact - loss[0] - error) / divisor, (exact + loss[1] + error) / divisor};
    return loss[0] + loss[1] + error > 0 && is_rounded_from(at, ends, &config->rules);
}
