#include "operand_tests.h"

#include "exact_values.h"

#include <math.h>
#include <stdlib.h>

/* A length that every matrix unit and every form of scale takes. */
enum { SHORT_LENGTH = 128 };

int signed_side(const probe_site *site) {
    return dt_is(site->operands[0], DT_KIND_UNSIGNED);
}

void split_exponent(const probe_site *site, int exponent, int factors[2]) {
    exponent_range a = exponents_of(site->operands[0]), b = exponents_of(site->operands[1]);
    bool normal = exponent >= a.normal + b.normal;
    int most_a = normal ? a.highest : a.normal, most_b = normal ? b.highest : b.normal;
    int least_a = normal ? a.normal : a.lowest, least_b = normal ? b.normal : b.lowest;
    factors[1] = clamped(exponent - clamped(exponent / 2, least_a, most_a), least_b, most_b);
    factors[0] = exponent - factors[1];
}

term_range usable_terms(const probe_site *site, const operand_traits *traits) {
    /* Enough to lose a term in f32, and in f64. No more is used, as a backend may work in f32. */
    enum { ENOUGH = 28, WIDEST = 60 };
    exponent_range a = exponents_of(site->operands[0]), b = exponents_of(site->operands[1]);
    exponent_range result = exponents_of(site->result);
    int high = clamped(a.highest + b.highest, 0, WIDEST / 2);
    high = traits->narrow_range && high > result.highest ? result.highest : high;
    int low = a.normal + b.normal > result.normal ? a.normal + b.normal : result.normal;
    if (high - low < ENOUGH) {
        int of_operands =
            traits->subnormals & DT_FLUSH_INPUTS ? a.normal + b.normal : a.lowest + b.lowest;
        int of_result = traits->subnormals & DT_FLUSH_OUTPUTS ? result.normal : result.lowest;
        low = clamped(of_operands > of_result ? of_operands : of_result, high - ENOUGH, low);
    }
    return (term_range){clamped(low, high - WIDEST, high), high};
}

/* A few sums of two terms, of which the first is at position 0. Row i goes with column i. */
enum { FIRST_INPUT, SECOND_INPUT, RESULT, OVERFLOW, MOST_PAIRS };
typedef struct term_pairs {
    double factors[MOST_PAIRS][2][2]; /* by sum, term and side */
} term_pairs;

/* A subnormal term that is alone in its lane is a subnormal result too. One of the first two
 * positions is in the lane of position 0, unless the count of lanes is unusual. */
static const int64_t second_positions[MOST_PAIRS] = {1, SHORT_LENGTH / 2, SHORT_LENGTH - 1,
                                                     SHORT_LENGTH - 1};

static void fill_pair(const dot_table *table, int side, int64_t index, double *factors) {
    const term_pairs *pairs = table->design;
    factors[0] = pairs->factors[index][0][side];
    factors[second_positions[index]] = pairs->factors[index][1][side];
}

static void set_term(const probe_site *site, double factors[2], int exponent, int sign) {
    int exponents[2];
    split_exponent(site, exponent, exponents);
    for (int side = 0; side < 2; side++) {
        factors[side] = ldexp(side == signed_side(site) ? sign : 1, exponents[side]);
    }
}

/* A subnormal operand whose product is normal. A sum needs a normal term beside it. Returns what
 * flushing the operand gives, or NaN if the dtypes have no such product. */
static double set_subnormal_input(const probe_site *site, int side, double terms[2][2]) {
    exponent_range own = exponents_of(site->operands[side]), result = exponents_of(site->result);
    exponent_range other = exponents_of(site->operands[!side]);
    int exponent = clamped(1 - own.normal, other.normal, other.highest);
    if (own.lowest == own.normal) {
        return NAN;
    }
    terms[1][side] = ldexp(1, own.normal - 1);
    terms[1][!side] = ldexp(1, exponent);
    if (site->op == DT_OP_SUM) {
        terms[0][0] = ldexp(1, own.normal);
        terms[0][1] = 1;
    }
    bool shows = site->op == DT_OP_SUM || own.normal - 1 + exponent >= result.normal;
    return shows ? terms[0][0] : NAN;
}

