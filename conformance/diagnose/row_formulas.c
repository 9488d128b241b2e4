#include "row_formulas.h"

#include "element.h"
#include "fatal.h"
#include "words.h"

#include <math.h>
#include <stdlib.h>

typedef enum change {
    DIVISOR_LESS_ONE,
    NO_EPSILON,
    EPSILON_AFTER_ROOT,
    EPSILON_AS_FLOOR,
    EPSILON_IN_SUM,
    OWN_EPSILON,
    TAIL_OF_SUMS,
    TAIL_OF_LAST_SUM,
    NARROW_MEAN,
    OTHER_CENTRE,
    NO_WEIGHT,
    WEIGHT_PLUS_ONE,
    NO_BIAS,
    CHANGE_END
} change;

#define OF(op) (1U << (DT_OP_##op - DT_OP_SOFTMAX))
enum { OF_NORMS = OF(RMS_NORM) | OF(LAYER_NORM), OF_CENTRED = OF(VAR) | OF(LAYER_NORM) };

/* A change is tried with each amount from `least` to `most`, in steps of `factor`. */
static const struct {
    unsigned ops;
    method_fault fault;
    const char *detail; /* may take the amount */
    double least, most, factor;
} changes[CHANGE_END] = {
    [DIVISOR_LESS_ONE] = {OF_NORMS | OF(VAR), SAMPLE_VARIANCE, NULL, 0, 0, 0},
    [NO_EPSILON] = {OF_NORMS, MISSING_EPSILON, NULL, 0, 0, 0},
    [EPSILON_AFTER_ROOT] = {OF_NORMS, MISPLACED_EPSILON, "It adds it after the square root.", 0, 0,
                            0},
    [EPSILON_AS_FLOOR] = {OF_NORMS, MISPLACED_EPSILON, "It takes the greater of the two.", 0, 0, 0},
    [EPSILON_IN_SUM] = {OF_NORMS, MISPLACED_EPSILON, "It adds it to the sum, and then divides.", 0,
                        0, 0},
    [OWN_EPSILON] = {OF_NORMS, WRONG_EPSILON, "The results are those of %g.", 1e-12, 0.02, 10},
    [TAIL_OF_SUMS] = {~0U, DROPPED_TAIL, "Its sums stop at the last whole %g terms.", 2, 256, 2},
    [TAIL_OF_LAST_SUM] = {OF_CENTRED, DROPPED_TAIL,
                          "Its sum of squares stops at the last whole %g terms.", 2, 256, 2},
    [NARROW_MEAN] = {OF_CENTRED, NARROW_INTERMEDIATE, "It rounds the mean to the dtype.", 0, 0, 0},
    [OTHER_CENTRE] = {OF_NORMS | OF(VAR), OTHER_FUNCTION,
                      "Only var and layer_norm subtract the mean, and it does the opposite.", 0, 0,
                      0},
    [NO_WEIGHT] = {OF_NORMS, OTHER_FUNCTION, "It leaves out the weight.", 0, 0, 0},
    [WEIGHT_PLUS_ONE] = {OF_NORMS, OTHER_FUNCTION, "It multiplies by 1 + weight.", 0, 0, 0},
    [NO_BIAS] = {OF(LAYER_NORM), OTHER_FUNCTION, "It leaves out the bias.", 0, 0, 0},
};

typedef struct formula {
    change how;
    double amount;
} formula;

static int64_t terms_kept(formula tried, const row_sample *row) {
    bool drops = tried.how == TAIL_OF_SUMS || tried.how == TAIL_OF_LAST_SUM;
    return row->length - (drops ? row->length % (int64_t)tried.amount : 0);
}

static void predict_exp(dt_op op, formula tried, const row_sample *row, double *results) {
    double sum = 0;
    for (int64_t i = 0, kept = terms_kept(tried, row); i < kept; i++) {
        sum += exp(row->x[i] - row->greatest);
    }
    double logarithm = log(sum);
    for (int64_t i = 0; i < row->count; i++) {
        results[i] = op == DT_OP_SOFTMAX       ? exp(row->x[i] - row->greatest) / sum
                     : op == DT_OP_LOG_SOFTMAX ? row->x[i] - row->greatest - logarithm
                                               : row->greatest + logarithm;
    }
}

static long double centre_of(const row_search *search, formula tried, const row_sample *row) {
    if ((search->op == DT_OP_RMS_NORM) != (tried.how == OTHER_CENTRE)) {
        return 0;
    }
    long double sum = 0;
    for (int64_t i = 0, kept = tried.how == TAIL_OF_SUMS ? terms_kept(tried, row) : row->length;
         i < kept; i++) {
        sum += row->x[i];
    }
    sum /= row->length;
    return tried.how == NARROW_MEAN ? rounded_to(search->dtype, (double)sum) : sum;
}

static long double divisor_of(formula tried, const row_sample *row, long double variance) {
    switch (tried.how) {
    case NO_EPSILON:
        return sqrtl(variance);
    case EPSILON_AFTER_ROOT:
        return sqrtl(variance) + row->epsilon;
    case EPSILON_AS_FLOOR:
        return sqrtl(fmaxl(variance, row->epsilon));
    case EPSILON_IN_SUM:
        return sqrtl(variance + row->epsilon / (double)row->length);
    default:
        return sqrtl(variance + (tried.how == OWN_EPSILON ? tried.amount : row->epsilon));
    }
}

