#include "random_sums.h"

#include "exact_values.h"
#include "random_words.h"

#include <math.h>
#include <stdlib.h>

typedef struct design {
    random_sums sums;
    dt_dtype dtypes[2];
    int highest[2], lowest[2]; /* exponents of the factors */
    int most_bits;             /* of their fractions */
    int signed_side;
} design;

/* Lines differ in how far their exponents spread, and in whether their signs do. Terms of one sign
 * give large partial sums, and where a dtype has few exponents, so do lines that keep to the top.
 */
static void draw_factors(const design *plan, int side, int64_t index, int64_t count,
                         double *factors) {
    enum { KINDS = 4, NARROWEST = 9, WIDEST = 24 };
    static const int spreads[2][KINDS] = {{1, 4, 12, WIDEST}, {3, 0, 9, 18}};
    int spread = clamped(spreads[side][index % KINDS], 0, plan->highest[side] - plan->lowest[side]);
    bool has_signs = side == plan->signed_side && (!plan->sums.cancel || index / KINDS % 2);
    bool keeps_to_top = index % KINDS >= 2 && spread < NARROWEST;
    double units[WIDEST + 1] = {0};
    int bits[WIDEST + 1] = {0};
    for (int i = 0; i <= spread; i++) {
        int exponent = plan->highest[side] - i;
        bits[i] = clamped(fraction_bits_at(plan->dtypes[side], exponent), 0, plan->most_bits);
        units[i] = ldexp(1, exponent - bits[i]);
    }
    uint64_t state = plan->sums.seed << 32 | (uint64_t)(2 * index + side);
    for (int64_t k = 0; k < count; k++) {
        uint64_t random = next_random(&state),
                 drop = (random & 0x7ff) * (uint64_t)(spread + 1) >> 11;
        drop = keeps_to_top && (random >> 12 & 3) ? 0 : drop;
        uint64_t significand = (random >> 1 | UINT64_C(1) << 63) >> (63 - bits[drop]);
        double sign = has_signs && (random >> 11 & 1) ? -1 : 1;
        factors[k] = sign * (double)(int64_t)significand * units[drop];
    }
}

/* The second half cancels the first, in another order. */
static void fill_random(const dot_table *table, int side, int64_t index, double *factors) {
    enum { STRIDE = 7919 }; /* a prime above any length */
    const design *plan = table->design;
    int64_t half = plan->sums.cancel ? table->length / 2 : 0, drawn = table->length - half;
    draw_factors(plan, side, index, drawn, factors);
    for (int64_t k = 0, from = 0; k < half; k++) {
        factors[drawn + k] = side == plan->signed_side ? -factors[from] : factors[from];
        from = (from + STRIDE) % half;
    }
    if (half && drawn > half) {
        factors[half] = 0;
    }
}

/* The exponent of the largest terms, such that the result lies in the range of its dtype. */
static int highest_term(const probe_site *site, const operand_traits *traits, random_sums sums) {
    enum { GROWTH = 6, HEADROOM = 10 }; /* bits by which a sum, and its error, may grow */
    term_range range = usable_terms(site, traits);
    exponent_range result = exponents_of(site->result);
    int error =
        clamped(result.highest - HEADROOM, (result.normal + result.highest) / 2, range.high);
    int highest = traits->narrow_range ? result.highest - HEADROOM - 2
                  : sums.cancel        ? error + sums.bits - GROWTH + 1
                                       : result.highest - GROWTH;
    return clamped(highest, range.low, range.high);
}

bool sample_random_sums(const probed_backend *backend, const operand_traits *traits,
                        random_sums sums, sample_set *samples) {
    enum { STRIDE = 1061 }; /* a prime, so that the samples are of many rows and columns */
    const probe_site *site = &backend->site;
    /* The reference can truncate to TF32. Under any other cut the operands must need none. */
    bool has_rule = !traits->operand_bits || (is_tf32(traits) && !traits->rounds_operands);
    design plan = {sums,
                   {site->operands[0], site->operands[1]},
                   .most_bits = has_rule ? DT_MAX_FRACTION_BITS : traits->operand_bits,
                   .signed_side = signed_side(site)};
    split_exponent(site, highest_term(site, traits, sums), plan.highest);
    for (int side = 0; side < 2; side++) {
        exponent_range range = exponents_of(site->operands[side]);
        plan.lowest[side] = traits->subnormals & DT_FLUSH_INPUTS ? range.normal : range.lowest;
    }
    int64_t columns = site->op == DT_OP_SUM ? 1 : site->n;
    int64_t rows = site->m * columns < sums.count ? (sums.count + columns - 1) / columns : site->m;
    dot_table table = {{rows, columns}, sums.length, fill_random, &plan, NULL};
    bool ran = run_table(backend, &table);
    for (int64_t i = 0; ran && i < sums.count; i++) {
        add_sample(samples, site, &table, i * STRIDE % (rows * columns), 0)->is_error = sums.cancel;
    }
    free(table.results);
    return ran;
}
