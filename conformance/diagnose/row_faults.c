#include "row_faults.h"

#include "element.h"
#include "row_formulas.h"
#include "words.h"

#include <math.h>

/* Of the rows of some kind that no fault accounts for yet. */
typedef struct row_count {
    double all, wrong;
} row_count;

static void count_row(row_count *count, const row_search *search, const row_sample *row,
                      bool shows_fault) {
    method_fault known = fault_of_row(search, row);
    count->all += known <= UNNAMED;
    count->wrong += known == UNNAMED && shows_fault;
}

static double share_wrong(row_count count) {
    return count.wrong / fmax(count.all, 1);
}

/* Whether a mismatch of the row is inf or NaN where a number is expected, or else zero. */
static bool is_lost(const row_search *search, const row_sample *row, bool or_zero) {
    for (int64_t i = 0; i < row->count; i++) {
        const row_result *each = &row->results[i];
        if (search->faults->at[each->place] == UNNAMED &&
            (!isfinite(each->actual) || (or_zero && each->actual == row->bias[i]))) {
            return true;
        }
    }
    return false;
}

static bool is_all_zero(const row_sample *row) {
    bool zero = true;
    for (int64_t i = 0; i < row->count; i++) {
        zero = zero && row->results[i].actual == 0;
    }
    return zero;
}

/* Without the subtraction, exp overflows in a row of large values, and underflows in one that has
 * only very negative values. A row of either kind is lost, and the others are not. */
static void find_no_max_subtraction(const row_search *search, dt_dtype in) {
    const double most = log(largest_value(in)), least = log(least_normal_of(in));
    row_count large = {0}, small = {0}, others = {0};
    EACH_ROW(row, search) {
        /* The logarithms are lost to an infinity, and not to 0. */
        bool to_zero = search->op == DT_OP_SOFTMAX;
        bool is_small = row->greatest < least + log(unit_roundoff(in));
        bool is_moderate = row->greatest > least && row->greatest + log((double)row->length) < most;
        if (row->greatest > most || is_small) {
            count_row(is_small ? &small : &large, search, row, is_lost(search, row, to_zero));
        } else if (is_moderate && !row->has_mask && row->length % WIDEST_VECTOR == 0) {
            count_row(&others, search, row, is_lost(search, row, false) || is_all_zero(row));
        }
    }
    bool overflows = share_wrong(large) > 0.9, underflows = share_wrong(small) > 0.9;
    if (share_wrong(others) > 0.25 || !(overflows || underflows)) {
        return;
    }
    EACH_ROW(row, search) {
        bool loses_terms = false;
        for (int64_t i = 0; i < row->length && row->greatest < 0; i++) {
            loses_terms |= row->x[i] < least && isfinite(row->x[i]);
        }
        if ((overflows && row->greatest + log((double)row->length) > most) ||
            (underflows && loses_terms)) {
            name_row(search, row, NO_MAX_SUBTRACTION);
        }
    }
    char *detail = copy_text("It fails on rows whose maximum is");
    if (overflows) {
        append(&detail, " above %.3g%s", most, underflows ? " or" : "");
    }
    if (underflows) {
        append(&detail, " below %.3g", least);
    }
    append(&detail, ", where exp leaves the range of %s.", dt_name(in));
    add_detail(search->faults, NO_MAX_SUBTRACTION, detail);
}

static bool gives_nan(const row_sample *row) {
    bool found = false;
    for (int64_t i = 0; i < row->count; i++) {
        found |= isnan(row->results[i].actual);
    }
    return found;
}

static void find_mask_giving_nan(const row_search *search) {
    row_count masked = {0}, others = {0};
    EACH_ROW(row, search) {
        count_row(row->has_mask ? &masked : &others, search, row, gives_nan(row));
    }
    bool only_first = true;
    EACH_ROW(row, search) {
        if (share_wrong(masked) > 4 * share_wrong(others) && row->has_mask && gives_nan(row)) {
            only_first &= row->x[0] == -INFINITY;
            name_row(search, row, MASK_GIVES_NAN);
        }
    }
    add_detail(search->faults, MASK_GIVES_NAN,
               copy_text(only_first ? "All of those rows start with -inf, where a running maximum "
                                      "meets -inf - -inf."
                                    : NULL));
}

/* The logarithm of a softmax is -inf, or inexact, where that underflows. */
static void find_log_of_softmax(const row_search *search) {
    for (int pass = 0; pass < 2 && search->op == DT_OP_LOG_SOFTMAX; pass++) {
        dt_dtype in = pass ? search->dtype : working_dtype(search->dtype);
        const double least = log(least_normal_of(in)), none = least + log(unit_roundoff(in)) - 1;
        double count = 0, lost = 0, others_lost = 0;
        EACH_ROW(row, search) {
            for (const row_result *each = row->results; each < row->results + row->count; each++) {
                bool counts = search->faults->at[each->place] <= UNNAMED && isfinite(each->exact);
                count += counts && each->exact < none;
                lost += counts && each->exact < none && each->actual == -INFINITY;
                others_lost += counts && each->exact > least && each->actual == -INFINITY;
            }
        }
        if (lost == 0 || lost < 0.9 * count || others_lost > 0) {
            continue;
        }
        EACH_ROW(row, search) {
            for (const row_result *each = row->results; each < row->results + row->count; each++) {
                if (each->exact < least) {
                    name_place(search->faults, each->place, EARLY_UNDERFLOW);
                }
            }
        }
        add_detail(search->faults, EARLY_UNDERFLOW,
                   format("It gives -inf where the softmax underflows %s, as log(softmax(x)) does.",
                          dt_name(in)));
        return;
    }
}