/* Normal operands whose sum is subnormal. Returns false if the dtypes have none. */
static bool set_subnormal_result(const probe_site *site, double terms[2][2]) {
    int least = exponents_of(site->operands[0]).normal + exponents_of(site->operands[1]).normal;
    int normal = exponents_of(site->result).normal;
    if (exponents_of(site->result).lowest == normal) {
        return false;
    }
    if (least < normal) {
        set_term(site, terms[0], normal - 1, 1);
    } else if (least == normal && dt_is(site->operands[0], DT_FLOATS)) {
        set_term(site, terms[0], normal, 1);
        set_term(site, terms[1], normal, -1);
        terms[0][0] *= 1.5;
    }
    return terms[0][0] != 0;
}

bool test_range(const probed_backend *backend, operand_traits *traits) {
    const probe_site *site = &backend->site;
    term_pairs pairs = {0};
    bool is_sum = site->op == DT_OP_SUM;
    double flushed[2];
    for (int side = 0; side < 2; side++) {
        flushed[side] =
            set_subnormal_input(site, is_sum ? 0 : side, pairs.factors[FIRST_INPUT + side]);
    }
    bool has_subnormal_result = set_subnormal_result(site, pairs.factors[RESULT]);
    int high = usable_terms(site, &(operand_traits){0}).high;
    set_term(site, pairs.factors[OVERFLOW][0], high, 1);
    set_term(site, pairs.factors[OVERFLOW][1], high, -1);

    dot_table table = {{MOST_PAIRS, MOST_PAIRS}, SHORT_LENGTH, fill_pair, &pairs, NULL};
    bool ran = run_table(backend, &table);
    double results[MOST_PAIRS];
    for (int64_t i = 0; i < MOST_PAIRS; i++) {
        results[i] = table.results[i * MOST_PAIRS + i];
    }
    int flushes = (results[FIRST_INPUT] == flushed[0]) + (results[SECOND_INPUT] == flushed[1]);
    bool inputs = flushes > (is_sum ? 1 : 0);
    bool outputs = has_subnormal_result && results[RESULT] == 0;
    traits->subnormals = (inputs ? DT_FLUSH_INPUTS : 0) | (outputs ? DT_FLUSH_OUTPUTS : 0);
    traits->narrow_range = results[OVERFLOW] != 0 && high > exponents_of(site->result).highest;
    free(table.results);
    return ran;
}

/* With x = 2^-(i + 1), row i is 1 + x in the first half of the table, and 2 - x in the second. The
 * other side is 1. */
typedef struct long_operands {
    int side;
    int bits;
} long_operands;

static void fill_long_operand(const dot_table *table, int side, int64_t index, double *factors) {
    const long_operands *design = table->design;
    double last_bit = ldexp(1, -(int)(index % design->bits) - 1);
    factors[0] = side != design->side ? 1 : index < design->bits ? 1 + last_bit : 2 - last_bit;
}

bool test_operand_bits(const probed_backend *backend, int accumulator_bits,
                       operand_traits *traits) {
    const probe_site *site = &backend->site;
    bool ran = true;
    for (int side = 0; ran && side < 2; side++) {
        int bits = dt_format_of(site->operands[side])->mantissa_bits;
        bits = clamped(clamped(bits, 0, accumulator_bits), 0,
                       dt_format_of(site->result)->mantissa_bits);
        if (dt_size(site->operands[side]) < 4 || bits == 0) {
            continue;
        }
        dot_table table = {
            {1, 1}, SHORT_LENGTH, fill_long_operand, &(long_operands){side, bits}, 0};
        table.count[side] = 2 * (int64_t)bits;
        ran = run_table(backend, &table);
        int kept = 0;
        while (kept < bits && table.results[kept] == 1 + ldexp(1, -kept - 1)) {
            kept++;
        }
        if (ran && kept < bits && kept > 0) {
            traits->operand_bits = kept;
            traits->rounds_operands = table.results[2 * bits - 1] == 2;
        }
        free(table.results);
    }
    return ran;
}