static void predict(const row_search *search, formula tried, const row_sample *row,
                    double *results) {
    if (takes_exp(search->op)) {
        predict_exp(search->op, tried, row, results);
        return;
    }
    long double centre = centre_of(search, tried, row), variance = 0;
    for (int64_t i = 0, kept = terms_kept(tried, row); i < kept; i++) {
        variance += (row->x[i] - centre) * (row->x[i] - centre);
    }
    variance /=
        row->length - (tried.how == DIVISOR_LESS_ONE || search->faults->found[SAMPLE_VARIANCE]);
    long double scale = 1 / divisor_of(tried, row, variance);
    for (int64_t i = 0; i < row->count; i++) {
        double weight =
            tried.how == NO_WEIGHT ? 1 : row->weight[i] + (tried.how == WEIGHT_PLUS_ONE);
        double bias = tried.how == NO_BIAS ? 0 : row->bias[i];
        results[i] =
            (double)(search->op == DT_OP_VAR ? variance
                                             : (row->x[i] - centre) * scale * weight + bias);
    }
}

typedef enum agreement { SAYS_NOTHING, CONTRADICTS, MAY_FOLLOW, FOLLOWS } agreement;

/* A row follows the formula if its results are far closer to that than to the exact ones. Where
 * the formula gives inf or NaN, a kernel's own rounding may give anything. */
static agreement compare_row(const row_search *search, formula tried, const row_sample *row,
                             double *room) {
    method_fault known = fault_of_row(search, row);
    bool drops_none =
        changes[tried.how].fault == DROPPED_TAIL && terms_kept(tried, row) == row->length;
    if (known > UNNAMED || drops_none) {
        return SAYS_NOTHING;
    }
    predict(search, tried, row, room);
    const double largest = largest_value(search->dtype), roundoff = unit_roundoff(search->dtype);
    bool differs = false, moves = false, fits = true, is_finite = true;
    for (int64_t i = 0; i < row->count; i++) {
        const row_result *each = &row->results[i];
        double change_by = room[i] == each->exact ? 0 : fabs(room[i] - each->exact);
        if (fabs(room[i]) <= largest || change_by == 0) {
            differs |= change_by > 3 * each->bound;
            moves |= change_by > each->bound / 4;
            double slack = 2 * each->bound + change_by / 8 + 4 * roundoff * fabs(room[i]);
            fits &= room[i] == each->actual || fabs(room[i] - each->actual) <= slack;
        } else if (isfinite(each->exact)) {
            differs = moves = true;
            is_finite &= !isfinite(each->actual);
        }
    }
    if (known == UNNAMED && fits && moves) {
        return differs && is_finite ? FOLLOWS : MAY_FOLLOW;
    }
    return differs ? CONTRADICTS : SAYS_NOTHING;
}

/* How many more rows follow the formula than contradict it, if it is twice as many. */
static double count_support(const row_search *search, formula tried, double *room) {
    enum { LONGEST = 5000 }; /* these say no more than short ones, and take most of the time */
    double count[FOLLOWS + 1] = {0};
    EACH_ROW(row, search) {
        count[row->length <= LONGEST ? compare_row(search, tried, row, room) : SAYS_NOTHING]++;
    }
    bool fits = count[FOLLOWS] >= 2 * count[CONTRADICTS] && count[FOLLOWS] > 0;
    return fits ? count[FOLLOWS] + count[MAY_FOLLOW] / 2 - count[CONTRADICTS] : 0;
}

bool find_wrong_formula(const row_search *search) {
    int64_t longest = 0;
    bool has_unnamed = false;
    EACH_ROW(row, search) {
        longest = row->count > longest ? row->count : longest;
        has_unnamed = has_unnamed || fault_of_row(search, row) == UNNAMED;
    }
    double *room = allocate((size_t)longest + 1, sizeof *room), most = 0;
    formula best = {0};
    for (formula tried = {0}; has_unnamed && tried.how < CHANGE_END; tried.how++) {
        bool applies = (changes[tried.how].ops >> (search->op - DT_OP_SOFTMAX) & 1) &&
                       !search->faults->found[changes[tried.how].fault];
        for (tried.amount = changes[tried.how].least; applies;
             applies = tried.amount && tried.amount <= changes[tried.how].most) {
            double support = count_support(search, tried, room);
            best = support > most ? tried : best;
            most = fmax(most, support);
            tried.amount *= changes[tried.how].factor;
        }
    }
    EACH_ROW(row, search) {
        if (most > 0 && compare_row(search, best, row, room) >= MAY_FOLLOW) {
            name_row(search, row, changes[best.how].fault);
        }
    }
    if (most > 0 && changes[best.how].detail) {
        add_detail(search->faults, changes[best.how].fault,
                   format(changes[best.how].detail, best.amount));
    }
    free(room);
    return most > 0;
}