/* The error that one rounding of each step gives in a result, over the unit roundoff. */
static double sensitivity(const row_search *search, const row_sample *row, int64_t i) {
    double size = fabs(row->results[i].exact), mean = fabs((double)row->mean);
    double spread = (double)sqrtl(row->variance + row->epsilon);
    switch (search->op) {
    case DT_OP_SOFTMAX:
        return size > 0 ? size * (1 + fabs(row->x[i] - row->greatest) + fabs(row->greatest)) : 0;
    case DT_OP_LOG_SOFTMAX:
    case DT_OP_LOGSUMEXP:
        return 1 + size + fabs(row->greatest);
    case DT_OP_VAR:
        return size + mean * (spread + mean * unit_roundoff(search->dtype));
    default:
        return size + fabs(row->bias[i]) + fabs(row->weight[i]) * mean / spread +
               (search->op == DT_OP_LAYER_NORM ? fabs(row->weight[i]) : 0);
    }
}

/* The largest error of the row's mismatches, in those units. */
static double scaled_error(const row_search *search, const row_sample *row) {
    double worst = 0;
    for (int64_t i = 0; i < row->count; i++) {
        const row_result *each = &row->results[i];
        if (search->faults->at[each->place] == UNNAMED) {
            double error =
                (fabs(each->actual - each->exact) - ulp_at(search->dtype, each->exact) / 2) /
                fmax(sensitivity(search, row, i), least_normal_of(search->dtype));
            worst = isnan(error) ? INFINITY : fmax(worst, error);
        }
    }
    return worst;
}

/* Without its epsilon, a row of little spread has its rounding errors magnified. */
static void name_rows_within_epsilon(const row_search *search) {
    method_fault fault = fault_of_epsilon(search->faults);
    EACH_ROW(row, search) {
        if (fault != NO_MISMATCH && row->variance < row->epsilon) {
            name_row(search, row, fault);
        }
    }
}

/* One pass subtracts two numbers of the size of the squared mean, and keeps their errors. */
static bool fits_one_pass(const row_search *search, const row_sample *row) {
    enum { TIMES = 4 };
    long double square = row->mean * row->mean, variance = row->variance + row->epsilon;
    double share =
        (double)(square / variance) * (8 + (double)row->length) * unit_roundoff(search->dtype);
    share += fault_of_epsilon(search->faults) ? (double)(row->epsilon / row->variance) : 0;
    if (square <= TIMES * row->variance) {
        return false;
    }
    for (int64_t i = 0; i < row->count && share < 0.5; i++) {
        const row_result *each = &row->results[i];
        if (!(fabs(each->actual - each->exact) <=
              each->bound + share * fabs(each->exact - row->bias[i]))) {
            return false;
        }
    }
    return true;
}

static void find_one_pass_variance(const row_search *search) {
    row_count offset = {0}, centred = {0};
    EACH_ROW(row, search) {
        bool is_offset = row->mean * row->mean > 64 * row->variance;
        if (is_offset && row->variance > 0) {
            count_row(&offset, search, row, fits_one_pass(search, row));
        } else if (row->mean * row->mean < row->variance) {
            count_row(&centred, search, row, true);
        }
    }
    EACH_ROW(row, search) {
        if (share_wrong(offset) > 8 * share_wrong(centred) && fits_one_pass(search, row)) {
            name_row(search, row, ONE_PASS_VARIANCE);
        }
    }
}

/* Whether the squares of the row, or their sum, leave the range of a dtype. */
static bool squares_overflow(const row_search *search, const row_sample *row, dt_dtype in) {
    return !takes_exp(search->op) && row->variance * row->length > largest_value(in);
}

static bool squares_underflow(const row_search *search, const row_sample *row, dt_dtype in) {
    return !takes_exp(search->op) && row->variance < least_normal_of(in);
}

/* The evidence is that most of the short rows which fail are off by a few roundings. A long sum in
 * that precision may then be off by any amount. Returns the largest error in a short row, or 0. */
