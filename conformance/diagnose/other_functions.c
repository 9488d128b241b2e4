/* Finding what a function computes in place of its own value: another function, or its own in a
 * narrower float. Where such a model differs from the exact value, the results must follow it. */
#include "element.h"
#include "function_faults.h"
#include "own_function.h"

#include <dtcheck/function.h>

enum { SAMPLES = 256, LEAST_AGREEING = 3 };

typedef enum variation { AS_IT_IS, SWAPPED, NEGATED, INPUT_ITSELF, SIGMOID_GELU, IN_F16 } variation;

typedef struct model {
    dt_op op;
    variation how;
    dt_dtype inputs; /* that it rounds them to */
} model;

static bool read_inputs(const void *context, const point *each, double *x) {
    const model *tried = context;
    for (int i = 0; i < DT_MAX_INPUTS; i++) {
        x[i] = each->x[tried->how == SWAPPED && i < 2 ? !i : i];
        x[i] = tried->inputs == DT_NO_DTYPE ? x[i] : rounded_to(tried->inputs, x[i]);
    }
    return true;
}

static double value_of(const model *tried, const point *each) {
    const double slope = 1.702;
    double x[DT_MAX_INPUTS];
    read_inputs(tried, each, x);
    switch (tried->how) {
    case INPUT_ITSELF:
        return x[0];
    case IN_F16:
        return rounded_to(DT_F16, (double)function_value(tried->op, x));
    case SIGMOID_GELU:
        return (double)(x[0] * dt_function_value(DT_OP_SIGMOID, slope * x[0], 0));
    default:
        return (double)function_value(tried->op, x) * (tried->how == NEGATED ? -1 : 1);
    }
}

static void fetch_values_of(const function_points *all, const model *tried) {
    if (tried->op == all->op) {
        fetch_moved_values(all, read_inputs, tried);
    }
}

/* About what a correct kernel of the model may err by. */
static double tolerance_of(const function_points *all, const model *tried, const point *each,
                           double value) {
    enum { ROUNDOFFS = 32 };
    dt_op op = tried->op == all->op ? all->like : tried->op;
    bool may_cancel = dt_operation_of(op)->accuracy.kind == DT_ACCURACY_FORMULA;
    double size = fabs(value) + (may_cancel && isfinite(each->key) ? fabs(each->key) : 0);
    return ulp_at(all->dtype, value) + ROUNDOFFS * unit_roundoff(working_dtype(all->dtype)) * size;
}

static bool is_within(dt_dtype dtype, double actual, double value, double tolerance) {
    if (isfinite(rounded_to(dtype, value))) {
        return fabs(actual - value) <= tolerance;
    }
    return !isfinite(actual) || fabs(actual) == largest_value(dtype);
}

/* How many more of the sampled points follow the model than do not, if nearly all of them do. */
static int count_support(const function_search *search, const model *tried) {
    const function_points *all = search->all;
    int agreeing = 0, contrary = 0;
    size_t seen = 0, moderate = 0;
    for (int pass = 0; pass < 2; pass++) {
        EACH_POINT(each, all) {
            if (!(fabs(each->key) > 0x1p-4 && fabs(each->key) < 16) || !is_regular(each) ||
                !is_evidence(search, each)) {
                continue;
            }
            moderate += !pass;
            if (!pass || seen++ % (moderate / SAMPLES + 1)) {
                continue;
            }
            double value = value_of(tried, each), tolerance = tolerance_of(all, tried, each, value);
            if (!(fabs(value - each->exact) <= 2 * tolerance)) {
                bool follows = is_unnamed(search, each) &&
                               is_within(all->dtype, each->actual, value, tolerance);
                agreeing += follows && isfinite(value);
                contrary += !follows;
            }
            if (contrary > SAMPLES / 8) {
                return 0;
            }
        }
    }
    return agreeing >= LEAST_AGREEING && agreeing >= 7 * contrary ? agreeing - contrary : 0;
}

static void name_followers(const function_search *search, const model *tried, method_fault fault) {
    const function_points *all = search->all;
    fetch_values_of(all, tried);
    for (const point *each = all->items; each < all->items + all->count; each++) {
        if (is_unnamed(search, each)) {
            double value = value_of(tried, each);
            if (is_within(all->dtype, each->actual, value, tolerance_of(all, tried, each, value))) {
                name_place(search->faults, each->id, fault);
            }
        }
    }
}

static bool is_gelu(dt_op op) {
    return op == DT_OP_GELU || op == DT_OP_GELU_TANH;
}

static char *describe_model(dt_op own, const model *found) {
    const char *name = dt_operation_of(found->op)->name;
    switch (found->how) {
    case SWAPPED:
        return format("The results are those of %s(b, a).", name);
    case NEGATED:
        return format("The results are those of -%s.", name);
    case INPUT_ITSELF:
        return copy_text("The results are its inputs.");
    case SIGMOID_GELU:
        return copy_text("The results are those of the sigmoid form, x * sigmoid(1.702 x).");
    default:
        return is_gelu(own) && is_gelu(found->op)
                   ? format("The results are those of the %s form, %s.",
                            found->op == DT_OP_GELU ? "erf" : "tanh", name)
                   : format("The results are those of %s.", name);
    }
}

