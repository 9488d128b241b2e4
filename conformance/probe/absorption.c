#include "absorption.h"

#include "exact_values.h"
#include "fatal.h"

#include <math.h>
#include <stdlib.h>

typedef struct design {
    three_terms sum;
    int large[2], small[2]; /* the exponents of the factors */
    int signed_side;
} design;

static design design_of(const probe_site *site, term_range range, three_terms sum) {
    design made = {.sum = sum, .signed_side = signed_side(site)};
    split_exponent(site, range.high, made.large);
    split_exponent(site, range.low, made.small);
    return made;
}

static double factor_of(const design *plan, int term, int side, int exponent) {
    int sign = term == NEGATIVE_TERM ? -1 : term == SMALL_TERM ? plan->sum.small_sign : 1;
    return ldexp(side == plan->signed_side ? sign : 1, exponent);
}

/* The small term's first factor halves from row to row. From column to column its second falls by
 * as much as all the rows cover. */
static int small_exponent(const dot_table *table, int side, int64_t index) {
    const design *plan = table->design;
    int exponent = plan->large[side] - (int)(side ? index * table->count[0] : index);
    return exponent > plan->small[side] ? exponent : plan->small[side];
}

static void fill_magnitude(const dot_table *table, int side, int64_t index, double *factors) {
    const design *plan = table->design;
    for (int term = 0; term < 3; term++) {
        int exponent = term == SMALL_TERM ? small_exponent(table, side, index) : plan->large[side];
        factors[plan->sum.at[term]] = factor_of(plan, term, side, exponent);
    }
}

/* The result whose small term lies `gap` bits below the large one. */
static int64_t index_of_gap(const dot_table *table, int gap) {
    const design *plan = table->design;
    int64_t column = 0;
    while (gap - (plan->large[1] - small_exponent(table, 1, column)) >= table->count[0]) {
        column++;
    }
    return (gap - (plan->large[1] - small_exponent(table, 1, column))) * table->count[1] + column;
}

static double result_at_gap(const dot_table *table, int gap) {
    return table->results[index_of_gap(table, gap)];
}

/* The gaps just past `bits`, and those about the last one at which the small term has any effect:
 * a term that is cut toward zero may lower a sum that cannot hold it. */
static void sample_gaps(const probe_site *site, const dot_table *table, int first, int bits,
                        int widest, sample_set *samples) {
    int last_effect = widest;
    while (last_effect > first && result_at_gap(table, last_effect) == 0) {
        last_effect--;
    }
    for (int gap = first; gap <= widest; gap++) {
        if ((gap >= bits && gap <= bits + 2) || gap == last_effect || gap == last_effect + 1) {
            add_sample(samples, site, table, index_of_gap(table, gap), 0);
        }
    }
}

bool scan_magnitudes(const probed_backend *backend, term_range range, three_terms sum, int *bits,
                     sample_set *samples) {
    design plan = design_of(&backend->site, range, sum);
    int rows = plan.large[0] - plan.small[0] + 1, widest = range.high - range.low;
    int columns = (plan.large[1] - plan.small[1] + rows - 1) / rows + 1;
    dot_table table = {{rows, columns}, sum.length, fill_magnitude, &plan, NULL};
    bool ran = run_table(backend, &table);
    int highest = exponents_of(backend->site.result).highest;
    int first = clamped(range.high - highest, 1, widest), gap = first;
    while (gap <= widest && result_at_gap(&table, gap) == ldexp(sum.small_sign, range.high - gap)) {
        gap++;
    }
    *bits = gap - 1;
    bool hidden = gap == first && range.high > highest + 1 && highest > range.low;
    if (ran && !hidden) {
        sample_gaps(&backend->site, &table, first, *bits, widest, samples);
    }
    free(table.results);
    /* It has lost even the largest small term that the result can hold, so lower the large one. */
    return ran && hidden
               ? scan_magnitudes(backend, (term_range){range.low, highest}, sum, bits, samples)
               : ran;
}

static double fixed_factor(const design *plan, int term, int side) {
    return factor_of(plan, term, side, (term == SMALL_TERM ? plan->small : plan->large)[side]);
}

/* Row r is not zero in the rth run of positions, and column c at the cth place of every run. So
 * their product has the moving term at one position, which is its index in the table. */
static void fill_position(const dot_table *table, int side, int64_t index, double *factors) {
    const design *plan = table->design;
    const int64_t *at = plan->sum.at;
    int moving = at[LARGE_TERM] == MOVING      ? LARGE_TERM
                 : at[NEGATIVE_TERM] == MOVING ? NEGATIVE_TERM
                                               : SMALL_TERM;
    double factor = fixed_factor(plan, moving, side);
    int64_t run = table->count[1], end = side ? table->length : (index + 1) * run;
    for (int64_t k = side ? index : index * run; k < end && k < table->length;
         k += side ? run : 1) {
        factors[k] = factor;
    }
    for (int term = 0; term < 3; term++) {
        if (term != moving) {
            factors[at[term]] = fixed_factor(plan, term, side);
        }
    }
}

int64_t next_change(const position_scan *scan, int64_t from) {
    for (int64_t at = (from > scan->first ? from : scan->first) + 1; at < scan->end; at++) {
        if (scan->kept[at] != scan->kept[at - 1]) {
            return at;
        }
    }
    return 0;
}

int64_t last_change(const position_scan *scan) {
    for (int64_t at = scan->end - 1; at > scan->first; at--) {
        if (scan->kept[at] != scan->kept[at - 1]) {
            return at;
        }
    }
    return 0;
}

static void sample_changes(const probe_site *site, const dot_table *table,
                           const position_scan *scan, double small, sample_set *samples) {
    enum { FIRST_CHANGES = 3 };
    add_sample(samples, site, table, scan->first, small);
    add_sample(samples, site, table, scan->end - 1, small);
    int64_t last = last_change(scan), at = 0;
    for (int i = 0; at != last; i++) {
        at = i < FIRST_CHANGES ? next_change(scan, at) : last;
        add_sample(samples, site, table, at - 1, small);
        add_sample(samples, site, table, at, small);
    }
}

bool scan_positions(const probed_backend *backend, term_range range, three_terms sum,
                    position_scan *scan, sample_set *samples) {
    design plan = design_of(&backend->site, range, sum);
    int64_t run = backend->site.n < sum.length ? backend->site.n : sum.length;
    dot_table table = {{(sum.length + run - 1) / run, run}, sum.length, fill_position, &plan, NULL};
    bool ran = run_table(backend, &table);
    *scan = (position_scan){allocate((size_t)sum.length, sizeof(bool)), 0, sum.length};
    for (int term = 0; term < 3; term++) {
        bool is_last = sum.at[term] == sum.length - 1;
        scan->end -= is_last;
        scan->first = !is_last && sum.at[term] >= scan->first ? sum.at[term] + 1 : scan->first;
    }
    double small = ldexp(sum.small_sign, range.low);
    for (int64_t at = scan->first; at < scan->end; at++) {
        scan->kept[at] = table.results[at] == small;
    }
    if (ran && scan->first < scan->end) {
        sample_changes(&backend->site, &table, scan, small, samples);
    }
    free(table.results);
    return ran;
}
