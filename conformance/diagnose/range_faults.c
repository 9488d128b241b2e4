/* Faults of a function at the ends of the range of its inputs or its results. */
#include "element.h"
#include "function_faults.h"

void find_missing_overflow(function_search *search) {
    const point *nearest = NULL; /* of those too far out for a coarse result to fall short */
    EACH_POINT(each, search->all) {
        if (each->overflows && is_unnamed(search, each) &&
            relative_error(search->all, each) > 0.125 &&
            (!nearest || fabs(each->key) < fabs(nearest->key))) {
            nearest = each;
        }
    }
    if (!nearest) {
        return;
    }
    double stop = fabs(nearest->actual);
    bool always_stops = true;
    for (const point *each = search->all->items; each < search->all->items + search->all->count;
         each++) {
        if (is_unnamed(search, each) &&
            (each->overflows || (fabs(each->actual) == stop && fabs(each->exact) > stop))) {
            always_stops = always_stops && fabs(each->actual) == stop;
            name_place(search->faults, each->id, MISSING_OVERFLOW);
        }
    }
    char *detail = NULL;
    if (always_stops) {
        append(&detail, "It saturates at ");
        append_number(&detail, search->all->dtype, stop);
        append(&detail, ".");
    }
    add_detail(search->faults, MISSING_OVERFLOW, detail);
}

/* An intermediate, by the magnitude of the input at which it reaches a value. */
typedef struct step {
    const char *name;
    double (*input_at)(double value);
} step;

static double half_log(double value) {
    return log(value) / 2;
}

static const step steps[] = {
    {"exp(|x|)", log}, {"exp(2|x|)", half_log}, {"x*x", sqrt}, {"x*x*x", cbrt}};

/* The points on one side of zero that give inf or NaN, or else zero, from some input on. */
typedef struct far_run {
    int sign;
    bool gives_zero;
    double safe_up_to;
    const point *start, *before;
} far_run;

static bool is_on_side(const function_search *search, const far_run *run, const point *each) {
    return !each->overflows && isfinite(each->exact) && isfinite(each->key) &&
           each->key * run->sign > 0 && is_evidence(search, each);
}

static bool is_lost(const function_search *search, const far_run *run, const point *each) {
    if (!is_on_side(search, run, each) || !is_unnamed(search, each)) {
        return false;
    }
    return run->gives_zero ? each->actual == 0 && fabs(each->key) >= 2
                           : !isfinite(each->actual) && fabs(each->exact) <= run->safe_up_to;
}

/* A coarse result next to the largest number overflows through its error alone. */
static double largest_safe_result(const function_search *search) {
    double largest = largest_value(search->all->dtype), error = 0;
    EACH_POINT(each, search->all) {
        if (is_regular(each) && is_unnamed(search, each) && fabs(each->exact) > sqrt(largest) &&
            relative_error(search->all, each) < 0.5) {
            error = fmax(error, relative_error(search->all, each));
        }
    }
    return largest / (1 + 2 * error);
}

/* Finds where the run starts. Returns whether most of the points from there on are in it. */
static bool find_far_run(const function_search *search, far_run *run) {
    EACH_POINT(each, search->all) {
        if (is_lost(search, run, each) &&
            (!run->start || fabs(each->key) < fabs(run->start->key))) {
            run->start = each;
        }
    }
    if (!run->start || fabs(run->start->key) < 2) {
        return false;
    }
    size_t beyond = 0, lost = 0;
    EACH_POINT(each, search->all) {
        if (!is_on_side(search, run, each)) {
            continue;
        }
        if (fabs(each->key) >= fabs(run->start->key)) {
            lost += is_lost(search, run, each);
            beyond += !is_right(search, each) || (each->actual != 0 && isfinite(each->actual));
        } else if (!run->before || fabs(each->key) > fabs(run->before->key)) {
            run->before = each;
        }
    }
    return run->before && 2 * lost >= beyond;
}

/* The intermediate that overflows just where the run starts, and its dtype; or NULL. A result that
 * is tiny may as well be cut off by an underflow, so that takes a closer match. */
static const step *find_step(const function_points *all, const far_run *run, dt_dtype *in) {
    const dt_dtype dtypes[] = {working_dtype(all->dtype), all->dtype, DT_F32, DT_F16};
    double slack = 1 + fmax(2 * unit_roundoff(all->dtype), 1e-6), start = fabs(run->start->key);
    double reach = run->gives_zero && fabs(run->start->exact) < 0x1p-7 ? 1.01 * slack : 2;
    for (size_t i = 0; i < sizeof dtypes / sizeof *dtypes; i++) {
        for (const step *each = steps; each < steps + sizeof steps / sizeof *steps; each++) {
            double limit = each->input_at(largest_value(dtypes[i]));
            double least = all->inputs > 1 && each->input_at == sqrt ? limit / sqrt(2) : limit;
            if (fabs(run->before->key) <= limit * slack && least <= start * slack &&
                start <= limit * reach) {
                *in = dtypes[i];
                return each;
            }
        }
    }
    return NULL;
}