static bool is_worth_trying(const function_points *all, const model *tried) {
    bool has_value = dt_op_is_function(tried->op) || tried->op == DT_OP_SQRT ||
                     tried->op == DT_OP_RECIPROCAL || tried->op == DT_OP_DIVIDE;
    if (tried->op != all->op) {
        return tried->how == AS_IT_IS && tried->op != all->like && has_value &&
               dt_operation_of(tried->op)->inputs == all->inputs;
    }
    return tried->how == SWAPPED        ? all->inputs == 2
           : tried->how == SIGMOID_GELU ? is_gelu(all->like)
                                        : tried->how != AS_IT_IS;
}

void find_other_function(function_search *search) {
    const function_points *all = search->all;
    model best = {0};
    int most = 0;
    for (dt_op op = DT_NO_OP + 1; op < DT_OP_END + (all->op == DT_OP_OWN); op++) {
        model tried = {.op = op < DT_OP_END ? op : DT_OP_OWN};
        for (tried.how = AS_IT_IS; tried.how <= SIGMOID_GELU; tried.how++) {
            int support = is_worth_trying(all, &tried) ? count_support(search, &tried) : 0;
            best = support > most ? tried : best;
            most = support > most ? support : most;
        }
    }
    if (most) {
        bool is_form = is_gelu(all->like) && (is_gelu(best.op) || best.op == all->op) &&
                       (best.how == AS_IT_IS || best.how == SIGMOID_GELU);
        method_fault fault = is_form ? GELU_FORM : OTHER_FUNCTION;
        name_followers(search, &best, fault);
        add_detail(search->faults, fault, describe_model(all->like, &best));
    }
}

/* Whether the ordinary results are numbers of `narrow` that are about as accurate as it allows. */
static bool gives_numbers_of(const function_search *search, dt_dtype narrow) {
    enum { ROUNDOFFS = 32 };
    size_t count = 0, fitting = 0;
    EACH_POINT(each, search->all) {
        if (is_ordinary(each) && is_evidence(search, each) &&
            rounded_to(narrow, each->exact) != rounded_to(search->all->dtype, each->exact)) {
            count++;
            fitting += rounded_to(narrow, each->actual) == each->actual &&
                       relative_error(search->all, each) <= ROUNDOFFS * unit_roundoff(narrow);
        }
    }
    return count >= 2 * (size_t)LEAST_AGREEING && 10 * fitting >= 9 * count;
}

/* f16 has more bits than bf16, so only its range shows. Its subnormals look much like the results
 * of a cancellation in f32, so every result must follow it. */
static bool has_range_of_f16(const function_search *search, const model *in_f16) {
    size_t agreeing = 0, contrary = 0;
    fetch_values_of(search->all, in_f16);
    EACH_POINT(each, search->all) {
        if (is_regular(each) && is_evidence(search, each)) {
            double value = value_of(in_f16, each), ulp = ulp_at(DT_BF16, value);
            bool follows = is_within(
                DT_BF16, each->actual, value,
                fabs(value) < least_normal_of(DT_F16) ? ulp + 0x1p-24 * (value != 0) : 2 * ulp);
            agreeing += follows && is_unnamed(search, each);
            contrary += !follows;
        }
        if (contrary > search->all->count / 4096) {
            return false;
        }
    }
    return agreeing > SAMPLES;
}

void find_narrower_float(function_search *search) {
    const function_points *all = search->all;
    const model in_f16 = {all->op, IN_F16, DT_F16};
    if (all->dtype == DT_BF16 && has_range_of_f16(search, &in_f16)) {
        EACH_POINT(each, all) {
            if (!each->is_special || rounded_to(DT_F16, each->key) != each->key) {
                name_place(search->faults, each->id, NARROWER_FLOAT);
            }
        }
        add_detail(search->faults, NARROWER_FLOAT, copy_text("It has only the range of f16."));
    }
    for (const dt_dtype *narrow = narrower_floats(all->dtype); *narrow != DT_NO_DTYPE; narrow++) {
        const model rounding = {all->op, AS_IT_IS, *narrow};
        if (gives_numbers_of(search, *narrow)) {
            /* Any step may leave that float's range, so the value of a result says no more. */
            EACH_POINT(each, all) {
                bool is_of_inputs = false;
                for (int i = 0; i < all->inputs; i++) {
                    is_of_inputs = is_of_inputs || rounded_to(*narrow, each->x[i]) != each->x[i];
                }
                if (!each->is_special || is_of_inputs) {
                    name_place(search->faults, each->id, NARROWER_FLOAT);
                }
            }
            add_detail(search->faults, NARROWER_FLOAT,
                       format("Its results are numbers of %s.", dt_name(*narrow)));
            return;
        }
        if (count_support(search, &rounding)) {
            name_followers(search, &rounding, NARROWER_FLOAT);
            add_detail(search->faults, NARROWER_FLOAT,
                       format("It rounds its input to %s first.", dt_name(*narrow)));
            return;
        }
    }
}