static double name_rounding_errors(const row_search *search, dt_dtype in, double roundoff,
                                   method_fault fault) {
    double wrong = 0, fitting = 0, worst = 0;
    EACH_ROW(row, search) {
        double length = (double)row->length, error = scaled_error(search, row);
        if (error > 0 && length <= 256 && !squares_overflow(search, row, in) &&
            !squares_underflow(search, row, in)) {
            bool fits = error <= (2 + sqrt(length)) * roundoff;
            wrong++;
            fitting += fits;
            worst = fits ? fmax(worst, error) : worst;
        }
    }
    if (fitting == 0 || fitting < 0.75 * wrong) {
        return 0;
    }
    EACH_ROW(row, search) {
        double most = (8 + (double)row->length) * roundoff;
        if (most > 0.5 || scaled_error(search, row) <= most || squares_overflow(search, row, in) ||
            squares_underflow(search, row, in)) {
            name_row(search, row, fault);
        }
    }
    return worst;
}

static bool gives_numbers_of(const row_search *search, dt_dtype narrow) {
    double count = 0, fitting = 0;
    EACH_ROW(row, search) {
        for (const row_result *each = row->results;
             each < row->results + row->count && each < row->results + WIDEST_VECTOR; each++) {
            if (search->faults->at[each->place] <= UNNAMED && isnormal(each->actual) &&
                rounded_to(narrow, each->exact) != rounded_to(search->dtype, each->exact)) {
                count++;
                fitting += rounded_to(narrow, each->actual) == each->actual;
            }
        }
    }
    return count >= 8 && fitting >= 0.9 * count;
}

static void find_narrower_float(const row_search *search) {
    for (const dt_dtype *narrow = narrower_floats(search->dtype);
         *narrow != DT_NO_DTYPE && !search->faults->found[NARROWER_FLOAT]; narrow++) {
        if (gives_numbers_of(search, *narrow) &&
            name_rounding_errors(search, *narrow, unit_roundoff(*narrow), NARROWER_FLOAT) > 0) {
            EACH_ROW(row, search) {
                name_row(search, row, NARROWER_FLOAT);
            }
            add_detail(search->faults, NARROWER_FLOAT,
                       format("Its results are numbers of %s.", dt_name(*narrow)));
        }
    }
}

static void find_narrow_squares(const row_search *search) {
    row_count large = {0}, others = {0};
    EACH_ROW(row, search) {
        if (row->variance > largest_value(search->dtype)) {
            count_row(&large, search, row, is_lost(search, row, true));
        } else if (!squares_overflow(search, row, search->dtype)) {
            count_row(&others, search, row, is_lost(search, row, false));
        }
        /* The result of `var` overflows with them, but one square may do so before their mean. */
        if (search->op == DT_OP_VAR && squares_overflow(search, row, search->dtype) &&
            isfinite(row->results[0].exact) && row->variance <= largest_value(search->dtype)) {
            count_row(&large, search, row, is_lost(search, row, true));
        }
    }
    if (large.wrong == 0 || share_wrong(large) < 4 * share_wrong(others)) {
        return;
    }
    EACH_ROW(row, search) {
        if ((squares_overflow(search, row, search->dtype) && is_lost(search, row, true)) ||
            squares_underflow(search, row, search->dtype)) {
            name_row(search, row, NARROW_INTERMEDIATE);
        }
    }
    add_detail(search->faults, NARROW_INTERMEDIATE,
               format("Squares, or their sum, overflow %s.", dt_name(search->dtype)));
}

static void find_rounding_errors(const row_search *search) {
    const dt_dtype working = working_dtype(search->dtype);
    if (search->op == DT_OP_LOG_SOFTMAX &&
        name_rounding_errors(search, working, unit_roundoff(working), CANCELLATION) > 0) {
        add_detail(search->faults, CANCELLATION,
                   copy_text("The error is that of rounding at the size of the row's maximum, as x "
                             "- logsumexp(x) does."));
    }
    if (search->dtype == working) {
        double worst = name_rounding_errors(search, search->dtype, 0x1p-10, LOW_ACCURACY);
        add_detail(search->faults, LOW_ACCURACY,
                   format("It keeps about %.0f of %d bits in short rows.", floor(-log2(worst)),
                          dt_format_of(search->dtype)->mantissa_bits + 1));
        return;
    }
    find_narrow_squares(search);
    if (name_rounding_errors(search, search->dtype, unit_roundoff(search->dtype),
                             NARROW_INTERMEDIATE) > 0) {
        add_detail(search->faults, NARROW_INTERMEDIATE,
                   format("A step or a sum seems to be rounded to %s; it should be in f32.",
                          dt_name(search->dtype)));
    }
}

void find_row_faults(const call_list *list, const rule_config *config, method_faults *faults) {
    row_search search = collect_rows(list, config, faults);
    find_narrower_float(&search);
    if (takes_exp(search.op)) {
        if (search.dtype == DT_F16) {
            find_no_max_subtraction(&search, DT_F16);
        }
        if (!faults->found[NO_MAX_SUBTRACTION]) {
            find_no_max_subtraction(&search, working_dtype(search.dtype));
        }
        find_log_of_softmax(&search);
    }
    while (find_wrong_formula(&search)) {
    }
    if (takes_exp(search.op)) {
        find_mask_giving_nan(&search);
    } else {
        find_one_pass_variance(&search);
        name_rows_within_epsilon(&search);
    }
    find_rounding_errors(&search);
    row_search_free(&search);
}