void find_early_overflow(function_search *search) {
    enum { TIMES = 32 };
    const step *described = NULL;
    const double safe_up_to = largest_safe_result(search);
    for (int i = 0; i < 4; i++) {
        far_run run = {.sign = i % 2 ? -1 : 1, .gives_zero = i / 2, .safe_up_to = safe_up_to};
        if (!find_far_run(search, &run)) {
            continue;
        }
        dt_dtype in = DT_NO_DTYPE;
        const step *found = find_step(search->all, &run, &in);
        /* Cancellation can end in inf too, but its error grows before that. */
        bool is_abrupt = is_right(search, run.before) ||
                         fabs(run.before->ulps) <= TIMES * fmax(search->typical_ulps, 1);
        if (!found && (run.gives_zero || !is_abrupt)) {
            continue;
        }
        EACH_POINT(each, search->all) {
            if (is_lost(search, &run, each)) {
                name_place(search->faults, each->id, EARLY_OVERFLOW);
            }
        }
        if (found && !described) {
            described = found;
            search->has_narrow_step |= in != working_dtype(in);
            add_detail(search->faults, EARLY_OVERFLOW,
                       format("That starts where %s overflows %s.", found->name, dt_name(in)));
        }
    }
}

/* A formula of two inputs takes their exponentials, and the other functions their squares. */
void find_underflow_of_pairs(function_search *search) {
    const function_points *all = search->all;
    bool takes_exp = dt_operation_of(all->like)->accuracy.kind == DT_ACCURACY_FORMULA;
    const dt_dtype dtypes[] = {all->dtype, working_dtype(all->dtype)};
    double best = 0, best_limit = 0;
    dt_dtype in = DT_NO_DTYPE;
    for (int i = 0; i < 2 && all->inputs == 2; i++) {
        double limit = (takes_exp ? log : sqrt)(least_normal_of(dtypes[i]));
        double count[2] = {0}, wrong[2] = {0}, normal_wrong = 0;
        EACH_POINT(each, all) {
            bool may_overflow = each->key >= limit && !isfinite(each->actual);
            if (is_regular(each) && is_evidence(search, each) && !may_overflow) {
                count[each->key < limit]++;
                wrong[each->key < limit] += is_unnamed(search, each);
                normal_wrong += is_unnamed(search, each) && each->key < limit &&
                                fabs(each->key) >= 2 * all->least_normal;
            }
        }
        double excess = wrong[1] / fmax(count[1], 1) - 2 * wrong[0] / fmax(count[0], 1);
        if (normal_wrong > 0 && excess > fmax(best, 0.25)) {
            best = excess;
            best_limit = limit;
            in = dtypes[i];
        }
    }
    if (in == DT_NO_DTYPE) {
        return;
    }
    EACH_POINT(each, all) {
        if (isfinite(each->key) && each->key < best_limit && each->actual != each->exact) {
            name_place(search->faults, each->id, EARLY_UNDERFLOW);
        }
    }
    search->has_narrow_step |= in != working_dtype(in);
    add_detail(search->faults, EARLY_UNDERFLOW,
               format("It is wrong where the %s of its inputs underflow %s.",
                      takes_exp ? "exponentials" : "squares", dt_name(in)));
}

static bool is_flushed(const function_search *search, const point *each) {
    return is_regular(each) && is_unnamed(search, each) && each->actual == 0 && each->exact != 0 &&
           fabs(each->exact) < 0x1p-5;
}

/* A function may tend to zero both near the origin and far from it, and treat the two apart. */
void find_early_underflow(function_search *search) {
    double most = 0;
    for (int is_far = 0; is_far < 2; is_far++) {
        double greatest = 0, flushed = 0, kept = 0;
        EACH_POINT(each, search->all) {
            if ((fabs(each->key) > 2) == is_far && is_flushed(search, each)) {
                greatest = fmax(greatest, fabs(each->exact));
                flushed++;
            }
        }
        EACH_POINT(each, search->all) {
            kept += (fabs(each->key) > 2) == is_far && is_regular(each) &&
                    is_evidence(search, each) && fabs(each->exact) < greatest && each->actual != 0;
        }
        EACH_POINT(each, search->all) {
            if (flushed >= kept && (fabs(each->key) > 2) == is_far && is_flushed(search, each)) {
                name_place(search->faults, each->id, EARLY_UNDERFLOW);
                most = fmax(most, greatest);
            }
        }
    }
    add_detail(search->faults, EARLY_UNDERFLOW,
               most > 0 ? format("It gives 0 for results of up to %.3g.", most) : NULL);
}

/* Walks in from one end while the result stays the same. */
static void find_saturation_at(function_search *search, int sign) {
    enum { LEAST_COUNT = 3, TIMES = 4 };
    const function_points *all = search->all;
    const point *outermost = NULL, *innermost = NULL, *before = NULL;
    double worst = 0, wrong = 0;
    for (size_t i = 0; i < all->ordered && !before; i++) {
        const point *each = &all->items[sign > 0 ? all->ordered - 1 - i : i];
        if (!is_regular(each) || !is_evidence(search, each)) {
            continue;
        }
        outermost = outermost ? outermost : each;
        if (each->actual != outermost->actual) {
            before = each;
        } else if (is_unnamed(search, each)) {
            wrong += !innermost || each->key != innermost->key;
            worst = fmax(worst, fabs(each->ulps));
            innermost = each;
        }
    }
    if (!before || !innermost || wrong < LEAST_COUNT || innermost->key * sign < 1 ||
        innermost->actual == 0 || worst <= TIMES * fmax(search->typical_ulps, 1)) {
        return;
    }
    double stop = innermost->actual;
    bool is_reached = (before->exact - stop) * (innermost->exact - stop) <= 0 ||
                      relative_error(all, innermost) <= 0.125;
    EACH_POINT(each, all) {
        if (is_reached && each->key * sign >= innermost->key * sign && each->actual == stop) {
            name_place(search->faults, each->id, EARLY_SATURATION);
        }
    }
}

void find_early_saturation(function_search *search) {
    for (int sign = -1; sign <= 1 && search->all->inputs == 1; sign += 2) {
        find_saturation_at(search, sign);
    }
}
